"""The close: archive, extract, DREAM and the checklist, with a trail of each phase.

Every write is keyed by the session's id, so a close that was killed is simply run again.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from engine.agents.cabinet import Cabinet, together
from engine.agents.providers.spending_caps import CapError
from engine.memory import strategy
from engine.memory.closed_session import FAILED, ClosedSession, Harvest
from engine.memory.continuity import summaries
from engine.memory.dream.material import scope
from engine.memory.dream.stages import run_stages
from engine.memory.pages.wiki import close as wiki
from engine.memory.soul import close as soul
from engine.runs.events import ReportSaved, StepFailed, StepFinished, StepQueued, StepStarted
from engine.runs.stages import CLOSE_SYNC, Stage
from engine.upkeep.kinds import CHECKLIST, DREAM, EXTRACT, GATHER, Close
from engine.upkeep.session.covered_runs import CoveredRuns
from engine.upkeep.session.status import compile_status, compiled_lines
from engine.upkeep.sync import report, sharing
from engine.upkeep.sync.targets import targets
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.guards.provenance import origin
from engine.workspace.text import one_line, term, tr
from engine.workspace.workspace import Workspace
from vault.layouts.base import DECISIONS, RUNTIME
from vault.markdown import bullets, literal, unescaped
from vault.records import SESSIONS
from vault.writer import Writer

HEAD_START = 0.1  # seconds

T = TypeVar("T")


async def close(cabinet: Cabinet, request: Close) -> None:
    runs = cabinet.runs.read(request.runs)
    workspace, run = cabinet.workspace, cabinet.recorder.run
    minutes = CoveredRuns(workspace, request.session, workspace.moment(run.start.at), runs)
    label = run.title
    writer = workspace.writer(label=label, run=run.id)
    phases, in_thread = _Phases(cabinet, writer, request.session), asyncio.to_thread

    # The one refresh of a close: the wiki and DREAM both look for notes that were there before it.
    sitting, _ = await asyncio.gather(
        in_thread(minutes.sitting), in_thread(workspace.index.refresh)
    )
    told = (each for passage in sitting.record for each in passage.origins)
    await in_thread(workspace.privacy.inherit, run.id, (), told)
    harvests = await phases.hold(GATHER, archive=in_thread(minutes.archived))
    changed = asyncio.create_task(_meanwhile(scope, workspace, sitting))
    harvests += await phases.hold(
        EXTRACT,
        soul=soul.at_close(cabinet, sitting, writer),
        wiki=wiki.at_close(cabinet, sitting, writer),
        daily=summaries.at_close(cabinet, runs, writer),
        status=_meanwhile(_bring_up_to_date, cabinet, sitting, writer),
    )
    harvests += await phases.hold(DREAM, dream=run_stages(cabinet, sitting, writer, changed))

    cabinet.recorder.enter(CHECKLIST)
    lines = [line for harvest in harvests for line in harvest.checklist]
    synced, checklist = (
        await in_thread(targets, workspace),
        bullets([*lines, *_offer(workspace, sitting)]),
    )
    path = f"{SESSIONS}/{request.session}.md"
    if workspace.layout.writes_little:  # the run's own journal is the record
        saved = ReportSaved(
            path="", digest="", composite=None, rating="", summary=checklist, role="archiver"
        )
        cabinet.recorder.emit(saved)
    else:
        note = await in_thread(minutes.summary, run.id, harvests, checklist)
        cabinet.file(path, note, label=label, summary=checklist, role="archiver")
    if all(step.status == "done" for step in run.steps.values() if step.id != CLOSE_SYNC):
        phases.leave_trail([path])
    if synced or CLOSE_SYNC in run.steps:  # last, so that the summary and the trail go too
        await phases.part("sync", in_thread(report.harvest, workspace))
    else:
        await in_thread(sharing.share, workspace)


def _offer(workspace: Workspace, sitting: ClosedSession) -> list[str]:
    """Once, after the first decisions, when there is something to keep."""
    if not (workspace.layout.offers and sitting.decisions):
        return []
    is_first = len(workspace.tree.files(DECISIONS)) <= len(sitting.decisions)
    return [tr("/adopt offers to keep your values, a wiki and a map of your projects")] * is_first


async def _meanwhile(work: Callable[..., T], *arguments: object) -> T:
    """While the model works. Started at once, it would take the core from the requests."""
    await asyncio.sleep(HEAD_START)
    return await asyncio.to_thread(work, *arguments)


def _bring_up_to_date(cabinet: Cabinet, sitting: ClosedSession, writer: Writer) -> Harvest:
    strategy.touch(cabinet.workspace, writer, sitting.projects, sitting.closed.date())
    return Harvest(compiled_lines(cabinet.workspace, compile_status(cabinet.workspace, writer)))


@dataclass(frozen=True)
class _Phases:
    cabinet: Cabinet
    writer: Writer
    session: str

    async def hold(self, stage: Stage, **parts: Awaitable[Harvest]) -> list[Harvest]:
        """Its parts run side by side. One that fails is on the checklist, and stops no other."""
        recorder = self.cabinet.recorder
        recorder.enter(stage)
        harvests = await together(self.part(name, work) for name, work in parts.items())
        if all(step.status == "done" for step in recorder.run.steps_in(stage)):
            self.leave_trail([line for harvest in harvests for line in harvest.checklist])
        return harvests

    def leave_trail(self, outputs: Sequence[str]) -> None:
        """Only a phase that finished has one. It is what Life OS and our own audits look for."""
        workspace, run = self.cabinet.workspace, self.cabinet.recorder.run
        number = run.spec.stages.index(run.stage) + 1
        path = f"{RUNTIME}/{self.session}/archiver-phase-{number}.json"
        if not (workspace.layout.writes_little or workspace.tree.has(path)):
            trail = {
                "subagent": "archiver",
                "step_or_phase": number,
                "step_name": run.stage.name,
                "ended_at": workspace.now().isoformat(timespec="seconds"),
                "output_summary": unescaped("; ".join(outputs)),
                "run": run.id,
            }
            self.writer.create(path, json.dumps(trail, ensure_ascii=False, indent=2) + "\n")

    async def part(self, name: str, work: Awaitable[Harvest]) -> Harvest:
        recorder = self.cabinet.recorder
        step = f"close-{name}"
        recorder.emit(
            StepQueued(step=step, role="archiver", name=term(name)), StepStarted(step=step)
        )
        own = f"{recorder.run.id}/{name}"
        try:
            with origin(own):
                harvest = await work
        except CapError:
            raise
        except EXPLAINED as error:
            harvest = Harvest((f"{FAILED} {literal(' '.join(explain(error)))}",))
        if name != "sync":  # the session's record quotes each of the other parts
            self.cabinet.workspace.privacy.inherit(recorder.run.id, origins=[own])
        if harvest.failures:
            reason, hint = unescaped(harvest.failures[0]), tr("Close again once that is mended.")
            recorder.emit(StepFailed(step=step, reason=reason, hint=hint))
        else:
            headline = one_line(unescaped("".join(harvest.checklist[:1]).partition("\n")[0]), 200)
            text = bullets(harvest.checklist)
            recorder.emit(StepFinished(step=step, headline=headline, text=text))
        return harvest
