"""A convoy and its tasks, as they stood when they were read."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from engine.convoys.plan import Planned
from engine.convoys.summary import FINAL, Glance, Status

# Who wrote a task. Only the user's own commands run without a yes.
Origin = Literal["user", "model", "api"]
TaskStatus = Literal[
    "pending",  # on a prerequisite
    "ready",  # for a worker
    "waiting",  # for a person: a manual step, or a command that needs a yes
    "running",
    "stalled",  # its worker died, or its callback said so
    "completed",
    "failed",
    "cancelled",
]


class Task(Planned, frozen=True, kw_only=True):
    status: TaskStatus
    seq: int
    origin: Origin
    hold: str  # why it needs a yes, until it has one
    attempts: int
    failures: int
    error: str
    cause: str | None  # the failed task for which it was cancelled
    worker: str | None
    run: str | None  # the journal of a prompt or a job, on its worker's machine
    path: str | None  # the note that its result was taken from
    started: float | None
    ended: float | None

    @property
    def is_final(self) -> bool:
        return self.status in FINAL


@dataclass(frozen=True, slots=True)
class Convoy:
    id: int
    title: str
    description: str
    status: Status
    source: str | None  # the note that it was made from
    locality: str  # in which it was made, and its tasks run
    created: float
    version: int  # grows with every change
    tasks: Mapping[str, Task]  # by id, in the order of the plan
    glance: Glance

    @property
    def is_final(self) -> bool:
        return self.status in FINAL

    def status_of(self, task: Task) -> TaskStatus:
        """A worker that has died cannot say so."""
        is_dropped = task.status == "running" and task.worker and self.glance.is_stranded
        return "stalled" if is_dropped else task.status
