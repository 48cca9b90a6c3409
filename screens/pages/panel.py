"""Screens that fetch what they show in the background, and have a place for a reply."""

import asyncio
from collections.abc import Callable, Iterable
from typing import TypeVar

from textual.binding import Binding
from textual.screen import Screen

from engine.runs.transcript import Message
from engine.status.views.details import complaint
from engine.workspace.errors import EXPLAINED
from screens.widgets.keys import PANES
from screens.widgets.messages import Messages

T = TypeVar("T")


class Panel(Screen[None]):
    CSS_PATH = "../panel.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-regular"), (120, "-wide")]
    BINDINGS = [*PANES, Binding("escape", "dismiss", id="leave")]

    def __init__(self) -> None:
        super().__init__()
        self.notice = Messages(id="notice")
        self.notice.can_focus = False

    def reload(self) -> object:
        """The vault has changed."""
        raise NotImplementedError

    def show_indexing(self, progress: str) -> None:
        """`progress` is empty once the index is whole."""

    def tell(self, messages: Iterable[Message]) -> None:
        messages = list(messages)
        self.notice.display = bool(messages)
        self.notice.show(messages)

    async def fetch(self, source: Callable[[], T]) -> T | None:
        try:
            return await asyncio.to_thread(source)
        except EXPLAINED as error:
            self.tell(complaint(error))
            return None

    def on_picker_left(self) -> None:
        self.dismiss()
