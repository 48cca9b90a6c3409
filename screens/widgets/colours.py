"""A theme's colours, as this terminal and this user will have them."""

from functools import lru_cache

from rich.segment import Segment
from rich.style import Style
from textual.color import Color
from textual.filter import LineFilter
from textual.theme import Theme as TextualTheme

from engine.workspace.settings import Colours
from engine.workspace.theming import theme_named
from themes import DEFAULT_THEME, Palette, Theme

# Whose palette is borrowed when a theme's own is of the other kind.
_LENDERS = {"dark": DEFAULT_THEME, "light": "ja-kasumigaseki"}

# The nearest of sixteen to each of a theme's colours would make warnings and successes both grey.
_TERMINALS = Palette(
    background="ansi_default",
    surface="ansi_default",
    text="ansi_default",
    muted="ansi_default",
    border="ansi_default",
    accent="ansi_cyan",
    good="ansi_green",
    warn="ansi_yellow",
    bad="ansi_red",
)
# Nothing is known of the background, so what stands out brings both of its colours.
_STANDING_OUT = {
    f"{part}-{side}": colour
    for part in ("block-cursor", "block-cursor-blurred", "input-selection", "screen-selection")
    for side, colour in (("foreground", "ansi_black"), ("background", "ansi_cyan"))
} | {"input-cursor-text-style": "none"}  # Textual paints it white, and would reverse that to black
_UNPAINTED = dict.fromkeys(
    (
        "ansi-background",
        "ansi-foreground",
        "scrollbar-background-hover",
        "scrollbar-background-active",
    ),
    "ansi_default",
)


def palette_for(theme: Theme, colours: Colours) -> Palette:
    if colours == "terminal":
        return _TERMINALS
    if colours == "theme" or _is_dark(theme.palette) == (colours == "dark"):
        return theme.palette
    return theme_named(_LENDERS[colours]).palette


def textual_theme(name: str, palette: Palette) -> TextualTheme:
    is_own = palette is _TERMINALS
    return TextualTheme(
        name=name,
        ansi=is_own,
        dark=_is_dark(palette),
        primary=palette.accent,
        accent=palette.accent,
        success=palette.good,
        warning=palette.warn,
        error=palette.bad,
        foreground=palette.text,
        background=palette.background,
        surface=palette.surface,
        panel=palette.surface,
        variables={
            "border-blurred": palette.border,
            "text-muted": palette.muted,
            "block-cursor-foreground": palette.background,
            "scrollbar": palette.border,
            "scrollbar-background": palette.background,
        }
        | (_STANDING_OUT | _UNPAINTED if is_own else {}),
    )


class NoColour(LineFilter):
    """For NO_COLOR. What stood out by its background, such as a cursor, does so in reverse."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            Segment(text, style and _plain(style), control) for text, style, control in segments
        ]


@lru_cache(maxsize=1024)
def _plain(style: Style) -> Style:
    is_painted = style.bgcolor and not style.bgcolor.is_default
    return style + Style(color="default", bgcolor="default", reverse=is_painted or None)


def _is_dark(palette: Palette) -> bool:
    return Color.parse(palette.background).brightness < 0.5
