"""ASCII mode: a filter over every line drawn, for a font or a link that garbles the rest."""

import unicodedata

from rich.segment import Segment
from textual.color import Color
from textual.filter import LineFilter

# Each stand-in is as wide as what it replaces, or borders would bend.
_STAND_INS = {
    "-": "─╌┄╴╶‐‑‒–—−▔",
    "=": "━═╍↔",
    "|": "│║╎┆╵╷▏▕▊▎▅▆",
    "#": "┃█▉▇■",
    ".": "┈·░▂",
    "~": "…",
    "'": "‘’",
    '"': "“”",
    "<": "←◀‹",
    ">": "→▶›╸",
    "^": "↑▲",
    "v": "↓▼▽",
    "/": "↗",
    "\\": "↘",
    "*": "•●◆",
    "o": "○◌◦",
    "%": "◐",
    "+": "✓",
    "x": "✗×",
    "!": "⚠",
    "[": "▐",
    "]": "▌",
    "_": "▁",
    ":": "▃▄",
    "? ": "🔎🟡",
    "! ": "🔴",
    "o ": "🟢",
    "* ": "📋",
}
_DRAWING = range(0x2500, 0x2600)  # boxes, blocks and shapes
_TABLE = {code: "+" for code in _DRAWING if unicodedata.east_asian_width(chr(code)) != "W"} | {
    ord(mark): plain for plain, marks in _STAND_INS.items() for mark in marks
}


class Ascii(LineFilter):
    """Replaces the marks that the console draws with. Letters of any script pass as they are."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [
            Segment(text.translate(_TABLE), style, control) for text, style, control in segments
        ]
