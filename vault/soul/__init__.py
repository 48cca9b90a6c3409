"""SOUL.md: the owner's values, in any of its three layouts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import pairwise
from typing import Literal

from vault import frontmatter
from vault.dates import find_day
from vault.fields import Fields, as_word
from vault.markdown import find_section, prose_lines, section
from vault.notes import Note
from vault.patterns import lazy
from vault.wording import tr

SOUL = "SOUL.md"
CORE = 0.7
SECONDARY = 0.3
EMERGING = 0.2

Side = Literal["support", "challenge"]
HEADINGS: dict[Side, tuple[str, str]] = {
    "support": ("Evidence", "证据"),
    "challenge": ("Challenges", "矛盾"),
}

_DELIMITER = lazy(r"(?:---|```\w*)[ \t]*")
_OPENS_DIMENSION = lazy(r"dimension(?:_id)? *[:：]", re.IGNORECASE)
_NAMING_HEADING = lazy(r"## +Dimension *[:：] *(.+)", re.IGNORECASE)
_LISTED = lazy(r" *[-*+] +(?=name *[:：])", re.IGNORECASE)
_INLINE_KEY = lazy(
    r"[ ,;|]+(?=(?:confidence|evidence_count|challenges|last_validated|source|created|tier) *:)",
    re.IGNORECASE,
)
_DATED = lazy(r" *[-*+] +[\[*]*(\d{4}[-/.年]\d\d?[-/.月]\d\d?)[日\]*]*[ :：—–-]*(.*)")
_LINK = lazy(r"\[\[([^\]|#]+)")
_MOVE = lazy(r"\((\d+(?:\.\d+)?) → (\d+(?:\.\d+)?), (\d{1,9}):(\d{1,9})\) *$")


@dataclass(frozen=True, slots=True)
class Mark:
    """A dated bullet, for a dimension or against it."""

    day: date
    side: Side
    text: str
    link: str = ""
    move: tuple[float, float] | None = None  # the confidence before and after it
    number: int = 0  # of marks by then, which orders those of one day


@dataclass(frozen=True, slots=True)
class DimensionLines:
    """Where a dimension is, in lines counted from 0."""

    fields: range = range(0)
    prose: range | None = None  # an item of a list has none of its own
    fences: int = 0  # lines on either side of its fields
    headed: bool = False  # it follows a `## Dimension:` heading


@dataclass(frozen=True, slots=True)
class Dimension:
    name: str
    confidence: float
    last_validated: date | None = None
    what_is: str = ""
    should_be: str = ""
    gap: str = ""
    evidence_count: int = 0
    challenges: int = 0
    marks: tuple[Mark, ...] = ()  # oldest first
    fields: Fields = field(default_factory=Fields, compare=False)
    place: DimensionLines = field(default=DimensionLines(), compare=False)

    @property
    def tier(self) -> str:
        return tier_of(self.confidence)


def tier_of(confidence: float) -> str:
    tiers = ((CORE, "core"), (SECONDARY, "secondary"), (EMERGING, "emerging"))
    return next((name for floor, name in tiers if confidence >= floor), "dormant")


def dimensions(note: Note) -> list[Dimension]:
    """Most confident first."""
    found = [*_in_blocks(note.text), *_in_list(note.text)]
    return sorted((each for each in found if each.name), key=lambda each: -each.confidence)


def named(note: Note, name: str) -> Dimension | None:
    return next((each for each in dimensions(note) if as_word(each.name) == as_word(name)), None)


def fault(note: Note) -> str | None:
    """Why the file cannot be changed without a guess, if it cannot."""
    if note.problem:
        return note.problem
    found, names = dimensions(note), set()
    for each in found:
        if as_word(each.name) in names:
            return tr("two dimensions are called {name}", name=each.name)
        names.add(as_word(each.name))
        if problem := _misfit(each):
            return tr("line {line}: {problem}", line=each.place.fields.start + 1, problem=problem)
    said = (line for line in prose_lines(note.body) if line.strip()[:1] not in ("", "#", ">"))
    if not found and any(said) and not find_section(note.text, 2, "Dimensions"):
        return tr("it has text, but no dimension in a layout that can be read")
    return None


def _misfit(dimension: Dimension) -> str | None:
    fields = dimension.fields
    for key in ("confidence", "evidence_count", "challenges"):
        if not (value := fields.text(key)):
            continue
        number = fields.number(key)
        if key == "confidence" and (number is None or not 0 <= number <= 1):
            return tr("confidence is {value}; use a number from 0 to 1", value=repr(value))
        if key != "confidence" and (number is None or number < 0 or not number.is_integer()):
            return tr("{key} is {value}; use a whole number", key=key, value=repr(value))
    if not dimension.place.fences and dimension.place.prose is not None:
        return tr("the fields of {name} are not between two --- lines", name=dimension.name)
    return None


def _in_blocks(text: str) -> Iterator[Dimension]:
    lines = text.removesuffix("\n").split("\n")
    rules = [number for number, line in enumerate(lines) if _DELIMITER.fullmatch(line)]
    chunks = (range(above + 1, below) for above, below in pairwise([-1, *rules, len(lines)]))
    heads = [
        DimensionLines(chunk, fences=_fences(lines, chunk))
        for chunk in chunks
        if any(_OPENS_DIMENSION.match(lines[number]) for number in chunk)
    ]
    previous = 0
    for head, following in pairwise([*heads, DimensionLines(range(len(lines), len(lines)))]):
        fields = _fields(lines[head.fields.start : head.fields.stop])
        above = map(_NAMING_HEADING.match, reversed(lines[previous : head.fields.start]))
        heading = next((found[1].strip() for found in above if found), "")
        previous = head.fields.stop
        prose = _own(lines, previous + head.fences, following.fields.start - following.fences)
        body = "\n".join(lines[prose.start : prose.stop])
        yield _dimension(
            fields.text("dimension") or heading or fields.text("dimension_id"),
            fields,
            body,
            list(_marks(body, 3)),
            replace(head, prose=prose, headed=bool(heading)),
        )


def _fences(lines: list[str], fields: range) -> int:
    """Two, where a `---` block is itself inside a code fence."""
    if fields.start == 0 or fields.stop == len(lines):
        return 0
    before, after = lines[max(0, fields.start - 2) : fields.start], lines[fields.stop :][:2]
    is_wrapped = before[0].startswith("```") and [*map(str.strip, after)] == ["---", "```"]
    return 2 if is_wrapped else 1


def _own(lines: list[str], start: int, stop: int) -> range:
    """A dimension's prose, without the headings and rules that lead to whatever comes next."""
    stop = max(start, stop)
    first = next((number for number in range(start, stop) if lines[number][:4] == "### "), start)
    higher = (number for number in range(first, stop) if lines[number].startswith(("# ", "## ")))
    stop = next(higher, stop)
    while stop > start and lines[stop - 1].strip() in ("", "---"):
        stop -= 1
    return range(start, stop)


def _in_list(text: str) -> Iterator[Dimension]:
    if not (found := find_section(text, 2, "Dimensions")):
        return
    lines, marks = text.split("\n"), list(_marks(text, 2))
    starts = [number for number in found.lines if _LISTED.match(lines[number])]
    for start, limit in pairwise([*starts, found.lines.stop]):
        rest = range(start + 1, limit)
        stop = next((number for number in rest if not re.match(r"\s+\S", lines[number])), limit)
        item = "\n".join([_LISTED.sub("", lines[start], 1), *lines[start + 1 : stop]])
        fields = _fields(_INLINE_KEY.sub("\n", item).split("\n"))
        tag = f"{fields.text('name')}: "
        own = [
            replace(each, text=each.text[len(tag) :])
            for each in marks
            if each.text.casefold().startswith(tag.casefold())
        ]
        yield _dimension(fields.text("name"), fields, "", own, DimensionLines(range(start, stop)))


def _fields(lines: list[str]) -> Fields:
    return frontmatter.salvage(re.sub(r"\s#.*", "", "\n".join(lines)))


def _marks(text: str, level: int) -> Iterator[Mark]:
    for side, titles in HEADINGS.items():
        for line in section(text, level, *titles).split("\n"):
            if (dated := _DATED.match(line)) and (day := find_day(dated[1])):
                link, move = _LINK.search(dated[2]), _MOVE.search(dated[2])
                yield Mark(
                    day,
                    side,
                    dated[2].strip(),
                    link[1] if link else "",
                    (float(move[1]), float(move[2])) if move else None,
                    int(move[3]) + int(move[4]) if move else 0,
                )


def _dimension(
    name: str, fields: Fields, prose: str, marks: list[Mark], place: DimensionLines
) -> Dimension:
    def count(key: str, side: Side) -> int:
        stated = fields.number(key)
        return sum(each.side == side for each in marks) if stated is None else int(stated)

    confidence = fields.number("confidence")
    return Dimension(
        name,
        SECONDARY if confidence is None else confidence,
        fields.day("last_validated", "last_updated"),
        section(prose, 3, "What IS", "实然").strip() or fields.text("what_is"),
        section(prose, 3, "What SHOULD BE", "应然").strip() or fields.text("what_should_be"),
        section(prose, 3, "Gap", "Tension", "差距").strip(),
        count("evidence_count", "support"),
        count("challenges", "challenge"),
        tuple(sorted(marks, key=lambda each: (each.day, each.number))),
        fields,
        place,
    )
