"""Search as you type, read a note, and follow its links in both directions."""

from collections.abc import Callable
from functools import partial

from textual import events, work
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.geometry import Region
from textual.strip import Strip
from textual.widgets import Label

from engine.runs.transcript import Message
from engine.workspace.library import Edge, Hit, LinkedNote
from engine.workspace.text import later, tr
from screens.dialogs.base import TextBox
from screens.pages.panel import Panel
from screens.widgets.canvas import Lines, OnDemand
from screens.widgets.keys import Hint, KeyBar, bindings
from screens.widgets.messages import Messages
from screens.widgets.render import Colour, clean
from screens.widgets.rows import Row, Rows


class _Results(Rows, can_focus=False):
    """Steered from the search box, so its cursor shows without the focus."""

    def is_selected(self, index: int) -> bool:
        return index == self.cursor

    @property
    def _height(self) -> int:
        return 2 if isinstance(hit := self.subject, Hit) and hit.snippet else 1

    def index_at(self, x: int, y: int) -> int:
        return y // self._height

    def reveal_cursor(self) -> None:
        self.scroll_to_region(Region(0, self.cursor * self._height, 1, self._height), animate=False)

    def draw(self, width: int) -> Lines:
        rows, hits = super().draw(width), [row.subject for row in self._rows]
        if self._height == 1:
            return rows
        return OnDemand(
            2 * len(rows), lambda y: self._words(hits[y // 2], width) if y % 2 else rows[y // 2]
        )

    def _words(self, hit: object, width: int) -> Strip:
        """The line under a title, from just before the first word that matched."""
        assert isinstance(hit, Hit)
        start = max(0, hit.matched[0][0] - width // 4) if hit.matched else 0
        start += hit.snippet[start : hit.matched[0][0]].find(" ") + 1 if start else 0
        parts: list[tuple[str, Colour]] = [("  ", "muted")]
        for a, z in sorted(hit.matched):
            if a >= start:
                parts += [
                    (clean(hit.snippet[start:a]), "muted"),
                    (clean(hit.snippet[a:z]), "accent"),
                ]
                start = z
        return self.ink.line(*parts, (clean(hit.snippet[start:]), "muted")).crop(0, width)


class Browser(Panel):
    AUTO_FOCUS = "Input"
    BINDINGS = bindings("browser")

    def __init__(
        self,
        search: Callable[[str], list[Hit]],
        read: Callable[[str], tuple[LinkedNote, list[Message]]],
        query: str = "",
        path: str | None = None,
        unasked: str = later("Recent notes"),
    ) -> None:
        """`unasked` names what `search` finds for no words."""
        super().__init__()
        self._search, self._read, self._unasked = search, read, unasked
        self._trail: list[str] = [path] if path else []
        self._query = TextBox(query, later('words, a "phrase", tag:home, path:daily, last week'))
        self._results, self._note, self._links = (
            _Results(id="results"),
            Messages(),
            Rows(id="links"),
        )
        self._keys, self._indexing = KeyBar(), ""

    @property
    def path(self) -> str | None:
        """The note on show: the last link followed, or else the selected result."""
        hit = self._results.subject
        return self._trail[-1] if self._trail else hit.path if isinstance(hit, Hit) else None

    def compose(self) -> ComposeResult:
        yield Horizontal(Label(tr("Search"), markup=False), self._query, id="query")
        yield Container(self._results, Vertical(self._note, self._links, id="page"), id="split")
        yield self.notice
        yield self._keys

    def on_mount(self) -> None:
        self.reload()

    @work(exclusive=True, group="search")
    async def reload(self) -> None:
        hits = await self.fetch(partial(self._search, self._query.value)) or []
        typed = self._query.value.strip()
        self.show_indexing(self._indexing)
        rows = [Row(hit.title, hit.path.rpartition("/")[0], "muted", hit) for hit in hits]
        self._results.show(
            rows, later("No note matches.") if typed else later("There are no notes yet.")
        )
        self._show_note()

    def show_indexing(self, progress: str) -> None:
        self._indexing = progress
        self._results.label(
            tr("Results") if self._query.value.strip() else tr(self._unasked), progress
        )

    def on_input_changed(self) -> None:
        if self._query.value:
            self._trail = []
        self._results.cursor = 0
        self._results.scroll_home(animate=False)
        self.reload()

    def on_input_submitted(self) -> None:
        self.set_focus(self._note)

    def on_key(self, event: events.Key) -> None:
        if self._query.has_focus and (step := {"up": -1, "down": 1}.get(event.key)):
            self._results.move_to(self._results.cursor + step)
        elif self._note.has_focus and event.key == "enter" and self.path:
            hit = Hit(self.path, "") if self._trail else self._results.subject
            self.app.post_message(Rows.Chosen("open", hit))

    def on_rows_moved(self, moved: Rows.Moved) -> None:
        self.tell(())
        if moved.rows is self._results:
            self._go([])

    def on_rows_chosen(self, chosen: Rows.Chosen) -> None:
        if isinstance(edge := chosen.subject, Edge):
            other_end = edge.destination if edge.source == self.path else edge.source
            if other_end:
                self._go([*self._trail, other_end])
            else:
                self.tell(
                    [Message("", tr("No file is called {name}.", name=edge.link.target), "warning")]
                )

    def on_descendant_focus(self) -> None:
        hints: list[Hint]
        if self._query.has_focus:
            hints = [("down", later("select")), ("enter", later("read"))]
        elif self._links.has_focus:
            hints = [("open", later("follow")), "go_back", "to_query"]
        else:
            hints = [
                ("enter", later("whole screen")),
                ("next_pane", later("links")),
                "go_back",
                "to_query",
            ]
        self._keys.show([*hints, "edit_note", "close_browser"])

    def action_go_back(self) -> None:
        if self._trail:
            self._go(self._trail[:-1])
        else:
            self.action_to_query()

    def action_to_query(self) -> None:
        self.set_focus(self._query)

    def action_edit_note(self) -> None:
        self.post_message(Rows.Chosen("edit", Hit(self.path, "") if self.path else None))

    def action_close_browser(self) -> None:
        self.dismiss()

    def _go(self, trail: list[str]) -> None:
        self._trail, self._links.cursor = trail, 0
        self._note.scroll_home(animate=False)
        self._links.scroll_home(animate=False)
        self._show_note()

    @work(exclusive=True, group="note")
    async def _show_note(self) -> None:
        path = self.path
        page, shown = (await self.fetch(partial(self._read, path)) if path else None) or (None, [])
        self._note.label(path or "")
        self._note.show(shown)
        unknown = tr("not indexed yet") if self._indexing else tr("missing")
        links, backlinks = (page.links, page.backlinks) if page else ([], [])
        rows = [
            Row(f"→ {each.link.target}", "" if each.destination else unknown, "warn", each)
            for each in links
        ]
        rows += [
            Row(f"← {each.source.removesuffix('.md')}", "", "muted", each) for each in backlinks
        ]
        self._links.label(
            tr("Links {links}, backlinks {backlinks}", links=len(links), backlinks=len(backlinks))
        )
        self._links.show(rows, later("None."))
