"""The message input: several lines, pastes, and a history."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from textual import events
from textual.message import Message
from textual.widgets import TextArea

from engine.runs.transcript import bulk
from engine.workspace.text import printable, tr
from keybindings import action_for
from screens.widgets.keys import edit_in_turn
from screens.widgets.messages import Chat


class Composer(TextArea):
    @dataclass
    class Sent(Message):
        text: str
        pastes: tuple[str, ...] = ()  # into it, however it was edited or recalled afterwards

    @dataclass
    class Pressed(Message):
        """A key that is for the conversation, and not for the text."""

        action: str

    def __init__(self, *, in_chat: bool = False) -> None:
        """Only the chat's folds pastes, and has keys for the conversation."""
        super().__init__(compact=True, highlight_cursor_line=False)
        self._in_chat = in_chat
        self.cursor_blink = False  # an idle console sends nothing
        self.take_back: Callable[[], bool] = lambda: False  # puts a waiting message in the box
        self.choose: Callable[[str], bool] = lambda _: False  # gives a key to the completions
        self._sent: list[str] = []
        self._position = 0
        self._draft = ""
        self._pasted: tuple[str, ...] = ()
        self._pastes: dict[str, tuple[str, ...]] = {}  # by the messages and drafts that held them
        self._folded: dict[str, str] = {}  # large pastes, by what stands for each in the box

    @property
    def whole(self) -> str:
        """With its pastes unfolded."""
        marks = "|".join(map(re.escape, self._folded))
        return re.sub(marks, lambda it: self._folded[it[0]], self.text) if marks else self.text

    @property
    def pastes(self) -> tuple[str, ...]:
        """Those of what is in the box, or was last sent from it."""
        return self._pasted

    @property
    def before_cursor(self) -> str:
        return self.get_text_range((0, 0), self.cursor_location)

    @property
    def is_recalled(self) -> bool:
        """It shows an earlier message, so that the arrows go on through the history."""
        return self._sent[self._position : self._position + 1] == [self.whole]

    def remember(self, messages: Iterable[str]) -> None:
        """They join the history, at its end."""
        self._sent = [*reversed(dict.fromkeys(reversed([*self._sent, *messages])))]
        self._position = len(self._sent)

    def forget(self) -> None:
        self._sent, self._position = [], 0

    def put(self, text: str, *, pasted: bool = False) -> None:
        text = printable(text)
        self._pasted = self._pastes.get(text) or (text,) * pasted
        for mark, each in self._folded.items():
            text = text.replace(each.strip(), mark)
        self.text = text
        self.move_cursor(self.document.end)

    def complete(self, beginning: str) -> None:
        self.replace(beginning, (0, 0), self.cursor_location, maintain_selection_offset=False)

    def discard(self) -> None:
        """It can be had back from the history."""
        self._note_origin(text := self.whole.strip())
        self.remember([text] if text else [])
        self.clear()

    async def on_key(self, event: events.Key) -> None:
        if event.is_printable and self.selected_text == self.text:
            self._pasted = ()  # the box is empty, or all of it is being typed over
        idle = action_for("proposal", event.key) or action_for("text", event.key)
        idle = idle if self._in_chat and not self.text else None
        # Not bindings, which run out of turn: Enter would overtake the text before it.
        action = action_for("input", event.key)
        if action and (self._in_chat or action.id != "interrupt"):
            event.stop().prevent_default()
            if not self.choose(action.id):
                await self.run_action(action.id)
        elif idle and (idle.scope == "proposal" or idle.id == "pane_keys"):
            event.stop().prevent_default()
            self.post_message(self.Pressed(idle.id))
        else:
            await edit_in_turn(self, event)

    def action_send(self) -> None:
        if text := self.whole.strip():
            self.discard()
            self.post_message(self.Sent(text, self._pasted))

    def action_interrupt(self) -> None:
        self.post_message(self.Pressed("interrupt"))

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_older(self) -> None:
        if not self.navigator.is_first_wrapped_line(self.cursor_location):
            self.action_cursor_up()
        elif (self.text or not self.take_back()) and self._position:
            if self._position == len(self._sent):
                self._draft = self.whole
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
        text = printable(event.text.replace("\r\n", "\n").replace("\r", "\n"))
        self._pasted = (*(self._pasted if self.text else ()), text)
        event.text = self._fold(text)

    def action_paste(self) -> None:
        self.post_message(events.Paste(self.app.clipboard))

    def _fold(self, text: str) -> str:
        if not (size := self._in_chat and bulk(text)):
            return text
        known = (mark for mark, each in self._folded.items() if each == text)
        mark = next(known, None) or tr("[paste {n}: {size}]", n=len(self._folded) + 1, size=size)
        self._folded[mark] = text
        return mark

    def _note_origin(self, text: str) -> None:
        self._pastes.pop(text, None)
        self._pastes |= {text: self._pasted} if self._pasted else {}

    def _recall(self, position: int) -> None:
        self._position = position
        self.put([*self._sent, self._draft][position])
