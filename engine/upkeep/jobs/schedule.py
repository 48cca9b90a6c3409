"""Which jobs a vault has, and which of them are due."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import cache
from itertools import chain
from pathlib import PurePosixPath
from posixpath import basename

from engine.runs.state import Step
from engine.upkeep.jobs.archives import archives
from engine.upkeep.jobs.built_in import BACKUP, CHECKLIST, HEARTBEAT, JOBS, WEEKLY_SYNTHESIS
from engine.upkeep.jobs.job import Job, JobStatus, kept_aside
from engine.upkeep.jobs.own import is_accepted, own_jobs
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import series, tr
from engine.workspace.workspace import Workspace
from vault.dates import find_day
from vault.guest_note import last_runs
from vault.markdown import slug
from vault.notes import Note, Problem, parse_note

# A job of the user's with one of these names would overwrite another's reports.
RESERVED = frozenset({*(job.name for job in JOBS), "monthly-summary", "wiki-link-audit"})


def jobs_of(workspace: Workspace) -> list[Job]:
    keeps = workspace.layout.keeps
    own = (each for each in own_jobs(workspace.tree, RESERVED) if isinstance(each, Job))
    return [*_fitted(workspace, (it for it in JOBS if it.needs is None or it.needs in keeps)), *own]


def _fitted(workspace: Workspace, jobs: Iterable[Job]) -> Iterator[Job]:
    for job in jobs:
        if job is WEEKLY_SYNTHESIS:
            # The week's note shows that it ran, whether the job wrote it or `session review week`.
            folder, _, name = workspace.layout.weekly.removesuffix(".md").rpartition("/")
            yield replace(job, output=(folder, re.sub("%.", r"\\d+", name) + r".*\.md"))
        elif job is HEARTBEAT and (workspace.settings.calendars or workspace.settings.mail):
            # Fetching takes neither checks nor a model.
            judges = workspace.tree.has(CHECKLIST) and workspace.models_for("retrospective")
            yield replace(job, needs_model=bool(judges))
        elif job is not HEARTBEAT or workspace.tree.has(CHECKLIST):
            yield job


def faulty_jobs(workspace: Workspace) -> list[Problem]:
    return [each for each in own_jobs(workspace.tree, RESERVED) if isinstance(each, Problem)]


def jobs_named(workspace: Workspace, names: Iterable[str]) -> list[Job]:
    known = {job.name: job for job in jobs_of(workspace)}
    try:
        return [known[name] for name in dict.fromkeys(names)]
    except KeyError as unknown:
        for problem in faulty_jobs(workspace):
            if slug(PurePosixPath(problem.path).stem) == unknown.args[0]:
                raise UserError(
                    tr(
                        "{path} is not a job yet: {reason}.",
                        path=problem.path,
                        reason=problem.reason,
                    ),
                    hint=tr("Mend it in your editor, then try again."),
                ) from None
        raise UsageError(
            tr("This vault has no job {name}.", name=unknown),
            hint=tr("Its jobs are {names}.", names=series(known)),
        ) from None


def last_report(workspace: Workspace, job: Job) -> Note | None:
    folder, pattern = job.reports
    paths = (path for path in workspace.tree.files(folder) if pattern.fullmatch(basename(path)))
    last, aside = max(paths, default=""), kept_aside(workspace, job)
    if aside.exists() and not (last and workspace.tree.modified(last) > aside.stat().st_mtime):
        return parse_note(aside.name, aside.read_bytes())
    return workspace.tree.note(last) if last else None


def schedule(workspace: Workspace, failures: Mapping[str, Step]) -> list[JobStatus]:
    """`failures` holds each job whose latest attempt failed."""
    files = cache(workspace.tree.files)  # most jobs share one folder, which grows every day
    noted = last_runs(workspace.tree)

    def days(job: Job) -> Iterator[date]:
        if job is BACKUP:  # each machine keeps its own
            return (workspace.moment(each.made.timestamp()).date() for each in archives(workspace))
        folder, pattern = job.evidence
        filed = (_day(workspace, it) for it in files(folder) if pattern.fullmatch(basename(it)))
        return chain(filed, filter(None, [noted.get(job.name)]))

    return [
        _status(workspace, job, days(job), failures.get(job.name)) for job in jobs_of(workspace)
    ]


def _status(
    workspace: Workspace, job: Job, days: Iterable[date], failure: Step | None
) -> JobStatus:
    today = workspace.today()
    # Another time zone can be a day ahead. A later date is a slip, and would hide the job for good.
    last = max((day for day in days if day <= today + timedelta(days=1)), default=None)
    late = max(0, (today - last).days - job.every) if last else 0
    accepted = is_accepted(workspace, job)
    # Output from a later day was made elsewhere, and mends the failure.
    if failure and not (last and last > workspace.moment(failure.ended).date()):
        return JobStatus(job, "failed", last, late, f"{failure.headline} {failure.hint}", accepted)
    due = late or _due_within_the_day(workspace, job)
    return JobStatus(
        job, "never" if last is None else "overdue" if due else "ok", last, late, accepted=accepted
    )


def _due_within_the_day(workspace: Workspace, job: Job) -> bool:
    now, tree = workspace.now(), workspace.tree
    if not job.minutes or now.hour not in job.hours:
        return False
    files = (tree.locate(job.report_path(now)), kept_aside(workspace, job))
    last = max((each.stat().st_mtime for each in files if each.exists()), default=0)
    return now.timestamp() - last > job.minutes * 60


def _day(workspace: Workspace, path: str) -> date:
    """A git checkout resets modification times, so whatever the file says is trusted first."""
    if day := find_day(basename(path)):
        return day
    modified = workspace.moment(workspace.tree.modified(path)).date()
    if not (month := find_day(f"{path.removesuffix('.md')}-01")):
        return modified
    note = workspace.tree.note(path)
    last = month.replace(day=monthrange(month.year, month.month)[1])
    return (note and note.fields.day("date")) or min(modified, last)
