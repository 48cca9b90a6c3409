"""What an angle found, once code has looked for its quotations in the pages."""

import re
from collections.abc import Sequence
from unicodedata import normalize

from msgspec import Struct

from engine.agents.reply import Reply
from engine.cabinet.research.fetch import WebPage
from engine.cabinet.research.replies import Claim
from engine.workspace.text import one_line, printable

CLAIM_WORDS = 40
QUOTATION_WORDS = 5  # fewer can be found in almost any page
SURROUNDINGS = 300  # characters each side, so that the checker sees "it is a myth that"

_CJK = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(rf"[{_CJK}]{{1,2}}|[^\s{_CJK}]+")
_TYPOGRAPHY = str.maketrans("‘’“”‐–—−", "''\"\"----", "\u00ad\u200b")
_TAG = re.compile(r"\^+\[(?:\s*(?:extracted|inferred|ambiguous)\s*\])?", re.IGNORECASE)


class FoundFact(Struct, frozen=True):
    claim: str
    quotation: str = ""  # as the model gave it
    url: str = ""  # of the page that has it, if any does
    excerpt: str = ""


class Findings(Reply, frozen=True):
    report: str
    facts: tuple[FoundFact, ...] = ()
    read: tuple[str, ...] = ()
    opposed: bool = False


def traced(claim: Claim, pages: Sequence[WebPage]) -> FoundFact:
    said, quotation = cut(claim.claim, CLAIM_WORDS), _plain(claim.quotation).strip("\"'.…「」 ")
    if words(quotation) >= QUOTATION_WORDS:
        # Whole words, or "5 percent" would be found in "25 percent".
        exact = re.compile(rf"(?<![a-z0-9]){re.escape(quotation)}(?![a-z0-9])", re.IGNORECASE)
        for page in pages:
            if found := exact.search(text := _plain(page.text)):
                around = text[max(0, found.start() - SURROUNDINGS) : found.end() + SURROUNDINGS]
                return FoundFact(said, quotation, page.url, around)
    return FoundFact(said, quotation)


def words(text: str) -> int:
    """Chinese and Japanese have no spaces, and about two characters to a word."""
    return len(_WORD.findall(text))


def cut(text: str, limit: int) -> str:
    """A model's text within `limit` words, and without the tags that only code may give."""
    text, removed = printable(text), 1
    while removed:
        text, removed = _TAG.subn("", text)
    found = list(_WORD.finditer(text))
    return f"{text[: found[limit - 1].end()]}…" if len(found) > limit else text.strip()


def _plain(text: str) -> str:
    return one_line(normalize("NFKC", text).translate(_TYPOGRAPHY))
