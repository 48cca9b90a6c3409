"""A list of one-line rows, each standing for something that can be opened or acted on."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from textual import events
from textual.message import Message
from textual.strip import Strip

from engine.workspace.text import later, tr
from keybindings import BY_ID, keys_of
from screens.widgets.canvas import Lines, OnDemand
from screens.widgets.picker import Picker
from screens.widgets.render import Colour, clean, fit


@dataclass(frozen=True, slots=True)
class Row:
    label: str
    note: str
    colour: Colour  # of the note
    subject: object


class Rows(Picker):
    @dataclass
    class Chosen(Message):
        """`action` is an id from the action table. `subject` is None in an empty list."""

        action: str
        subject: object

    @dataclass
    class Moved(Message):
        rows: "Rows"

    @dataclass
    class Filtered(Message):
        """The user wants to filter it."""

        rows: "Rows"

    def __init__(self, *actions: str, id: str | None = None) -> None:
        super().__init__(id=id)
        self.actions = actions
        self._rows: Sequence[Row] = ()
        self._notice: tuple[str, Colour] = (later("Reading…"), "muted")

    @property
    def choices(self) -> int:
        return len(self._rows)

    @property
    def subject(self) -> object:
        return self._rows[self.cursor].subject if self._rows else None

    @property
    def listed(self) -> tuple[str, Sequence[Row]]:
        return self._label[0], self._rows

    def action_filter(self) -> None:
        self.post_message(self.Filtered(self))

    def show(self, rows: Sequence[Row], empty: str = "", colour: Colour = "muted") -> None:
        """`empty` is said in place of no rows, in the language of the moment."""
        if (rows, (empty, colour)) != (self._rows, self._notice):
            # The cursor stays on its row, or the next key would act on one that slid under it.
            subjects, held = [row.subject for row in rows], self.subject if self.has_focus else None
            self.cursor = subjects.index(held) if held in subjects else self.cursor
            self.cursor = max(0, min(self.cursor, len(rows) - 1))
            self._rows, self._notice = rows, (empty, colour)
            self.redraw()

    def open(self, index: int) -> None:
        self.post_message(self.Chosen("open", self.subject))

    def move_to(self, index: int) -> None:
        super().move_to(index)
        self.post_message(self.Moved(self))

    def on_key(self, event: events.Key) -> None:
        ours = (BY_ID[name] for name in self.actions if BY_ID[name].scope != "list")
        if action := next((each for each in ours if event.key in keys_of(each)), None):
            event.stop().prevent_default()
            self.post_message(self.Chosen(action.id, self.subject))

    def draw(self, width: int) -> Lines:
        if not self._rows:
            return self.ink.wrapped(tr(self._notice[0]), width, self._notice[1])
        rows, ink = self._rows, self.ink
        selected = self.cursor if self.is_selected(self.cursor) else None

        def line(index: int) -> Strip:
            row = rows[index]
            room = min(cell_len(clean(row.note)), width // 2)
            return ink.line(
                (fit(row.label, width - room - 1), "text"),
                (f" {fit(row.note, room)}", row.colour),
                selected=index == selected,
            )

        return OnDemand(len(rows), line)
