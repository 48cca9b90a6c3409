"""Screens that fetch what they show in the background, and have a place for a reply."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, TypeVar

from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.screen import Screen

from engine.runs.transcript import Message
from engine.status.views.details import complaint
from engine.workspace.errors import EXPLAINED
from engine.workspace.text import later, tr
from screens.widgets.keys import PANES, Hint, KeyBar, remark
from screens.widgets.messages import Messages
from screens.widgets.rows import Row, Rows

T = TypeVar("T")
# What each key does to the selected row's subject, by its `Hint`.
Acts = Mapping[Any, Callable[[Any], object]]


class Panel(Screen[None]):
    CSS_PATH = "../panel.tcss"
    HORIZONTAL_BREAKPOINTS = [(0, "-regular"), (120, "-wide")]
    BINDINGS = [*PANES, Binding("escape", "dismiss", id="leave")]

    def __init__(self) -> None:
        super().__init__()
        self.notice = Messages(id="notice")
        self.notice.can_focus = False

    def reload(self) -> object:
        """The vault has changed."""
        raise NotImplementedError

    def show_indexing(self, progress: str) -> None:
        """`progress` is empty once the index is whole."""

    def tell(self, messages: Iterable[Message]) -> None:
        messages = list(messages)
        self.notice.display = bool(messages)
        self.notice.show(messages)

    async def fetch(self, source: Callable[[], T]) -> T | None:
        try:
            return await asyncio.to_thread(source)
        except EXPLAINED as error:
            self.tell(complaint(error))
            return None

    def on_picker_left(self) -> None:
        self.dismiss()


class Listing(Panel):
    """Rows, and the selected one in full."""

    AUTO_FOCUS = "Rows"

    def __init__(
        self,
        rows: Callable[[], tuple[str, Sequence[Row]]],
        preview: Callable[[Any], Iterable[Message]],
        acts: Acts,
        *,
        empty: str,
        rowless: Collection[str] = (),
    ) -> None:
        """`rows` gives the title and the rows. The `rowless` acts work in an empty list too."""
        super().__init__()
        self._source, self._preview, self._empty, self._rowless = rows, preview, empty, rowless
        self._hints: list[Hint] = list(acts)
        self._acts = {hint if isinstance(hint, str) else hint[0]: act for hint, act in acts.items()}
        self._rows = Rows(*self._acts)
        self._detail = Messages(id="detail")

    def compose(self) -> ComposeResult:
        yield Container(self._rows, self._detail, id="split")
        yield self.notice
        yield KeyBar(*self._hints, "next_pane", "leave")

    def on_mount(self) -> None:
        self.reload()

    @work(exclusive=True, group="rows")
    async def reload(self) -> None:
        if found := await self.fetch(self._source):
            self._rows.label(found[0])
            self._rows.show(found[1], self._empty)
            self._show_detail()
        else:
            self._rows.show((), later("This could not be read."), "bad")

    def on_rows_chosen(self, chosen: Rows.Chosen) -> None:
        chosen.stop()
        if chosen.subject is None and chosen.action not in self._rowless:
            self.tell([Message("", tr("There is nothing here to do that to."), "warning")])
        elif act := self._acts.get(chosen.action):
            try:
                act(chosen.subject)
            except EXPLAINED as error:
                self.tell(complaint(error))
        else:
            remark(self, tr("There is no more of it to open."))

    def on_rows_moved(self) -> None:
        self.tell(())
        self._detail.scroll_home(animate=False)
        self._show_detail()

    @work(exclusive=True, group="detail")
    async def _show_detail(self) -> None:
        subject = self._rows.subject
        shown = await self.fetch(lambda: list(self._preview(subject))) if subject else []
        self._detail.show(shown or [])
