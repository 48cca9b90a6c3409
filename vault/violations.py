"""The violations log. Two shapes of row share it, and their letters mean different things."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
from enum import Enum
from typing import Literal

from vault.dates import find_day
from vault.document import Document
from vault.errors import ChangedError
from vault.fields import as_word
from vault.notes import Note, Problem
from vault.wording import later, tr

DETAIL_BYTES = 200
HOOK = "lifeos-tui"
WATCHED_DAYS, KEPT_DAYS = 30, 90
# How many of one class it takes: in 30 days for the first two, and in 90 for the last.
RUNGS = {"reminder": 3, "watch": 5, "patrol": 10}

State = Literal["open", "partial", "resolved"]

_HAND_HEADER = ["Timestamp", "Trigger", "Type", "Severity", "Details", "Resolved"]
_HOOK_HEADER = ["Timestamp", "Type", "Severity", "Agent", "Detail", "Hook", "Resolved"]
_BY_HAND = {
    "A": later("a required step was skipped"),
    "B": later("a fact or a path was invented"),
    "C": later("phases were left incomplete"),
    "D": later("a placeholder stood in for a value"),
    "E": later("the router did the closing work itself"),
    "F": later("a trigger fired by mistake"),
}
_BY_HOOK = _BY_HAND | {
    "D": later("a write was stopped by the scan"),
    "E": later("a denied path was read"),
    "F": later("a secret was about to leave the machine"),
}
_RETIRED = re.compile(r"(B)-.*|(C)(?:-.*|X[1-7])")
_RESOLVED = ("true", "yes", "resolved", "closed")
_UNRESOLVED = ("false", "no", "partial", "open", "")
_CELL_EDGE = re.compile(r"(?<!\\)\|")


class Breach(Enum):
    """What code can see happen. It has a rank in each shape of row whose letter means it."""

    INVENTED = "B", "P0", "critical"
    SKIPPED_PHASE = "C", "P0", "high"
    PLACEHOLDER = "D", "P1", ""
    BLOCKED_WRITE = "D", "", "critical"
    DENIED_READ = "E", "", "high"
    BLOCKED_SEND = "F", "", "critical"

    def __init__(self, letter: str, priority: str, severity: str) -> None:
        self.letter, self.priority, self.severity = letter, priority, severity


@dataclass(frozen=True, slots=True)
class Violation:
    time: str
    letter: str
    severity: str
    detail: str
    state: State
    meaning: str
    source: str  # the trigger word or the agent
    row: str = field(compare=False)
    line: int = field(compare=False)

    @property
    def resolved(self) -> bool:
        return self.state == "resolved"

    @property
    def summary(self) -> str:
        """In words. A detail that is only counts and ids adds nothing to them."""
        detail = "" if re.match(r"\w+=", self.detail) and self.meaning else self.detail
        return ": ".join(filter(None, (self.meaning or self.letter, detail)))

    @property
    def day(self) -> date | None:
        return find_day(self.time)

    @property
    def run(self) -> str:
        return self.value("run")

    @property
    def note(self) -> str:
        return self.detail.partition(" note=")[2]

    def value(self, key: str) -> str:
        """Our own rows have `key=value` for their detail."""
        found = re.search(rf"(?:^| ){key}=([\w/-]+)", self.detail)
        return found[1] if found else ""

    def age(self, today: date) -> int | None:
        return max(0, (today - self.day).days) if self.day else None

    @property
    def escalates(self) -> bool:
        return self.meaning != tr(_BY_HAND["F"])


@dataclass(frozen=True, slots=True)
class LadderStep:
    """Where one class stands on the ladder."""

    letter: str
    meaning: str
    month: int
    quarter: int

    @property
    def rung(self) -> str:
        counts = {"patrol": self.quarter, "watch": self.month, "reminder": self.month}
        return next((rung for rung, count in counts.items() if count >= RUNGS[rung]), "none")


def ladder(rows: Iterable[Violation], today: date) -> list[LadderStep]:
    """The most frequent first. Resolved rows count too: it is the repeating that matters."""
    ages: dict[tuple[str, str], list[int]] = {}
    for each in rows:
        if each.escalates and (age := each.age(today)) is not None and age < KEPT_DAYS:
            ages.setdefault((each.letter[:1], each.meaning), []).append(age)
    standings = (
        LadderStep(*kind, sum(age < WATCHED_DAYS for age in each), len(each))
        for kind, each in ages.items()
    )
    return sorted(standings, key=lambda each: (-each.month, -each.quarter))


def violations(note: Note) -> Iterator[Violation | Problem]:
    """Every row, in the order written."""
    if note.problem:
        yield Problem(note.path, note.problem)
    for number, line in enumerate(note.text.split("\n"), start=1):
        cells = _CELL_EDGE.split(line.strip().removeprefix("|").removesuffix("|"))
        if len(cells) < 2 or not re.match(r"[\s`*]*\d+[-/.年]\d+[-/.月]\d", cells[0]):
            continue
        by_hook = "CLASS_" in cells[1].upper()
        if len(cells) < (7 if by_hook else 6):
            yield Problem(
                note.path, tr("line {line}: the row has only {n} cells", line=number, n=len(cells))
            )
            continue
        if not find_day(cells[0]):
            yield Problem(note.path, tr("line {line}: write the date as YYYY-MM-DD", line=number))
        if _state(cells) not in _RESOLVED + _UNRESOLVED:
            yield Problem(
                note.path,
                tr("line {line}: the last cell is not true, partial or false", line=number),
            )
        yield _row(cells, line, number - 1, by_hook=by_hook)


def _state(cells: list[str]) -> str:
    """The last cell's first word. A note in brackets may follow it."""
    return as_word(cells[-1]).partition("-")[0]


def _row(cells: list[str], row: str, line: int, *, by_hook: bool) -> Violation:
    head = [cell.strip().strip("`*") for cell in cells[:4]]
    if by_hook:
        time, kind, severity, source = head
    else:
        time, source, kind, severity = head
    # Details may hold raw pipes, so they are whatever the fixed cells at both ends leave over.
    detail = "|".join(cells[4 : -2 if by_hook else -1]).strip().replace("\\|", "|")
    letter = _RETIRED.sub(r"\1\2", kind.upper().removeprefix("CLASS_"))
    word = _state(cells)
    state: State = "resolved" if word in _RESOLVED else "partial" if word == "partial" else "open"
    meaning = (_BY_HOOK if by_hook else _BY_HAND).get(letter[:1], "")
    return Violation(time, letter, severity, detail, state, tr(meaning), source, row, line)


def add(document: Document, breach: Breach, time: datetime, source: str, detail: str) -> bool:
    """Append a row, unless the same one is there already, resolved or not."""
    source, detail = _cell(source), _cell(detail)
    rows = [each for each in violations(document.note) if isinstance(each, Violation)]
    if any(each.detail == detail and each.source == source for each in rows):
        return False
    stamp = time.isoformat(timespec="seconds")
    # In the shape that the log ends with, unless only the other has a letter for it.
    if not breach.priority or (breach.severity and _is_hooks(_last_line(document))):
        cells = [stamp, f"CLASS_{breach.letter}", breach.severity, source, detail, HOOK, "open"]
    else:
        cells = [stamp, source, breach.letter, breach.priority, detail, "false"]
    append(document, _line(cells))
    return True


def append(document: Document, row: str) -> None:
    """Under the other shape's header, its cells would be drawn in the wrong columns."""
    lines, last = [row], _last_line(document)
    if _is_hooks(row) != _is_hooks(last) or not last.lstrip().startswith("|"):
        header = _HOOK_HEADER if _is_hooks(row) else _HAND_HEADER
        lines = ["", _line(header), _line(["---"] * len(header)), row]
    if row not in document.read(range(len(document))):
        document.insert(document.end_of_text(range(len(document))), lines)


def mark(document: Document, violation: Violation, state: State) -> None:
    """Only the word in the last cell changes. A note in brackets after it is kept."""
    at = line_of(document, violation)
    (row,) = document.remove(range(at, at + 1))
    words = {} if _is_hooks(row) else {"open": "false", "resolved": "true"}
    start = row.rstrip().removesuffix("|").rfind("|") + 1
    cell = re.sub(r"^( ?[\s`*]*)[A-Za-z]*", rf"\g<1>{words.get(state, state)}", row[start:])
    document.insert(at, [row[:start] + cell])


def line_of(document: Document, violation: Violation) -> int:
    """Where it is now. Of two rows alike, the one that is still in its place."""
    same = [it for it in violations(document.note) if isinstance(it, Violation) and it == violation]
    if not same:
        raise ChangedError(document.path)
    return min((each.line for each in same), key=lambda line: abs(line - violation.line))


def _last_line(document: Document) -> str:
    end = document.end_of_text(range(len(document)))
    return "".join(document.read(range(max(0, end - 1), end)))


def _is_hooks(line: str) -> bool:
    """A row of seven cells, or the rule under their header."""
    cells = _CELL_EDGE.split(line.strip().strip("|"))
    return "CLASS_" in "".join(cells[1:2]).upper() or (len(cells) == 7 and not line.strip("|-: "))


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _cell(text: str) -> str:
    line = " ".join(text.replace("|", "/").split())
    return line.encode(errors="replace")[:DETAIL_BYTES].decode(errors="ignore").strip()
