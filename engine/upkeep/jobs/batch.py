"""Running several jobs at once. One failing does not stop the others."""

import asyncio
import logging
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from pkgutil import resolve_name

from engine.agents.cabinet import Cabinet
from engine.runs.events import StepFinished, StepProgressed, StepQueued, StepStarted
from engine.runs.stages import UPKEEP
from engine.runs.store import failure_marks
from engine.upkeep.jobs.findings import withhold
from engine.upkeep.jobs.job import Job, JobContext, JobStatus
from engine.upkeep.jobs.schedule import jobs_named, schedule
from engine.upkeep.kinds import Upkeep
from engine.workspace.errors import EXPLAINED, UserError
from engine.workspace.folders import made_private
from engine.workspace.guards.provenance import ORIGIN
from engine.workspace.text import term, tr
from engine.workspace.workspace import Workspace
from vault.atomic import write_private

PROGRESS_INTERVAL = 0.2  # seconds


async def run_jobs(cabinet: Cabinet, request: Upkeep) -> None:
    workspace, recorder = cabinet.workspace, cabinet.recorder
    due, jobs = schedule(workspace, cabinet.runs.failures()), jobs_named(workspace, request.jobs)
    recorder.enter(UPKEEP)
    done = {step.id for step in recorder.run.steps.values() if step.status == "done"}
    pending = [job for job in jobs if job.name not in done]
    recorder.emit(*(StepQueued(step=job.name, role=job.name) for job in pending))
    await asyncio.gather(*(_run(job, cabinet, due) for job in pending))


async def _run(job: Job, cabinet: Cabinet, due: Sequence[JobStatus]) -> None:
    workspace, recorder = cabinet.workspace, cabinet.recorder
    loop, ended, reported_at = asyncio.get_running_loop(), threading.Event(), 0.0

    def record(event: StepProgressed) -> None:
        if not ended.is_set():
            recorder.emit(event)

    def progress(done: int, total: int) -> None:
        nonlocal reported_at
        if ended.is_set():
            raise asyncio.CancelledError
        if time.monotonic() - reported_at >= PROGRESS_INTERVAL:
            reported_at = time.monotonic()
            loop.call_soon_threadsafe(record, StepProgressed(step=job.name, done=done, total=total))

    ORIGIN.set(f"{recorder.run.id}/{job.name}")  # each has a task, and so a context, of its own
    mark = failure_marks(workspace.state) / job.name
    recorder.emit(StepStarted(step=job.name))
    try:
        if job.needs_model:
            _require_model(workspace)
        label = tr("Job: {job}", job=term(job.name))
        writer = workspace.writer(label=label, run=recorder.run.id)
        await asyncio.to_thread(withhold, workspace, writer)
        work = resolve_name(job.run) if isinstance(job.run, str) else job.run
        report = await work(
            JobContext(job, workspace, workspace.now(), writer, due, progress, cabinet)
        )
    except Exception as error:
        if not isinstance(error, EXPLAINED):
            logging.exception("job %s", job.name)
        recorder.fail(job.name, error)
        with suppress(OSError):  # the failure may be a full disk
            write_private(made_private(mark.parent) / mark.name, recorder.run.id.encode())
    else:
        mark.unlink(missing_ok=True)
        recorder.emit(
            StepFinished(step=job.name, headline=report.summary, text=report.text, path=report.path)
        )
    finally:
        ended.set()


def _require_model(workspace: Workspace) -> None:
    if not (workspace.model or workspace.roles or workspace.settings.roles):
        raise UserError(
            tr("This job needs a model, and none is set. It stays due."),
            hint=tr(
                "Choose one with /setup in the console, with `lifeos-tui models local`, "
                "or with --model provider:name."
            ),
        )
