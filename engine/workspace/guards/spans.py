"""Where in a text something was found. A span never holds the text itself."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from typing import NamedTuple

# One character for one, so that a span found in the result is a span of the original.
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}
_NARROW |= dict.fromkeys(map(ord, "\xa0\u2009\u202f\u3000"), ord(" "))
_NARROW |= dict.fromkeys(map(ord, "‐‑‒–−"), ord("-"))
_URL = re.compile(r"(?:https?://|\bwww\.|\bdata:[a-z]+/)[!#-&(*-;=?-\\^_a-~]++")


class Span(NamedTuple):
    start: int
    end: int
    category: str


def narrowed(text: str) -> str:
    """With the digits, spaces and dashes of an input method or a word processor made ASCII."""
    return text.translate(_NARROW)


def in_urls(text: str) -> Callable[[int], bool]:
    """A test of whether a position is part of an address, where long ids are ordinary."""
    edges = [edge for url in _URL.finditer(text) for edge in url.span()]
    return lambda position: bisect_right(edges, position) % 2 == 1


def replaced(text: str, spans: Iterable[Span], mark: Callable[[str], str]) -> str:
    """Each span gives way to the mark of its category. Those that overlap share one."""
    pieces, position = [], 0
    for start, end, category in sorted(spans):
        if start >= position:
            pieces += [text[position:start], mark(category)]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
