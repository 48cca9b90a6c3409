"""The commands that begin with what has been typed."""

from collections.abc import Callable
from itertools import takewhile

from rich.cells import cell_len
from textual.strip import Strip

from engine.workspace.text import tr
from keybindings import ACTIONS, BY_COMMAND
from screens.widgets.canvas import Canvas
from screens.widgets.render import fit

SHOWN = 5


class Completions(Canvas, can_focus=False):
    DEFAULT_CSS = "Completions { display: none; height: auto; padding: 0 3; overflow: hidden; }"

    def __init__(self) -> None:
        super().__init__()
        self.choices: Callable[[str], list[tuple[str, str]]] = lambda _: []
        self._found: list[tuple[str, str, str]] = []

    def suggest(self, typed: str) -> None:
        if (found := self._matches(typed)) != self._found:
            self._found, self.display = found, bool(found)
            self.styles.height = min(len(found), SHOWN)
            self.redraw()

    def completed(self, typed: str) -> str | None:
        """As far as the matches agree, or else the first of them."""
        if not (texts := [text for text, _, _ in self._matches(typed)]):
            return None
        columns = takewhile(lambda letters: len(set(letters)) == 1, zip(*texts, strict=False))
        shared = "".join(letters[0] for letters in columns)
        return shared if len(shared) > len(typed) else texts[0]

    def draw(self, width: int) -> list[Strip]:
        rows = [(usage, about) for _, usage, about in self._found]
        if len(rows) > SHOWN:
            rows[SHOWN - 1 :] = [("…", tr("and {n} more", n=len(rows) - SHOWN + 1))]
        left = min(max((cell_len(usage) for usage, _ in rows), default=0) + 2, width // 2)
        return [
            self.ink.line((fit(usage, left), "accent"), (fit(about, width - left), "muted"))
            for usage, about in rows
        ]

    def _matches(self, typed: str) -> list[tuple[str, str, str]]:
        """Each as the text to put in the box, how it is listed, and what it does."""
        if not typed.startswith("/") or "\n" in typed:
            return []
        name, space, rest = typed[1:].lower().partition(" ")
        if space:
            choices = self.choices(name) if name in BY_COMMAND else []
            return [
                (f"/{name} {it}", it, about) for it, about in choices if it.lower().startswith(rest)
            ]
        return sorted(
            (
                f"/{each.command}{' ' * bool(each.argument)}",
                f"/{each.command} {each.argument and tr(each.argument)}",
                tr(each.help),
            )
            for each in ACTIONS
            if each.command and each.command.startswith(name)
        )
