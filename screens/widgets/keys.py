"""The action table, as Textual bindings and as the bar at the foot of a screen."""

import asyncio
from collections.abc import Iterable
from itertools import accumulate
from typing import ClassVar
from weakref import WeakSet

from rich.cells import cell_len
from textual import events
from textual.binding import Binding, BindingType
from textual.strip import Strip
from textual.widget import Widget

from engine.workspace.text import tr
from keybindings import ACTIONS, BY_ID, REMAPPED, Action, Scope, key_name, keys_of, way_to
from screens.widgets.canvas import Canvas
from screens.widgets.render import Colour

# An action's id, or its id and an English label for the moment. In place of the id may stand a key
# that is a text box's own, and so cannot be remapped.
Hint = str | tuple[str, str]

GAP = "  "
_THE_APPS = ("pane_keys", "undo_last")  # whichever pane they are pressed in
WAYS_OUT = {"leave", "decline", "close_page", "close_browser", "close_replay", "help", "quit"}

# Textual's own Tab and Shift+Tab, under the ids by which the keymap moves them.
PANES: list[BindingType] = [
    Binding("tab", "app.focus_next", id="next_pane"),
    Binding("shift+tab", "app.focus_previous", id="previous_pane"),
]


def bindings(scope: Scope, *, on: str = "", priority: bool = False) -> list[BindingType]:
    """The default keys: classes are made before any settings are read. See `textual_keymap`.

    `on` is the namespace of the handlers, such as "app.". By default it is the widget.
    """
    return [
        Binding(",".join(each.keys), _handler(each, on), each.label, id=each.id, priority=priority)
        for each in ACTIONS
        if each.scope == scope and each.keys
    ]


def _handler(action: Action, on: str) -> str:
    if action.id in _THE_APPS:
        return f"app.{action.id}"
    return f"app.do({action.id!r})" if action.topic else on + action.id


def textual_keymap() -> dict[str, str]:
    """What moves the bindings to the user's keys. Textual takes an empty one for no change."""
    return {id_: ",".join(keys) or "unbound" for id_, keys in REMAPPED.items()}


def commands_given_keys() -> list[BindingType]:
    """For those that have no binding to move."""
    return [
        Binding(",".join(keys), _handler(BY_ID[id_], "app."), id=id_, priority=True)
        for id_, keys in REMAPPED.items()
        if keys and not BY_ID[id_].keys
    ]


async def edit_in_turn(editor: Widget, event: events.Key) -> None:
    """Act on a text box's own editing key at once.

    Left to itself, a binding runs only after the key has bubbled up to the app. When keys arrive in
    a burst, as over SSH, Backspace would then delete a letter that was typed after it.
    """
    active = None if event.is_printable else editor.screen.active_bindings.get(event.key)
    if (
        active
        and active.node is editor
        and await editor.app.run_action(active.binding.action, editor)
    ):
        event.stop().prevent_default()


class KeyBar(Canvas):
    """The keys of the moment, most useful first, and above them any remark on the last key."""

    DEFAULT_CSS = "KeyBar { height: auto; min-height: 1; padding: 0 1; overflow: hidden; }"
    can_focus = False
    ALLOW_SELECT = False
    _remarking: ClassVar[WeakSet["KeyBar"]] = WeakSet()

    def __init__(self, *hints: Hint, wraps: bool = True) -> None:
        """Unless it `wraps`, it drops what does not fit on one line, but never a way out."""
        super().__init__()
        self._hints, self._wraps = hints, wraps
        self._remark: tuple[str, Colour] = ("", "warn")
        self._places: dict[int, list[tuple[int, str]]] = {}  # by line, where each hint ends

    @property
    def hints(self) -> dict[str, tuple[str, str]]:
        """Each one's key and label, whether or not there is room for it."""
        return dict(map(_spelt, self._hints))

    def show(self, hints: Iterable[Hint]) -> None:
        self._hints = tuple(hints)
        self.redraw()

    def remark(self, words: str, colour: Colour = "warn") -> None:
        self._remark = words, colour
        self._remarking.add(self)
        self.redraw()

    @classmethod
    def hush(cls) -> None:
        """Withdraw every remark. This runs on each key, so it searches no screen."""
        while cls._remarking:
            bar = cls._remarking.pop()
            bar._remark = ("", "warn")
            if bar.is_attached:
                bar.redraw()

    def draw(self, width: int) -> list[Strip]:
        spelt = self.hints
        if self._wraps:
            spare = [name for name in spelt if name == "next_pane"]
        else:
            spare = [name for name in spelt if name not in WAYS_OUT]
        while len(rows := _in_rows(spelt.values(), width)) > 1 and spare:
            del spelt[spare.pop()]
        words, colour = self._remark
        remark = self.ink.wrapped(words, width, colour) if words else []
        names = iter(spelt)
        self._places = {}
        for y, row in enumerate(rows, start=len(remark)):
            ends = list(accumulate(cell_len(text) for text, _ in row))[1::2]
            self._places[y] = [(end, next(names)) for end in ends]
        return remark + [self.ink.line(*row) for row in rows]

    def on_click(self, event: events.Click) -> None:
        if (at := event.get_content_offset(self)) is None:
            return
        for name in [name for end, name in self._places.get(at.y, ()) if at.x < end][:1]:
            action = BY_ID.get(name)
            if key := next(iter(keys_of(action)), "") if action else name:
                self.app.simulate_key(key)
            else:
                self.app.call_later(self.app.run_action, f"do({name!r})")


def remark(widget: Widget, words: str, colour: Colour = "warn") -> None:
    """Answer a key just above the key bar, until the next key. One that cannot act says why."""
    for bar in widget.screen.query(KeyBar):
        bar.remark(words, colour)


def _spelt(hint: Hint) -> tuple[str, tuple[str, str]]:
    name, label = (hint, BY_ID[hint].label) if isinstance(hint, str) else hint
    return name, (way_to(name) if name in BY_ID else key_name(name), tr(label))


def _in_rows(hints: Iterable[tuple[str, str]], width: int) -> list[list[tuple[str, Colour]]]:
    rows: list[list[tuple[str, Colour]]] = []
    room = 0
    for key, label in hints:
        if (needed := cell_len(f"{key} {label}")) > room:
            rows.append([])
            room = width
        rows[-1] += [(key, "accent"), (f" {label}{GAP}", "muted")]
        room -= needed + len(GAP)
    return rows


async def caught_up(widget: Widget) -> None:
    """Wait until it has taken the letters sent to it, which a bound key such as Tab overtakes."""
    taken = asyncio.Event()
    if widget.call_later(taken.set):
        await taken.wait()
