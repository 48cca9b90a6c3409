"""What a file says of its own privacy, and the notes that it names as its sources."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from engine.workspace.guards import signs
from vault.errors import VaultError
from vault.fields import as_word
from vault.notes import Note
from vault.sources import Source, sources_of
from vault.tree import Tree, is_note

# Where a missing source may have gone. None if it is to be taken for private.
Whereabouts = Callable[[Source], Iterable[str] | None]

_MENTIONS_PRIVATE = re.compile(r"""^\W*private["']?\s*[:：=]""", re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Facts:
    """What a file says of itself."""

    paths: frozenset[str]  # its own, its target's if it is a link, and its usual one if ours
    flagged: bool = False
    localities: frozenset[str] = frozenset()
    sources: tuple[Source, ...] = ()
    released: bool = False  # from the rules of its folders, and from what it inherits
    projects: tuple[str, ...] = ()  # the notes that may stand for a project that it names


UNKNOWN = Facts(frozenset(), flagged=True)


def facts_of(note: Note, tree: Tree) -> Facts:
    try:
        target = tree.target(note.path)
    except VaultError:
        return UNKNOWN
    # Unreadable, or broken around the very line that matters.
    is_doubtful = note.problem and ("\0" in note.text or _MENTIONS_PRIVATE.search(note.text))
    return Facts(
        frozenset((note.path, target, tree.usual(target))),
        signs.is_flagged(replace(note, path=tree.usual(note.path))) or bool(is_doubtful),
        frozenset(filter(None, map(as_word, note.fields.items("locality")))),
        tuple(sources_of(note, tree)),
        signs.is_released(note),
        signs.named_projects(note),
    )


def lineage(facts: Facts, tree: Tree, whereabouts: Whereabouts) -> Iterator[Facts]:
    """Itself first, then its sources and theirs, to any depth, as the files are now."""
    generation, followed = [facts], set[Source]()
    while generation:
        yield from generation
        sources = {source for each in generation for source in each.sources} - followed
        followed |= sources
        generation = [it for source in sources for it in _found(source, tree, whereabouts)]


def _found(source: Source, tree: Tree, whereabouts: Whereabouts) -> list[Facts]:
    first = source.places[0]
    if first.endswith("/"):
        paths: Iterable[str] | None = (it for it, _ in tree.walk(first[:-1], lambda *_: None))
    elif there := next(filter(None, (facts_at(path, tree) for path in source.places)), None):
        return [there]
    else:
        paths = whereabouts(source)
    return [UNKNOWN] if paths is None else list(filter(None, (facts_at(it, tree) for it in paths)))


def facts_at(path: str, tree: Tree) -> Facts | None:
    return _read(tree.root, path, stamp) if (stamp := stamp_of(path, tree)) else None


def stamp_of(path: str, tree: Tree) -> tuple[int, ...]:
    """It changes whenever the file does, and is empty if there is none."""
    try:
        status = os.stat(f"{tree.root}/{tree.real(path)}")  # noqa: PTH116
    except (OSError, ValueError):
        return ()
    stamp = (status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino)
    return stamp if stat.S_ISREG(status.st_mode) else ()


@lru_cache(maxsize=50_000)
def _read(root: Path, path: str, _stamp: object) -> Facts | None:
    """Kept until the file changes, since each turn asks about the same hundreds."""
    tree = Tree(root)
    # An attachment has no flag, and would count as unreadable.
    note = tree.note(path) if is_note(path) or path.endswith(".txt") else Note(path)
    if note and note.problem and not note.text:
        return UNKNOWN
    return facts_of(note, tree) if note else None
