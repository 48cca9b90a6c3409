"""The base of every pane: lines drawn ahead of time, of which only the changed ones are sent.

A widget per message, or Markdown per token, saturates a core. Over SSH every repaint costs too.
"""

from collections.abc import Callable
from functools import cache

from rich.cells import cell_len
from rich.style import Style
from textual.content import Content
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.selection import Selection
from textual.strip import Strip

from screens.widgets.render import Ink, clean
from screens.widgets.themed import follow_theme, themed
from themes import Theme


class OnDemand:
    """Lines that are drawn only when they are in view, for a list of any length."""

    def __init__(self, count: int, line: Callable[[int], Strip]) -> None:
        self._count, self._line = count, cache(line)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, index: int) -> Strip:
        return self._line(index)


Lines = list[Strip] | OnDemand


class Canvas(ScrollView, can_focus=True):
    DEFAULT_CSS = "Canvas { overflow: hidden auto; scrollbar-size-vertical: 1; }"

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._lines: Lines = []
        self._size_drawn, self._background = Size(), Style()
        self._label, self._is_painting = ("", ""), False

    @property
    def theme(self) -> Theme:
        return themed(self).look

    @property
    def ink(self) -> Ink:
        return Ink(themed(self).palette)

    def draw(self, width: int) -> Lines:
        raise NotImplementedError

    def redraw(self) -> None:
        if not (width := self.scrollable_content_region.width):
            return
        before = self._lines
        self._draw()
        if self.styles.is_auto_height and len(self._lines) != self.virtual_size.height:
            # While one request for a layout is pending, Textual keeps the height that it measured.
            self.call_after_refresh(self.refresh, layout=True)
        self.virtual_size = Size(width, len(self._lines))
        top = self.scroll_offset.y
        for y in range(top, top + self.size.height):
            if _line_at(before, y) != _line_at(self._lines, y):
                self.refresh_line(y)

    def label(self, title: str, subtitle: str = "") -> None:
        """Set the border's words, if they have changed: setting them repaints the whole pane."""
        if self._label != (title, subtitle):
            self._label = (title, subtitle)
            self.border_title, self.border_subtitle = (
                Content(clean(title)),
                Content(clean(subtitle)),
            )

    def relabel(self) -> None:
        """Put the border's words in the theme's language, if the pane has words of its own."""

    def on_mount(self) -> None:
        follow_theme(self, self.relabel)
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())

    def on_resize(self) -> None:
        self.redraw()

    def watch_show_vertical_scrollbar(self) -> None:
        self.call_later(self.redraw)

    def render_lines(self, crop: Region) -> list[Strip]:
        # A new size is painted before it is announced, which would show one stale frame.
        if self._size_drawn != self.scrollable_content_region.size:
            self._draw()
        self._background = self.rich_style  # too slow to work out for each line
        self._is_painting = True
        try:
            return super().render_lines(crop)
        finally:
            self._is_painting = False

    def _draw(self) -> None:
        self._size_drawn = size = self.scrollable_content_region.size
        self._lines = self.draw(size.width) if size.width else []

    def render_line(self, y: int) -> Strip:
        y += self.scroll_offset.y
        line = (_line_at(self._lines, y) or Strip([])).adjust_cell_length(self._size_drawn.width)
        line = line.apply_style(self._background)
        if not self._is_painting:  # Textual asks which letter is under the mouse
            return line.apply_offsets(0, y)
        if (selection := self.text_selection) and (span := selection.get_span(y)):
            end = len(line.text) if span[1] < 0 else span[1]
            return marked(line, cell_len(line.text[: span[0]]), cell_len(line.text[:end]))
        return line

    def get_selection(self, selection: Selection) -> tuple[str, str]:
        first = selection.start.y if selection.start else 0
        last = selection.end.y if selection.end else len(self._lines)
        lines = range(first, min(last + 1, len(self._lines)))
        spans = ((self._lines[y].text, selection.get_span(y) or (0, 0)) for y in lines)
        return "\n".join(text[a : None if z < 0 else z].rstrip() for text, (a, z) in spans), "\n"

    def selection_updated(self, selection: Selection | None) -> None:
        self.refresh()


def marked(strip: Strip, start: int, end: int) -> Strip:
    inside = strip.crop(start, end).apply_style(Style(reverse=True))
    return Strip.join([strip.crop(0, start), inside, strip.crop(end)])


def _line_at(lines: Lines, y: int) -> Strip | None:
    return lines[y] if y < len(lines) else None
