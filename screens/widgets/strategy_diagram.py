"""The map as a drawing: a box for each line, and beside them a wire for each flow."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.geometry import Region
from textual.message import Message
from textual.strip import Strip

from engine.memory.strategy.chart import Chart, Project, Strand
from engine.memory.strategy.flows import Flow
from engine.memory.strategy.health import Archetype, LineMember
from engine.memory.strategy.overview import standing
from engine.workspace.text import term, tr
from keybindings import action_for
from screens.widgets.canvas import Lines, OnDemand
from screens.widgets.picker import Picker
from screens.widgets.render import Colour, clean, fit

BOX_CELLS = range(58, 100)  # wires get only the room that leaves a box its least
NAME_CELLS = 10  # at least

Subject = Strand | LineMember | Project | Flow
Parts = list[tuple[str, Colour]]

MARKS: dict[Archetype, tuple[str, Colour]] = {
    "steady progress": ("●", "good"),
    "controlled wait": ("◐", "warn"),
    "momentum decay": ("▽", "warn"),
    "uncontrolled stall": ("■", "bad"),
    "direction drift": ("◆", "bad"),
    "dormant": ("○", "muted"),
    "undated": ("·", "muted"),
}
_ALARMS: dict[str, tuple[str, Colour]] = {
    "": ("", "muted"),
    "warn": ("!", "warn"),
    "alert": ("!!", "bad"),
}
_URGENT: dict[str, Colour] = {"critical": "bad", "high": "warn"}


def project_of(subject: Subject | None) -> Project | None:
    if isinstance(subject, LineMember):
        return subject.project
    if isinstance(subject, Flow):
        return subject.source.project or subject.target.project
    return subject if isinstance(subject, Project) else None


def laid_out(chart: Chart) -> list[Subject | str | None]:
    """A row for each. Text opens a box that is no line, and None closes a box."""
    rows: list[Subject | str | None] = []
    under = defaultdict(list)
    for flow in chart.flows:
        under[flow.projects[0].id].append(flow)
    for strand in chart.strands:
        rows.append(strand)
        for member in strand.members:
            rows += [member, *under[member.project.id]]
        rows.append(None)
    if chart.loose:
        rows.append(tr("In no line"))
        for project in chart.loose:
            rows += [project, *under[project.id]]
        rows.append(None)
    return rows


@dataclass(frozen=True, slots=True)
class Wire:
    """Every flow into one project shares a wire, so no junction has two meanings."""

    target: int  # a row
    sources: tuple[int, ...]

    @property
    def rows(self) -> range:
        ends = (self.target, *self.sources)
        return range(min(ends), max(ends) + 1)


def lanes(rows: Sequence[object]) -> list[list[Wire]]:
    """Wires that do not overlap share a lane. Short ones run nearest, which saves crossings."""
    at = {row.project.id: n for n, row in enumerate(rows) if isinstance(row, LineMember)}
    at |= {row.id: n for n, row in enumerate(rows) if isinstance(row, Project)}
    into = defaultdict(list)
    for n, row in enumerate(rows):
        if isinstance(row, Flow) and row.source.project and row.target.project:
            into[at[row.target.id]].append(n)
    found: list[list[Wire]] = []
    wires = (Wire(target, tuple(sources)) for target, sources in into.items())
    for wire in sorted(wires, key=lambda wire: len(wire.rows)):
        for lane in found:
            if all(it.rows[-1] < wire.rows[0] or wire.rows[-1] < it.rows[0] for it in lane):
                lane.append(wire)
                break
        else:
            found.append([wire])
    return found


class Diagram(Picker):
    @dataclass
    class Chosen(Message):
        action: str  # an id from the action table
        subject: Subject | None

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[Subject | str | None] = []
        self._stops: list[tuple[int, Subject]] = []
        self._lanes: list[list[Wire]] = []
        self._notice = ""

    @property
    def choices(self) -> int:
        return len(self._stops)

    @property
    def subject(self) -> Subject | None:
        return self._stops[self.cursor][1] if self._stops else None

    def show(self, chart: Chart | None, notice: str = "") -> None:
        """`notice` is said below the drawing."""
        held = _identity(self.subject)
        self._rows, self._notice = laid_out(chart) if chart else [], notice
        self._stops = [(n, row) for n, row in enumerate(self._rows) if isinstance(row, Subject)]
        self._lanes = lanes(self._rows)
        # The cursor follows what it was on, or the next key would act on something else.
        known = [_identity(subject) for _, subject in self._stops]
        index = known.index(held) if held in known else self.cursor
        self._select(index)

    def move_to(self, index: int) -> None:
        self._select(index)
        self.reveal_cursor()

    def reveal_cursor(self) -> None:
        if self._stops:
            row = self._stops[self.cursor][0]
            self.scroll_to_region(Region(0, max(0, row - 1), 1, 3), animate=False)

    def _select(self, index: int) -> None:
        self.cursor = max(0, min(index, self.choices - 1))
        self.label(tr("Strategic map"), _gloss(self.subject))
        self.redraw()

    def index_at(self, x: int, y: int) -> int:
        return sum(row <= y for row, _ in self._stops) - 1

    def open(self, index: int) -> None:
        self.post_message(self.Chosen("open", self.subject))

    def on_key(self, event: events.Key) -> None:
        if action := action_for("map", event.key):
            event.stop()
            self.post_message(self.Chosen(action.id, self.subject))

    def draw(self, width: int) -> Lines:
        rows, ink = self._rows, self.ink
        shown = self._lanes[: max(0, (width - BOX_CELLS.start - 1) // 2)]
        box = min(width - (2 * len(shown) + 1 if shown else 0), BOX_CELLS.stop)
        cursor = self._stops[self.cursor][0] if self._stops and self.has_focus else None
        columns, lit = _columns(rows), _lit(rows, cursor)
        notice = ink.wrapped(self._notice, width, "muted") if self._notice else []

        def line(n: int) -> Strip:
            if n >= len(rows):
                return notice[n - len(rows)]
            row, wires = rows[n], list(_wires(shown, n, lit))
            leaves = isinstance(row, Flow) and bool(wires) and wires[0][0] == "─"
            left, right = "╰╯" if row is None else "╭╮" if isinstance(row, Strand | str) else "││"
            inside = _inside(row, box - 2, columns, wires[0][1] if leaves else None)
            edge: tuple[str, Colour] = ("┼", wires[0][1]) if leaves else (right, "border")
            middle = ink.line(*inside, selected=n == cursor, bold=isinstance(row, Strand))
            return Strip.join([ink.line((left, "border")), middle, ink.line(edge, *wires)])

        return OnDemand(len(rows) + len(notice), line)


def _inside(
    row: Subject | str | None, width: int, columns: Sequence[int], wire: Colour | None
) -> Parts:
    if row is None:
        return [("─" * width, "border")]
    if isinstance(row, str):
        return _ruled([("─ ", "border"), (row, "muted")], width, "border")
    if isinstance(row, Strand):
        colour = MARKS[row.archetype][1] if row.archetype else "muted"
        name = fit(row.line.name, width // 2).rstrip()
        parts: Parts = [("─ ", "border"), (name, "text"), (" ─ ", "border")]
        return _ruled([*parts, (standing(row), colour)], width, "border")
    if isinstance(row, Flow):
        arrow, end = ("→", row.target) if row.source.project else ("←", row.source)
        name = end.name if end.project else tr("{name} (no such project)", name=end.name)
        kind = term(row.kind) or "?"
        parts = [("    └ ", "muted"), (kind, _URGENT.get(row.urgency, "muted"))]
        return _ruled([*parts, (f" {arrow} {name}", "muted")], width, wire)
    if isinstance(row, Project):
        return [(f" · {fit(row.name, width - 3)}", "text")]
    mark, colour = MARKS[row.archetype]
    role, archetype, idle = map(fit, _facts(row), columns)
    room = max(NAME_CELLS, width - sum(columns) - 7)
    return _ruled(
        [
            (f" {mark} ", colour),
            (fit(row.project.name, room), "text"),
            (f" {role} ", "muted"),
            (archetype, colour),
            (f" {idle}", _ALARMS[row.alarm][1]),
        ],
        width,
        None,
    )


def _facts(member: LineMember) -> tuple[str, str, str]:
    idle = "" if member.idle is None else tr("{n}d idle", n=member.idle)
    return term(member.role), term(member.archetype), idle + _ALARMS[member.alarm][0]


def _columns(rows: Sequence[object]) -> list[int]:
    facts = [_facts(row) for row in rows if isinstance(row, LineMember)]
    return [min(20, max(map(cell_len, column))) for column in zip(*facts, strict=True)]


def _ruled(parts: Parts, width: int, rule: Colour | None) -> Parts:
    """Exactly `width` cells: cut short, or filled with a rule of that colour."""
    kept: Parts = []
    for text, colour in parts:
        text = clean(text)
        if cell_len(text) > width:
            text = set_cell_size(text, width - 1) + "…" if width else ""
        kept.append((text, colour))
        width -= cell_len(text)
    return [*kept, (f" {'─' * width}"[:width], rule) if rule else (" " * width, "text")]


def _lit(rows: Sequence[object], cursor: int | None) -> set[int]:
    """The rows of the flows that the selected row takes part in."""
    row = None if cursor is None else rows[cursor]
    project = project_of(row) if isinstance(row, LineMember | Project) else None
    flows = ((n, each) for n, each in enumerate(rows) if isinstance(each, Flow))
    own = project and project.id
    return {n for n, flow in flows if n == cursor or own in (flow.source.id, flow.target.id)}


def _wires(
    shown: Sequence[Sequence[Wire]], row: int, lit: set[int]
) -> Iterator[tuple[str, Colour]]:
    """One row of the gutter, a cell at a time. A wire only ever ends at its own lane."""
    here = [next((wire for wire in lane if row in wire.rows), None) for lane in shown]
    ends = ((n, it) for n, it in enumerate(here) if it and row in (it.target, *it.sources))
    reach, own = next(ends, (-1, None))
    is_lit = own and (row in lit or (row == own.target and not lit.isdisjoint(own.sources)))
    across: Colour = "accent" if is_lit else "muted"
    if shown:
        yield " " if not own else "◀" if row == own.target else "─", across
    for lane, wire in enumerate(here):
        yield "─" if lane <= reach else " ", across
        if wire is None:
            yield "─" if lane < reach else " ", across
            continue
        spans = ((min(n, wire.target), max(n, wire.target)) for n in lit.intersection(wire.sources))
        down: Colour = "accent" if any(top <= row <= end for top, end in spans) else "muted"
        if lane == reach:
            yield "╮" if row == wire.rows[0] else "╯" if row == wire.rows[-1] else "┤", down
        else:
            yield ("─", across) if lane < reach else ("│", down)


def _identity(subject: Subject | None) -> object:
    if isinstance(subject, Flow):
        return subject.source.id, subject.target.id, subject.kind
    if isinstance(subject, Strand):
        return (subject.line.id,)
    return project.id if (project := project_of(subject)) else None


def _gloss(subject: Subject | None) -> str:
    if isinstance(subject, Flow):
        urgency = tr("urgency if blocked: {urgency}", urgency=term(subject.urgency))
        return f"{urgency} · {subject.description}" if subject.description else urgency
    if isinstance(subject, Strand):
        return subject.line.purpose
    return subject.why if isinstance(subject, LineMember) else ""
