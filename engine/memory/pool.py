"""The notes that are in the running as evidence, each read once and matched against many words."""

from collections.abc import Callable, Collection, Iterable

from engine.memory.excerpts import EvidenceNote, Excerpt
from engine.memory.recall import servable
from engine.workspace.workspace import Workspace
from vault.index import words
from vault.index.ranking import held_in
from vault.index.survey import PiecePlace, Survey
from vault.notes import Note


class Pool:
    def __init__(
        self, workspace: Workspace, survey: Survey, admits: Callable[[Note], bool]
    ) -> None:
        self.workspace, self.survey, self._admits = workspace, survey, admits
        self._sources: dict[str, EvidenceNote | None] = {}

    def source(self, path: str) -> EvidenceNote | None:
        """None for a note that is private, superseded, gone or not admitted."""
        if path not in self._sources:
            note = servable(self.workspace, path)
            self._sources[path] = EvidenceNote(note) if note and self._admits(note) else None
        return self._sources[path]

    def excerpts(self, places: Iterable[PiecePlace]) -> list[Excerpt]:
        sources = ((self.source(path), piece) for path, piece in places)
        found = (it for source, piece in sources if source for it in source.excerpts(piece))
        return list(dict.fromkeys(found))


def match(excerpts: Collection[Excerpt], phrases: Iterable[str]) -> None:
    """Note the phrases that each block holds, and those in each note's name."""
    sources = list(dict.fromkeys(each.source for each in excerpts))
    texts = [f"{each.path[:-3]} {each.note.title}" for each in sources]
    texts += (f"{each.caption} {block}" for each in excerpts for block in each.blocks)
    held = iter(held_in(list(map(words.indexed, texts)), phrases))
    for source in sources:
        source.named = next(held)
    for each in excerpts:
        each.held = [next(held) for _ in each.blocks]
