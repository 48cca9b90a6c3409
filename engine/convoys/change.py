"""The rules by which a convoy moves. Each change is one transaction, under the convoy's lock.

A task's cost does not depend on the size of its convoy: it touches its own row, its dependants'
and the counters.
"""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from engine.convoys.database import QUEUE, VERSION, WORKFLOW, Database, convoys, edges, tasks
from engine.convoys.kinds import TaskResult
from engine.convoys.model import Origin
from engine.convoys.plan import Planned, check_graph
from engine.convoys.summary import FINAL, Status
from engine.workspace.errors import UsageError
from engine.workspace.text import printable, tr

if TYPE_CHECKING:
    from dbos import EnqueueOptions

Row = sa.Row[Any]
Condition = sa.ColumnElement[bool]

MAX_ID = 2**31 - 1


class NotFoundError(UsageError):
    """An id names nothing."""


def no_convoy(id_: object) -> UsageError:
    return NotFoundError(
        tr("There is no convoy {id}.", id=id_), hint=tr("See `lifeos-tui convoy list`.")
    )


def no_task(convoy: int, id_: str) -> UsageError:
    return NotFoundError(
        tr("Convoy {id} has no task {task!r}.", id=convoy, task=id_),
        hint=tr("See `lifeos-tui convoy show {id}`.", id=convoy),
    )


def findings(connection: sa.Connection, convoy: int, which: Condition) -> tuple[TaskResult, ...]:
    chosen = tasks.select().where(tasks.c.convoy == convoy, which).order_by(tasks.c.seq)
    return tuple(
        TaskResult(it.id, it.text, it.output or it.error, it.path, it.agent, it.part, it.run or "")
        for it in connection.execute(chosen)
    )


@contextmanager
def changing(database: Database, convoy: int) -> Iterator["ConvoyChange"]:
    _ = database.client
    with database.transaction() as connection:
        yield (change := ConvoyChange(database, connection, convoy))
        change.save()


class ConvoyChange:
    def __init__(self, database: Database, connection: sa.Connection, convoy: int) -> None:
        self._database, self.connection, self.id = database, connection, convoy
        # Writing first takes the lock: of the row in Postgres, of the file in SQLite.
        bump = convoys.update().where(convoys.c.id == convoy).values(version=convoys.c.version + 1)
        if not (row := connection.execute(bump.returning(convoys)).first()):
            raise no_convoy(convoy)
        self.convoy = row
        self.status: Status = row.status
        self._total, self._done = row.total, row.done
        self._failed, self._cancelled = row.failed, row.cancelled

    def task(self, id_: str) -> Row:
        if not (found := self.tasks(tasks.c.id == printable(id_))):
            raise no_task(self.id, id_)
        return found[0]

    def tasks(self, *conditions: Condition) -> Sequence[Row]:
        chosen = tasks.select().where(tasks.c.convoy == self.id, *conditions)
        return sorted(self.connection.execute(chosen), key=lambda task: task.seq)

    def set(self, *conditions: Condition, **values: object) -> Sequence[Row]:
        """Returns those tasks, as they now are."""
        update = tasks.update().where(tasks.c.convoy == self.id, *conditions).returning(tasks)
        changed = self.connection.execute(update.values(changed=self.convoy.version, **values))
        return sorted(changed, key=lambda task: task.seq)

    def add(self, planned: Sequence[Planned], origin: Origin, holds: Mapping[str, str]) -> None:
        ours = sa.select(tasks.c.id, tasks.c.status).where(tasks.c.convoy == self.id)
        statuses = {task.id: task.status for task in self.connection.execute(ours)}
        check_graph(planned, statuses)
        rows = [
            {name: getattr(task, name) for name in Planned.__struct_fields__}
            | {"convoy": self.id, "seq": seq, "origin": origin, "hold": holds.get(task.id, "")}
            | {"status": "pending", "changed": self.convoy.version}
            | {"unmet": sum(statuses.get(other) != "completed" for other in task.after)}
            for seq, task in enumerate(planned, start=self._total)
        ]
        self.connection.execute(tasks.insert(), rows)
        pairs = [(self.id, other, task.id) for task in planned for other in task.after]
        if pairs:
            names = edges.c.keys()
            self.connection.execute(
                edges.insert(), [dict(zip(names, it, strict=True)) for it in pairs]
            )
        self._total += len(planned)
        self._take_stock()

    def activate(self) -> None:
        self.status = "active"
        for task in self.tasks(tasks.c.status.in_(["ready", "waiting"]), tasks.c.ticket.is_(None)):
            self.release(task)

    def pause(self) -> None:
        """What has begun goes on. DBOS still delivers the rest, to find their tickets void."""
        self.status = "paused"
        self.set(tasks.c.status.in_(["ready", "waiting"]), ticket=None)

    def cancel(self) -> None:
        self.status = "cancelled"
        self._cancel(tasks.c.status.not_in(FINAL))
        # So that whatever it was made from can be given another.
        self.connection.execute(convoys.update().filter_by(id=self.id).values(key=None))

    def release(self, task: Row, delay: float | None = None) -> None:
        """Its prerequisites are met. A manual step is queued only to be timed out."""
        is_manual = task.kind == "manual"
        is_work = not (is_manual or task.hold)
        ticket = None
        if self.status == "active" and (is_work or (is_manual and task.timeout)):
            ticket = self._enqueue(task, task.timeout if is_manual else delay)
        self.set(tasks.c.id == task.id, status="ready" if is_work else "waiting", ticket=ticket)

    def complete(self, task: Row, output: str, path: str | None = None) -> None:
        self._end(task, status="completed", output=output, path=path, error="")
        self._done += 1
        for dependant in self.set(self._after(task.id), unmet=tasks.c.unmet - 1):
            if dependant.status == "pending" and not dependant.unmet:
                self.release(dependant)

    def fail(self, task: Row, error: str, output: str = "") -> None:
        self._end(task, status="failed", error=error, output=output)
        self._failed += 1
        self._cancel_dependants(task.id)
        if 2 * self._failed > self._total:
            self._cancel(tasks.c.status.not_in(FINAL), cause=task.id)

    def retry(self, failed: Sequence[Row]) -> None:
        """Give them fresh attempts, with whatever was cancelled for a failure."""
        fresh = {"status": "pending", "failures": 0, "error": "", "cause": None, "ended": None}
        for task in failed:
            self.set(tasks.c.id == task.id, **fresh)
        self._failed -= len(failed)
        self._cancelled -= len(self.set(tasks.c.cause.is_not(None), **fresh))
        if self.status == "failed":
            self.status = "active"
        self._take_stock()

    def restore(self, status: Status, ended: Mapping[str, tuple[str, str]]) -> None:
        """Make a draft of manual steps stand as it did elsewhere. `ended` has status and error."""
        for id_, (state, error) in ended.items():
            self.set(tasks.c.id == id_, status=state, error=error)
            if state == "completed":
                self.set(self._after(id_), unmet=tasks.c.unmet - 1)
        states = [state for state, _ in ended.values()]
        self._done, self._failed, self._cancelled = map(states.count, FINAL)
        self._take_stock()
        for id_ in (id_ for id_, (state, _) in ended.items() if state == "cancelled"):
            self._cancel(self._below(id_), tasks.c.status.not_in(FINAL))
        self.status = "cancelled" if self._cancelled == self._total else status
        if self.status in FINAL:
            self._cancel(tasks.c.status.not_in(FINAL))

    def save(self) -> None:
        if self.status not in FINAL and self._done + self._failed + self._cancelled == self._total:
            self.status = "failed" if self._failed else "completed"
        counts = {"done": self._done, "failed": self._failed, "cancelled": self._cancelled}
        update = convoys.update().where(convoys.c.id == self.id)
        self.connection.execute(update.values(status=self.status, total=self._total, **counts))

    def _take_stock(self) -> None:
        """Settle every pending task that can never start, and release those that can now."""
        for task in self.tasks(tasks.c.status == "failed"):
            self._cancel_dependants(task.id)
        for task in self.tasks(tasks.c.status == "pending", tasks.c.unmet == 0):
            self.release(task)

    def _cancel_dependants(self, failed: str) -> None:
        self._cancel(self._below(failed), tasks.c.status.not_in(FINAL), cause=failed)

    def _below(self, id_: str) -> Condition:
        below = sa.select(sa.cast(sa.literal(id_), sa.Text).label("id")).cte(
            recursive=True, nesting=True
        )
        below = below.union(
            sa.select(edges.c.dependant).where(
                edges.c.convoy == self.id, edges.c.prerequisite == below.c.id
            )
        )
        return tasks.c.id.in_(sa.select(below))

    def _cancel(self, *conditions: Condition, cause: str | None = None) -> None:
        """A worker stops a task as soon as it sees that the ticket has gone."""
        ended = {"status": "cancelled", "ticket": None, "ended": time.time()}
        self._cancelled += len(self.set(*conditions, cause=cause, **ended))

    def _end(self, task: Row, **values: object) -> None:
        self.set(tasks.c.id == task.id, ticket=None, ended=time.time(), **values)

    def _after(self, id_: str) -> Condition:
        ours = (edges.c.convoy == self.id, edges.c.prerequisite == id_)
        return tasks.c.id.in_(sa.select(edges.c.dependant).where(*ours))

    def _enqueue(self, task: Row, delay: float | None) -> str:
        ticket = f"convoy:{self.id}:task:{task.seq}:version:{self.convoy.version}"
        options: EnqueueOptions = {
            "workflow_name": WORKFLOW,
            "queue_name": QUEUE,
            "app_version": VERSION,
            "workflow_id": ticket,
        }
        if delay:
            options["delay_seconds"] = delay
        self._database.client.enqueue_in_transaction(
            self.connection, options, self.id, task.id, ticket
        )
        return ticket
