"""The room in which personas talk."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual import work
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Label

from engine.runs.transcript import Message
from engine.workspace.text import tr
from screens.pages.panel import Panel
from screens.widgets.composer import Composer
from screens.widgets.keys import KeyBar
from screens.widgets.messages import Chat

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
