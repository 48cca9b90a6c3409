"""Asking for a new thread."""

from typing import get_args

from textual.app import ComposeResult

from engine.workspace.text import later, term
from engine.workspace.threads import ThreadKind
from screens.dialogs import Choice, Dialog, TextBox, field


class NewThread(Dialog[tuple[str, ThreadKind]]):
    heading = later("Add")
    hints = (("accept", later("add")), ("next_pane", later("kind")), "decline")

    def __init__(self) -> None:
        super().__init__()
        self._text = TextBox("", later("one line"))
        self._kind = Choice[ThreadKind](
            [(term(kind), kind) for kind in get_args(ThreadKind)], "thread"
        )

    def body(self) -> ComposeResult:
        yield field(later("Text"), self._text)
        yield field(later("Kind"), self._kind)

    def action_accept(self) -> None:
        text = self._text.value.strip()
        self.dismiss((text, self._kind.selection or "thread") if text else None)
