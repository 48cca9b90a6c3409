"""The message input: several lines, pastes, and a history."""

from collections.abc import Iterable
from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.widgets import TextArea

from engine.workspace.text import printable
from keybindings import action_for
from screens.widgets.keys import edit_in_turn
from screens.widgets.messages import Chat


class Composer(TextArea):
    @dataclass
    class Sent(Message):
        text: str
        pasted: bool = False  # any of it, however it was edited or recalled afterwards

    def __init__(self) -> None:
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink = False  # an idle console sends nothing
        self._sent: list[str] = []
        self._position = 0
        self._draft = ""
        self._pasted = False
        self._pastes: set[str] = set()  # the messages and drafts that held a paste

    def remember(self, messages: Iterable[str]) -> None:
        """They join the history, at its end."""
        self._sent = [*reversed(dict.fromkeys(reversed([*self._sent, *messages])))]
        self._position = len(self._sent)

    def forget(self) -> None:
        self._sent, self._position = [], 0

    def put(self, text: str, *, pasted: bool = False) -> None:
        self.text, self._pasted = printable(text), pasted
        self.move_cursor(self.document.end)

    async def on_key(self, event: events.Key) -> None:
        if event.is_printable and self.selected_text == self.text:
            self._pasted = False  # the box is empty, or all of it is being typed over
        # Not bindings, which run out of turn: Enter would overtake the text before it.
        if action := action_for("input", event.key):
            event.stop().prevent_default()
            await self.run_action(action.id)
        else:
            await edit_in_turn(self, event)

    def action_send(self) -> None:
        if text := self.text.strip():
            self.remember([text])
            self._note_origin(text)
            self.clear()
            self.post_message(self.Sent(text, self._pasted))

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_older(self) -> None:
        if not self.navigator.is_first_wrapped_line(self.cursor_location):
            self.action_cursor_up()
        elif self._position:
            if self._position == len(self._sent):
                self._draft = self.text
                self._note_origin(self._draft)
            self._recall(self._position - 1)

    def action_newer(self) -> None:
        if not self.navigator.is_last_wrapped_line(self.cursor_location):
            self.action_cursor_down()
        elif self._position < len(self._sent):
            self._recall(self._position + 1)

    def action_chat_up(self) -> None:
        self.screen.query_one(Chat).scroll_page_up(animate=False)

    def action_chat_down(self) -> None:
        self.screen.query_one(Chat).scroll_page_down(animate=False)

    def on_paste(self, event: events.Paste) -> None:
        # Terminals paste line ends as \r. This runs before TextArea's own handler.
        event.text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        self._pasted = True

    def action_paste(self) -> None:
        super().action_paste()
        self._pasted = True

    def _note_origin(self, text: str) -> None:
        (self._pastes.add if self._pasted else self._pastes.discard)(text)

    def _recall(self, position: int) -> None:
        self._position = position
        self.put([*self._sent, self._draft][position])
        self._pasted = self.text in self._pastes
