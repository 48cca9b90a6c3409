"""The chat of one console: its runs, and the notices between them."""

import time
from typing import TYPE_CHECKING, Any

from engine.cabinet.chat import conversations
from engine.cabinet.runner import Runner
from engine.runs.events import TokensSpent
from engine.runs.requests import Ask, Request, of_type
from engine.runs.state import Run
from engine.runs.store import RECENT
from engine.runs.transcript import Message, transcript
from engine.workspace.errors import UserError
from engine.workspace.text import tr

if TYPE_CHECKING:
    from engine.cabinet.chat.auto_summaries import AutoSummaries

RESTORED = 40  # runs of a conversation that are shown again


class Conversation:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.project: str | None = None
        self._opened, self._seen = time.time(), dict[str, Run]()
        self._told: dict[str, tuple[object, list[Message]]] = {}
        self._entries: list[Run | Message] = []
        self._steward: AutoSummaries | None = None
        self.switch_to(conversations.latest(runner.store), look_back=RECENT)
        # Whoever started them, runs that are going on can be watched and cancelled from here.
        going = (run for run in runner.store.recent() if run.status == "running")
        self._entries += [run for run in going if run.start.conversation != self.id]

    def switch_to(self, id_: str | None, *, look_back: int | None = None) -> None:
        """With None, the next message begins a new one."""
        runs = conversations.runs_of(self.runner.store, id_, look_back)[:RESTORED]
        self._seen |= {run.id: run for run in self.runs}
        self.id, self._entries = id_, [*reversed(runs)]

    @property
    def runs(self) -> list[Run]:
        """Newest first."""
        return [entry for entry in reversed(self._entries) if isinstance(entry, Run)]

    @property
    def waiting(self) -> Run | None:
        return next((run for run in self.runs if run.status == "waiting"), None)

    @property
    def on_the_board(self) -> Run | None:
        """The deliberation in view: one that is running, else the latest, until a close."""
        asked = [run for run in self.runs if run.request.in_own_words or run.spec.on_the_board]
        candidates = [run for run in asked if run.status == "running"] + asked[:1]
        return next((run for run in candidates if run.has_scoreboard), None)

    @property
    def spending(self) -> list[TokensSpent]:
        """Since this console opened."""
        runs = self._seen | {run.id: run for run in self.runs}
        spent = (each for run in runs.values() if not run.is_sample for each in run.spending)
        return [each for each in spent if each.at >= self._opened]

    @property
    def last_said(self) -> str:
        return "".join(self.said[-1:])

    @property
    def said(self) -> list[str]:
        """The user's own messages, oldest first."""
        return [ask.text for _, ask in of_type(Ask, reversed(self.runs)) if not ask.sample]

    def say(self, text: str, *, pasted: bool = False) -> None:
        """An answer, if a question is waiting for one. Otherwise a new message."""
        if waiting := self.waiting:
            self.resume(waiting, answer=text)
        elif any(run.is_open and run.spec.takes_replies for run in self.runs):
            # It was meant for them, and would go to the router.
            raise UserError(
                tr("The thinkers are still speaking."),
                hint=tr("Your text is in the input's history."),
            )
        else:
            self.ask(text, pasted=pasted)

    def ask(self, text: str, **how: Any) -> None:
        ask = Ask(text=text, project=self.project, clarify=True, **how)
        store, theme = self.runner.store, self.runner.workspace.theme
        own = [run for run in self.runs if run.start.conversation == self.id]
        self.start(conversations.in_context(ask, own, store, theme))

    def start(self, request: Request) -> None:
        run = self.runner.start(request, self.id)
        self.id = run.start.conversation
        self.attend(run)
        if request.in_own_words and not run.is_sample:
            # A console that is only read never needs one.
            from engine.cabinet.chat.auto_summaries import AutoSummaries

            self._steward = self._steward or AutoSummaries(self.runner)
            self._steward.give_way(run)

    def tend(self) -> None:
        """Start the summary or the handoff that is due, if any. It is called every few seconds."""
        if self._steward and not any(run.status == "running" for run in self.runs):
            self._entries += self._steward.tend(self.id)

    def attend(self, run: Run) -> None:
        """It moves to the end, where the user is looking."""
        self._entries = [*(entry for entry in self._entries if entry is not run), run]

    def greet(self, briefing: Message, since: float | None) -> None:
        """Above whatever the user has not seen yet, so that it pushes none of that out of view."""

        def is_seen(entry: Run | Message) -> bool:
            done = isinstance(entry, Run) and entry.status == "completed" and entry.end
            return bool(done and since and done.at <= since)

        seen = [index for index, entry in enumerate(self._entries, start=1) if is_seen(entry)]
        self._entries.insert(max(seen, default=0), briefing)

    def resume(self, run: Run, *, only: tuple[str, ...] = (), answer: str = "") -> None:
        self.runner.resume(run.id, only=only, answer=answer)
        self.attend(run)

    def note(self, message: Message) -> None:
        self._entries.append(message)

    def messages(self) -> list[Message]:
        return [message for entry in self._entries for message in self._tell(entry)]

    def _tell(self, entry: Run | Message) -> list[Message]:
        if isinstance(entry, Message):
            return [entry]
        theme = self.runner.workspace.theme
        key, told = self._told.get(entry.id, (None, []))
        if key != (entry.version, theme):
            told = list(transcript(entry, theme))
            self._told[entry.id] = (entry.version, theme), told
        return told
