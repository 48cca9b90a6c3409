"""Dialogs that ask for something: a line, several lines, one of a list, or several of it."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar, get_args

from rich.segment import Segment
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.strip import Strip
from textual.widgets import OptionList, SelectionList

from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import later, term
from engine.workspace.threads import ThreadKind
from screens.dialogs.base import ACCEPTS, Choice, Dialog, TextBox, field, words
from screens.widgets.keys import Hint, caught_up
from screens.widgets.render import clean

T = TypeVar("T")


class AskForText(Dialog[str]):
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
        self,
        heading: str,
        options: Sequence[tuple[str, T]],
        current: T | None = None,
        *,
        lead: str = "",
    ) -> None:
        super().__init__()
        self._lead = lead
        self.heading, self._options, self._typed = heading, options, ""
        self._list, self._words = OptionList(compact=True), words("", "aside")
        self._show()
        self._list.highlighted = self._values.index(current) if current in self._values else 0

    def body(self) -> ComposeResult:
        if self._lead:
            yield words(f"{self._lead}\n")
        yield self._words
        yield self._list

    def on_key(self, event: events.Key) -> None:
        """Typing filters it."""
        if event.is_printable or event.key == "backspace":
            event.stop()
            typed = self._typed + str(event.character) if event.is_printable else self._typed[:-1]
            self._typed = typed.lstrip("/ ")
            self._show()
            self._list.highlighted = 0

    def _show(self) -> None:
        wanted = self._typed.casefold().split()
        shown = [it for it in self._options if all(word in it[0].casefold() for word in wanted)]
        self._values = [value for _, value in shown]
        self._list.set_options(Content(clean(label)) for label, _ in shown)
        self._words.content, self._words.display = f"/ {clean(self._typed)}", bool(self._typed)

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


@dataclass(frozen=True, slots=True)
class Blank:
    label: str
    example: str
    value: str = ""


WHEN = Blank(later("Due"), later("fri, next week, 5 March or none"))
TASK_BLANKS = Blank(later("Text"), later("one line")), WHEN


class Form(Dialog[str]):
    """Stays open until `submit` takes what was typed, so that a slip costs nothing."""

    # In a burst of keys, as over SSH, an ordinary Tab would move only after all had been typed.
    BINDINGS = [
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
    ]
    hints: tuple[Hint, ...] = ("accept", ("next_pane", later("next")), "decline")

    def __init__(
        self,
        heading: str,
        submit: Callable[..., str],
        *blanks: Blank,
        lead: str = "",
        editing: bool = False,
    ) -> None:
        """`submit` runs in a thread, is given each blank's text, and says what it did.

        The cursor starts in the first empty box, or when `editing` in the first of all.
        """
        super().__init__()
        self.heading, self._submit, self._lead = heading, submit, lead
        self._boxes = {each.label: TextBox(each.value, each.example) for each in blanks}
        self._fault, self._is_busy = words("", "error"), False
        self._fault.display, self._editing = False, editing

    def body(self) -> ComposeResult:
        if self._lead:
            yield words(self._lead, "aside")
        yield from (field(label, box) for label, box in self._boxes.items())
        yield self._fault

    def on_mount(self) -> None:
        next((box for box in self._boxes.values() if self._editing or not box.value), self).focus()

    def action_accept(self) -> None:
        if not self._is_busy:
            self._is_busy = True
            self._send()

    def action_decline(self) -> None:
        if not self._is_busy:  # it could no longer be called off
            self.dismiss(None)

    @work
    async def _send(self) -> None:
        for box in self._boxes.values():
            await caught_up(box)
        typed = [box.value.strip() for box in self._boxes.values()]
        try:
            self.dismiss(await asyncio.to_thread(self._submit, *typed))
        except EXPLAINED as error:
            self._fault.update(clean(" ".join(explain(error))))
            self._fault.display, self._is_busy = True, False


class Secret(AskForText):
    """What is typed is not shown."""

    def __init__(self, heading: str, lead: str, example: str) -> None:
        super().__init__(heading, lead, example)
        self._text = TextBox("", example, password=True)


class RemarkQuestion(AskForText):
    """It may be left empty, which is not the same as backing out."""

    hints = (("accept", later("record")), "decline")

    def __init__(self, lead: str) -> None:
        super().__init__(later("Remark"), lead, later("what happened, if you care to say"))

    def action_accept(self) -> None:
        self.dismiss(self._text.value)


class NewThread(Form):
    """`submit` is given the text, the date as it was typed, and the kind."""

    hints = (("accept", later("add")), ("next_pane", later("next")), "decline")

    def __init__(self, submit: Callable[[str, str, ThreadKind], str]) -> None:
        self._kind = Choice[ThreadKind]([(term(it), it) for it in get_args(ThreadKind)], "thread")
        super().__init__(
            later("Add"),
            lambda text, due: submit(text, due, self._kind.selection or "thread"),
            *TASK_BLANKS,
        )

    def body(self) -> ComposeResult:
        *boxes, fault = super().body()
        yield from (*boxes, field(later("Kind"), self._kind), fault)
