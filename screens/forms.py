"""Dialogs that ask for one thing: a line, one of a list, or several of it."""

from collections.abc import Sequence
from typing import TypeVar

from rich.segment import Segment
from textual.app import ComposeResult
from textual.content import Content
from textual.strip import Strip
from textual.widgets import OptionList, SelectionList

from engine.workspace.text import later
from screens.dialogs import ACCEPTS, Dialog, TextBox, words
from screens.ink import clean

T = TypeVar("T")


class Question(Dialog[str]):
    def __init__(self, heading: str, lead: str, example: str, value: str = "") -> None:
        super().__init__()
        self.heading, self._lead, self._text = heading, lead, TextBox(value, example)

    def body(self) -> ComposeResult:
        if self._lead:
            yield words(self._lead, "aside")
        yield self._text

    def action_accept(self) -> None:
        self.dismiss(self._text.value.strip() or None)


class Pick(Dialog[T]):
    hints = (("accept", later("choose")), "decline")

    def __init__(
        self, heading: str, options: Sequence[tuple[str, T]], current: T | None = None
    ) -> None:
        super().__init__()
        self.heading, self._values = heading, [value for _, value in options]
        self._list = OptionList(*(Content(clean(label)) for label, _ in options), compact=True)
        self._list.highlighted = self._values.index(current) if current in self._values else 0

    def body(self) -> ComposeResult:
        yield self._list

    def action_accept(self) -> None:
        self._list.action_select()

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        self.dismiss(self._values[selected.option_index])


class _Ticked(SelectionList[int]):
    BINDINGS = ACCEPTS

    def action_select(self) -> None:
        # Textual ticks whichever row is highlighted a moment later: in a burst of keys, another.
        if self.highlighted is not None:
            self.toggle(self.highlighted)

    def render_line(self, y: int) -> Strip:
        # Textual draws an X in every box, and tells the ticked ones by its colour alone.
        line, index = super().render_line(y), self.scroll_offset.y + y
        if index >= self.option_count:
            return line
        box = Segment("[x]" if index in self.selected else "[ ]", self.rich_style)
        return Strip([box, *line.crop(len(box.text))])


class Ticks(Dialog[list[T]]):
    def __init__(
        self, heading: str, lead: str, options: Sequence[tuple[str, T, bool]], *, yes: str
    ) -> None:
        """Each option is its label, its value, and whether it starts ticked."""
        super().__init__()
        self.heading, self._lead, self.hints = heading, lead, (("accept", yes), "decline")
        self._values = [value for _, value, _ in options]
        rows = ((Content(clean(label)), n, on) for n, (label, _, on) in enumerate(options))
        self._list = _Ticked(*rows, compact=True)

    def body(self) -> ComposeResult:
        yield words(self._lead, "aside")
        yield self._list

    def action_accept(self) -> None:
        self.dismiss([self._values[index] for index in sorted(self._list.selected)])
