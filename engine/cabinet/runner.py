"""Starting, resuming and cancelling runs. The console and the command line both do it here."""

import socket
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from engine.agents.providers.roles import check_cast
from engine.cabinet.kinds import CheckAnchors
from engine.runs.events import Event, QuestionAnswered, RunResumed, RunStarted
from engine.runs.journal import Journal
from engine.runs.requests import Request
from engine.runs.stages import DOMAINS, SCORING
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.workspace.errors import UsageError, UserError
from engine.workspace.folders import made_private
from engine.workspace.relocation import note_whereabouts
from engine.workspace.text import series, term, tr
from engine.workspace.workspace import Workspace

MAX_MESSAGE = 100_000  # characters


class Runner:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.store = RunStore(workspace.state)
        self._worker: subprocess.Popen[bytes] | None = None
        self._line: socket.socket | None = None

    def start(
        self, request: Request, conversation: str | None = None, *, run_id: str | None = None
    ) -> Run:
        """With no `conversation`, it begins one. A caller may choose `run_id` beforehand."""
        self._check(request, self.workspace)
        request = request.in_project(self._project_id)
        if request.in_own_words and not request.is_sample:
            from engine.rules.settling import claim_replay  # not at launch

            if claim_replay(self.workspace):
                self.start(CheckAnchors())
        note_whereabouts(self.workspace.tree, self.workspace.state)
        run_id = run_id or self.store.new_id()
        start = RunStarted(
            run_id=run_id,
            request=request,
            model=self.workspace.model,
            theme=self.workspace.theme.id,
            roles=dict(self.workspace.roles),
            conversation=conversation or run_id,
            locality=self.workspace.locality,
        )
        with self.store.create(start) as journal:
            self._hand_over(journal)
        return self.store.follower(start.run_id).run

    def resume(self, run_id: str, *, only: Sequence[str] = (), answer: str = "") -> Run:
        """Go on from the finished steps. A run that waits on a question takes `answer`."""
        _check_text(answer)
        with Journal.claim(self.store.path(run_id)) as journal:
            run = self.store.run(run_id)
            model = self.workspace.model or run.model
            self._check(run.request, replace(self.workspace, model=model))
            assigned = [step.id for step in run.steps_in(SCORING)]
            if strangers := [name for name in only if name not in assigned]:
                raise UsageError(
                    tr("Run {id} did not ask {name!r} for a score.", id=run_id, name=strangers[0]),
                    hint=tr("Its domains: {names}.", names=series(assigned) or tr("none")),
                )
            domains = tuple(domain for domain in DOMAINS if domain in only)
            events: list[Event] = [
                RunResumed(model=model, only=domains, roles=dict(self.workspace.roles))
            ]
            if run.status == "waiting":
                events.append(QuestionAnswered(answer=answer))
            elif answer:
                raise UsageError(
                    tr("Run {id} has asked no question.", id=run_id), hint=tr("Resume it plainly.")
                )
            self.store.cancel_mark(run_id).unlink(missing_ok=True)
            journal.append(events)
            self._hand_over(journal)
        return run

    def cancel(self, run_id: str) -> None:
        run = self.store.run(run_id)
        if run.status == "running":
            self.store.cancel_mark(run_id).touch()
        elif run.status in ("waiting", "interrupted"):
            with Journal.claim(self.store.path(run_id)) as journal:
                journal.append([run.ending("cancelled")])
        else:
            raise UserError(
                tr("Run {id} has already ended.", id=run_id),
                hint=tr("It was {status}.", status=term(run.status)),
            )

    def warm_up(self) -> None:
        """Start the worker ahead of need, with its model's SDK loaded."""
        if self.workspace.model and not self._worker:
            with suppress(OSError):  # the first real run will say what is wrong
                self._start_worker(self.workspace.model)

    def close(self, *, wait: bool = False) -> None:
        """Let the worker go. It finishes its runs first."""
        if self._line:
            self._line.close()
            self._line = None
        if wait and self._worker:
            self._worker.wait()

    def _project_id(self, named: str | None, words: str) -> str | None:
        project = self.workspace.project_for(named, words)
        return project.id if project else None

    def _check(self, request: Request, workspace: Workspace) -> None:
        workspace.tree.check()
        if not request.in_own_words or request.is_sample:
            return
        if not request.typed[0].strip():
            raise UsageError(tr("The message is empty."), hint=tr("Say what you want to ask."))
        _check_text("".join(request.typed))
        check_cast(workspace)

    def _hand_over(self, journal: Journal) -> None:
        """Pass the locked journal itself, so that at no moment does the run look abandoned."""
        if self._line:
            with suppress(OSError):  # the worker has died, and is replaced
                socket.send_fds(self._line, [b"."], [journal.descriptor])
                return
        socket.send_fds(self._start_worker(), [b"."], [journal.descriptor])

    def _start_worker(self, *model: str) -> socket.socket:
        self.close()
        state = made_private(self.workspace.state)
        self._line, theirs = socket.socketpair()
        # -P, and a neutral directory: the user may well be in a folder that holds a `vault/`.
        command = [sys.executable, "-P", "-m", "engine.worker.process"]
        with theirs, (state / "worker.log").open("ab") as log:
            self._worker = subprocess.Popen(
                [*command, self.workspace.tree.root, state, *model],
                stdin=theirs.fileno(),
                stdout=log,
                stderr=log,
                cwd="/",
                start_new_session=True,
            )
        return self._line


def _check_text(text: str) -> None:
    if len(text) > MAX_MESSAGE:
        raise UsageError(
            tr(
                "The message has {n:,} characters, and the limit is {limit:,}.",
                n=len(text),
                limit=MAX_MESSAGE,
            ),
            hint=tr("Send the part that matters."),
        )
    try:
        text.encode()
    except UnicodeEncodeError:
        raise UsageError(
            tr("The message is not UTF-8 text."), hint=tr("Convert it, or type it.")
        ) from None
