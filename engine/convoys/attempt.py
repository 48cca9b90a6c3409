"""One attempt at a task: claiming it, staying in touch while it runs, and recording its end.

DBOS may deliver a ticket again after a crash, or to a second worker while the first is only slow.
Every write is therefore conditional on the ticket and the attempt's number.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

import sqlalchemy as sa

from engine.convoys.change import Condition, ConvoyChange, Row, changing, findings
from engine.convoys.database import Database, edges, tasks
from engine.convoys.kinds import TaskResult
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import tr

PULSE = 0.25  # seconds between looks at whether a task is still wanted
FIRST_BACKOFF = 1  # seconds, doubled for each retry
MAX_BACKOFF = 300

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class AttemptOutcome:
    output: str = ""
    error: str = ""
    path: str | None = None


class TaskAttempt:
    def __init__(self, database: Database, convoy: Row, task: Row) -> None:
        self.database, self.convoy, self.task = database, convoy, task
        self._began = time.monotonic()
        self._shown = ""

    @classmethod
    def begin(
        cls, database: Database, convoy: int, id_: str, ticket: str, worker: str
    ) -> "TaskAttempt | None":
        """None if there is nothing to do with this ticket."""

        def claim(change: ConvoyChange) -> TaskAttempt | None:
            ours = (tasks.c.id == id_, tasks.c.ticket == ticket)
            for task in change.tasks(*ours):
                if task.kind == "manual":
                    change.fail(task, timed_out(task))
                elif task.status == "running" and not task.repeatable:
                    words = tr("It was interrupted, and may have done its work. Retry it if not.")
                    change.fail(task, words, task.output)
                else:
                    # After a crash, a run goes on from its journal. After a failure it is new.
                    run = task.run if task.status == "running" else None
                    mine = {"worker": worker, "attempts": task.attempts + 1, "started": time.time()}
                    (task,) = change.set(*ours, status="running", output="", run=run, **mine)
                    return cls(database, change.convoy, task)
            return None

        return _insisting(database, convoy, claim)

    @property
    def is_late(self) -> bool:
        return bool(self.task.timeout and time.monotonic() - self._began > self.task.timeout)

    def goes_on(self, output: str) -> bool:
        """Publish what it has said so far. False once it is late, cancelled or another worker's."""
        if self.is_late:
            return False
        statement: sa.Executable = sa.select(tasks.c.id).where(*self._ours)
        if output != self._shown:
            update = tasks.update().where(*self._ours).values(output=output)
            statement = update.returning(tasks.c.id)
        # A short outage stops nothing. In a long one the whole worker stops.
        with suppress(UserError), self.database.transaction() as connection:
            is_ours = bool(connection.execute(statement).all())
            self._shown = output
            return is_ours
        return True

    def findings(self) -> tuple[TaskResult, ...]:
        """Its prerequisites' results."""
        before = sa.select(edges.c.prerequisite).filter_by(
            convoy=self.convoy.id, dependant=self.task.id
        )
        with self.database.transaction() as connection:
            return findings(connection, self.convoy.id, tasks.c.id.in_(before))

    def note_run(self, run: str) -> None:
        _insisting(self.database, self.convoy.id, lambda it: it.set(*self._ours, run=run))

    def end(self, outcome: AttemptOutcome) -> None:
        def record(change: ConvoyChange) -> None:
            for task in change.tasks(*self._ours):
                if not outcome.error:
                    change.complete(task, outcome.output, outcome.path)
                elif task.failures >= task.retries:
                    change.fail(task, outcome.error, outcome.output)
                else:
                    said: dict[str, Any] = {"error": outcome.error, "output": outcome.output}
                    change.set(*self._ours, failures=task.failures + 1, **said)
                    change.release(task, min(FIRST_BACKOFF * 2**task.failures, MAX_BACKOFF))

        _insisting(self.database, self.convoy.id, record)

    @property
    def _ours(self) -> tuple[Condition, ...]:
        names = ("convoy", "id", "ticket", "attempts")
        return tuple(tasks.c[name] == getattr(self.task, name) for name in names)


def timed_out(task: Row) -> str:
    return tr("It timed out after {seconds} s.", seconds=f"{task.timeout:,g}")


def _insisting(database: Database, convoy: int, make: Callable[[ConvoyChange], T]) -> T | None:
    """Giving up would use up the ticket, and leave the task in nobody's hands."""
    while True:
        try:
            with changing(database, convoy) as change:
                return make(change)
        except UsageError:
            return None  # the convoy has been deleted
        except UserError as error:
            logging.warning("%s", error)
            time.sleep(1)
