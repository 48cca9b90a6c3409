"""What dialogs are made of, and the two plain ones: a question, and progress."""

import asyncio
from collections.abc import Callable, Sequence
from typing import TypeVar

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, Label, ProgressBar, Select, Static

from engine.workspace.text import later, tr
from screens.widgets.keys import PANES, Hint, KeyBar, bindings, edit_in_turn
from screens.widgets.render import clean
from screens.widgets.themed import follow_theme

T = TypeVar("T")

LABEL_CELLS = 7  # at least

# For a control that would otherwise keep Enter for itself.
ACCEPTS = bindings("dialog", on="screen.")[:1]


class Dialog(ModalScreen[T | None]):
    """A titled box over a key bar. Declining gives None.

    Headings, hints, labels and placeholders are given in English, and translated as they are shown.
    """

    CSS_PATH = "../dialogs.tcss"
    BINDINGS = [
        *PANES,
        *bindings("dialog"),
        Binding("pageup", "turn(-1)", id="page_up"),
        Binding("pagedown", "turn(1)", id="page_down"),
    ]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (24, "-tall")]
    heading = ""
    deaf_until = 0.0  # keys from before this moment were meant for another dialog
    hints: tuple[Hint, ...] = ("accept", "decline")

    def body(self) -> ComposeResult:
        raise NotImplementedError

    def compose(self) -> ComposeResult:
        with Vertical(classes="box"):
            yield from self.body()
            yield KeyBar(*self.hints)

    def on_mount(self) -> None:
        follow_theme(self, self.relabel)
        self.call_after_refresh(self._listen)

    def _listen(self) -> None:
        self.deaf_until = min(self.deaf_until, events.Key("", None).time)

    def relabel(self) -> None:
        self.query_one(".box").border_title = Content(tr(self.heading))
        labels = self.query(_FieldLabel)
        width = max([LABEL_CELLS, *(cell_len(tr(label.phrase)) + 2 for label in labels)])
        for label in labels:
            label.update(tr(label.phrase))
            label.styles.width = width
        for note in self.query(".note"):
            note.styles.padding = (0, 0, 0, width)

    def action_turn(self, pages: int) -> None:
        """For a question that is longer than the terminal is tall."""
        box = self.query_one(".box")
        box.scroll_relative(y=pages * box.size.height // 2, animate=False)

    def action_accept(self) -> None:
        pass

    def action_decline(self) -> None:
        self.dismiss(None)

    def on_input_submitted(self) -> None:
        self.action_accept()


def words(text: str, classes: str = "", *, id: str | None = None) -> Static:
    return Static(clean(text), markup=False, classes=classes, id=id)


class _Completer(Suggester):
    def __init__(self, completions: Callable[[str], Sequence[str]]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._completions = completions

    async def get_suggestion(self, value: str) -> str | None:
        return next(iter(await asyncio.to_thread(self._completions, value)), None)


class TextBox(Input):
    def __init__(
        self,
        value: str,
        placeholder: str = "",
        *,
        password: bool = False,
        completions: Callable[[str], Sequence[str]] | None = None,
    ) -> None:
        """The first of the `completions` is shown after the cursor, and Right takes it."""
        suggester = completions and _Completer(completions)
        super().__init__(value, placeholder, password=password, compact=True, suggester=suggester)
        self.cursor_blink = False  # an idle console sends nothing
        self._example = placeholder

    def on_mount(self) -> None:
        follow_theme(self, self._relabel)

    def _relabel(self) -> None:
        self.placeholder = tr(self._example)

    async def on_key(self, event: events.Key) -> None:
        await edit_in_turn(self, event)


class Choice(Select[T]):
    BINDINGS = ACCEPTS

    def __init__(self, options: list[tuple[str, T]], value: T) -> None:
        labelled = [(Text(label), key) for label, key in options]
        super().__init__(labelled, value=value, allow_blank=False, compact=True)

    def rename(self, options: list[tuple[str, T]]) -> None:
        """The same choices, in other words."""
        chosen = self.value
        with self.prevent(Select.Changed):
            self.set_options((Text(label), key) for label, key in options)
            self.value = chosen
            self.mutate_reactive(Select.value)  # type: ignore[misc]


class _FieldLabel(Label):
    def __init__(self, phrase: str) -> None:
        super().__init__(markup=False)
        self.phrase = phrase


def field(label: str, widget: Widget) -> Horizontal:
    return Horizontal(_FieldLabel(label), widget, classes="field")


class Confirm(Dialog[bool]):
    def __init__(self, heading: str, question: str, *, yes: str) -> None:
        super().__init__()
        self.heading, self._question, self.hints = heading, question, (("accept", yes), "decline")

    def body(self) -> ComposeResult:
        yield words(self._question)

    def action_accept(self) -> None:
        self.dismiss(True)


class ProgressDialog(Dialog[None]):
    hints = (("decline", later("stop")),)

    def __init__(self, heading: str) -> None:
        super().__init__()
        self.heading, self.abandoned = heading, False
        self._doing, self._bar = words(""), ProgressBar(show_eta=False)

    def body(self) -> ComposeResult:
        yield self._doing
        yield self._bar

    def show(self, doing: str, done: int, total: int) -> None:
        if total >= 1e6:
            got, size = f"{done / 1e6:,.0f}", f"{total / 1e6:,.0f}"
            doing = tr("{doing}, {done} of {total} MB", doing=doing, done=got, total=size)
        self._doing.update(clean(doing))
        self._bar.update(total=total or None, progress=done)

    def action_decline(self) -> None:
        self.abandoned = True
        self._doing.update(tr("Stopping after this step…"))
