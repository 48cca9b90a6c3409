"""A list that can be filtered, with the selected row in full beside it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container, Horizontal
from textual.widgets import Label

from engine.runs.transcript import Message
from engine.status.views.details import complaint
from engine.workspace.errors import EXPLAINED
from engine.workspace.text import later, tr
from screens.dialogs.base import TextBox
from screens.pages.panel import Panel
from screens.widgets.keys import Hint, KeyBar, remark
from screens.widgets.messages import Messages
from screens.widgets.rows import Row, Rows

# What each key does to the selected row's subject, by its `Hint`.
Acts = Mapping[Any, Callable[[Any], object]]


def _by_words(typed: str) -> Callable[[Row], bool]:
    wanted = typed.casefold().split()
    return lambda row: all(word in f"{row.label} {row.note}".casefold() for word in wanted)


class Listing(Panel):
    """Rows, and the selected one in full."""

    AUTO_FOCUS = "Rows"
    # Ahead of the rows' own, or in a burst of keys the letters after it would reach them as keys.
    BINDINGS = [Binding("slash", "filter", id="filter", priority=True)]
    AT_FIRST = 0  # if only so many rows are shown until something is typed

    def __init__(
        self,
        rows: Callable[[], tuple[str, Sequence[Row]]],
        preview: Callable[[Any], Iterable[Message]] | None,
        acts: Acts,
        *,
        empty: str,
        rowless: Collection[str] = (),
        sift: Callable[[str], Callable[[Row], bool]] = _by_words,
        query: str = "",
        example: str = later("words"),
        filtering: bool = False,
    ) -> None:
        """`rows` gives the title and the rows. The `rowless` acts work in an empty list too.

        `sift` turns what is typed as a filter into a test of a row. With `filtering`, the
        cursor starts there.
        """
        super().__init__()
        self._source, self._preview, self._empty, self._rowless = rows, preview, empty, rowless
        self._hints: list[Hint] = list(acts)
        self._acts = {hint if isinstance(hint, str) else hint[0]: act for hint, act in acts.items()}
        self._rows = Rows(*self._acts)
        self._detail = Messages(id="detail")
        self._sift, self._all = sift, ("", list[Row]())
        self._filter = TextBox(query, example)
        self._bar = Horizontal(Label("/"), self._filter, id="query")
        self._bar.display, self._detail.display = bool(query) or filtering, bool(preview)
        if filtering:
            self.AUTO_FOCUS = "Input"  # type: ignore[misc]

    def compose(self) -> ComposeResult:
        yield self._bar
        yield Container(self._rows, self._detail, id="split")
        yield self.notice
        yield KeyBar(*self._hints, "filter", "next_pane", "leave")

    def on_mount(self) -> None:
        self.reload()

    @work(exclusive=True, group="rows")
    async def reload(self) -> None:
        if found := await self.fetch(self._source):
            self._all = found[0], list(found[1])
            self._show_rows()
        else:
            self._rows.show((), later("This could not be read."), "bad")

    @work(exclusive=True, group="sifting")
    async def _show_rows(self) -> None:
        (title, rows), typed = self._all, self._filter.value.strip()
        if typed:
            every = rows
            rows = await self.fetch(lambda: list(filter(self._sift(typed), every))) or []
        elif self.AT_FIRST:
            rows = rows[: self.AT_FIRST]
        self._rows.label(
            title, tr("{n} of {all}", n=len(rows), all=len(self._all[1])) * bool(typed)
        )
        self._rows.show(rows, later("Nothing matches.") if typed else self._empty)
        self._show_detail()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "filter" or self.focused is self._rows

    def action_filter(self) -> None:
        self._bar.display = True
        self.set_focus(self._filter)

    def on_input_changed(self) -> None:
        if any(self._all):  # and not as it is mounted
            self._rows.move_to(0)
            self._show_rows()

    def on_input_submitted(self) -> None:
        self.set_focus(self._rows)

    def on_key(self, event: events.Key) -> None:
        if self._filter.has_focus and event.key in ("up", "down", "escape"):
            event.stop().prevent_default()
            if event.key == "escape" and self.AUTO_FOCUS == "Input":
                self.dismiss()
            elif event.key == "escape":
                self._filter.value, self._bar.display = "", False
            self.set_focus(self._rows)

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
        subject, preview = self._rows.subject, self._preview
        shown = await self.fetch(lambda: list(preview(subject))) if subject and preview else []
        self._detail.show(shown or [])
