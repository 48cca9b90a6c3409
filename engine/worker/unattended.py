"""One scheduled run: the due jobs, between two syncs. Nobody is watching, so all is recorded."""

import asyncio
import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Literal

from msgspec.structs import replace

from engine.agents.providers.client import Slots
from engine.agents.providers.unattended import UNWATCHED, may_spend
from engine.cabinet.decisions.tripwires import check_balances
from engine.cabinet.runner import Runner
from engine.runs.journal import Journal
from engine.runs.stages import UPKEEP
from engine.runs.state import Run
from engine.runs.store import RunStore, failed_jobs
from engine.upkeep.jobs.built_in import HEARTBEAT
from engine.upkeep.jobs.schedule import schedule
from engine.upkeep.kinds import JOBS, Upkeep
from engine.upkeep.scheduling import alerts
from engine.upkeep.scheduling.status import LAST_RUN, ScheduledRun, Trouble, folder, sync_trouble
from engine.upkeep.sync.report import before_jobs
from engine.upkeep.sync.rounds import sync
from engine.worker.process import take
from engine.worker.reminding import send_due
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.folders import made_private
from engine.workspace.guards.secrets import mask
from engine.workspace.settings import all_keys
from engine.workspace.text import one_line, series, tr
from engine.workspace.workspace import UNASKED, Workspace
from vault.locks import locked

RETRY_AFTER = 3600  # seconds. A job that fails may have been paid for
JOBS_PATIENCE = 3600  # seconds, after which they are cancelled
LOCK_WAIT = 1  # a launch takes the lock for a moment, to see whether it is held


def run_once(workspace: Workspace, *, by_scheduler: bool = False) -> ScheduledRun | None:
    """None if another is still going."""
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(made_private(folder(workspace)) / "lock", LOCK_WAIT))
        except TimeoutError:
            late = _Round(workspace, by_scheduler)
            with late.recorded():  # jobs can take an hour, and a reminder cannot wait for them
                before_jobs(workspace)
                late.remind()
            return None
        before, now = LAST_RUN.read(workspace.state), workspace.now().timestamp()
        ticked = now if by_scheduler else before.ticked
        LAST_RUN.write(
            workspace.state, record := replace(before, started=now, finished=None, ticked=ticked)
        )
        if before.started and not before.finished:  # this one may be killed in the same way
            record = _alerted(workspace, record, {"run", *before.alerted})

        round_ = _Round(workspace, by_scheduler)
        with round_.recorded():
            workspace.tree.check()
            with round_.recorded():
                before_jobs(workspace)  # whatever goes wrong is told by the sync that follows
                round_.remind()
                round_.do_jobs()
            round_.do_sync()
        record = replace(record, troubles=tuple(round_.troubles), notices=tuple(round_.notices))
        record = _alerted(
            workspace, record, {it.what for it in round_.troubles if it.what != "alert"}
        )
        finished = workspace.now().timestamp()
        succeeded = before.succeeded if record.troubles else finished
        LAST_RUN.write(
            workspace.state, record := replace(record, finished=finished, succeeded=succeeded)
        )
        return record


@dataclass
class _Round:
    workspace: Workspace
    by_scheduler: bool
    troubles: list[Trouble] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @contextmanager
    def recorded(self, what: Literal["run", "alert"] = "run") -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if not isinstance(error, EXPLAINED):
                logging.exception("scheduled run")
            self.troubles.append(Trouble(what, *explain(error)))

    def remind(self) -> None:
        with self.recorded():
            check_balances(self.workspace)
        with self.recorded("alert"):
            if sent := send_due(self.workspace):
                self.notices.append(tr("Reminders sent: {n}", n=sent))

    def do_jobs(self) -> None:
        workspace, store = self.workspace, RunStore(self.workspace.state)
        recent = store.recent()
        if any(run.spec is JOBS and run.status == "running" for run in recent):
            self.notices.append(tr("Jobs were running already, so none was started."))
        elif names := self._due(recent):
            run = _Here(workspace).finish(Upkeep(names))
            if run.status != "completed" and not failed_jobs([run]):
                reason = tr("The jobs did not finish.")
                hint = tr("See `lifeos-tui runs show {id}`.", id=run.id)
                self.troubles.append(Trouble("run", reason, hint))
            elif done := [it.id for it in run.steps_in(UPKEEP) if it.status == "done"]:
                self.notices.append(tr("Ran {jobs}.", jobs=series(done)))
        # Those that failed earlier too: waiting for another try is no success.
        for status in schedule(workspace, store.failures()):
            if status.state == "failed":
                reason = tr("{label}: {value}", label=status.job.name, value=status.failure)
                self.troubles.append(Trouble("job", one_line(mask(reason, all_keys())), ""))

    def do_sync(self) -> None:
        for outcome in sync(self.workspace):
            self.notices += outcome.tally.notices
            if outcome.waiting:
                self.notices.append(
                    tr("{label}: {value}", label=outcome.target, value=outcome.waiting)
                )
            if outcome.failure:
                self.troubles.append(sync_trouble(outcome.target, outcome.failure))

    def _due(self, recent: list[Run]) -> tuple[str, ...]:
        workspace, failures = self.workspace, RunStore(self.workspace.state).failures(recent)
        has_model = bool(workspace.model or workspace.settings.roles)
        failed_by = workspace.now().timestamp() - (RETRY_AFTER if self.by_scheduler else 0)
        names, unchosen, unpaid = [], [], []
        for status in filter(lambda it: it.due, schedule(workspace, failures)):
            job = status.job
            if job.needs_model and not (has_model and may_spend(workspace)):
                unpaid.append(job.name)
            elif not (status.ticked or (status.accepted and (job is HEARTBEAT or status.failure))):
                unchosen.append(job.name)
            elif status.state != "failed" or failures[job.name].ended <= failed_by:
                names.append(job.name)
        if unpaid:
            words = tr(
                "Left out, for want of a local model or a daily spending cap: {jobs}",
                jobs=series(unpaid),
            )
            self.notices.append(words)
        if unchosen:
            words = tr(
                "Left out until you run them by name, as they call a model: {jobs}",
                jobs=series(unchosen),
            )
            self.notices.append(words)
        return tuple(names)


class _Here(Runner):
    """Runs in this process. A worker would outlive it, and the lock that prevents an overlap."""

    def finish(self, request: Upkeep) -> Run:
        run = self.start(request)
        asyncio.run(self._take(run))
        return self.store.run(run.id)

    def _hand_over(self, journal: Journal) -> None:
        self._journal = Journal(os.dup(journal.descriptor))

    async def _take(self, run: Run) -> None:
        UNWATCHED.set(True)
        UNASKED.set(True)
        asyncio.get_running_loop().call_later(JOBS_PATIENCE, self.store.cancel_mark(run.id).touch)
        await take(self._journal, self.workspace.tree.root, self.workspace.state, Slots())


def _alerted(workspace: Workspace, record: ScheduledRun, failing: set[str]) -> ScheduledRun:
    """Only a change is news. An alert that does not arrive is tried again by the next run."""
    try:
        if failing != set(record.alerted) and alerts.are_on():
            alerts.alert(workspace, failing)
            LAST_RUN.write(
                workspace.state, record := replace(record, alerted=tuple(sorted(failing)))
            )
    except (UserError, OSError) as error:
        return replace(record, troubles=(*record.troubles, Trouble("alert", *explain(error))))
    return record
