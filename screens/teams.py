"""The room in which personas talk, and the form that makes personas, teams and mail."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.widgets import Label

from engine.runs.transcript import Message
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import later, tr
from screens.composer import Composer
from screens.dialogs import Dialog, TextBox, field, words
from screens.ink import clean
from screens.keys import KeyBar
from screens.messages import Chat
from screens.panel import Panel

BRISK = 0.2  # seconds between readings, while someone speaks


@dataclass(frozen=True, slots=True)
class Scene:
    seating: str
    said: Sequence[Message]
    is_live: bool


class _Talk(Chat, can_focus=False):
    def relabel(self) -> None:
        pass


class RoomScreen(Panel):
    AUTO_FOCUS = "Composer"
    DEFAULT_CSS = """
    RoomScreen #prompt { height: auto; padding: 0 1; }
    RoomScreen #prompt Label { color: $primary; width: 2; }
    RoomScreen Composer { width: 1fr; height: auto; max-height: 6; background: $background; }
    """

    def __init__(self, source: Callable[[], Scene], say: Callable[[str], object]) -> None:
        super().__init__()
        self._source, self._say = source, say
        self._talk, self.composer, self._stale = _Talk(), Composer(), asyncio.Event()

    def compose(self) -> ComposeResult:
        yield self._talk
        yield self.notice
        yield Horizontal(Label(">"), self.composer, id="prompt")
        yield KeyBar("send", "new_line", "chat_up", "leave")

    def on_mount(self) -> None:
        self.composer.placeholder = tr("A message, @name, /debate QUESTION or /help")
        self._keep_fresh()

    def reload(self) -> None:
        self._stale.set()

    def on_composer_sent(self, sent: Composer.Sent) -> None:
        sent.stop()
        self.tell(())
        self._talk.follow()
        self._say(sent.text)

    def key_escape(self) -> None:
        self.dismiss()

    @work
    async def _keep_fresh(self) -> None:
        while True:
            self._stale.clear()
            if scene := await self.fetch(self._source):
                self._talk.label(scene.seating)
                self._talk.show(scene.said)
            await (asyncio.sleep(BRISK) if scene and scene.is_live else self._stale.wait())


@dataclass(frozen=True, slots=True)
class Blank:
    label: str
    example: str
    value: str = ""


class Form(Dialog[str]):
    """Stays open until `submit` takes what was typed, so that a slip costs nothing."""

    # In a burst of keys, as over SSH, an ordinary Tab would move only after all had been typed.
    BINDINGS = [
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
    ]
    hints = ("accept", ("next_pane", later("next")), "decline")

    def __init__(
        self, heading: str, submit: Callable[..., str], *blanks: Blank, lead: str = ""
    ) -> None:
        """`submit` runs in a thread, is given each blank's text, and says what it did."""
        super().__init__()
        self.heading, self._submit, self._lead = heading, submit, lead
        self._boxes = {each.label: TextBox(each.value, each.example) for each in blanks}
        self._fault, self._is_busy = words("", "error"), False
        self._fault.display = False

    def body(self) -> ComposeResult:
        if self._lead:
            yield words(self._lead, "aside")
        yield from (field(label, box) for label, box in self._boxes.items())
        yield self._fault

    def on_mount(self) -> None:
        next((box for box in self._boxes.values() if not box.value), self).focus()

    def action_accept(self) -> None:
        if not self._is_busy:
            self._is_busy = True
            self._send()

    def action_decline(self) -> None:
        if not self._is_busy:  # it could no longer be called off
            self.dismiss(None)

    @work
    async def _send(self) -> None:
        typed = [await _typed_in(box) for box in self._boxes.values()]
        try:
            self.dismiss(await asyncio.to_thread(self._submit, *typed))
        except EXPLAINED as error:
            self._fault.update(clean(" ".join(explain(error))))
            self._fault.display, self._is_busy = True, False


async def _typed_in(box: TextBox) -> str:
    """Once it has caught up: Enter in one box can overtake the letters sent to another."""
    caught_up = asyncio.Event()
    if box.call_later(caught_up.set):
        await caught_up.wait()
    return box.value.strip()
