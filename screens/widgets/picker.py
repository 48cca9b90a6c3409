"""A pane with a cursor."""

from textual import events
from textual.geometry import Region
from textual.message import Message

from engine.workspace.text import tr
from screens.widgets.canvas import Canvas
from screens.widgets.keys import bindings, remark


class Picker(Canvas):
    # The first two of the text's scroll by a line, which here is to move the cursor.
    BINDINGS = [*bindings("text")[2:], *bindings("list")]
    cursor = 0

    class Left(Message):
        pass

    @property
    def choices(self) -> int:
        raise NotImplementedError

    def open(self, index: int) -> None:
        raise NotImplementedError

    def index_at(self, x: int, y: int) -> int:
        return y

    def is_selected(self, index: int) -> bool:
        return self.has_focus and index == self.cursor

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, self.choices - 1))
        self.redraw()
        self.reveal_cursor()

    def reveal_cursor(self) -> None:
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False)

    def action_previous_row(self) -> None:
        self.move_to(self.cursor - 1)

    def action_next_row(self) -> None:
        self.move_to(self.cursor + 1)

    def action_page_up(self) -> None:
        self.move_to(self.cursor - self.size.height)

    def action_page_down(self) -> None:
        self.move_to(self.cursor + self.size.height)

    def action_scroll_home(self) -> None:
        self.move_to(0)

    def action_scroll_end(self) -> None:
        self.move_to(self.choices - 1)

    def action_open(self) -> None:
        if self.cursor < self.choices:
            self.open(self.cursor)
        else:
            remark(self, tr("There is nothing here to do that to."))

    def action_filter(self) -> None:
        remark(self, tr("There is nothing here to filter."))

    def action_leave(self) -> None:
        self.post_message(self.Left())

    def watch_has_focus(self, value: bool) -> None:
        super().watch_has_focus(value)
        self.redraw()

    def on_resize(self) -> None:
        if self.cursor and self.is_selected(self.cursor):
            self.call_after_refresh(self.reveal_cursor)

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is not None and not self.text_selection:
            self.move_to(index := self.index_at(at.x, at.y + self.scroll_offset.y))
            # One that a click cannot focus has no other use for it.
            if event.chain == (2 if self.FOCUS_ON_CLICK else 1) and index < self.choices:
                self.action_open()
