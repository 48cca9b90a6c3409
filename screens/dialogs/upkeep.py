"""The preview of what is due."""

from collections.abc import Sequence

from rich.cells import cell_len

from engine.upkeep.jobs.job import JobStatus
from engine.workspace.text import later, term, tr
from screens.dialogs.forms import Ticks
from screens.widgets.cells import padded


def upkeep_preview(jobs: Sequence[JobStatus]) -> Ticks[str]:
    names = max(cell_len(term(status.job.name)) for status in jobs) + 2
    states = max(cell_len(status.words) for status in jobs) + 2

    def option(status: JobStatus) -> tuple[str, str, bool]:
        job = status.job
        line = padded(term(job.name), names) + padded(status.words, states) + tr(job.about)
        return line, job.name, status.ticked

    if any(status.due for status in jobs):
        lead = tr("These run in parallel. Space ticks or unticks a job.")
    else:
        lead = tr("Nothing is due. Space ticks or unticks a job.")
    return Ticks(later("Upkeep"), lead, list(map(option, jobs)), yes=later("run the ticked jobs"))
