"""The convoy worker: `python -P -m engine.convoys.worker VAULT STATE`, or `lifeos-tui worker`.

DBOS queues the tasks and hands them out. This adds what it leaves to its host: noticing that
another worker has died. It never shuts down gracefully, so the path after a crash is the only path.
"""

import logging
import os
import secrets
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path
from typing import NoReturn

import sqlalchemy as sa

from engine.convoys.attempt import AttemptOutcome, TaskAttempt, timed_out
from engine.convoys.database import APPLICATION, QUEUE, VERSION, WORKFLOW, workers
from engine.convoys.effects import Effects
from engine.convoys.location import LEASE
from engine.convoys.shell import run_command
from engine.convoys.store import Convoys
from engine.convoys.task_run import Errands
from engine.rules import enforcer
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.faults import log_discreetly
from engine.workspace.guards.secrets import mask
from engine.workspace.text import tr
from engine.workspace.theming import all_themes
from engine.workspace.workspace import Workspace, open_workspace
from vault.atomic import write_private
from vault.wording import speak_apart

SLOTS = 8  # tasks at once, on each worker
POLL = 0.1  # seconds; for work that another process queued
BEAT = 1  # seconds
LINGER = 3  # idle beats before a worker that was summoned leaves
CUT_OFF = LEASE * 2 // 3  # seconds without the database, after which its tasks may soon be taken


class Worker:
    def __init__(self, workspace: Workspace, seat: int) -> None:
        """`seat` is the lock that makes this the vault's one worker on this machine."""
        self._workspace, self._seat = workspace, seat
        self._convoys, self._errands = Convoys(workspace), Errands(workspace)
        self._database, self._place = self._convoys.database, self._convoys.place
        self._effects = Effects(self._place)
        self._door = threading.Lock()  # shut by a worker that is leaving
        self.id = _name(self._place.folder / "worker-id")

    def work(self, *, until_idle: bool, ready: Callable[[], object] = lambda: None) -> NoReturn:
        # These would point DBOS at its cloud, or override the version and the worker's id.
        for name in [name for name in os.environ if name.startswith("DBOS_")]:
            del os.environ[name]
        mask("")  # its patterns are slow to load, and the first task should not wait for them
        with suppress(*EXPLAINED):  # such as a vault that is not there, which each task then says
            self._effects.recover()
        take_over = self._launch()
        # Only noted: the signal may come in the middle of a transaction.
        signals: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda received, _: signals.append(received))
        signal.signal(signal.SIGALRM, _cut_off)
        ready()
        idle = 0
        while not signals:
            try:
                take_over(self._beat())
                idle = 0 if self._convoys.has_work() else idle + 1
                if until_idle and idle > LINGER:
                    self._retire()
            except (UserError, sa.exc.DBAPIError) as error:
                logging.warning("%s", error)
            time.sleep(BEAT)
        self._leave()

    def _launch(self) -> Callable[[list[str]], object]:
        from dbos import DBOS, DBOSPortableJSONSerializer

        # Before the launch, or DBOS would take a second to notice the queue.
        self._database.client.register_queue(
            QUEUE, worker_concurrency=SLOTS, polling_interval_sec=POLL, on_conflict="always_update"
        )

        # Stored work is replayed against these two. Changing their steps means a new VERSION.
        @DBOS.step(name="work")
        def step(convoy: int, task: str, ticket: str) -> None:
            copy_context().run(self.attempt, convoy, task, ticket)
            DBOS.wake_queue(QUEUE)

        @DBOS.workflow(name=WORKFLOW, max_recovery_attempts=None)
        def workflow(convoy: int, task: str, ticket: str) -> None:
            step(convoy, task, ticket)

        DBOS(
            config={
                "name": APPLICATION,
                "application_version": VERSION,
                "executor_id": self.id,  # the same after a restart, so DBOS recovers its work
                "system_database_engine": self._database.engine,
                "dbos_system_schema": self._place.schema,
                "serializer": DBOSPortableJSONSerializer(),
                "enable_otlp": False,
                "log_level": "ERROR",
            }
        )
        self._beat()  # a worker that nobody knew of could never be taken over
        DBOS.launch()
        return DBOS.recover_workflows

    def attempt(self, convoy: int, task: str, ticket: str) -> None:
        with self._door:
            attempt = TaskAttempt.begin(self._database, convoy, task, ticket, self.id)
        if not attempt:
            return
        try:
            outcome = self._perform(attempt)
        except Exception as error:
            if not isinstance(error, EXPLAINED):
                logging.exception("%s", ticket)
            outcome = AttemptOutcome(error=" ".join(explain(error)))
        if outcome.error and attempt.is_late:
            outcome = replace(outcome, error=timed_out(attempt.task))
        attempt.end(outcome)

    def _perform(self, attempt: TaskAttempt) -> AttemptOutcome:
        theme = all_themes().get(attempt.convoy.theme, self._workspace.theme)
        speak_apart(theme.translations)
        workspace = replace(self._workspace, theme=theme).within(attempt.convoy.locality)
        workspace.tree.check()
        if attempt.task.kind == "command":
            enforcer.clear(workspace, attempt.task.text, actor="dispatcher")
            convoy = attempt.convoy
            label = tr("Commands of “{title}”", title=convoy.title)
            with self._effects.watched(f"convoy-{convoy.id}-{convoy.created:.0f}", label):
                return run_command(attempt, workspace.tree.root)
        return self._errands.run(attempt, workspace)

    def _beat(self) -> list[str]:
        """Renew this worker's lease. Returns those whose leases have run out."""
        now = self._database.now
        with self._database.transaction() as connection:
            renewal = workers.update().filter_by(id=self.id).values(seen=now)
            if not connection.execute(renewal).rowcount:
                connection.execute(workers.insert().values(id=self.id, seen=now))
            silent = sa.select(workers.c.id).where(workers.c.seen < now - LEASE)
            dead = list(connection.scalars(silent))
        if self._place.url:
            signal.alarm(CUT_OFF)
        return dead

    def _retire(self) -> None:
        with self._door:
            if self._convoys.has_work():
                return
            os.close(self._seat)
            try:
                # Whoever queued work just now saw the seat taken, and summoned nobody.
                if self._convoys.has_work():
                    self._place.summon()
            finally:
                self._leave()

    def _leave(self) -> NoReturn:
        """Its commands die with it. Giving up the lease lets another worker take them at once."""
        with suppress(UserError), self._database.transaction() as connection:
            connection.execute(workers.update().filter_by(id=self.id).values(seen=0))
        os._exit(0)


def _cut_off(*_: object) -> NoReturn:
    words = tr("The database has not answered for {n} s, so this worker stops.", n=CUT_OFF)
    logging.error("%s", words)
    os._exit(1)


def _name(file: Path) -> str:
    if not file.exists():
        write_private(file, f"{socket.gethostname()}-{secrets.token_hex(3)}".encode())
    return file.read_text()


def main() -> None:
    vault, state = map(Path, sys.argv[1:])
    log_discreetly()
    Worker(open_workspace(vault, state=state), seat=0).work(until_idle=True)


if __name__ == "__main__":
    main()
