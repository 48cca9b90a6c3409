"""The top line, and the counts that stand in for the monitors in a narrow terminal."""

from rich.cells import cell_len
from textual.strip import Strip

from screens.widgets.canvas import Canvas
from screens.widgets.render import clean, fit


class StatusLine(Canvas, can_focus=False):
    DEFAULT_CSS = "StatusLine { height: 1; padding: 0 1; overflow: hidden; }"

    _parts = ("", "", "")
    _sync = ("", False)

    def show(self, name: str, facts: list[str], right: str = "") -> None:
        if (parts := (name, " · ".join(filter(None, facts)), right)) != self._parts:
            self._parts = parts
            self.redraw()

    def show_sync(self, words: str, failing: bool) -> None:
        if (words, failing) != self._sync:
            self._sync = words, failing
            self.redraw()

    def draw(self, width: int) -> list[Strip]:
        name, facts, right = map(clean, self._parts)
        name, right = name and f"{name}  ", right and f"  {right}"
        words, failing = self._sync
        sync = words and f"  {words}"
        room = width - cell_len(name + right + sync)
        return [
            self.ink.line(
                (name, "accent"),
                (fit(facts, room), "muted"),
                (right, "text"),
                (sync, "bad" if failing else "muted"),
            )
        ]
