"""The map with its advice, and that in words: for the briefing, the compiled note and scripts."""

from dataclasses import dataclass
from datetime import date

from engine.memory.closed_session import Part
from engine.memory.strategy.advice import NextAction, Spot, blind_spots, todays_action
from engine.memory.strategy.chart import JOB, Chart, Strand, read_chart
from engine.memory.strategy.flows import Flow
from engine.memory.strategy.health import LineMember
from engine.rules.approvals.generated import write_generated
from engine.workspace.text import later, paragraphs, series, term, tr
from engine.workspace.workspace import Workspace
from vault import sources
from vault.markdown import bullets, literal, wikilink
from vault.notes import Note
from vault.records import STRATEGIC_MAP
from vault.writer import Writer

BRIEFED_SPOTS = 5
NO_MAP = later(
    "There is no strategic line yet. A line is a purpose that several projects serve, such as "
    "living from your own trade."
)


@dataclass(frozen=True, slots=True)
class Overview:
    chart: Chart
    spots: list[Spot]
    action: NextAction | None

    @property
    def notes(self) -> tuple[Note, ...]:
        task = [self.action.task] if self.action and self.action.task else []
        return *self.chart.notes, *task

    @property
    def caveat(self) -> str:
        """Silence about drift must not read as an all-clear."""
        if self.chart.judgement or not self.chart.members:
            return ""
        return tr("Drift is not judged until the job {job} runs.", job=term(JOB))


def overview(workspace: Workspace, today: date, *, public: bool = False) -> Overview | None:
    if not (chart := read_chart(workspace, today, public=public)):
        return None
    return Overview(chart, blind_spots(workspace, chart), todays_action(workspace, chart))


def briefing(workspace: Workspace) -> list[Part]:
    """Today's action, then each line and the blind spots."""
    if not (view := overview(workspace, workspace.today())):
        return []
    spots = [f"{tr('Blind spot')}: {literal(spot.text)}" for spot in view.spots[:BRIEFED_SPOTS]]
    if (more := len(view.spots) - BRIEFED_SPOTS) > 0:
        spots.append(tr("More blind spots are in /map: {n}", n=more))
    problems = (f"{wikilink(each.path)}: {literal(each.reason)}" for each in view.chart.problems)
    standing = (*map(_briefly, view.chart.strands), *spots, *problems)
    return [
        Part(tr("Today"), (literal(view.action.words),) if view.action else (), view.notes),
        Part(tr("Strategic overview"), standing, view.notes),
    ]


def compile_map(workspace: Workspace, writer: Writer) -> str | None:
    """The router reads this note, so it leaves out what is private. Its headings are Life OS's."""
    if not (view := overview(workspace, workspace.today(), public=True)):
        return None
    chart, none = view.chart, tr("None.")
    # Today comes first: a model is given only the opening of a long note.
    blocks = {
        "Today": literal(view.action.words) if view.action else "",
        "Strategic Overview": bullets(map(in_full, chart.strands)),
        "Unaffiliated": bullets(literal(project.name) for project in chart.loose),
        "Blind Spots": bullets(literal(it.text) for it in view.spots if it.kind != "unaffiliated"),
        "Flow Graph": bullets(literal(arrow(flow)) for flow in chart.flows),
    }
    body = paragraphs(*(f"## {heading}\n\n{text or none}" for heading, text in blocks.items()))
    mark = sources.opening(workspace.privacy.marks([chart.note]), (it.path for it in view.notes))
    text = f"{mark}# Strategic Map\n\ncompiled: {chart.today}\n\n{body}\n"
    return (
        workspace.tree.own(STRATEGIC_MAP)
        if write_generated(workspace, writer, STRATEGIC_MAP, text)
        else None
    )


def standing(strand: Strand) -> str:
    facts = [term(strand.archetype) if strand.archetype else tr("no projects")]
    if strand.line.window:
        facts.append(tr("until {day}", day=strand.line.window))
    return series(facts)


def arrow(flow: Flow) -> str:
    return f"{flow.source.name} →({term(flow.kind) or '?'})→ {flow.target.name}"


def in_full(strand: Strand) -> str:
    """An item of a Markdown list, with its projects under it."""
    line = strand.line
    head = f"**{literal(line.name)}** ({standing(strand)}) {literal(line.purpose)}".rstrip()
    return "\n  - ".join([head, *map(_member, strand.members)])


def _briefly(strand: Strand) -> str:
    troubled = [it for it in strand.members if it.alarm or it.archetype != "steady progress"]
    head = f"**{literal(strand.line.name)}** ({standing(strand)})"
    return f"{head} {'; '.join(map(_member, troubled))}".rstrip()


def _member(member: LineMember) -> str:
    said = tr(
        "{project}, {role}: {archetype} ({why})",
        project=member.project.name,
        role=term(member.role) or tr("no role"),
        archetype=term(member.archetype),
        why=member.why,
    )
    return literal(said)


def as_data(view: Overview | None) -> dict[str, object]:
    """For `map --json`. With no map, every list is empty."""
    chart, action = (view.chart, view.action) if view else (None, None)
    return {
        "lines": [_line_data(strand) for strand in chart.strands] if chart else [],
        "unaffiliated": [project.id for project in chart.loose] if chart else [],
        "flows": [_flow_data(flow) for flow in chart.flows] if chart else [],
        "blind_spots": view.spots if view else [],
        "today": action
        and {
            "kind": action.kind,
            "text": action.text,
            "project": action.project and action.project.id,
            "task": action.task and action.task.path,
        },
        "judged": chart and chart.judgement and chart.judgement.day,
        "problems": chart.problems if chart else [],
    }


def _line_data(strand: Strand) -> dict[str, object]:
    line = strand.line
    return {
        "id": line.id,
        "name": line.name,
        "purpose": line.purpose,
        "driving_force": line.driving_force,
        "time_window": line.window,
        "archetype": strand.archetype,
        "projects": [
            {
                "id": member.project.id,
                "name": member.project.name,
                "role": member.role or None,
                "archetype": member.archetype,
                "why": member.why,
                "idle_days": member.idle,
                "alarm": member.alarm or None,
            }
            for member in strand.members
        ],
    }


def _flow_data(flow: Flow) -> dict[str, object]:
    return {
        "source": flow.source.id,
        "target": flow.target.id,
        "type": flow.kind or None,
        "urgency": flow.urgency,
        "description": flow.description,
    }
