"""What lies behind a row, a note or an error."""

from collections.abc import Iterable, Iterator
from datetime import date
from typing import TYPE_CHECKING

from engine.runs.transcript import Message
from engine.status.monitors import Problem, Thread, Violation
from engine.upkeep.jobs.job import JobStatus
from engine.upkeep.jobs.schedule import last_report
from engine.workspace.errors import explain
from engine.workspace.text import counted, later, term, tr
from engine.workspace.threads import timing
from engine.workspace.workspace import Workspace
from vault.comments import visible
from vault.layouts.base import VIOLATIONS
from vault.undo import MovedOnError

if TYPE_CHECKING:
    from engine.rules.approvals.queue import Proposal

SHOWN_CHARS = 50_000

_KINDS = {
    "thread": later("Thread"),
    "hypothesis": later("Hypothesis"),
    "question": later("Question"),
}


def of_job(workspace: Workspace, status: JobStatus) -> Iterator[Message]:
    job = status.job
    cadence = counted(job.minutes, "minute") if job.minutes else counted(job.every, "day")
    yield Message("", tr("{sentence}.", sentence=tr(job.about)))
    yield from _facts(
        (tr("Cadence"), tr("every {days}", days=cadence)),
        (tr("Last run"), status.last_run or tr("never")),
        (tr("State"), status.words),
    )
    if status.failure:
        yield Message("", status.failure, "error")
    if report := last_report(workspace, job):
        yield from of_body(report.body)


def of_thread(thread: Thread, today: date) -> Iterator[Message]:
    age, due = timing(thread, today)
    yield Message("", thread.title, "user")
    yield from _facts(
        (tr(_KINDS[thread.kind]), term(thread.status)),
        (tr("Opened"), age and f"{thread.opened} ({age})"),
        (tr("Due"), due and f"{thread.due} ({due})"),
        (tr("Scheduled"), thread.scheduled != thread.due and thread.scheduled),
        (tr("Starts"), thread.start),
        (tr("Priority"), thread.priority),
        (tr("Repeats"), thread.recurrence),
        (tr("In"), thread.path),
    )
    yield from of_body(thread.detail)


def of_violation(violation: Violation) -> Iterator[Message]:
    yield Message("", violation.detail, "user")
    yield from _facts(
        (tr("Class"), ": ".join(filter(None, (violation.letter, violation.meaning)))),
        (tr("Severity"), violation.severity),
        (tr("When"), violation.time),
        (tr("Source"), violation.source),
        (tr("In"), VIOLATIONS),
    )


def of_proposal(workspace: Workspace, proposal: "Proposal") -> Iterator[Message]:
    yield Message("", proposal.title, "user")
    if proposal.why:
        yield Message(term(workspace.theme.title(proposal.source)), proposal.why, "aside")
    if proposal.question:
        yield Message("", proposal.question.text, "verbatim")
    yield from (Message(edit.path, edit.diff(workspace), "diff") for edit in proposal.edits)


def of_problems(problems: Iterable[Problem]) -> Iterator[Message]:
    yield Message(
        "", tr("These were used as far as they could be read, and left untouched."), "aside"
    )
    yield from (Message(problem.path, problem.reason, "warning") for problem in problems)


def complaint(error: BaseException) -> Iterator[Message]:
    yield Message("", " ".join(explain(error)), "error")
    if isinstance(error, MovedOnError):
        yield Message(tr("Edited since"), error.diff, "diff")


def _facts(*pairs: tuple[str, object]) -> Iterator[Message]:
    lines = (tr("{label}: {value}", label=label, value=value) for label, value in pairs if value)
    yield Message("", "\n".join(lines), "aside")


def of_body(text: str) -> Iterator[Message]:
    if text.strip():
        yield Message("", visible(text[:SHOWN_CHARS], ""), markdown=True, wikilinks=True)
    if len(text) > SHOWN_CHARS:
        yield Message("", tr("The rest is in the note itself."), "aside")
