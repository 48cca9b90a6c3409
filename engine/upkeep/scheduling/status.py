"""How the schedule stands. Reading this writes nothing, and uses no network."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from engine.memory.closed_session import FAILED, Part
from engine.upkeep.scheduling import MINUTES, Kind
from engine.upkeep.sync.marks import Failure
from engine.upkeep.sync.status import standings
from engine.workspace.errors import UserError
from engine.workspace.state_file import StateFile
from engine.workspace.text import later, tr
from engine.workspace.workspace import Workspace
from vault.locks import is_held
from vault.markdown import literal

FORMAT = 1
FIRST_SILENCE = 3 * MINUTES * 60  # seconds, for a schedule that has never run
SILENCE = 24 * 3600  # for one that has: machines sleep


class Trouble(Struct, frozen=True):
    what: Literal["job", "sync", "run", "alert", "silence", "scheduler"]
    reason: str
    hint: str

    @property
    def words(self) -> str:
        return f"{self.reason} {self.hint}".strip()


class _Stored(Struct, frozen=True, kw_only=True):
    format: int = FORMAT


class InstalledSchedule(_Stored, frozen=True, kw_only=True):
    scheduler: Kind
    installed: float


class ScheduledRun(_Stored, frozen=True, kw_only=True):
    """Of the latest run."""

    started: float | None = None
    finished: float | None = None
    ticked: float | None = None  # when the scheduler, and not the user, last started one
    succeeded: float | None = None
    troubles: tuple[Trouble, ...] = ()
    notices: tuple[str, ...] = ()
    alerted: tuple[str, ...] = ()  # the kinds of trouble that the last alert told of


_AGAIN = later("Delete that file, then run `lifeos-tui schedule install`.")
PLAN_FILE = StateFile("schedule/plan.json", InstalledSchedule, FORMAT, hint=_AGAIN)
LAST_RUN = StateFile("schedule/record.json", ScheduledRun, FORMAT, hint=_AGAIN)


class ScheduleStatus(Struct, frozen=True, kw_only=True):
    scheduler: Kind | None = None  # None if there is no schedule
    running: bool = False
    last_run: float | None = None
    last_success: float | None = None
    troubles: tuple[Trouble, ...] = ()
    notices: tuple[str, ...] = ()


def standing(workspace: Workspace, *, ask_scheduler: bool = False) -> ScheduleStatus:
    """A record that cannot be read is a trouble, not an error. Asking starts one process."""
    try:
        if not (plan := PLAN_FILE.find(workspace.state)):
            return ScheduleStatus()
        # The lock is looked at on both sides, or a run that starts or ends now would seem killed.
        running, record = _is_running(workspace), LAST_RUN.read(workspace.state)
        running = running or _is_running(workspace)
        unmended = _unmended(workspace, record)
    except UserError as error:
        return ScheduleStatus(troubles=(Trouble("run", str(error), error.hint),))
    troubles = [*_silence(workspace, plan, record), *unmended]
    if record.started and not (record.finished or running):
        reason = tr("The run of {time} did not finish.", time=when(workspace, record.started))
        troubles.append(Trouble("run", reason, tr("`lifeos-tui schedule run` tries again.")))
    if ask_scheduler:
        from engine.upkeep.scheduling.schedulers import scheduler_for  # a launch never asks

        if not scheduler_for(workspace, plan.scheduler).is_active():
            reason = tr("{scheduler} does not have the schedule.", scheduler=plan.scheduler)
            troubles.append(Trouble("scheduler", reason, tr("Run `lifeos-tui schedule install`.")))
    return ScheduleStatus(
        scheduler=plan.scheduler,
        running=running,
        last_run=record.started,
        last_success=record.succeeded,
        troubles=tuple(troubles),
        notices=record.notices,
    )


def told(workspace: Workspace, found: ScheduleStatus) -> list[str]:
    """Everything but its troubles."""
    if not found.scheduler:
        return [] if found.troubles else [tr("This vault has no schedule.")]
    every = tr("{scheduler} runs it every {n} minutes.", scheduler=found.scheduler, n=MINUTES)
    last = tr(
        "Last run: {run}. Last success: {success}.",
        run=tr("running now") if found.running else when(workspace, found.last_run),
        success=when(workspace, found.last_success),
    )
    return [every, last, *found.notices]


def briefing(workspace: Workspace) -> Part:
    """Without a failing sync, which has its own part."""
    troubles = [each for each in standing(workspace).troubles if each.what != "sync"]
    return Part(tr("Schedule"), tuple(f"{FAILED} {literal(each.words)}" for each in troubles))


def sync_trouble(target: str, failure: Failure) -> Trouble:
    return Trouble("sync", tr("{label}: {value}", label=target, value=failure.reason), failure.hint)


def when(workspace: Workspace, moment: float | None) -> str:
    return f"{workspace.moment(moment):%Y-%m-%d %H:%M}" if moment else tr("none")


def folder(workspace: Workspace) -> Path:
    return workspace.state / "schedule"


def _is_running(workspace: Workspace) -> bool:
    return (lock := folder(workspace) / "lock").exists() and is_held(lock)


def _unmended(workspace: Workspace, record: ScheduledRun) -> list[Trouble]:
    """A target may since have been synced by hand, or given up."""
    troubles = [each for each in record.troubles if each.what != "sync"]
    if len(troubles) < len(record.troubles):
        troubles += [
            sync_trouble(it.target, it.failure) for it in standings(workspace) if it.failure
        ]
    return troubles


def _silence(workspace: Workspace, plan: InstalledSchedule, record: ScheduledRun) -> list[Trouble]:
    has_run = record.ticked and record.ticked >= plan.installed
    since = max(record.ticked or 0, plan.installed)
    if workspace.now().timestamp() - since <= (SILENCE if has_run else FIRST_SILENCE):
        return []
    reason = tr("The schedule has not run since {time}.", time=when(workspace, since))
    hint = tr(
        "If this machine was on, read {log} and run `lifeos-tui schedule install`.",
        log=folder(workspace) / "log",
    )
    return [Trouble("silence", reason, hint)]
