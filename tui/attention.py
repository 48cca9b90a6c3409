"""Keys in flight, Ctrl+C, messages that wait their turn, reminders, and the bell."""

import time
from math import inf
from typing import TYPE_CHECKING, Any
from weakref import WeakSet

from textual import events
from textual.screen import ModalScreen, Screen
from textual.worker import NoActiveWorker, Worker, get_current_worker

from engine.cabinet.chat.conversation import Typed
from engine.runs.transcript import Message
from engine.status.views.details import complaint
from engine.upkeep.reminders import fallen_due
from engine.workspace.errors import EXPLAINED
from engine.workspace.text import paragraphs, tr
from engine.workspace.threads import announcement
from keybindings import way_to
from screens.widgets.keys import KeyBar, remark

if TYPE_CHECKING:
    from tui.app import Console

TWICE = 2  # seconds within which a second Ctrl+C quits
REMINDERS_SHOWN = 5  # at once. The pane lists them all
AWAY = 20  # seconds without a key. By default tmux does not say when a pane loses the focus


class Attention:
    def __init__(self, app: "Console") -> None:
        self._app = app
        self._asking: WeakSet[Worker[Any]] = WeakSet()
        self._running: set[str] = set()
        self._reminded: set[object] = set()
        self._last_key, self._interrupted = time.monotonic(), -inf

    def admits(self, event: events.Key | events.Paste) -> bool:
        """For whatever is typed, before any widget has it."""
        if event.is_forwarded:
            return True
        app, self._last_key = self._app, time.monotonic()
        if event.time < getattr(app.screen, "deaf_until", 0):
            return False
        if app.screen is app.view:
            app.view.type_from_a_pane(event)
        if getattr(event, "key", "") != "ctrl+c":
            self._interrupted = -inf
        KeyBar.hush()
        return True

    def before_showing(self, dialog: Screen[Any]) -> None:
        """One that follows another takes no key until it can be seen."""
        try:
            flow = get_current_worker()
        except NoActiveWorker:
            return
        if flow in self._asking and isinstance(dialog, ModalScreen):
            dialog.deaf_until = inf  # type: ignore[attr-defined]
        self._asking.add(flow)

    def interrupt(self) -> None:
        """Ctrl+C, with nothing selected."""
        app, now = self._app, time.monotonic()
        if now - self._interrupted < TWICE:
            app.exit()
            return
        if app.screen is app.view:
            app.conversation.editing = None
            app.view.composer.discard()
        self._interrupted = now
        remark(app.screen, tr("^c again quits. {copy} copies.", copy=way_to("copy")))

    def send_queued(self) -> None:
        conversation = self._app.conversation
        waiting = conversation.queued[:]
        try:
            self.give_back(conversation.send_queued())
        except EXPLAINED as error:
            conversation.queued.clear()
            self.give_back(waiting)
            conversation.note(next(complaint(error)))
        if waiting != conversation.queued:
            self._app.runs = conversation.runner.store.recent()

    def take_back(self) -> bool:
        """The last message that waits, into the empty input."""
        if queued := self._app.conversation.queued:
            self.give_back([queued.pop()])
            self._app.sync()
            return True
        return False

    def give_back(self, messages: list[Typed]) -> None:
        if messages:
            composer = self._app.view.composer
            text = paragraphs(*(each.text for each in messages), composer.whole)
            composer.put(text, pasted=any(each.pastes for each in messages))

    def ring_for_endings(self) -> None:
        app = self._app
        asked = (run for run in app.conversation.runs if not run.request.is_unasked)
        running = {run.id: run.status for run in asked}
        ended = {running[it] for it in self._running & running.keys()} - {"running", "cancelled"}
        self._running = {id_ for id_, status in running.items() if status == "running"}
        is_here = app.app_focus and app.screen is app.view
        is_away = not is_here or time.monotonic() - self._last_key > AWAY
        if ended and is_away and app.workspace.settings.terminal.bell:
            app.bell()

    def remind(self) -> None:
        """Once in each visit, until the thread is resolved or moved."""
        app = self._app
        due = (
            fallen_due(app.background.monitors.threads, app.workspace.now())
            if app.background.monitors
            else []
        )
        if new := [it for it in due if (it.title, it.reminder) not in self._reminded]:
            self._reminded |= {(it.title, it.reminder) for it in new}
            app.tell(
                *(
                    Message("", announcement(it, it.title), "warning")
                    for it in new[:REMINDERS_SHOWN]
                )
            )
            if app.workspace.settings.terminal.bell:
                app.bell()
