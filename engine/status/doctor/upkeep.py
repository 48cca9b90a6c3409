"""Checks that what should happen regularly still does."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date, datetime, time

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from engine.status.doctor.examined import ExaminedVault
from engine.status.doctor.finding import CheckVerdict, graded, green, red, some_of, yellow
from engine.upkeep.jobs.built_in import BACKUP, COMPILE
from engine.upkeep.jobs.job import JobStatus
from engine.upkeep.scheduling import status as scheduling
from engine.upkeep.sync.questions import waiting
from engine.upkeep.sync.status import TargetStatus, standings
from engine.upkeep.sync.targets import strays
from engine.upkeep.sync.wording import described
from engine.workspace.text import one_line, tr
from vault import daily
from vault.dates import find_day

LOG_YELLOW, LOG_RED = 48, 96  # hours
COMPILE_LATE = 48  # hours
SYNC_LATE = 24  # hours
MANY_UNCOMMITTED = 50
AETHROM_STATE = ".claude/hooks/.state"


class _TheirCompile(Struct):
    last_run: str | None = None
    last_status: str | None = None


def jobs(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    others = [it for it in patient.jobs.values() if it.job not in (BACKUP, COMPILE)]
    yield from (_failed(each) for each in others if each.state == "failed")
    if late := [each.job.name for each in others if each.state == "overdue"]:
        said = tr("Overdue: {names}.", names=some_of(late))
        yield yellow(said, tr("Run `lifeos-tui jobs run --overdue`."))
    elif all(each.state != "failed" for each in others):
        yield green(tr("No other job is overdue or has failed."))


def schedule(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    found = scheduling.standing(patient.workspace, ask_scheduler=True)
    yield from (red(each.reason, each.hint) for each in found.troubles)
    if not found.troubles:
        yield green(" ".join(scheduling.told(patient.workspace, found)))


def daily_log(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    if not (logs := _logs(patient)):
        yield green(tr("There is no daily log yet."))
        return
    day, path = max(logs)
    # A checkout makes every file new, so a log is never younger than the end of its own day.
    written = min(patient.workspace.tree.modified(path), _end_of(patient, day))
    hours = patient.hours_since(written)
    said = tr("The newest daily log, {path}, is {n} h old.", path=path, n=int(hours))
    fix = tr("Close a session to write one. If a hook writes them, check that it still runs.")
    yield graded(hours, LOG_YELLOW, LOG_RED, said, fix)


def compile(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    ours, theirs = patient.jobs[COMPILE.name], _their_compile(patient)
    their_day = find_day(theirs.last_run or "")
    last = max(filter(None, (ours.last_run, their_day)), default=None)
    if ours.state == "failed":
        yield _failed(ours)
    elif (theirs.last_status or "").startswith("fail") and last == their_day:
        said = tr("aethrom's compiler failed: {reason}", reason=one_line(str(theirs.last_status)))
        yield red(said, _run(ours))
    elif not _logs(patient):
        yield green(tr("There is no daily log to compile."))
    elif not last:
        yield yellow(tr("The daily logs have never been compiled."), _run(ours))
    else:
        said = tr("The last compile was on {day}.", day=last)
        is_late = patient.hours_since(_end_of(patient, last)) > COMPILE_LATE
        yield yellow(said, _run(ours)) if is_late else green(said)


def backup(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    ours, tree = patient.jobs[BACKUP.name], patient.workspace.tree
    if ours.state == "failed":
        yield _failed(ours)
    elif ours.state == "never":
        yield yellow(tr("This vault has no backup yet."), _run(ours))
    else:
        said = tr("The last backup was on {day}.", day=ours.last_run)
        yield yellow(said, _run(ours)) if ours.due else green(said)
    fix = tr("Run aethrom's backup by hand, and check its schedule.")
    if failed := tree.note(f"{AETHROM_STATE}/backup_failed"):
        yield red(tr("aethrom's backup fails: {reason}", reason=one_line(failed.text, 200)), fix)
    elif tree.has(mark := f"{AETHROM_STATE}/backup_ok"):
        hours = patient.hours_since(tree.modified(mark))
        said = tr("aethrom's backup last ran {n} h ago.", n=int(hours))
        yield yellow(said, fix) if hours >= SYNC_LATE else green(said)


def sync(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    """From its records. No target is contacted, since even a fetch would write."""
    workspace = patient.workspace
    if not (targets := standings(workspace)):
        yield green(tr("This vault is synced with nothing."))
    if stray := strays(workspace):
        yield yellow(stray, tr("Correct that path, or remove its table."))
    yield from (_standing(patient, each) for each in targets)
    if questions := [each.title for each in waiting(workspace)]:
        said = tr("Sync waits for your answer: {titles}.", titles=some_of(questions))
        yield yellow(said, tr("Answer with /approvals, or `lifeos-tui approvals list`."))


def git(patient: ExaminedVault) -> Iterator[CheckVerdict]:
    changed = patient.git("status", "--porcelain", "-z", "--no-renames", "-uall", ".")
    if changed is None:
        fix = tr("For a history of your notes, install git and run `git init` in the vault.")
        yield yellow(tr("The vault is not under git."), fix)
        return
    said = tr("Uncommitted files: {n:,}.", n=len(changed))
    is_many = len(changed) >= MANY_UNCOMMITTED
    yield yellow(said, tr("Commit them, or run `lifeos-tui sync`.")) if is_many else green(said)


def _standing(patient: ExaminedVault, standing: TargetStatus) -> CheckVerdict:
    fix, last = tr("Run `lifeos-tui sync`."), standing.last_success
    if failure := standing.failure:
        # The hint is the fix, so it is not said twice.
        standing = replace(standing, failure=replace(failure, hint=""))
        return red(described(patient.workspace, standing).rstrip(), failure.hint or fix)
    said = described(patient.workspace, standing)
    is_late = last is None or patient.hours_since(last) >= SYNC_LATE
    return (
        yellow(said, fix)
        if is_late or standing.waiting or standing.ahead or standing.behind
        else green(said)
    )


def _logs(patient: ExaminedVault) -> list[tuple[date, str]]:
    folders = (
        f"{patient.workspace.layout.daily}/",
        patient.workspace.tree.own(f"{daily.GUEST_FOLDER}/"),
    )
    dated = ((daily.day_of(path), path) for path in patient.files if path.startswith(folders))
    # A page for a day to come would hide that the logs have stopped.
    return [(day, path) for day, path in dated if day and day <= patient.workspace.today()]


def _their_compile(patient: ExaminedVault) -> _TheirCompile:
    path = patient.workspace.layout.shelf.their_state
    if state := path and patient.workspace.tree.note(path):
        with suppress(msgspec.DecodeError, RecursionError):  # then only our own compiles count
            return msgspec.json.decode(state.text, type=_TheirCompile)
    return _TheirCompile()


def _end_of(patient: ExaminedVault, day: date) -> float:
    return datetime.combine(day, time.max, patient.workspace.settings.zone).timestamp()


def _failed(status: JobStatus) -> CheckVerdict:
    said = tr("{job} failed: {reason}", job=status.job.name, reason=status.failure)
    return red(said, _run(status))


def _run(status: JobStatus) -> str:
    return tr("Run `lifeos-tui jobs run {job}`.", job=status.job.name)
