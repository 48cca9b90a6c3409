"""Passwords in a Markdown table, where the label is rows away from the value."""

import re
from collections.abc import Iterator

from engine.guards.spans import Span

_LABEL = re.compile(
    r"(?i)\bpass(?:word|wd|phrase|code)s?\b|\b(?:pw|pwd|pin|cvv|cvc)s?\b|密码|密碼|パスワード|暗証"
)
_HEADING = re.compile(r" {0,3}#{1,6} ")
_RULE = re.compile(r"[\s>|:]*-[\s|:-]*")
_CELL = re.compile(r"(?:\\.|[^|\\])+")


def password_cells(text: str) -> Iterator[Span]:
    """A column with such a name. Under such a heading, failing that, all but the first column."""
    if "|" not in text or not _LABEL.search(text):
        return
    start, above, is_under_heading = 0, "", False
    columns: range | list[int] | None = None
    for line in text.split("\n"):
        if "|" not in line:
            columns = None
            if _HEADING.match(line):
                is_under_heading = bool(_LABEL.search(line))
        elif columns is None and _RULE.fullmatch(line):
            names = [cell[0] for cell in _cells(above)]
            named = [n for n, name in enumerate(names) if _LABEL.search(name)]
            columns = named or range(1, len(names) if is_under_heading else 0)
        elif columns is not None:
            cells = _cells(line)
            # A row may be the label, as in a table of one account's details.
            is_labelled = cells and _LABEL.fullmatch(cells[0][0].strip(" *:"))
            for n, cell in enumerate(cells):
                if (n in columns or (n and is_labelled)) and (value := cell[0].strip()):
                    at = start + cell.start() + cell[0].index(value)
                    yield Span(at, at + len(value), "password")
        start, above = start + len(line) + 1, line


def _cells(line: str) -> list[re.Match[str]]:
    first = len(line) - len(line.lstrip(" \t>"))
    return list(_CELL.finditer(line, first, len(line.rstrip())))
