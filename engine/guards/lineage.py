"""The notes that a note was made from, as far as they bear on who may see it."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from engine.guards import signs
from vault.errors import VaultError
from vault.fields import as_word
from vault.notes import Note
from vault.sources import Source, sources_of
from vault.tree import Tree, is_note

# Enough for an index, of a page, compiled from a log, of a decision that drew on a note. With no
# limit, each log would lead to an earlier one, and one private note would hide all that came after.
STEPS = 4

# The paths of the files that have a name, wherever they are.
Namesakes = Callable[[str], Iterable[str]]

_MENTIONS_PRIVATE = re.compile(r"""^\W*private["']?\s*[:：=]""", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Origin:
    """What a file says of itself."""

    paths: frozenset[str]  # its own, and its target's if it is a link
    flagged: bool = False
    localities: frozenset[str] = frozenset()
    sources: tuple[Source, ...] = ()
    released: bool = False  # from the rules of its folders


_UNKNOWN = Origin(frozenset(), flagged=True)


def origin_of(note: Note, tree: Tree) -> Origin:
    try:
        target = tree.target(note.path)
    except VaultError:
        return _UNKNOWN
    # Unreadable, or broken around the very line that matters.
    is_doubtful = note.problem and ("\0" in note.text or _MENTIONS_PRIVATE.search(note.text))
    return Origin(
        frozenset((note.path, target)),
        signs.is_flagged(note) or bool(is_doubtful),
        frozenset(filter(None, map(as_word, note.fields.items("locality")))),
        tuple(sources_of(note, tree)),
        signs.is_released(note),
    )


def lineage(origin: Origin, tree: Tree, namesakes: Namesakes) -> Iterator[Origin]:
    """Itself first, then its sources and theirs, as the files are now."""
    generation, followed = [origin], set[Source]()
    yield origin
    for _ in range(STEPS):
        sources = {source for each in generation for source in each.sources} - followed
        followed |= sources
        generation = [it for source in sources for it in _found(source, tree, namesakes)]
        yield from generation


def _found(source: Source, tree: Tree, namesakes: Namesakes) -> list[Origin]:
    first = source.places[0]
    if first.endswith("/"):
        paths: Iterable[str] = (it for it, _ in tree.walk(first[:-1], lambda *_: None))
    elif there := next(filter(None, (origin_at(path, tree) for path in source.places)), None):
        return [there]
    else:
        # Moving a note into a private folder is one way of making it private.
        try:
            paths = namesakes(first) if source.is_a_note else ()
        except VaultError:
            return [_UNKNOWN]
    return list(filter(None, (origin_at(path, tree) for path in paths)))


def origin_at(path: str, tree: Tree) -> Origin | None:
    try:
        status = os.stat(f"{tree.root}/{path}")  # noqa: PTH116
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
    return _read(tree.root, path, stamp)


@lru_cache(maxsize=50_000)
def _read(root: Path, path: str, _stamp: object) -> Origin | None:
    """Kept until the file changes, since each turn asks about the same hundreds."""
    tree = Tree(root)
    # An attachment has no flag, and would count as unreadable.
    note = tree.note(path) if is_note(path) or path.endswith(".txt") else Note(path)
    if note and note.problem and not note.text:
        return _UNKNOWN
    return origin_of(note, tree) if note else None
