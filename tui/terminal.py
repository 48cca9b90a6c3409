"""What this terminal can draw: its colours, and whether only ASCII."""

import os
from collections.abc import Sequence

from textual.app import App
from textual.filter import LineFilter, Monochrome

from engine.workspace.settings import Colours, TerminalSettings
from screens.widgets.colours import NoColour


class Appearance:
    def __init__(self, app: App[None], terminal: TerminalSettings) -> None:
        has_sixteen = app.console.color_system in ("standard", None)
        chosen: Colours = terminal.colours or ("terminal" if has_sixteen else "theme")
        self.colours: Colours = "terminal" if app.no_color else chosen
        self._no_colour = NoColour()
        self._last: list[LineFilter] = []
        wish = os.environ.get("LIFEOS_ASCII")
        if wish != "0" if wish else terminal.ascii:
            from screens.widgets.ascii import Ascii

            self._last.append(Ascii())

    def filters(self, usual: Sequence[LineFilter]) -> list[LineFilter]:
        """Textual's own answer to NO_COLOR is greys, on a background that it paints."""
        return [self._no_colour if isinstance(it, Monochrome) else it for it in usual] + self._last
