"""The app as its screens know it: something with a theme that can change at any moment."""

from collections.abc import Callable
from contextlib import suppress

from textual.app import App
from textual.await_complete import AwaitComplete
from textual.filter import Monochrome
from textual.widget import Widget

from engine.workspace.settings import Colours, TerminalSettings
from engine.workspace.theming import use
from screens.colours import NoColour, palette_for, textual_theme
from themes import Palette, Theme


class ThemedApp(App[None]):
    look: Theme  # Textual's own `theme` is only the name of a set of colours
    palette: Palette

    def __init__(self, theme: Theme, terminal: TerminalSettings | None = None) -> None:
        terminal = terminal or TerminalSettings()
        super().__init__()
        has_sixteen = self.console.color_system in ("standard", None)
        self._colours: Colours = terminal.colours or ("terminal" if has_sixteen else "theme")
        if self.no_color:
            # Textual's own answer to NO_COLOR is greys, on a background that it paints.
            self._colours = "terminal"
            self._filters = [
                NoColour() if isinstance(it, Monochrome) else it for it in self._filters
            ]
        if terminal.ascii:
            from screens.ascii import Ascii

            self._filters.append(Ascii())
        self.wear(theme)
        self._styled_with = self.get_css_variables()
        self.stylesheet.set_variables(self._styled_with)

    def refresh_css(self, animate: bool = True) -> None:
        """Textual parses every stylesheet again when a theme is set, even to the same colours."""
        if (variables := self.get_css_variables()) != self._styled_with:
            self._styled_with = variables
            super().refresh_css(animate)

    def wear(self, theme: Theme) -> None:
        """Switch colours, names and language. Whatever is on screen follows."""
        self.look, self.palette = theme, palette_for(theme, self._colours)
        use(theme)
        self.register_theme(textual_theme(theme.id, self.palette))
        if self.theme == theme.id:
            self.mutate_reactive(App.theme)  # its file may have been edited
        self.theme = theme.id

    def pop_screen(self) -> AwaitComplete:
        """Textual would hold on to a closed screen in two places, with every line that it drew."""
        for widget in self.screen.walk_children(with_self=True):
            self.theme_changed_signal.unsubscribe(widget)
        with suppress(AttributeError):  # it is private, and a later Textual may have mended it
            self.screen._styles_cache.get_inner_outer.cache_clear()
        return super().pop_screen()


def themed(widget: Widget) -> ThemedApp:
    assert isinstance(widget.app, ThemedApp)
    return widget.app


def follow_theme(widget: Widget, relabel: Callable[[], object]) -> None:
    """Call `relabel` now, and after each switch for as long as `widget` lives."""
    relabel()
    widget.app.theme_changed_signal.subscribe(widget, lambda _: relabel())
