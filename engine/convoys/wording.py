"""A convoy in words, for the console and the command line alike."""

from collections.abc import Iterator

from engine.convoys.model import Convoy, Task, TaskStatus
from engine.runs.transcript import Message
from engine.workspace.text import one_line, series, term, tr

# Each differs in shape, so the graph reads without colour.
MARKS: dict[TaskStatus, str] = {
    "pending": "○",
    "ready": "◌",
    "waiting": "?",
    "running": "●",
    "stalled": "!",
    "completed": "✓",
    "failed": "✗",
    "cancelled": "×",
}
NAMES_CHARS = 300


def standing(convoy: Convoy) -> str:
    glance = convoy.glance
    facts = (f"{glance.done}/{glance.total}", term(convoy.status), glance.blocker)
    return " · ".join(filter(None, facts))


def state(convoy: Convoy, task: Task) -> str:
    if task.hold and not task.is_final:
        return tr("needs a yes")
    if task.status == "ready" and task.failures:
        return term("retrying")
    return term(convoy.status_of(task))


def trouble(task: Task) -> str:
    if task.cause:
        return tr("Cancelled, because {task} failed.", task=task.cause)
    if task.hold and not task.is_final:
        return tr("This command needs your yes: {reason}.", reason=task.hold)
    return task.error


def has_prose(task: Task) -> bool:
    return task.kind in ("prompt", "job") and task.status == "completed"


def described(task: Task, output: str) -> Iterator[Message]:
    facts = [
        term(task.kind),
        task.agent and f"@{task.agent}",
        task.after and tr("after {tasks}", tasks=one_line(series(task.after), NAMES_CHARS)),
        task.attempts > 1 and tr("attempt {n}", n=task.attempts),
        task.started and task.ended and tr("{n} s", n=f"{task.ended - task.started:,.1f}"),
        not task.repeatable and tr("unsafe to repeat"),
    ]
    yield Message(" · ".join(str(each) for each in facts if each), task.text, "aside")
    if output:
        is_prose = has_prose(task)
        yield Message("", output, "agent" if is_prose else "verbatim", markdown=is_prose)
    if task.path:
        yield Message("", tr("Saved as {path}", path=task.path), "aside")
    if words := trouble(task):
        yield Message("", words, "error" if task.status == "failed" else "warning")
