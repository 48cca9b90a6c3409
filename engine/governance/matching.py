"""Finding a bright line's phrases and patterns in text, in time linear in its length."""

import html
import re
from collections.abc import Callable
from functools import cache
from unicodedata import normalize

from engine.workspace.text import printable, tr

# Scripts that put no space around a word are left out, so a phrase may begin or end anywhere there.
_LETTER = r"[^\W_\u0e00-\u0eff\u2e80-\ud7ff\uf900-\ufaff]"
_INVISIBLE = re.compile("[\xad\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff]")
_MARKUP = str.maketrans("", "", "*_`~\\")

Finder = Callable[[str], object]


def readings(text: str) -> set[str]:
    """The text as it was written, and as a person sees it once its Markdown is drawn."""
    plain = _plain(html.unescape(text))
    return {printable(text), plain, " ".join(plain.translate(_MARKUP).split())}


@cache
def phrase_finder(phrase: str) -> Finder:
    """Whole words, whatever their case, width or spacing."""
    if not (plain := _plain(phrase)):
        raise ValueError(tr("a phrase is empty"))
    before = f"(?<!{_LETTER})" if re.match(_LETTER, plain[0]) else ""
    after = f"(?!{_LETTER})" if re.match(_LETTER, plain[-1]) else ""
    return re.compile(before + re.escape(plain) + after, re.IGNORECASE).search


@cache
def pattern_finder(pattern: str) -> Finder:
    import re2  # type: ignore[import-untyped]  # it never backtracks, so no pattern can hang it

    options = re2.Options()
    options.case_sensitive, options.log_errors = False, False
    try:
        search: Finder = re2.compile(pattern, options).search
    except re2.error as error:
        why = error.args[0].decode(errors="replace")
        fault = tr("the pattern {pattern} cannot be used: {why}", pattern=pattern, why=why)
        raise ValueError(fault) from None
    if search(""):
        raise ValueError(tr("the pattern {pattern} matches empty text", pattern=pattern))
    return search


def _plain(text: str) -> str:
    seen = printable(" ".join(_INVISIBLE.sub("", text).split()))
    return normalize("NFKC", seen).replace("’", "'")
