"""The notes in the running as evidence, each cut into excerpts that can be read alone."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

from engine.memory.recall import servable
from engine.workspace.text import printable
from engine.workspace.workspace import Workspace
from vault import sources
from vault.comments import BLANK, blanked
from vault.dates import find_day
from vault.index import words
from vault.index.days import day_of
from vault.index.ranking import held_in
from vault.index.standing import NoteRank, standing
from vault.index.survey import PiecePlace, Survey
from vault.index.words import PART, PIECE_CHARS, WINDOW, pieces
from vault.notes import Note
from vault.tree import Tree

WHOLE_CHARS = 600  # a note or a section up to this long is not divided
ENTRY_CHARS = 100
PART_CHARS = PART * PIECE_CHARS
LONG_CHARS = 4 * PART_CHARS  # of a longer note, only the parts that matched are read
CAPTION_CHARS = 120

_CHANGED = ("updated", "modified", "last_updated", "last_tended", "as_of")
_BOOKKEEPING = {"date", "created", "updated", "modified", "cssclass", "cssclasses", "id", "run"}
_SECTION = re.compile(r"^(?=#{1,6} )", re.MULTILINE)
# A paragraph, or an item of a list with the items under it.
_BLOCK = re.compile(r"(?<=\n\n)(?=\S)|^(?=(?:[-*+]|\d{1,3}[.)]) )", re.MULTILINE)
_CAPTION = re.compile(r"#{1,6} .*|\|.*\|(?=\s*\n\s*\|? *:?-)|.{1,80}[:：](?=\s*\Z)")


@dataclass(eq=False)
class Excerpt:
    source: "EvidenceNote"
    start: int  # in the source's text
    blocks: list[str]  # it is matched block by block, since a day's items share no subject
    caption: str = ""  # the heading, or a table's header, that it stands under
    held: list[set[str]] = field(default_factory=list)  # the phrases in each block
    # Worked out for the few that come near to being chosen.
    pairs: set[tuple[str, str]] | None = None
    shown: str | None = None

    @cached_property
    def text(self) -> str:
        return "".join(self.blocks)

    @cached_property
    def size(self) -> int:
        """In bytes, which follow tokens in any script."""
        return len(printable(f"{self.caption}{self.text}").encode())


class EvidenceNote:
    """A note as evidence: its fields as lines, then its body, with its comments blanked."""

    def __init__(self, note: Note, is_derived: bool) -> None:
        self.note, self.path, self.is_derived = note, note.path, is_derived
        self.written = day_of(note)
        self.day: date | None = note.fields.day(*_CHANGED) or self.written
        self.is_clipped = any(note.fields.text(it).startswith("http") for it in ("source", "url"))
        self.named: set[str] = set()  # the phrases in its title and its path
        fields = "".join(
            f"{key}: {', '.join(values)}\n"
            for key, values in note.fields.pairs()
            if values and key not in _BOOKKEEPING and key != sources.FIELD.replace("_", "-")
        )
        body = blanked(note.text)[len(note.text) - len(note.body) :]
        self.text = blanked(fields) + body
        self._shift = len(note.text) - len(self.text)
        self._all: list[Excerpt] | None = None

    def excerpts(self, piece: int = 0) -> list[Excerpt]:
        """All of them, or in a long note those of the part that begins at `piece`."""
        if self._all is None:
            self._all = [it for it in self._cut() if it.text.replace(BLANK, "").strip()]
        if len(self.text) <= LONG_CHARS:
            return self._all
        start = sum(map(len, pieces(self.note.text)[:piece])) - self._shift
        return [it for it in self._all if -WHOLE_CHARS < it.start - start < PART_CHARS]

    def is_all(self, excerpts: list[Excerpt]) -> bool:
        return len(excerpts) == len(self._all or ())

    def _cut(self) -> Iterator[Excerpt]:
        # A day's entry is a list of unrelated things, so it is taken an item at a time.
        whole = ENTRY_CHARS if find_day(self.path) else WHOLE_CHARS
        start, is_short = 0, _size(self.text) <= whole
        for section in [self.text] if is_short else _SECTION.split(self.text):
            blocks = _BLOCK.split(section)
            if _size(section) <= whole:
                yield Excerpt(self, start, blocks)
            else:
                yield from self._divided(start, blocks)
            start += len(section)

    def _divided(self, start: int, blocks: list[str]) -> Iterator[Excerpt]:
        captions: list[str] = []
        for block in blocks:
            cut = pieces(block)
            above = "\n".join(captions)
            if found := _CAPTION.match(block):
                captions[bool(captions and captions[0][0] == "#") :] = [found[0][:CAPTION_CHARS]]
            for at in range(0, len(cut), WINDOW):
                text = "".join(cut[at : at + WINDOW])
                if not (found and found[0] == text.strip()):
                    yield Excerpt(self, start, [text], "\n".join(captions) if at else above)
                start += len(text)


def _size(text: str) -> int:
    return len(text) - text.count(BLANK)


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
            self._sources[path] = (
                EvidenceNote(note, is_derived(note, self.workspace.tree))
                if note and self._admits(note)
                else None
            )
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


def is_derived(note: Note, tree: Tree) -> bool:
    """A log, a list or a report: it repeats other notes, or a model wrote it."""
    is_ours = tree.usual(note.path).startswith(
        ("_meta/daily/", "_meta/knowledge/", "_meta/handoff/")
    )
    is_compiled = any(map(note.fields.__contains__, (sources.FIELD, "compiled_from", "run")))
    return is_ours or is_compiled or standing(note, tree) < NoteRank.ORDINARY
