"""What one project gives another, and who is hurt if it stops."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.agents.brief import Passages
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault.projects import Project
from vault.strategy import by_name, declared, referent

URGENCY = {"decision": "critical", "resource": "high", "cognition": "medium", "trust": "low"}
MAX_FLOWS = 20  # in a brief
DESCRIPTION_CHARS = 200


@dataclass(frozen=True, slots=True)
class End:
    id: str  # as it was typed, if there is no such project
    project: Project | None

    @property
    def name(self) -> str:
        return self.project.name if self.project else self.id


@dataclass(frozen=True, slots=True)
class Flow:
    source: End
    target: End
    kind: str
    description: str
    stated_by: Project

    @property
    def urgency(self) -> str:
        """If it is blocked."""
        return URGENCY.get(self.kind, "unknown")

    @property
    def projects(self) -> list[Project]:
        return [end.project for end in (self.source, self.target) if end.project]


def flows_among(projects: Sequence[Project]) -> list[Flow]:
    """Most urgent first. Either end may declare a flow, and it ends when either project does."""
    known, found = by_name(projects), dict[tuple[str, str, str], Flow]()
    for project in projects:
        for each in declared(project):
            other = known.get(referent(each.other))
            ends = End(project.id, project), End(other.id if other else each.other, other)
            source, target = ends if each.key == "flows_to" else ends[::-1]
            key = source.id, target.id, each.kind
            if source.id != target.id and not (key in found and found[key].description):
                found[key] = Flow(source, target, each.kind, each.description, project)
    rank = {kind: n for n, kind in enumerate(URGENCY)}
    live = (flow for flow in found.values() if not any(end.finished for end in flow.projects))
    return sorted(live, key=lambda flow: rank.get(flow.kind, len(rank)))


def public_flows(workspace: Workspace, projects: Sequence[Project]) -> list[Flow]:
    """Private projects are matched first, or a flow to one would name it as an unknown target."""
    flows = flows_among(projects)
    ends = {each.id: each.note for flow in flows for each in flow.projects}
    hidden = {name for name, note in ends.items() if workspace.privacy.hides(note)}
    return [flow for flow in flows if hidden.isdisjoint((flow.source.id, flow.target.id))]


def downstream(workspace: Workspace, project: Project | None) -> Passages:
    """What a change to `project` would reach, and what feeds it. With none, the urgent flows."""
    flows = public_flows(workspace, workspace.projects())
    if project:
        found = list(_followed(project.id, flows))
        reached = [flow for flow, _ in found]
        found += [
            (it, "upstream") for it in flows if it.target.id == project.id and it not in reached
        ]
    else:
        found = [(flow, "") for flow in flows]
    shown, left = found[:MAX_FLOWS], len(found) - MAX_FLOWS
    ends = {each.id: each for flow, _ in shown for each in flow.projects}
    ends.pop(project.id if project else "", None)
    # Each passage holds one note's facts alone, so that the gate can still withhold that note.
    return (
        *(Passage("flows", _said(flow, where), flow.stated_by.note.path) for flow, where in shown),
        *(Passage("flows", _standing(each), each.note.path) for each in ends.values()),
        *([Passage("flows", f"{left} more flows are not listed.")] if left > 0 else []),
    )


def _followed(start: str, flows: Sequence[Flow]) -> Iterator[tuple[Flow, str]]:
    """Nearest first, each flow once."""
    seen, routes = {start}, [[start]]
    for route in routes:
        for flow in flows:
            if flow.source.id != route[-1]:
                continue
            where = "direct" if len(route) == 1 else f"{len(route)} steps downstream"
            yield flow, f"{where}, closes a loop" if flow.target.id in route else where
            if flow.target.id not in seen:
                seen.add(flow.target.id)
                routes.append([*route, flow.target.id])


def _said(flow: Flow, where: str) -> str:
    facts = [flow.kind or "no type", where, f"urgency if blocked: {flow.urgency}"]
    facts += [
        f"there is no project {end.id}" for end in (flow.source, flow.target) if not end.project
    ]
    said = f"- {flow.source.id} feeds {flow.target.id} ({'; '.join(filter(None, facts))})"
    return f"{said} {one_line(flow.description, DESCRIPTION_CHARS)}".rstrip()


def _standing(project: Project) -> str:
    facts = filter(None, (project.name, project.status, project.role))
    return f"- {project.id} is: {'; '.join(facts)}"
