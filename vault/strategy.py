"""The strategic lines file, and the flows that projects declare."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import NamedTuple, TypeVar

from vault import frontmatter
from vault.document import Document
from vault.fields import Fields, Value, as_word
from vault.markdown import slug
from vault.notes import Note
from vault.own_folder import META
from vault.projects import Project
from vault.wording import tr

LINES = f"{META}/strategic-lines.md"

# The two lists under `strategic`, each with the key that names the far end of its flows.
ENDS = {"flows_to": "target", "flows_from": "source"}

_DELIMITER = re.compile(r"(?:---|\.\.\.|```\w*)\s*")
_OPENS_LINE = re.compile(
    r"""^ *(?:(?:id|purpose) *[:：]|type *[:：]\W*strategic[-_ ]line\b)""", re.I | re.M
)


@dataclass(frozen=True, slots=True)
class Line:
    """Projects that serve one purpose."""

    note: Note  # its own block alone, so that one line can be private
    span: range  # where that is in the file

    @property
    def id(self) -> str:
        return self.note.fields.text("id") or slug(self.note.fields.text("name"))

    @property
    def name(self) -> str:
        return self.note.fields.text("name") or self.id

    @property
    def purpose(self) -> str:
        return self.note.fields.text("purpose")

    @property
    def driving_force(self) -> str:
        return self.note.fields.text("driving_force") or self.purpose

    @property
    def window(self) -> date | None:
        return self.note.fields.day("time_window")


class Declared(NamedTuple):
    """A flow as one project's note has it."""

    key: str  # one of `ENDS`
    position: int
    other: str
    kind: str
    description: str


Named = TypeVar("Named", Line, Project)


def lines(note: Note) -> list[Line]:
    """One block of YAML each, between `---` lines or in a fence, with any prose between them."""
    rows = note.text.removesuffix("\n").split("\n")
    cuts = [number for number, row in enumerate(rows) if _DELIMITER.fullmatch(row)]
    spans = (range(above + 1, below) for above, below in pairwise([-1, *cuts, len(rows)]))
    blocks = ((span, "\n".join(rows[span.start : span.stop])) for span in spans)
    return [Line(_read(text, span), span) for span, text in blocks if _OPENS_LINE.search(text)]


def _read(block: str, span: range) -> Note:
    try:
        value = frontmatter.load(block, first_line=span.start + 1)
    except frontmatter.YamlError as error:
        return Note(LINES, block, frontmatter.salvage(block), problem=str(error))
    if isinstance(value, dict):
        return Note(LINES, block, Fields(value))
    problem = tr("line {line}: expected `key: value` lines", line=span.start + 1)
    return Note(LINES, block, frontmatter.salvage(block), problem=problem)


def add_line(document: Document, fields: Mapping[str, Value]) -> None:
    at = document.end_of_text(range(len(document)))
    document.insert(at, [*([""] if at else []), "---", "type: strategic-line", "---"])
    start = at + 1 + bool(at)
    for key, value in fields.items():
        stop = document.end_of_text(range(len(document))) - 1
        document.set_field(key, value, within=range(start, stop))


def declared(project: Project) -> Iterator[Declared]:
    for key, end in ENDS.items():
        listed = project.strategic.raw(key)
        for position, entry in enumerate(listed if isinstance(listed, list) else [listed]):
            # A bare name is a flow of no type.
            fields = Fields(entry if isinstance(entry, dict) else {end: entry})
            if other := fields.text(end, "project"):
                yield Declared(
                    key, position, other, fields.word("type"), fields.text("description")
                )


def by_name(known: Iterable[Named]) -> dict[str, Named]:
    """Look these up by `referent`. An id wins over another's name, and the first of two alike."""
    last_first = list(known)[::-1]
    names = {as_word(each.name): each for each in last_first}
    ids = {as_word(each.id): each for each in last_first}
    return {word: each for word, each in (names | ids).items() if word}


def referent(text: str) -> str:
    """One spelling for `loft`, `Loft`, `projects/loft` and `[[projects/loft/index|the loft]]`."""
    path = re.sub(r"[|#].*", "", text.strip("[] ")) if "[[" in text or "/" in text else text
    return as_word(re.sub(r"^(?:projects|areas)/|(?:/index)?(?:\.md)?$", "", path))
