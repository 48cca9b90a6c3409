"""The monthly check: what can be counted, and what a model is shown and believed about the rest."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice, takewhile

from engine.memory.strategy.briefs import Consistency, ConsistencyBrief
from engine.memory.strategy.chart import Chart, StrategyJudgement
from engine.memory.strategy.flows import Flow
from engine.memory.strategy.health import idle_days
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, printable
from engine.workspace.workspace import Workspace
from vault import records, soul
from vault.fields import as_word
from vault.notes import Note
from vault.projects import Project
from vault.strategy import LINES, Line, by_name, referent

MAX_HOURS = 62  # a week
BLOCKER_DAYS = 30
LOOKBACK_DAYS = 90
MAX_SESSIONS = 60
MAX_DECISIONS = 5  # of each project
EXTRACT_CHARS = 600
REASON_CHARS = 240
MAX_DRIFTS = 3  # of identity


@dataclass(frozen=True, slots=True)
class Blocker:
    project: Project
    idle: int
    flows: tuple[Flow, ...]  # most urgent first


@dataclass(frozen=True, slots=True)
class AuditVerdict:
    """A model's reply, less whatever it said of things that it was not shown."""

    report: str
    judgement: StrategyJudgement
    clashes: tuple[tuple[Line, str, str], ...]  # with the value, and the reason
    identity: tuple[str, ...]
    discarded: int


def weekly_hours(chart: Chart) -> list[tuple[Project, float | None]]:
    """Active projects, and areas, with the hours that each one's note claims."""

    def hours(owner: Project) -> float | None:
        stated = owner.strategic.number("hours_per_week")
        stated = owner.note.fields.number("hours_per_week") if stated is None else stated
        return None if stated is None or stated < 0 else stated

    return [(each, hours(each)) for each in (*chart.projects, *chart.areas) if each.active]


def idle_blockers(workspace: Workspace, chart: Chart) -> list[Blocker]:
    """Projects that others wait on, longest idle first."""
    found = []
    for project in chart.projects:
        flows = tuple(it for it in chart.flows if it.source.id == project.id and it.target.project)
        idle = idle_days(workspace.tree, project, chart.today) if flows else None
        if idle is not None and idle >= BLOCKER_DAYS:
            found.append(Blocker(project, idle, flows))
    return sorted(found, key=lambda blocker: -blocker.idle)


def held_values(workspace: Workspace) -> list[soul.Dimension]:
    note = workspace.tree.note(soul.SOUL)
    known = soul.dimensions(note) if note and not workspace.privacy.hides(note) else []
    return [each for each in known if each.confidence >= soul.SECONDARY]


def brief_for(workspace: Workspace, chart: Chart) -> ConsistencyBrief:
    """`chart` is a public one."""
    tree, hides = workspace.tree, workspace.privacy.hides
    since = chart.today - timedelta(LOOKBACK_DAYS)
    # A session about a private project names it in its subject.
    secret = by_name(each for each in workspace.projects() if hides(each.note))

    def recent(notes: Iterable[Note], limit: int) -> list[Note]:
        latest = takewhile(lambda note: (records.day_of(note) or date.min) >= since, notes)
        shared = (it for it in latest if not hides(it))
        about = (
            it
            for it in shared
            if secret.keys().isdisjoint(map(referent, it.fields.items("project", "projects")))
        )
        return list(islice(about, limit))

    decided = [
        Passage("decisions", _entry(note, project.id, note.title, note.body), note.path)
        for project in chart.projects
        for note in recent(records.latest_decisions(tree, project), MAX_DECISIONS)
    ]
    sat = [
        Passage(
            "sessions",
            _entry(it, it.fields.text("project"), it.fields.text("subject", "title")),
            it.path,
        )
        for it in recent(records.sessions(tree), MAX_SESSIONS)
    ]
    homes = {it.project.id: each.line.id for each in chart.strands for it in each.members}
    return ConsistencyBrief(
        lines=tuple(
            Passage("their_lines", _line(it.line), LINES, essential=True) for it in chart.strands
        ),
        projects=tuple(
            Passage("projects", _project(each, homes.get(each.id)), each.note.path)
            for each in chart.projects
        ),
        values=tuple(
            Passage("their_values", _value(each), soul.SOUL) for each in held_values(workspace)
        ),
        record=(*decided, *sat),
    )


def checked(reply: Consistency, workspace: Workspace, chart: Chart) -> AuditVerdict:
    lines = by_name(strand.line for strand in chart.strands)
    homes = {it.project.id: each.line.id for each in chart.strands for it in each.members}
    active = by_name(each.project for each in chart.members if each.project.active)
    values = {as_word(each.name): each.name for each in held_values(workspace)}
    drifting = [
        ((homes[project.id], project.id), _reason(each.reason))
        for each in reply.drifting
        if (project := active.get(as_word(each.project)))
    ]
    neglected = [
        (line.id, _reason(each.reason))
        for each in reply.neglected
        if (line := lines.get(as_word(each.line)))
    ]
    clashes = tuple(
        (line, value, _reason(each.reason))
        for each in reply.clashes
        if (line := lines.get(as_word(each.line))) and (value := values.get(as_word(each.value)))
    )
    # With no values on record, there is no identity to drift from.
    identity = tuple(
        filter(None, map(_reason, reply.identity_drift[: MAX_DRIFTS if values else 0]))
    )
    said = sum(map(len, (reply.drifting, reply.neglected, reply.clashes, reply.identity_drift)))
    kept = len(drifting) + len(neglected) + len(clashes) + len(identity)
    judgement = StrategyJudgement(chart.today, dict(drifting), dict(neglected))
    return AuditVerdict(reply.report, judgement, clashes, identity, said - kept)


def _reason(text: str) -> str:
    return one_line(printable(text), REASON_CHARS)


def _line(line: Line) -> str:
    signals = "; ".join(line.note.fields.items("health_signals"))
    facts = {"Purpose": line.purpose, "Driving force": line.driving_force, "Healthy when": signals}
    said = (f"{label}: {one_line(text, EXTRACT_CHARS)}" for label, text in facts.items() if text)
    return "\n".join([f"## {line.name} (id {line.id})", *said])


def _project(project: Project, line: str | None) -> str:
    facts = filter(
        None, (f"id {project.id}", project.status, project.role if line else "in no line")
    )
    return f"## {project.name} ({'; '.join(facts)})\n{one_line(project.note.body, EXTRACT_CHARS)}"


def _value(value: soul.Dimension) -> str:
    aim = one_line(value.should_be or value.what_is, EXTRACT_CHARS)
    return f"- {value.name} ({value.tier}) {aim}".rstrip()


def _entry(note: Note, project: str, *words: str) -> str:
    said = one_line(": ".join(filter(None, words)), EXTRACT_CHARS // 2)
    return f"- {records.day_of(note)} [{project or 'no project'}] {said}"
