"""The chat of one console: its runs, and the notices between them."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from engine.cabinet.chat import conversations
from engine.cabinet.chat.proposal_views import ProposalViews
from engine.cabinet.runner import Runner
from engine.runs.events import TokensSpent
from engine.runs.requests import Ask, Request, of_type
from engine.runs.state import Run
from engine.runs.store import RECENT
from engine.runs.transcript import Message, own_message, transcript
from engine.workspace.errors import UserError
from engine.workspace.text import tr

if TYPE_CHECKING:
    from engine.cabinet.chat.auto_summaries import AutoSummaries

RESTORED = 40  # runs of a conversation that are shown again
_REPLIES = ("chat", "express")


class Typed(NamedTuple):
    text: str
    pastes: tuple[str, ...] = ()  # the parts of it that may be anybody's words


class Conversation:
    def __init__(self, runner: Runner) -> None:
        self.runner = runner
        self.project: str | None = None
        self._opened, self._seen = time.time(), dict[str, Run]()
        self._told: dict[str, tuple[object, list[Message]]] = {}
        self._entries: list[Run | Message] = []
        self._steward: AutoSummaries | None = None
        self.proposals = ProposalViews()
        self.queued: list[Typed] = []  # sent during a reply
        self.editing: Run | None = None  # the next message takes this one's place
        self.switch_to(conversations.latest(runner.store), look_back=RECENT)
        # Whoever started them, runs that are going on can be watched and cancelled from here.
        going = (run for run in runner.store.recent() if run.status == "running")
        self._entries += [run for run in going if run.start.conversation != self.id]

    def switch_to(self, id_: str | None, *, look_back: int | None = None) -> None:
        """With None, the next message begins a new one."""
        runs = conversations.runs_of(self.runner.store, id_, look_back)[:RESTORED]
        self._seen |= {run.id: run for run in self.runs}
        self.id, self._entries, self.editing = id_, [*reversed(runs)], None

    @property
    def runs(self) -> list[Run]:
        """Newest first."""
        return [entry for entry in reversed(self._entries) if isinstance(entry, Run)]

    @property
    def waiting(self) -> Run | None:
        return next((run for run in self.runs if run.status == "waiting"), None)

    @property
    def replying(self) -> Run | None:
        """Not a deliberation, which is too long to wait for and too dear to stop by accident."""
        own = (run for run in self.runs if run.start.conversation == self.id)
        return next((it for it in own if it.status == "running" and it.kind in _REPLIES), None)

    @property
    def proposed(self) -> list[str]:
        """The ids of this conversation's proposals that wait, oldest first."""
        ids = (it.proposal for run in reversed(self.runs) for it in run.tools if it.proposal)
        return self.proposals.waiting(self.runner.workspace, ids)

    @property
    def last_asked(self) -> Run:
        for run, ask in of_type(Ask, self.runs):
            if not ask.sample:
                return run
        raise UserError(tr("Nothing has been asked yet."), hint=tr("Ask something first."))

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

    def say(self, text: str, pastes: tuple[str, ...] = ()) -> None:
        """An answer, if a question is waiting for one. Otherwise a new message."""
        if self.editing:
            self.ask_again(self.editing, Typed(text, pastes))
        elif self.replying or self.queued:
            self.queued.append(Typed(text, pastes))
        elif waiting := self.waiting:
            self.resume(waiting, answer=text)
        elif any(run.is_open and run.spec.takes_replies for run in self.runs):
            # It was meant for them, and would go to the router.
            raise UserError(
                tr("The thinkers are still speaking."),
                hint=tr("Your text is in the input's history."),
            )
        else:
            self.ask(text, pastes)

    def send_queued(self) -> list[Typed]:
        """Returns those that go back to the user, as no answer came for them to follow."""
        if not self.queued or self.replying:
            return []
        if self.last_asked.status not in ("completed", "running") or self.waiting:
            returned, self.queued = self.queued, []
            return returned
        self.ask(*self.queued.pop(0))
        return []

    def ask_again(self, run: Run, typed: Typed | None = None) -> None:
        """The model is not shown the first try, and what that proposed is withdrawn."""
        self.editing, old = None, run.asked(Ask)
        how = {name: getattr(old, name) for name in ("decide", "council", "quick", "options")}
        if run.is_open:
            self.runner.cancel(run.id)
        if typed:
            self.ask(*typed, replaces=run.id, **how)
        else:
            self.ask(old.text, files=old.files, pasted=old.pasted, replaces=run.id, **how)
        self.proposals.withdraw(self.runner.workspace, run)

    def ask(self, text: str, pastes: tuple[str, ...] = (), **how: Any) -> None:
        from engine.cabinet.chat.mentions import outside_files  # not at launch

        how.setdefault("pasted", bool(pastes))
        how.setdefault("files", outside_files(text, pastes))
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

    def messages(self, way_to: Callable[[str], str] = str) -> list[Message]:
        """`way_to` names the key of an action."""
        replaced = {ask.replaces for _, ask in of_type(Ask, self.runs)}
        told: list[Message] = []
        for entry in self._entries:
            if isinstance(entry, Message) or entry.id not in replaced:
                told += self._tell(entry)
        # Last, where they stay in view until they are settled.
        told += self.proposals.messages(self.proposed, way_to)
        return told + [own_message(tr("waiting"), each.text) for each in self.queued]

    def _tell(self, entry: Run | Message) -> list[Message]:
        if isinstance(entry, Message):
            return [entry]
        theme = self.runner.workspace.theme
        key, told = self._told.get(entry.id, (None, []))
        if key != (entry.version, theme):
            told = list(transcript(entry, theme, at_a_console=True))
            self._told[entry.id] = (entry.version, theme), told
        return told
