"""The box for a quick capture, which opens over any screen."""

import asyncio
from collections.abc import Callable

from textual.app import ComposeResult

from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import later
from screens.dialogs.base import Dialog, words
from screens.widgets.composer import Composer
from screens.widgets.render import clean


class _Pad(Composer):
    """The chat's input, but it keeps its text until that has been saved."""

    def action_send(self) -> None:
        self.post_message(self.Sent(self.text))

    def action_chat_up(self) -> None:
        self.action_cursor_page_up()

    def action_chat_down(self) -> None:
        self.action_cursor_page_down()


class Capture(Dialog[str]):
    DEFAULT_CSS = "Capture _Pad { height: 8; }"
    heading = later("Capture")
    hints = (("send", later("save")), "new_line", ("decline", later("keep as a draft")))

    def __init__(self, draft: str, save: Callable[[str], str], keep: Callable[[str], None]) -> None:
        """`keep` is given whatever is unsaved when the box closes, also on quitting."""
        super().__init__()
        self._save, self._keep = save, keep
        self._pad, self._error = _Pad(), words("", "error")
        self._pad.put(draft)
        self._error.display = False

    def body(self) -> ComposeResult:
        yield self._pad
        yield self._error

    async def on_composer_sent(self, sent: Composer.Sent) -> None:
        sent.stop()
        if not self.is_active:
            return  # Enter was pressed twice
        try:
            saved = await asyncio.to_thread(self._save, sent.text)
        except EXPLAINED as error:
            self._error.update(clean(" ".join(explain(error))))
            self._error.display = True
        else:
            self._pad.put(self._pad.text.removeprefix(sent.text))  # typed during a slow save
            self.dismiss(saved)

    def on_unmount(self) -> None:
        self._keep(self._pad.text)
