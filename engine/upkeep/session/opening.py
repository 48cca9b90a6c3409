"""The start of a session: merge the outboxes, bind a project, and compile the status."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.memory.closed_session import FAILED, Part
from engine.memory.continuity.news import since_last_time
from engine.memory.dream import seen
from engine.runs.state import Run
from engine.upkeep import briefing
from engine.upkeep.briefing.parts import away
from engine.upkeep.kinds import CLOSE
from engine.upkeep.scheduling import status
from engine.upkeep.session import marks
from engine.upkeep.session.outbox import Merged, merge_outboxes
from engine.upkeep.session.status import compile_status, compiled_lines
from engine.upkeep.sync import report, wording
from engine.workspace.text import tr
from engine.workspace.withheld import idle_hint, idle_warning
from engine.workspace.workspace import Workspace
from vault.markdown import literal


@dataclass(frozen=True, slots=True)
class Opened:
    project: str | None
    merged: list[Merged]
    parts: list[Part]
    sync_failed: bool


def brief(workspace: Workspace, since: float | None, runs: Sequence[Run]) -> list[Part]:
    """What every launch shows. It writes nothing."""
    unfinished = sum(run.spec is CLOSE and run.is_resumable for run in runs)
    words = tr("A close did not finish. /close takes it up again.")
    idle = idle_warning(workspace)
    return briefing.gather(
        workspace,
        Part(tr("Privacy"), (f"{FAILED} {literal(idle)} {idle_hint()}",) if idle else ()),
        wording.briefing(workspace),
        status.briefing(workspace),
        Part(tr("Session"), (words,) if unfinished else ()),
        away(workspace, since, runs),
        since_last_time(workspace, since),
    )


def start(
    workspace: Workspace, project: str | None, since: float | None, runs: Sequence[Run]
) -> Opened:
    workspace.tree.check()
    syncs = [report.harvest(workspace)]  # first: it may bring outboxes, and the project
    bound = workspace.project_for(project, "")
    merged = merge_outboxes(workspace)
    compiled = compile_status(workspace, workspace.writer(label=tr("Session start")))
    if any(each.merged for each in merged) and not syncs[0].failures:
        syncs.append(report.harvest(workspace))  # or another machine would merge them too
    lines = (
        *dict.fromkeys(line for each in syncs for line in each.checklist),
        *(each.words for each in sorted(merged, key=lambda each: each.merged)),
        tr("Bound to {name}", name=literal(bound.name)) if bound else tr("No project is bound"),
        *compiled_lines(workspace, compiled),
    )
    parts = [Part(tr("Session start"), lines), *brief(workspace, since, runs)]
    seen.mark_seen(workspace)
    marks.mark_seen(workspace)
    return Opened(bound.id if bound else None, merged, parts, bool(syncs[-1].failures))
