"""The work that a console starts by itself, between turns: handoffs and summaries."""

import time
from collections.abc import Iterator

from msgspec.structs import replace

from engine.agents.providers.endpoint import LOCAL
from engine.cabinet.chat import conversations
from engine.cabinet.runner import Runner
from engine.runs.state import Run
from engine.runs.transcript import Message
from engine.workspace.errors import EXPLAINED, explain

INTERVAL = 600  # seconds between summaries


class AutoSummaries:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._summarised = time.time()
        self._summary: Run | None = None
        self._handoff: Run | None = None
        self._turn: Run | None = None
        self._complaint = ""

    def tend(self, conversation: str | None) -> list[Run | Message]:
        """Returns what there is to show for it."""
        if not self._runner.workspace.settings.auto_summaries:
            return []
        try:
            return [*self._watch(conversation)] or [*self._summarise()]
        except EXPLAINED as error:
            return [*self._complain(*explain(error))]

    def give_way(self, turn: Run) -> None:
        """A local model may take one request at a time, and the user's comes first."""
        self._turn = turn
        models = self._runner.workspace.models_for("router")
        if any(model.startswith(f"{LOCAL}:") for model in models[:1]):
            for run in filter(None, (self._summary, self._handoff)):
                if run.status == "running":
                    self._runner.store.cancel_mark(run.id).touch()

    def _watch(self, conversation: str | None) -> Iterator[Run]:
        """Once after each turn, and so never in a conversation that was only opened to be read."""
        turn = self._turn
        if turn and not turn.is_open and turn.start.conversation == conversation:
            self._turn = None
            if run := conversations.watch(self._runner, turn.start.conversation):
                self._handoff = run
                yield run

    def _summarise(self) -> Iterator[Message]:
        runner = self._runner
        if self._summary and not runner.store.run(self._summary.id).is_open:
            yield from self._outcome(self._summary)
            self._summary = None
        if not self._summary and time.time() - self._summarised >= INTERVAL:
            self._summarised = time.time()
            if request := conversations.summary_due(runner.workspace, runner.store):
                self._summary = runner.start(replace(request, automatic=True))

    def _outcome(self, run: Run) -> Iterator[Message]:
        if run.status == "completed":
            self._complaint = ""
            yield from (Message("", step.headline, "aside") for step in run.steps.values())
        elif run.end and run.end.reason:
            yield from self._complain(run.end.reason, run.end.hint)

    def _complain(self, reason: str, hint: str) -> Iterator[Message]:
        """Once, however often it happens."""
        if reason != self._complaint:
            self._complaint = reason
            yield Message("", f"{reason} {hint}", "warning")
