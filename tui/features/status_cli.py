"""`status`: the four monitors, once."""

import click

from engine.runs.state import Run
from engine.status import monitors
from engine.status.monitors import Glance, Monitors
from engine.upkeep.jobs.job import JobStatus
from engine.workspace.text import term, tr
from tui import output
from tui.features.notes_cli import refresh_index
from tui.features.threads_cli import more_tasks, thread_rows, threads_json
from tui.options import Options, json_option


@click.command()
@json_option
@click.pass_obj
def status(options: Options, json: bool) -> None:
    """Show overdue jobs, open threads, convoys and violations. The vault is only read."""
    workspace = options.workspace()
    refresh_index(workspace)
    found, runs = monitors.status(workspace)
    convoys, unread = monitors.read_convoys(workspace)
    found = found.with_problems([*workspace.index.problems(), *unread])
    if json:
        output.as_json(_as_json(found, convoys, runs))
        return
    later = found.found.later_count
    work: list[Glance | Run] = [*convoys, *runs]
    sections: dict[str, list[tuple[object, ...]]] = {
        tr("Overdue jobs: {n}", n=found.late): [(each.job.name, each.words) for each in found.due],
        tr("Open threads: {n}", n=found.open_count): [
            *thread_rows(found.threads, found.today),
            *[("", "", more_tasks(later))] * bool(later),
        ],
        tr("Convoys: {n} open", n=sum(it.is_open for it in work)): [
            (it.id, term(it.status), f"{it.done}/{it.total}", _titled(it))
            for it in work
            if it.status not in ("completed", "cancelled")
        ],
        tr("Violations: {n}", n=len(found.open_violations)): [
            (each.meaning or each.letter, each.severity, each.time, each.detail)
            for each in found.open_violations
        ],
    }
    for each in found.problems:
        if each.path == "schedule":
            sections.setdefault(tr("{label}:", label=tr("Schedule")), []).append((each.reason,))
        else:
            sections.setdefault(tr("Not fully read:"), []).append((each.path, each.reason))
    for heading, rows in sections.items():
        output.data(heading)
        output.columns(rows, indent="  ")


def job_json(status: JobStatus) -> dict[str, object]:
    return {
        "name": status.job.name,
        "state": status.state,
        "last_run": status.last_run,
        "days_late": status.days_late,
    }


def glance_json(work: Glance | Run) -> dict[str, object]:
    """A convoy's id is text, as a run's is, because `status` lists them together."""
    return {
        "id": str(work.id),
        "title": work.title,
        "status": work.status,
        "done": work.done,
        "total": work.total,
        "kind": "convoy" if isinstance(work, Glance) else work.kind,
        "blocker": _blocker(work) or None,
    }


def _titled(work: Glance | Run) -> str:
    return f"{work.title} ({_blocker(work)})" if _blocker(work) else work.title


def _blocker(work: Glance | Run) -> str:
    return work.blocker if isinstance(work, Glance) else ""


def _as_json(found: Monitors, convoys: list[Glance], runs: list[Run]) -> dict[str, object]:
    return {
        "jobs": list(map(job_json, found.jobs)),
        "threads": threads_json(found.threads),
        "later_tasks": found.found.later_count,
        "convoys": [*map(glance_json, convoys), *map(glance_json, runs)],
        "violations": [
            {"time": each.time, "class": each.letter, "severity": each.severity}
            | {"detail": each.detail, "resolved": each.resolved}
            for each in found.violations
        ],
        "problems": found.problems,
    }
