"""The commands, notes and files that begin with what has been typed."""

from collections.abc import Callable, Iterable
from itertools import takewhile

from rich.cells import cell_len
from textual.strip import Strip

from engine.workspace.text import tr
from keybindings import BY_ANY_NAME, BY_COMMAND, BY_ID, nearest_commands
from keybindings.table import EVERYDAY
from screens.widgets.canvas import Canvas
from screens.widgets.render import fit

SHOWN = 8

Match = tuple[str, str, str]  # the text to put in the box, how it is listed, and a word about it


class Completions(Canvas, can_focus=False):
    DEFAULT_CSS = "Completions { display: none; height: auto; padding: 0 3; overflow: hidden; }"

    def __init__(self) -> None:
        super().__init__()
        self.choices: Callable[[str], list[tuple[str, str]]] = lambda _: []
        self.mentions: Callable[[str], Iterable[Match]] = lambda _: ()
        self._typed, self._found = "", list[Match]()
        self._cursor: int | None = None  # until an arrow key is pressed

    @property
    def chosen(self) -> str | None:
        return None if self._cursor is None else self._found[self._cursor][0]

    def suggest(self, typed: str) -> None:
        if typed != self._typed:
            self._typed = typed
            self._show(self._matches(typed))

    def hide(self) -> None:
        self._show([])

    def move(self, step: int) -> None:
        start = self._cursor if self._cursor is not None else -1 if step > 0 else 0
        self._cursor = (start + step) % len(self._found)
        self.redraw()

    def completed(self, typed: str) -> str | None:
        """The one chosen, else as far as commands agree, or else the first."""
        self.suggest(typed)
        if self.chosen or not (texts := [text for text, _, _ in self._found]):
            return self.chosen
        columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
        shared = "".join(letters[0] for letters in columns)
        return shared if len(shared) > len(typed) and shared.startswith(typed) else texts[0]

    def draw(self, width: int) -> list[Strip]:
        rows = [(usage, about) for _, usage, about in self._found]
        room = SHOWN - (len(rows) > SHOWN)
        top = max(0, (self._cursor or 0) - room + 1)
        rest, rows = len(rows) - top - room, rows[top : top + room]
        rows += [("…", tr("and {n} more", n=rest))] * (rest > 0)
        left = min(max((cell_len(usage) for usage, _ in rows), default=0) + 2, width // 2)
        return [
            self.ink.line(
                (fit(usage, left), "accent"),
                (fit(about, width - left), "muted"),
                selected=index == self._cursor,
            )
            for index, (usage, about) in enumerate(rows, start=top)
        ]

    def _show(self, found: list[Match]) -> None:
        if found != self._found or self._cursor is not None:
            self._found, self._cursor, self.display = found, None, bool(found)
            self.styles.height = min(len(found), SHOWN)
            self.redraw()

    def _matches(self, typed: str) -> list[Match]:
        if mentioned := list(self.mentions(typed) if "@" in typed or "[[" in typed else ()):
            return mentioned
        if not typed.startswith("/") or "\n" in typed:
            return []
        name, space, rest = typed[1:].lower().partition(" ")
        if space:
            choices = self.choices(str(BY_ANY_NAME[name].command)) if name in BY_ANY_NAME else []
            return [
                (f"/{name} {it}", it, about) for it, about in choices if it.lower().startswith(rest)
            ]
        everyday = (str(BY_ID[each].command) for each in EVERYDAY)
        names = dict.fromkeys([name] * (name in BY_COMMAND) + [*everyday, *sorted(BY_COMMAND)])
        found = [it for it in names if it.startswith(name)]
        aliases = (it for it in BY_ANY_NAME if it not in names and it.startswith(name))
        found += [it for it in aliases if BY_ANY_NAME[it].command not in found]
        return list(map(_command, found or nearest_commands(name)))


def _command(name: str) -> Match:
    action = BY_ANY_NAME[name]
    usage = f"/{name} {action.argument and tr(action.argument)}"
    return f"/{name}{' ' * bool(action.argument)}", usage, tr(action.help)
