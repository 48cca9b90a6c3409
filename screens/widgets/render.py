"""Text as lines of cells. Whatever a user, a note or a model wrote is never markup here."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import dropwhile
from typing import Literal

from rich.cells import cell_len, set_cell_size
from rich.console import Console, RenderableType
from rich.segment import Segment
from rich.style import Style
from textual.strip import Strip

from engine.workspace.text import printable
from screens.widgets.cells import folded
from themes import Palette

TASK = "\ue000"  # begins the target of a link that is a task's checkbox. Its line follows

Colour = Literal["text", "muted", "border", "accent", "good", "warn", "bad"]

# Rich and terminals disagree on the width of joined, toned and emoji-styled characters.
_WIDTH_BENDERS = re.compile("[\u200d\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")


def clean(text: str) -> str:
    return _WIDTH_BENDERS.sub("", printable(text)).expandtabs(4)


def fit(text: str, width: int, *, keep: Literal["start", "end"] = "start") -> str:
    """`text` as one line of exactly `width` cells."""
    if width < 1:
        return ""
    # Sliced first, so that a long stream costs no more to draw than a short one.
    line = " ".join(clean(text[: 4 * width] if keep == "start" else text[-4 * width :]).split())
    if cell_len(line) <= width:
        return set_cell_size(line, width)
    if keep == "start":
        return set_cell_size(line, width - 1) + "…"
    return "…" + set_cell_size(line[::-1], width - 1)[::-1]


@dataclass(frozen=True)
class Ink:
    """Draws in one palette."""

    palette: Palette

    def style(self, colour: Colour, *, bold: bool = False, selected: bool = False) -> Style:
        shade = getattr(self.palette, colour)
        # A palette of the terminal's own colours has no grey that suits both light and dark.
        dim = colour in ("muted", "border") and shade == self.palette.text
        return _style(shade.removeprefix("ansi_"), bold, dim, selected)

    def line(self, *parts: tuple[str, Colour], bold: bool = False, selected: bool = False) -> Strip:
        if selected:
            text = "".join(text for text, _ in parts)
            return Strip([Segment(text, self.style("accent", bold=True, selected=True))])
        return Strip([Segment(text, self.style(colour, bold=bold)) for text, colour in parts])

    def wrapped(self, text: str, width: int, colour: Colour = "text") -> list[Strip]:
        """Plain text, padded to `width`. Streams come this way, because Text is slow."""
        style, width = self.style(colour), max(width, 2)
        return [
            _padded(part, style, width)
            for line in clean(text).split("\n")
            for part in folded(line, width)
        ]

    def markdown(
        self,
        text: str,
        width: int,
        *,
        wikilinks: bool = False,
        tasks: Iterable[tuple[int, int]] = (),
    ) -> list[Strip]:
        # Slow to import, and not needed for the first frame.
        from screens.widgets.markdown import Prose

        prose = Prose(clean(text), self, wikilinks=wikilinks, tasks=tasks)
        with _console().use_theme(prose.theme):
            lines = self.render(prose, width)
        return list(dropwhile(lambda line: not line.text.strip(), lines))

    def render(self, renderable: RenderableType, width: int) -> list[Strip]:
        options = _console().options.update_width(max(width, 4))
        return [Strip(line) for line in _console().render_lines(renderable, options, pad=False)]


@lru_cache(maxsize=256)
def _style(colour: str, bold: bool, dim: bool, selected: bool) -> Style:
    return Style(color=colour, bold=bold or None, dim=dim or None, reverse=selected or None)


@lru_cache(maxsize=1024)
def _padded(text: str, style: Style, width: int) -> Strip:
    """Most lines of a stream are the same as on the last tick, and a Strip is slow to make."""
    return Strip([Segment(set_cell_size(text, width), style)], width)


@cache
def _console() -> Console:
    return Console(markup=False, emoji=False, highlight=False, legacy_windows=False, _environ={})
