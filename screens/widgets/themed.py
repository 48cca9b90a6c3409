"""What screens know of the app: a theme that can change at any moment."""

from collections.abc import Callable
from typing import Protocol, cast

from textual.widget import Widget

from themes import Palette, Theme


class Themed(Protocol):
    look: Theme
    palette: Palette

    def wear(self, theme: Theme) -> None: ...


def themed(widget: Widget) -> Themed:
    return cast("Themed", widget.app)


def follow_theme(widget: Widget, relabel: Callable[[], object]) -> None:
    """Call `relabel` now, and after each switch for as long as `widget` lives."""
    relabel()
    widget.app.theme_changed_signal.subscribe(widget, lambda _: relabel())
