"""A page to read: a report, a run, a row's detail or the help."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen

from engine.runs.transcript import Message
from engine.workspace.text import later, tr
from keybindings import BY_ID, keys_of, way_to
from screens.widgets.document import DocumentView
from screens.widgets.keys import Hint, KeyBar, bindings, remark
from screens.widgets.render import TASK

Act = tuple[str, Callable[[], object]]  # what the key is called here, and what it does
# By action. Each is given the line in the note of the task that is chosen, if one is.
TaskActs = Mapping[str, Callable[[int | None], object]]


@dataclass(frozen=True)
class Page:
    title: str
    # Asked again on each tick, so a report can be read while it is being written.
    content: Callable[[], Iterable[Message]]
    act: Act | None = None
    stop: Callable[[], object] | None = None
    at: str = ""  # a quotation to open it at
    keys: TaskActs = field(default_factory=dict)
    task: int | None = None  # the line of one to open it at
    sought: str | None = None  # words to find at once. If empty, they are asked for


class Reader(Screen[None]):
    DEFAULT_CSS = """
    Reader { align-horizontal: center; }
    Reader Messages {
        height: 1fr;
        max-width: 104;
        padding-left: 1;
        background: $background;
        border: round $primary;
    }
    Reader KeyBar { max-width: 104; }
    """
    BINDINGS = bindings("reader", priority=True)

    def __init__(self, pages: Sequence[Page], index: int = 0) -> None:
        super().__init__()
        self._pages, self._index = pages, index
        self._text, self._keys = DocumentView(), KeyBar()

    @property
    def page(self) -> Page:
        return self._pages[self._index]

    def compose(self) -> ComposeResult:
        yield self._text
        yield self._keys

    def on_mount(self) -> None:
        self._turn(0)
        self.call_after_refresh(self._settle)

    def _settle(self) -> None:
        """Once it has been drawn, it is known what the page holds."""
        self._show_keys()
        if self.page.task is not None:
            self._text.choose_task(self.page.task)
        if self.page.sought:
            self._found(*self._text.find(self.page.sought))
        elif self.page.sought is not None:
            self.action_find()
        if self.page.at and not self._text.find_quotation(self.page.at):
            remark(self, tr("The quoted words are no longer in this note."))

    def update(self) -> None:
        if self.is_mounted:
            self._text.show(self.page.content())
            if self.page.keys:  # it may have its first task now
                self._show_keys()

    def on_key(self, event: events.Key) -> None:
        for name, act in self.page.keys.items():
            if event.key in keys_of(BY_ID[name]):
                event.stop()
                act(self._text.chosen_task)

    def on_messages_followed(self, link: DocumentView.Followed) -> None:
        if link.target.startswith(TASK):
            link.stop()
            self._text.choose_task(line := int(link.target.removeprefix(TASK)))
            self.page.keys["toggle_thread"](line)

    def action_previous_page(self) -> None:
        self._turn(-1)

    def action_next_page(self) -> None:
        self._turn(1)

    def action_act(self) -> None:
        if act := self.page.act:
            self.dismiss()
            act[1]()
        else:
            remark(self, tr("There is nothing here to run."))

    def action_stop(self) -> None:
        if stop := self.page.stop:
            stop()
        else:
            remark(self, tr("There is nothing here to cancel."))

    def action_next_citation(self, step: int = 1) -> None:
        if not self._text.choose(step):
            remark(self, tr("This page cites no note."))

    def action_previous_citation(self) -> None:
        self.action_next_citation(-1)

    def action_follow_citation(self) -> None:
        if not self._text.follow():
            remark(self, tr("No citation is in view."))

    def action_outline(self) -> None:
        # Its widgets are slow to import, and a launch has none.
        from screens.dialogs.forms import Pick

        if headings := self._text.headings():
            top = min(each.level for each in headings)
            lines = [("  " * (it.level - top) + it.title, it.line) for it in headings]
            here = max((it.line for it in headings if it.line <= self._text.scroll_y), default=None)
            self.app.push_screen(Pick(later("Outline"), lines, here), self._text.go_to)
        else:
            remark(self, tr("This page has no headings."))

    def action_find(self) -> None:
        from screens.dialogs.forms import AskForText

        def find(words: str | None) -> None:
            if words:
                self._found(*self._text.find(words))

        self.app.push_screen(AskForText(later("Find"), "", later("words on this page")), find)

    def action_find_next(self) -> None:
        self._found(*self._text.find_next())

    def _found(self, match: int, matches: int) -> None:
        if matches:
            words = tr(
                "Match {n} of {of}. {key} goes to the next.",
                n=match,
                of=matches,
                key=way_to("find_next"),
            )
            remark(self, words, "text")
        else:
            remark(self, tr("Nothing on this page matches."))

    def action_close_page(self) -> None:
        self.dismiss()

    def _turn(self, by: int) -> None:
        if by and len(self._pages) == 1:
            remark(self, tr("This is the only page."))
            return
        self._index = (self._index + by) % len(self._pages)
        page, several = self.page, len(self._pages) > 1
        place = tr("{page} of {pages}", page=self._index + 1, pages=len(self._pages))
        self._text.label(page.title, place if several else "")
        self._text.begin_again()
        self._text.show(page.content())
        self._show_keys()

    def _show_keys(self) -> None:
        page = self.page
        hints: list[Hint] = ["close_page"]
        hints += [("act", page.act[0])] if page.act else []
        hints += ["stop"] if page.stop else []
        hints += ["previous_page", "next_page"] if len(self._pages) > 1 else []
        links = self._text.citations()
        if any(each.target.startswith(TASK) for each in links):
            hints += [("next_citation", later("next")), *page.keys]
        else:
            hints += ["next_citation", "follow_citation"] if links else []
            is_a_note = "add_thread" in page.keys
            hints += [it for it in page.keys if not is_a_note or it in ("add_thread", "edit")]
        hints += ["outline"] if self._text.headings()[1:] else []
        self._keys.show([*hints, "find"])
