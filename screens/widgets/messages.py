"""A scrolling list of messages: the chat, and every page that is read."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import accumulate

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Size
from textual.message import Message as Signal
from textual.strip import Strip

from engine.runs.transcript import Message, Tone
from engine.workspace.text import paragraphs, tr
from screens.widgets.canvas import Canvas, OnDemand
from screens.widgets.keys import bindings
from screens.widgets.render import Colour, clean
from themes import Theme

_COLOURS: dict[Tone, tuple[Colour, Colour]] = {
    "user": ("good", "text"),
    "agent": ("accent", "text"),
    "aside": ("muted", "muted"),
    "warning": ("warn", "warn"),
    "error": ("bad", "bad"),
    "diff": ("accent", "muted"),
    "verbatim": ("accent", "text"),
}
_DIFF_COLOURS: dict[str, Colour] = {"+": "good", "-": "bad"}
MAX_DIFF_LINES = 400

# A Strip carries seven caches, and weighs ten times its text. Only lines in view are made one.
_Line = tuple[Segment, ...]


@dataclass(frozen=True)
class _Place:
    """The line at the top of the pane, in terms that outlast a change of width or of the text."""

    index: int
    message: Message
    lines: list[_Line]  # the message, as it was drawn then
    line: int
    width: int

    def line_in(self, lines: list[_Line], width: int) -> int:
        if width == self.width or self.line < 1:
            return self.line
        passed = sum(map(_letters, self.lines[: self.line]))
        return bisect_right(list(accumulate(map(_letters, lines))), passed)


def _letters(line: _Line) -> int:
    """Padding, bullets and rules come and go with the width. These do not."""
    return sum(letter.isalnum() for segment in line for letter in segment.text)


class Messages(Canvas):
    DEFAULT_CSS = "Messages { scrollbar-gutter: stable; }"
    BINDINGS = [*bindings("text"), Binding("slash", "find", id="find")]

    @dataclass
    class Followed(Signal):
        target: str
        quote: str

    @dataclass
    class Sought(Signal):
        """The user wants to find words in these."""

        messages: list[Message]

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._messages: list[Message] = []
        self._drawn: dict[Message, list[_Line]] = {}
        self._drawn_for: tuple[int, Theme] | None = None
        self._starts: list[int] = []
        self.lines: list[_Line] = []
        self._place: _Place | None = None
        self._size_settled: Size | None = None
        self._unfolded: set[Message] = set()

    @property
    def text(self) -> str:
        """As it was written, without the pane's line breaks."""
        return paragraphs(*(message.text for message in self._messages))

    def show(self, messages: Iterable[Message]) -> None:
        if (messages := list(messages)) != self._messages:
            self._messages = messages
            self.redraw()

    def action_find(self) -> None:
        self.post_message(self.Sought([replace(each, fold="") for each in self._messages]))

    def toggle_folds(self, *messages: Message) -> bool:
        """Those given, or else all. False if there is none."""
        folds = {each for each in messages or self._messages if each.fold}
        self._unfolded = (
            self._unfolded - folds if folds <= self._unfolded else self._unfolded | folds
        )
        self._drawn = {each: lines for each, lines in self._drawn.items() if each not in folds}
        self.redraw()
        return bool(folds)

    def on_click(self, event: events.Click) -> None:
        at = event.get_content_offset(self)
        line = -1 if at is None else at.y + self.scroll_offset.y
        if self.text_selection:  # a drag ends in a click too
            return
        if link := event.style.meta.get("link"):
            self.post_message(self.Followed(*link[1:]))
        elif line in self._starts:
            self.toggle_folds(self._messages[self._starts.index(line)])

    def redraw(self) -> None:
        size = self.scrollable_content_region.size
        if not size.width:
            return
        self._size_settled = None
        super().redraw()
        self.return_to_place()
        self._size_settled = size
        # While its message lasts the old note stands, or each resize would lose part of a line.
        if self._place and self._place.message not in self._drawn:
            self._note_place()

    def return_to_place(self) -> None:
        if not (place := self._place) or not (messages := self._messages):
            return
        index = min(place.index, len(messages) - 1)
        if messages[index] != place.message and place.message in self._drawn:
            index = messages.index(place.message)
        line = place.line_in(self._drawn[messages[index]], self._size_drawn.width)
        self.scroll_to(y=self._starts[index] + line, animate=False, immediate=True)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        # Textual also scrolls, to keep within bounds, whenever the pane or its text changes size.
        if self._size_settled == self.scrollable_content_region.size:
            self.scrolled()

    def scrolled(self) -> None:
        """By the user, or on the user's behalf."""
        self._note_place()

    def _note_place(self) -> None:
        self._place = None
        if (top := self.scroll_offset.y) and self._starts:
            index = bisect_right(self._starts, top) - 1
            message, line = self._messages[index], top - self._starts[index]
            self._place = _Place(index, message, self._drawn[message], line, self._size_drawn.width)

    def draw(self, width: int) -> OnDemand:
        known = self._drawn if self._drawn_for == (width, self.theme) else {}
        self._drawn_for = width, self.theme
        self._drawn = {
            each: known.get(each) or [*map(tuple, self._strips(each, width - 1))]
            for each in self._messages
        }
        lines: list[_Line] = []
        self._starts = []
        for index, message in enumerate(self._messages):
            if index and self.gap_between(self._messages[index - 1], message):
                lines.append(())
            self._starts.append(len(lines))
            lines += self._drawn[message]
        self.lines = lines
        return OnDemand(len(lines), lambda y: Strip(lines[y]))

    def gap_between(self, before: Message, message: Message) -> bool:
        return True

    def _strips(self, message: Message, width: int) -> list[Strip]:
        ink, (name, body) = self.ink, _COLOURS[message.tone]
        speaker = Text(clean(message.speaker), ink.style(name, bold=message.tone != "aside"))
        if message.fold:
            is_open = message in self._unfolded
            summary = replace(message, text=f"{'▾' if is_open else '▸'} {message.fold}", fold="")
            rest = self._strips(replace(message, speaker="", fold=""), width) if is_open else []
            return self._strips(summary, width) + rest
        heading = ink.render(speaker, width) if speaker and message.is_block else []
        if message.markdown:
            return heading + ink.markdown(
                message.text, width, wikilinks=message.wikilinks, tasks=message.tasks
            )
        if message.tone == "verbatim":
            return heading + ink.wrapped(message.text, width)
        if message.tone == "diff":
            lines = message.text.split("\n")
            if (more := len(lines) - MAX_DIFF_LINES) > 0:
                lines[MAX_DIFF_LINES:] = [tr("… and {n} more lines", n=f"{more:,}")]
            for line in lines:
                heading += ink.wrapped(line, width, _DIFF_COLOURS.get(line[:1], body))
            return heading
        text = Text(clean(message.text), ink.style(body, bold=message.tone == "user"))
        return ink.render(Text("  ").join([speaker, text]) if speaker else text, width)


class Chat(Messages, can_focus=False):
    """Follows the newest line, unless the user has scrolled away from it."""

    _following = True

    def relabel(self) -> None:
        self.label(tr("Chat"))

    def gap_between(self, before: Message, message: Message) -> bool:
        return message.tone == "user" or message.is_block or before.is_block

    @property
    def text(self) -> str:
        """The latest answer."""
        return next((it.text for it in reversed(self._messages) if it.tone == "agent"), "")

    def follow(self) -> None:
        self._following = True
        self.redraw()

    def rewind_to_last(self) -> None:
        """For a long message that is to be read from its top."""
        unread = len(self._drawn[self._messages[-1]]) - self.scrollable_content_region.height
        self.scroll_to(y=self.max_scroll_y - max(unread, 0), animate=False, immediate=True)

    def return_to_place(self) -> None:
        if self._following:
            self.scroll_end(animate=False, immediate=True)
        else:
            super().return_to_place()

    def scrolled(self) -> None:
        super().scrolled()
        self._following = self.scroll_y >= self.max_scroll_y
