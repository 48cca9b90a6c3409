"""What the map shows to be missing, and the one thing to do about it today."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cache
from itertools import islice
from typing import Literal

from engine.memory.strategy.chart import Chart, Strand
from engine.memory.strategy.health import LineMember, on_hold, open_tasks
from engine.workspace.text import counted, series, tr
from engine.workspace.workspace import Workspace
from vault.fields import as_word, caseless
from vault.notes import Note
from vault.projects import Project
from vault.records import latest_decisions
from vault.strategy import referent

WINDOW_DAYS = 28
WINDOW_ALERT_DAYS = 14
CITED_WITHIN = 5  # decisions

Kind = Literal[
    "window",
    "critical-paths",
    "neglected-force",
    "broken-flow",
    "unknown-project",
    "unaffiliated",
    "uncovered-area",
]


@dataclass(frozen=True, slots=True)
class Spot:
    kind: Kind
    text: str
    alert: bool = False


@dataclass(frozen=True, slots=True)
class NextAction:
    kind: Literal["window", "work-around", "neglected-force", "healthiest"]
    text: str
    project: Project | None
    task: Note | None

    @property
    def words(self) -> str:
        if not self.task:
            return self.text
        return tr("{advice} Next task: {task}", advice=self.text, task=self.task.title)


def blind_spots(workspace: Workspace, chart: Chart) -> list[Spot]:
    """The most pressing first."""
    spots = [*_in_lines(chart), *_in_flows(workspace, chart), *_left_out(chart)]
    return sorted(spots, key=lambda spot: not spot.alert)


def _in_lines(chart: Chart) -> Iterator[Spot]:
    for strand, left in _windows(chart):
        name = strand.line.name
        if left < 0:
            said = tr("The window of {line} closed on {day}.", line=name, day=strand.line.window)
            yield Spot("window", said)
        elif left < WINDOW_ALERT_DAYS and any(on_hold(each.project) for each in strand.critical):
            said = tr(
                "The window of {line} closes in {days}, and its critical path is on hold.",
                line=name,
                days=counted(left, "day"),
            )
            yield Spot("window", said, alert=True)
        else:
            said = tr(
                "The window of {line} closes in {days}.", line=name, days=counted(left, "day")
            )
            yield Spot("window", said)
    for strand in chart.strands:
        if len(strand.critical) > 1:
            said = tr(
                "{line} has more than one critical path: {projects}.",
                line=strand.line.name,
                projects=series(each.project.name for each in strand.critical),
            )
            yield Spot("critical-paths", said)
    for strand, reason in _neglected(chart):
        said = tr(
            "The driving force of {line} is neglected. {reason}",
            line=strand.line.name,
            reason=reason,
        )
        yield Spot("neglected-force", said.strip())


def _in_flows(workspace: Workspace, chart: Chart) -> Iterator[Spot]:
    targets = {flow.target.id: flow.target.project for flow in chart.flows}

    @cache
    def latest(target: str) -> list[str]:
        project = targets[target]
        notes = latest_decisions(workspace.tree, project) if project else ()
        shown = (note for note in notes if not (chart.public and workspace.privacy.hides(note)))
        return [caseless(f"{note.title}\n{note.body}") for note in islice(shown, CITED_WITHIN)]

    for flow in {(each.source.id, each.target.id): each for each in chart.flows}.values():
        if not (flow.source.project and flow.target.project):
            missing = flow.target if flow.source.project else flow.source
            said = tr(
                "{project} has a flow with {name}, which is not a project.",
                project=flow.stated_by.name,
                name=missing.id,
            )
            yield Spot("unknown-project", said)
        elif _uncited(flow.source.project, latest(flow.target.id)):
            said = tr(
                "{source} feeds {target}, whose last {n} decisions never mention it.",
                source=flow.source.name,
                target=flow.target.name,
                n=CITED_WITHIN,
            )
            yield Spot("broken-flow", said)


def _left_out(chart: Chart) -> Iterator[Spot]:
    for project in chart.loose:
        if line := project.strategic.text("line"):
            said = tr(
                "{project} is in {line}, which is not a line.", project=project.name, line=line
            )
        else:
            said = tr("{project} is in no line.", project=project.name)
        yield Spot("unaffiliated", said)
    notes = [each.line.note for each in chart.strands] + [it.project.note for it in chart.members]
    served = {referent(area) for note in notes for area in note.fields.items("area", "areas")}
    for area in chart.areas:
        if served.isdisjoint((as_word(area.id), as_word(area.name))):
            yield Spot("uncovered-area", tr("No line serves the area {area}.", area=area.name))


def todays_action(workspace: Workspace, chart: Chart) -> NextAction | None:
    """None if no line has a project that can move, and nothing else calls for attention."""

    def next_task(project: Project) -> Note | None:
        tasks = open_tasks(workspace.tree, project)
        shown = (it for it in tasks if not (chart.public and workspace.privacy.hides(it)))
        ready = (it for it in shown if it.fields.word("status") != "waiting")
        return min(ready, key=_need, default=None)

    for strand, left in _windows(chart):
        if left >= 0 and strand.members:
            project = strand.members[0].project
            said = tr(
                "Move {project} forward: the window of {line} closes in {days}.",
                project=project.name,
                line=strand.line.name,
                days=counted(left, "day"),
            )
            return NextAction("window", said, project, next_task(project))
    for strand in chart.strands:
        for stalled in (it for it in strand.critical if it.archetype == "uncontrolled stall"):
            names = {"stalled": stalled.project.name, "line": strand.line.name}
            if others := _movable(strand):
                project = others[0].project
                said = tr(
                    "Work on {project} while {stalled}, the critical path of {line}, is stalled.",
                    project=project.name,
                    **names,
                )
            else:
                project = stalled.project
                said = tr("Restart {stalled}, or say why it waits: {line} is stalled.", **names)
            return NextAction("work-around", said, project, next_task(project))
    for strand, _ in _neglected(chart):
        said = tr(
            "Do one thing for what drives {line}: {force}",
            line=strand.line.name,
            force=strand.line.driving_force,
        )
        return NextAction("neglected-force", said, None, None)
    if moving := [strand for strand in chart.strands if _movable(strand)]:
        strand = max(moving, key=_health)
        project = _movable(strand)[0].project
        said = tr(
            "Keep {project} moving: {line} is your healthiest line.",
            project=project.name,
            line=strand.line.name,
        )
        return NextAction("healthiest", said, project, next_task(project))
    return None


def _need(task: Note) -> tuple[date, str]:
    return task.fields.day("due_date") or date.max, task.fields.word("priority") or "p9"


def _windows(chart: Chart) -> list[tuple[Strand, int]]:
    """Those near or past, soonest first. A past one no longer matters once its work is done."""
    dated = ((each, each.days_left) for each in chart.strands if each.days_left is not None)
    near = ((it, left) for it, left in dated if left < WINDOW_DAYS and (left >= 0 or it.members))
    return sorted(near, key=lambda pair: pair[1])


def _neglected(chart: Chart) -> list[tuple[Strand, str]]:
    reasons = chart.judgement.neglected if chart.judgement else {}
    return [(each, reasons[each.line.id]) for each in chart.strands if each.line.id in reasons]


def _movable(strand: Strand) -> list[LineMember]:
    moving = ("steady progress", "momentum decay", "undated")
    return [member for member in strand.members if member.archetype in moving]


def _health(strand: Strand) -> tuple[bool, float, float]:
    counts, idle = Counter(each.archetype for each in strand.members), _movable(strand)[0].idle
    share = counts["steady progress"] / len(strand.members)
    return strand.archetype == "steady progress", share, float("-inf") if idle is None else -idle


def _uncited(project: Project, decisions: list[str]) -> bool:
    """By its id or its name, as a whole word. Only Latin letters bound one: CJK has no spaces."""
    words = filter(None, (as_word(project.id), as_word(project.name)))
    spelled = "|".join(re.escape(word).replace(r"\-", r"[\W_]+") for word in words)
    mention = re.compile(rf"(?<![a-z0-9])(?:{spelled})(?![a-z0-9])")
    return len(decisions) == CITED_WITHIN and not any(map(mention.search, decisions))
