"""Seeing a change to the anchors before agreeing to it."""

from textual.app import ComposeResult

from engine.runs.transcript import Message
from engine.workspace.text import later
from screens.dialogs.base import Dialog
from screens.widgets.messages import Messages


class Agree(Dialog[bool]):
    DEFAULT_CSS = "Agree Messages { height: 14; border: none; }"

    heading = later("Change the anchors")
    hints = (("accept", later("change")), "decline")

    def __init__(self, diff: str) -> None:
        super().__init__()
        self._diff, self._shown = diff, Messages()

    def body(self) -> ComposeResult:
        yield self._shown

    def on_mount(self) -> None:
        self._shown.show([Message("", self._diff, "diff")])

    def action_accept(self) -> None:
        self.dismiss(True)
