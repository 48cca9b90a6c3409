"""The map as it stands on one day, with what a model last judged of it. Reading changes nothing."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import get_args

from engine.memory.strategy.flows import Flow, flows_among, public_flows
from engine.memory.strategy.health import CRITICAL, ROLES, Archetype, LineMember, assess, role_of
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault import records
from vault.dates import find_day
from vault.fields import as_word
from vault.layouts.base import REPORTS
from vault.notes import Note, Problem
from vault.projects import Project
from vault.strategy import LINES, Line, by_name, lines, referent
from vault.tree import Tree

JOB = "strategic-consistency"
FRESH_DAYS = 35


@dataclass(frozen=True, slots=True)
class StrategyJudgement:
    day: date
    # Reasons, by line and project: a project that changes its line has another force to serve.
    drifting: Mapping[tuple[str, str], str] = field(default_factory=dict)
    neglected: Mapping[str, str] = field(default_factory=dict)  # by line
    report: Note | None = None

    def fields(self) -> dict[str, object]:
        return {
            "judged": self.day,
            "direction_drift": [
                {"line": line, "project": project, "reason": reason}
                for (line, project), reason in self.drifting.items()
            ],
            "neglected_forces": [
                {"line": line, "reason": reason} for line, reason in self.neglected.items()
            ],
        }

    def without_reasons(self) -> "StrategyJudgement":
        """A reason can name any project, even one that has been made private since."""
        drifting, neglected = dict.fromkeys(self.drifting, ""), dict.fromkeys(self.neglected, "")
        return StrategyJudgement(self.day, drifting, neglected)


def latest_judgement(tree: Tree, today: date) -> StrategyJudgement | None:
    """None unless it is still fresh."""
    paths = [path for path in tree.files(REPORTS) if f"/{JOB}-" in path]
    for note in filter(None, map(tree.note, reversed(paths))):
        fields = note.fields
        if (day := fields.day("judged")) and -1 <= (today - day).days <= FRESH_DAYS:
            drifting = {
                (each.text("line"), each.text("project")): each.text("reason")
                for each in fields.children("direction_drift")
            }
            forces = fields.children("neglected_forces")
            neglected = {each.text("line"): each.text("reason") for each in forces}
            return StrategyJudgement(day, drifting, neglected, note)
    return None


__all__ = ["Chart", "Project", "Strand", "read_chart"]


@dataclass(frozen=True, slots=True)
class Strand:
    """A line with its projects, in the order of their roles."""

    line: Line
    members: tuple[LineMember, ...]
    days_left: int | None  # in its window

    @property
    def critical(self) -> list[LineMember]:
        return [member for member in self.members if member.role == CRITICAL]

    @property
    def archetype(self) -> Archetype | None:
        """A line fares as its critical path does, or else as its worst project."""
        found = (member.archetype for member in self.critical or self.members)
        return min(found, key=get_args(Archetype).index, default=None)


@dataclass(frozen=True, slots=True)
class Chart:
    today: date
    public: bool  # it holds nothing private
    note: Note  # the lines file
    strands: tuple[Strand, ...]
    loose: tuple[Project, ...]  # in no line
    flows: tuple[Flow, ...]
    areas: tuple[Project, ...]
    judgement: StrategyJudgement | None
    problems: tuple[Problem, ...]

    @property
    def members(self) -> list[LineMember]:
        return [member for strand in self.strands for member in strand.members]

    @property
    def projects(self) -> list[Project]:
        return [*(member.project for member in self.members), *self.loose]

    @property
    def notes(self) -> list[Note]:
        """Those that it quotes."""
        report = [self.judgement.report] if self.judgement and self.judgement.report else []
        owners = (each.note for each in (*self.projects, *self.areas))
        return [self.note, *(each.line.note for each in self.strands), *owners, *report]


def read_chart(
    workspace: Workspace,
    today: date,
    *,
    public: bool = False,
    judgement: StrategyJudgement | None = None,
) -> Chart | None:
    """With no lines file there is no map. A public one is worked out from public notes alone.

    The lines file itself may be private, which is for the caller to check. `judgement` stands in
    for the latest report's.
    """
    tree, hides = workspace.tree, workspace.privacy.hides
    if not (note := tree.note(LINES)):
        return None
    defined, projects = lines(note), workspace.projects()
    first = {as_word(line.id): line for line in reversed(defined)}
    distinct = [line for line in defined if first[as_word(line.id)] is line]
    known = by_name(distinct)

    def shown(note: Note) -> bool:
        return not (public and hides(note))

    def line_of(project: Project) -> Line | None:
        return known.get(referent(project.strategic.text("line")))

    live = [each for each in projects if not each.finished and shown(each.note)]
    judgement = judgement or latest_judgement(tree, today)
    judgement = judgement.without_reasons() if judgement and public else judgement
    drifting = judgement.drifting if judgement else {}
    placed = [(line_of(each), each) for each in sorted(live, key=_rank)]

    def strand(line: Line) -> Strand:
        own = (each for home, each in placed if home is line)
        members = (assess(tree, it, line, today, drifting.get((line.id, it.id))) for it in own)
        return Strand(line, tuple(members), (line.window - today).days if line.window else None)

    return Chart(
        today,
        public,
        note,
        strands=tuple(strand(line) for line in distinct if shown(line.note)),
        loose=tuple(each for each in live if not line_of(each)),
        flows=tuple(public_flows(workspace, projects) if public else flows_among(projects)),
        areas=tuple(each for each in records.areas(tree) if each.active and shown(each.note)),
        judgement=judgement,
        problems=tuple(_problems(note, defined, live)),
    )


def _rank(project: Project) -> int:
    return [*ROLES, role_of(project)].index(role_of(project))


def _problems(note: Note, defined: Sequence[Line], live: Sequence[Project]) -> Iterator[Problem]:
    if note.problem and not note.bad_frontmatter:
        yield Problem(LINES, note.problem)
    for n, line in enumerate(defined):
        if line.note.problem:
            yield Problem(LINES, line.note.problem)
        if any(as_word(line.id) == as_word(earlier.id) for earlier in defined[:n]):
            yield Problem(LINES, tr("two lines have the id {id}; the first is used", id=line.id))
        yield from _misdated(line.note, "time_window", line.note.fields.text("time_window"))
    for project in live:
        path, role = project.note.path, role_of(project)
        if project.note.problem:
            yield Problem(path, project.note.problem)
        if role and role not in ROLES:
            yield Problem(path, tr("{role} is not a role, so it counts as an enabler", role=role))
        yield from _misdated(project.note, "last_activity", project.strategic.text("last_activity"))


def _misdated(note: Note, key: str, text: str) -> Iterator[Problem]:
    if text and not find_day(text):
        said = tr("`{key}: {text}` is not a date such as 2026-03-31", key=key, text=text)
        yield Problem(note.path, said)
