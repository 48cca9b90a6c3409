"""Choosing a topic, the thinkers and the form."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import OptionList

from engine.cabinet.kinds import Mode
from engine.cabinet.strategist.catalogue import FIELDS, Thinker, matching, thinker_named
from engine.cabinet.strategist.company import MAX_THINKERS, SEATS, Company, gather
from engine.workspace.errors import UsageError, explain
from engine.workspace.text import later, one_line, series, term, tr
from screens.dialogs.base import Choice, Dialog, TextBox, field, words
from screens.widgets.cells import padded
from screens.widgets.keys import KeyBar, bindings
from screens.widgets.render import clean

NAME_CELLS = 26
ROWS = 9


@dataclass(frozen=True, slots=True)
class Seating:
    topic: str
    company: Company | None  # None leaves it to the strategist
    mode: Mode | None


class _Topic(TextBox):
    # With priority, so that the focus has moved before the letters typed next are handed out.
    BINDINGS = bindings("dialog", on="screen.", priority=True)[:1]


class _Find(TextBox):
    """Acts at once: were it to post messages, the next name's letters could overtake them."""

    BINDINGS = [
        Binding(key, f"screen.move({by})")
        for key, by in (("up", -1), ("down", 1), ("pageup", -ROWS), ("pagedown", ROWS))
    ]

    def __init__(self, entered: Callable[[], None], edited: Callable[[], None]) -> None:
        self._entered, self._edited = entered, edited
        super().__init__("", later("a name or a field"))

    def watch_value(self) -> None:
        if self.is_mounted:
            self._edited()

    async def action_submit(self) -> None:
        self._entered()


class ThinkerPicker(Dialog[Seating]):
    """Enter ticks the row under the cursor, and then, with no row under it, begins."""

    DEFAULT_CSS = """
    ThinkerPicker #thinkers { margin-top: 1; text-wrap: nowrap; }
    ThinkerPicker #about { height: 2; margin-top: 1; }
    """
    heading = later("Think it through with…")

    def __init__(self, language: str, topic: str = "", seated: Company | None = None) -> None:
        """With a company `seated`, the session is under way and its topic is settled."""
        super().__init__()
        self._language, self._seated, self._given = language, seated, topic
        self._ticked = list(seated.thinkers if seated else ())
        self._rows: Sequence[Thinker] = ()
        self._cursor = -1
        self._topic = _Topic("", later("what is on your mind"))
        self._find = _Find(self._enter, self._filter)
        forms: list[tuple[str, Mode | None]] = [(term(mode), mode) for mode in SEATS]
        self._mode = Choice([(tr("whichever fits"), None), *forms], None)
        self._company, self._about = words(""), words("", "aside", id="about")
        self._list = OptionList(compact=True, id="thinkers")
        self._list.can_focus, self._list.styles.height = False, ROWS

    def body(self) -> ComposeResult:
        yield field(
            later("Topic"), words(one_line(self._given, 60)) if self._given else self._topic
        )
        yield field(later("Find"), self._find)
        yield field(later("Form"), self._mode)
        yield field(later("With"), self._company)
        yield self._list
        yield self._about

    def on_mount(self) -> None:
        self._filter()

    def on_descendant_focus(self) -> None:
        self._describe()

    def on_option_list_option_selected(self, selected: OptionList.OptionSelected) -> None:
        if selected.option_list is self._list:
            self._tick(selected.option_index)

    def action_move(self, by: int) -> None:
        self._cursor = max(0, min(self._cursor + by, len(self._rows) - 1))
        self._list.highlighted = self._cursor if self._rows else None
        self._describe()

    def action_accept(self) -> None:
        if self.focused is self._topic:
            self.set_focus(self._find)
            return
        topic, mode = self._given or self._topic.value.strip(), self._mode.selection
        if not topic:
            self.set_focus(self._topic)
            return
        try:
            names = [each.name for each in self._ticked]
            company = gather(names, mode) if names or self._seated else None
        except UsageError as error:
            self._warn(*explain(error))
        else:
            self.dismiss(Seating(topic, company, mode))

    def _enter(self) -> None:
        if self._list.highlighted is not None:
            self._tick(self._list.highlighted)
        elif self._rows:
            self.action_accept()

    def _tick(self, index: int) -> None:
        thinker = self._rows[index]
        if thinker in self._ticked:
            self._ticked.remove(thinker)
        elif len(self._ticked) < MAX_THINKERS:
            self._ticked.append(thinker)
        else:
            self._warn(tr("There are only {n} seats. Untick somebody first.", n=MAX_THINKERS))
            return
        self._cursor = index
        self._list.replace_option_prompt_at_index(index, self._row(thinker))
        self._list.highlighted = None
        self._describe()
        self._find.value = ""

    def _filter(self) -> None:
        query, fault = self._find.value.strip(), None
        try:
            # Whatever is typed is a name too, after the listed ones that it matches.
            rows = [*matching(query), thinker_named(query)] if query else [*self._ticked, *FIELDS]
        except UsageError as error:
            rows, fault = [], error
        self._rows = list(dict.fromkeys(rows))
        self._list.set_options(map(self._row, self._rows))
        self._cursor = 0 if query else -1
        self._list.highlighted = 0 if query and rows else None
        self._describe()
        if fault:
            self._warn(*explain(fault))

    def _row(self, thinker: Thinker) -> Content:
        mark = "[x]" if thinker in self._ticked else "[ ]"
        name = padded(clean(thinker.shown(self._language)) + " ", NAME_CELLS)
        home = FIELDS[thinker].shown(self._language) if thinker in FIELDS else tr("as typed")
        return Content.assemble(f"{mark} {name}", (home, "$text-muted"))

    def _describe(self) -> None:
        index = self._list.highlighted
        under = None if index is None else self._rows[index]
        names = series(each.shown(self._language) for each in self._ticked)
        self._company.update(clean(names) or tr("whoever the strategist suggests"))
        # The descriptions are written for a model, and so in English alone.
        self._about.update(under.thinks if under and self._language == "English" else "")
        if self.focused is self._topic:
            verb = later("next")
        elif under and self.focused is self._find:
            verb = later("untick") if under in self._ticked else later("tick")
        else:
            verb = later("begin")
        browse = [("down", later("browse"))] if self.focused is self._find else []
        hints = [
            ("enter" if browse else "accept", verb),
            *browse,
            ("next_pane", later("next field")),
        ]
        self.query_one(KeyBar).show([*hints, "decline"])

    def _warn(self, *sentences: str) -> None:
        self._about.update(Content.styled(clean(" ".join(sentences)), "$error"))
