"""A convoy in words, and its dependency graph as text, for the console and the command line."""

import heapq
from collections import Counter
from collections.abc import Iterator, Mapping
from graphlib import TopologicalSorter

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


MAX_LANES = 10  # further ones share the last
NODE = "@"  # where the task's own mark goes

# A prerequisite's line where it meets the row: left of all the others, between, or right of them.
_BRANCHES, _ENDS = "├┼┤", "╰┴╯"


def drawn(tasks: Mapping[str, Task]) -> list[tuple[str, str]]:
    """Each task's id and its row of the drawing, after all its prerequisites."""
    lines = {after: _direct(after, tasks) for after in {task.after for task in tasks.values()}}
    awaited = Counter(other for task in tasks.values() for other in lines[task.after])
    lane_of: dict[str, int] = {}
    free = list(range(len(tasks)))
    busy = [0] * MAX_LANES
    rows = []
    for task in _in_order(tasks):
        awaited.subtract(after := lines[task.after])
        ending = sorted(lane_of[other] for other in after if not awaited[other])
        lane_of[task.id] = own = ending[0] if ending else heapq.heappop(free)
        for lane in ending:
            busy[_column(lane)] -= 1
        joined = {_column(lane_of[other]) for other in after}
        rows.append((task.id, _row(busy, joined, _column(own))))
        busy[_column(own)] += bool(awaited[task.id])
        for lane in ending[1:] if awaited[task.id] else {*ending, own}:
            heapq.heappush(free, lane)
    width = max(len(row) for _, row in rows)
    return [(id_, row.ljust(width)) for id_, row in rows]


def _direct(after: tuple[str, ...], tasks: Mapping[str, Task]) -> set[str]:
    """No line is drawn to a prerequisite that another of them already waits for."""
    return set(after).difference(*(tasks[other].after for other in after))


def _row(busy: list[int], joined: set[int], own: int) -> str:
    left, right = min({own, *joined}), max({own, *joined})
    cells = []
    for column, passing in enumerate(busy):
        if column == own:
            mark = NODE
        elif column in joined:
            mark = (_BRANCHES if passing else _ENDS)[1 - (column == left) + (column == right)]
        else:
            mark = "│" if passing else "─" if left < column < right else " "
        cells.append(mark + ("─" if left <= column < right else " "))
    return "".join(cells).rstrip()


def _column(lane: int) -> int:
    return min(lane, MAX_LANES - 1)


def _in_order(tasks: Mapping[str, Task]) -> Iterator[Task]:
    """As near to the plan's own order as the dependencies allow."""
    sorter = TopologicalSorter({task.id: task.after for task in tasks.values()})
    sorter.prepare()
    ready: list[tuple[int, str]] = []
    while sorter.is_active():
        for id_ in sorter.get_ready():
            heapq.heappush(ready, (tasks[id_].seq, id_))
        sorter.done(id_ := heapq.heappop(ready)[1])
        yield tasks[id_]
