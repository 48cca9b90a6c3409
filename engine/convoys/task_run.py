"""A prompt or a job as a run. The run outlives a convoy worker, whose successor picks it up."""

import threading
import time
from contextlib import suppress
from dataclasses import replace

from engine.cabinet.runner import Runner
from engine.convoys.attempt import PULSE, AttemptOutcome, TaskAttempt
from engine.convoys.kinds import TASK, PromptTask
from engine.convoys.letters import letters_for, mark_read
from engine.convoys.mailbox import Mailbox
from engine.convoys.store import RESULT_CHARS
from engine.rules.approvals.drafts import redact
from engine.runs.follower import POLL_INTERVAL
from engine.runs.requests import Request
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.upkeep.kinds import JOBS, Upkeep
from engine.workspace.errors import UserError
from engine.workspace.text import paragraphs, tr
from engine.workspace.workspace import Workspace


class Errands:
    """Shared by a worker's threads, so that one process pays for loading the model's SDK."""

    def __init__(self, workspace: Workspace) -> None:
        self._runner, self._lock = Runner(workspace), threading.Lock()

    def run(self, attempt: TaskAttempt, workspace: Workspace) -> AttemptOutcome:
        store, mailbox = RunStore(workspace.state), Mailbox(attempt.database, workspace)
        follower = store.follower(self._started(attempt, mailbox, store))
        run, due = follower.run, 0.0
        while True:
            follower.poll()
            if run.status != "running":
                mark_read(mailbox, run)
                return outcome_of(run)
            if time.monotonic() >= due:
                due = time.monotonic() + PULSE
                if not attempt.goes_on(_said(run)):
                    with self._lock, suppress(UserError):  # it may just have ended
                        self._runner.cancel(run.id)
                    return AttemptOutcome(_said(run), tr("It was stopped."))
            time.sleep(POLL_INTERVAL)

    def _started(self, attempt: TaskAttempt, mailbox: Mailbox, store: RunStore) -> str:
        workspace = mailbox.workspace
        run_id: str | None = attempt.task.run
        with self._lock:
            runner = self._runner
            runner.workspace = replace(workspace, model=attempt.convoy.model or workspace.model)
            if not (run_id and store.path(run_id).exists()):
                # Noted first: a run that nobody knew of would be paid for twice.
                attempt.note_run(run_id := store.new_id())
                runner.start(_request(attempt, mailbox), run_id=run_id)
            elif store.run(run_id).status == "interrupted":
                runner.resume(run_id)
        return run_id


def _request(attempt: TaskAttempt, mailbox: Mailbox) -> Request:
    convoy, task = attempt.convoy, attempt.task
    if task.kind == "job":
        return Upkeep((task.text,))
    return PromptTask(
        task=task.id,
        text=task.text,
        goal=paragraphs(convoy.title, convoy.description),
        source=convoy.source,
        findings=attempt.findings(),
        agent=task.agent,
        part=task.part,
        letters=letters_for(mailbox, [task.agent] if task.agent else []),
    )


def _said(run: Run) -> str:
    parts = (
        paragraphs(step.headline if step.status == "done" and run.spec is JOBS else "", step.text)
        for step in run.steps.values()
    )
    return redact(paragraphs(*parts))[:RESULT_CHARS]


def outcome_of(run: Run) -> AttemptOutcome:
    if run.status == "completed" and run.spec is TASK and run.report:
        return AttemptOutcome(redact(run.report.summary), path=run.report.path)
    if run.status == "completed":
        return AttemptOutcome(_said(run), path=next(iter(run.steps.values())).path)
    reason = f"{run.end.reason} {run.end.hint}".strip() if run.end else ""
    return AttemptOutcome(error=redact(reason) or tr("Its run stopped before it finished."))
