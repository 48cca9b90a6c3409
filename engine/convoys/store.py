"""Everything that can be done to a vault's convoys. The console, commands and API all come here.

Each operation is atomic, and starts a worker if it leaves work to be done.
"""

import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Literal, Self

import sqlalchemy as sa

from engine.convoys import answers, summary
from engine.convoys.agents.personas import persona_named
from engine.convoys.change import MAX_ID, ConvoyChange, Row, changing, findings, no_convoy, no_task
from engine.convoys.database import Database, convoys, receipts, tasks
from engine.convoys.kinds import TaskResult
from engine.convoys.location import ConvoyLocation
from engine.convoys.model import Convoy, Origin, Task
from engine.convoys.plan import ConvoyPlan, PlanError, Planned, check_graph
from engine.convoys.summary import FINAL, Glance, Status
from engine.rules.approvals.drafts import redact
from engine.upkeep.jobs.schedule import jobs_named
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import one_line, printable, term, tr
from engine.workspace.workspace import Workspace

RESULT_CHARS = 64_000
ERROR_CHARS = 1_000
KEY_CHARS = 200

Signal = Literal["started", "stalled", "completed", "failed"]
Receipt = Literal["processed", "already_processed"]

_TASK = [tasks.c[name] for name in Task.__struct_fields__]


class Convoys:
    def __init__(self, workspace: Workspace, database: Database | None = None) -> None:
        self.workspace, self.place = workspace, ConvoyLocation(workspace)
        self.database = database or Database(self.place)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.database.close()

    def listed(self) -> list[Glance]:
        """Newest first."""
        return summary.glances(self.workspace, MAX_ID)

    def find(self, text: str) -> int:
        """The id that `text` gives, or with `last` the newest."""
        if text == "last" and (found := self.listed()):
            return found[0].id
        if not (text.isdecimal() and len(text) < len(str(MAX_ID))):
            raise no_convoy(text)
        return int(text)

    def read(self, id_: int, known: Convoy | None = None) -> Convoy:
        """Given an earlier reading, it fetches only the tasks that have changed since."""
        with self.database.transaction() as connection:
            # The convoy first: its tasks may then be newer than it says, but never older.
            if not (row := connection.execute(convoys.select().filter_by(id=id_)).first()):
                raise no_convoy(id_)
            seen = connection.execute(sa.text(summary.query(self.place, f"id = {row.id}"))).one()
            since = tasks.c.changed > (known.version if known else 0)
            rows = connection.execute(sa.select(*_TASK).where(tasks.c.convoy == id_, since))
            changed = {task.id: _as_task(task) for task in sorted(rows, key=lambda it: it.seq)}
        return Convoy(
            *(row.id, row.title, row.description, row.status, row.source, row.locality),
            *(row.created, row.version),
            tasks={**known.tasks, **changed} if known else changed,
            glance=summary.from_row(self.place, seen),
        )

    def output(self, id_: int, task: str) -> str:
        """Its result, or as much as it has said so far."""
        said = sa.select(tasks.c.output).filter_by(convoy=id_, id=printable(task))
        with self.database.transaction() as connection:
            found = connection.scalar(said)
        if found is None:
            raise no_task(id_, task)
        return str(found)

    def findings(self, id_: int, only: Collection[str]) -> tuple[TaskResult, ...]:
        with self.database.transaction() as connection:
            return findings(connection, id_, tasks.c.id.in_(only))

    def create(
        self,
        plan: ConvoyPlan,
        *,
        origin: Origin = "user",
        source: str | None = None,
        key: str | None = None,
    ) -> int:
        """A draft. If a convoy was made with this `key` before, it is that one instead."""
        if not plan.title:
            raise PlanError(tr("it has no title"))
        check_graph(plan.tasks)
        holds = self._vetted(plan.tasks, origin)
        values = {"title": plan.title, "description": plan.description, "status": "draft"}
        values["locality"] = self.workspace.locality
        new = self.database.insert_once(convoys).values(
            key=key, source=source, created=time.time(), **values, **self._cast
        )
        earlier = sa.select(convoys.c.id).filter_by(key=key)
        with self.database.transaction() as connection:
            if key and (made := connection.scalar(earlier)):
                return int(made)
            id_: int | None = connection.scalar(new.returning(convoys.c.id))
            if not id_:  # it was made just now, by the same request sent twice
                return int(connection.execute(earlier).scalar_one())
            change = ConvoyChange(self.database, connection, id_)
            change.add(plan.tasks, origin, holds)
            change.save()
        return id_

    def add(self, id_: int, planned: Sequence[Planned], *, origin: Origin = "user") -> None:
        """They may come after any of its tasks. Those that are completed count as met."""
        holds = self._vetted(planned, origin)
        with self._changing(id_, "draft", "active", "paused") as change:
            change.add(planned, origin, holds)

    def resume(self, id_: int) -> None:
        """Start a draft, or go on after a pause or a crash."""
        with self._changing(id_, "draft", "active", "paused") as change:
            self._recast(change)
            change.activate()

    def pause(self, id_: int) -> None:
        """Tasks that have begun finish. No other starts."""
        with self._changing(id_, "active", "paused") as change:
            change.pause()

    def cancel(self, id_: int) -> None:
        with self._changing(id_, "draft", "active", "paused") as change:
            change.cancel()

    def retry(self, id_: int, task: str | None = None) -> None:
        """A failed task, by default every one, and the branch that was cancelled for it."""
        with self._changing(id_, "draft", "active", "paused", "failed") as change:
            if task:
                failed = change.tasks(tasks.c.id == (change.task(task).cause or task))
            else:
                failed = change.tasks(tasks.c.status == "failed")
            if not (failed := [each for each in failed if each.status == "failed"]):
                raise UsageError(
                    tr("There is no failure here to retry."),
                    hint=tr("See `lifeos-tui convoy show {id}`.", id=id_),
                )
            self._recast(change)
            change.retry(failed)

    def complete(self, id_: int, task: str, result: str = "") -> bool:
        """False if the task had ended already. Work that is under way on it is stopped."""
        with self._changing(id_) as change:
            return _signal(change, change.task(task), "completed", result)

    def fail(self, id_: int, task: str, error: str = "") -> bool:
        with self._changing(id_) as change:
            return _signal(change, change.task(task), "failed", error)

    def callback(self, id_: int, task: str, event: Signal, key: str, text: str = "") -> Receipt:
        """News of a manual step, acted on exactly once. One that is refused leaves no receipt."""
        check_key(key)
        with self._changing(id_) as change:
            if change.connection.execute(receipts.select().filter_by(convoy=id_, key=key)).first():
                return "already_processed"
            if (row := change.task(task)).kind != "manual":
                raise UsageError(
                    tr("Task {task!r} is not a manual step.", task=task),
                    hint=tr("Only a manual step takes a callback."),
                )
            _signal(change, row, event, text)
            receipt = {"convoy": id_, "key": key, "task": task, "event": event, "at": time.time()}
            change.connection.execute(receipts.insert().values(receipt))
        return "processed"

    def answer(self, id_: int, task: str, command: str, *, yes: bool) -> bool:
        """The user's word on a held command. False unless that very text was still waiting."""
        shown = (tasks.c.id == task, tasks.c.text == command, tasks.c.status.not_in(FINAL))
        with suppress(UsageError), self._changing(id_) as change:  # it may have been deleted
            for row in change.tasks(*shown, tasks.c.hold != ""):
                if not yes:
                    change.fail(row, tr("You declined this command."))
                elif (row := change.set(*shown, hold="")[0]).status == "waiting":
                    change.release(row)
                return True
        return False

    def delete(self, id_: int) -> None:
        """Forget a draft or an ended convoy, with its results."""
        with self._changing(id_, "draft", "completed", "failed", "cancelled") as change:
            change.connection.execute(convoys.delete().filter_by(id=id_))
        client = self.database.client
        history = client.list_workflows(workflow_id_prefix=f"convoy:{id_}:", load_input=False)
        client.delete_workflows([each.workflow_id for each in history])

    def has_work(self) -> bool:
        """Whether any task is queued or under way, on any machine."""
        with self.database.transaction() as connection:
            return bool(connection.scalar(sa.exists().where(tasks.c.ticket.is_not(None)).select()))

    @property
    def _cast(self) -> dict[str, str]:
        model = {"model": self.workspace.model} if self.workspace.model else {}
        return {"theme": self.workspace.theme.id, **model}

    def _recast(self, change: ConvoyChange) -> None:
        change.connection.execute(convoys.update().filter_by(id=change.id).values(self._cast))

    def _vetted(self, planned: Sequence[Planned], origin: Origin) -> dict[str, str]:
        """Why each task that needs a yes does."""
        jobs = {it.text: it for it in planned if it.kind == "job"}
        voiced = {it.agent: it for it in planned if it.kind == "prompt" and it.agent}
        for task in (*jobs.values(), *voiced.values()):
            try:
                if task.agent:
                    persona_named(self.workspace, task.agent)
                else:
                    jobs_named(self.workspace, [task.text])
            except UserError as error:
                fault = tr("task {id}: {fault}", id=repr(task.id), fault=f"{error} {error.hint}")
                raise PlanError(fault.rstrip(".。")) from None
        return answers.holds(planned, origin)

    @contextmanager
    def _changing(self, id_: int, *allowed: Status) -> Iterator[ConvoyChange]:
        with changing(self.database, id_) as change:
            if allowed and change.status not in allowed:
                raise UserError(
                    tr("Convoy {id} is {status}.", id=id_, status=term(change.status)),
                    hint=tr("See `lifeos-tui convoy show {id}`.", id=id_),
                )
            yield change
            held = change.tasks(tasks.c.hold != "")
        if change.status != "draft":
            answers.ask(self.workspace, change.convoy, held)
        if self.has_work():
            self.place.summon()


def check_key(key: str) -> None:
    if not 0 < len(key) <= KEY_CHARS or key != printable(key):
        raise UsageError(
            tr("An idempotency key is text of 1 to {n} characters.", n=KEY_CHARS),
            hint=tr("Give each event a key of its own, and repeat it only to resend."),
        )


def _as_task(row: Row) -> Task:
    return Task(**{**row._asdict(), "after": tuple(row.after)})


def _signal(change: ConvoyChange, task: Row, event: Signal, text: str) -> bool:
    if task.status in FINAL:
        return False
    if task.status == "pending":
        raise UserError(
            tr("Task {task!r} still waits for its prerequisites.", task=task.id),
            hint=tr("See `lifeos-tui convoy show {id}`.", id=change.id),
        )
    if len(text) > RESULT_CHARS:
        raise UsageError(
            tr("A result holds at most {n:,} characters.", n=RESULT_CHARS),
            hint=tr("Send the part that matters."),
        )
    match event:
        case "completed":
            change.complete(task, redact(text))
        case "failed":
            error = one_line(redact(text), ERROR_CHARS) or tr("It was marked as failed.")
            change.fail(task, error, task.output)
        case "started":
            change.set(tasks.c.id == task.id, status="running", started=task.started or time.time())
        case "stalled":
            change.set(tasks.c.id == task.id, status="stalled")
    return True
