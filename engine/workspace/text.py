"""Small pieces of wording that every surface shares."""

import re
from unicodedata import east_asian_width

from vault.wording import counted, later, series, term, tr

__all__ = ["counted", "later", "one_line", "paragraphs", "printable", "series", "term", "tr"]

# Control characters drive the terminal, and bidi overrides reorder what is already on it.
_UNSAFE = re.compile("[\0-\b\v-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _UNSAFE.sub("", text)


def one_line(text: str, limit: int | None = None) -> str:
    """`text` without line breaks, cut at a word if it is longer than `limit`."""
    line = " ".join(text.split())
    if limit is None or len(line) <= limit:
        return line
    cut = line[:limit]
    return (cut.rpartition(" ")[0] if " " in cut[limit // 2 :] else cut[:-1]).rstrip(" ,;:") + "…"


def some(*counts: tuple[int, str]) -> str:
    """The words of each count that is not zero."""
    return series(words for number, words in counts if number)


def and_more(count: int) -> str:
    """What follows the first few of a list, with its space. Nothing if they were all of it."""
    return f" {tr('(+{n})', n=count)}" if count > 0 else ""


def paragraphs(*blocks: str | None) -> str:
    return "\n\n".join(block.strip("\n") for block in blocks if block and block.strip())


def cells_in(text: str) -> int:
    """Its width on a terminal, for the engine, which has no Rich."""
    return sum(1 + (east_asian_width(it) in "WF") for it in text)
