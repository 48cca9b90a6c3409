"""Which notes are private."""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import combinations
from unicodedata import normalize

from engine.guards import signs
from engine.guards.lineage import Namesakes, Origin, lineage, origin_at, origin_of
from vault import frontmatter
from vault.conflicts import original_of
from vault.errors import VaultError
from vault.notes import Note
from vault.sources import Source
from vault.tree import Tree


class Privacy:
    def __init__(
        self, tree: Tree, globs: Iterable[str], namesakes: Namesakes = lambda _: ()
    ) -> None:
        """`namesakes` finds a source that has been moved."""
        self.tree, self._namesakes = tree, namesakes
        home = _folded(f"{tree.root}/")
        real = (it for glob in map(str.strip, globs) for it in dict.fromkeys([glob, _real(glob)]))
        inside = (f"{_folded(it)}/".removeprefix(home) or "*" for it in real)
        self._globs = tuple(it.removeprefix("./") for it in inside)

    def hides(self, note: Note) -> bool:
        """A note that names its sources is as private as they are."""
        return self._keeps_back(self._lineage(note))

    def public(self, notes: Iterable[Note | None]) -> list[Note]:
        """The gate would drop the others anyway. Leaving them out keeps them from counts too."""
        return [note for note in notes if note and not self.hides(note)]

    def hides_source(self, path: str) -> bool:
        """Whether words that were taken from it are hidden. Unlike a passage's, it may be gone."""
        words = Origin(frozenset(), sources=(Source((path,), True),))
        return self._keeps_back(lineage(words, self.tree, self._namesakes))

    def is_marked(self, note: Note) -> bool:
        """Private by its own flag or path, whatever its sources are."""
        return self._hides(origin_of(note, self.tree))

    def mark_for(self, quoted: Iterable[Note]) -> str:
        """The frontmatter for a generated note: it is private if a note that it quotes is."""
        return frontmatter.dump({"private": True}) if any(map(self.hides, quoted)) else ""

    def hides_file(self, path: str) -> bool:
        """Judged by the file as it is now. One that has gone cannot vouch for its text."""
        note = self.tree.note(path)
        return note is None or not note.text or self.hides(note)

    def hides_path(self, path: str) -> bool:
        """A link is as private as its target."""
        try:
            target = self.tree.target(path)
        except VaultError:
            return True
        own = origin_at(target, self.tree)
        return self._hides(Origin(frozenset((path, target)), released=bool(own and own.released)))

    def covers(self, paths: Iterable[str]) -> bool:
        return any(_matches(path, self._globs) for path in paths)

    def _lineage(self, note: Note) -> Iterator[Origin]:
        return lineage(origin_of(note, self.tree), self.tree, self._namesakes)

    def _keeps_back(self, origins: Iterable[Origin]) -> bool:
        return any(map(self._hides, origins))

    def _hides(self, origin: Origin) -> bool:
        if origin.flagged or self.covers(origin.paths):
            return True
        return not origin.released and any(map(self._is_in_private_place, origin.paths))

    def _is_in_private_place(self, path: str) -> bool:
        if signs.is_in_private_folder(path) or signs.is_excluded(self.tree.root, path):
            return True
        projects = filter(None, (origin_at(it, self.tree) for it in signs.project_notes(path)))
        return any(each.flagged for each in projects)


@lru_cache(maxsize=50_000)
def _matches(path: str, globs: tuple[str, ...]) -> bool:
    """Every doubt about what a glob means is settled in favour of hiding."""
    parts = _folded(path).split("/")
    if any(part.startswith(".") for part in parts) or signs.is_backup(path):
        return True
    if original_of(path):  # a sync's copy of a note escapes the glob that names the note
        return True
    spans = ["/".join(parts[a:b]) for a, b in combinations(range(len(parts) + 1), 2)]
    spans.append(spans[-1].removesuffix(".md"))
    return any(
        span == glob.strip("/") or fnmatchcase(span, glob.replace("**/", "*").strip("/"))
        for glob in globs
        for span in spans
    )


def _real(glob: str) -> str:
    """A full path may begin with `~`, or reach the vault through a link."""
    is_full = glob.startswith(("~", "/"))
    return os.path.realpath(os.path.expanduser(glob)) if is_full else glob  # noqa: PTH111


def _folded(path: str) -> str:
    return normalize("NFC", path).casefold().replace("\\", "/")
