"""The claims on a concept page, and which of them conflict. Lint and the compiler share this."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from itertools import combinations
from typing import Literal

from vault.dates import find_day
from vault.fields import as_word
from vault.index.words import paired
from vault.markdown import prose_lines, sections, unescaped
from vault.notes import Note

SHARED_WORDS = 2
MAX_CLAIMS = 300  # the latest on one page; comparing them is quadratic
KEY_POINTS = "Key Points"

Severity = Literal["direct", "tension"]

_FLAGGED = re.compile(r"^> *\[!warning\] +Contradiction", re.MULTILINE | re.IGNORECASE)
_BULLET = re.compile(r"[-*+]\s+(\S.*)")
_LINK = re.compile(r"\[\[([^\[\]|#]+)[^\[\]]*\]\]")
_CITED = re.compile(r" \(\[\[([^\[\]|#]+)[^\[\]]*\]\](?:, *([\d-]+))?\)$")
_KIND = re.compile(r"<!-- *([a-z-]+) *-->")
_NEGATION = re.compile(
    r"\b(?:not|no|never|cannot|without)\b|n['’]t\b|不(?![过過仅僅但错錯少断斷同])|[没沒]|ない|ません"
)
_FILLER = frozenset(
    """the and for are was were with that this these those not never cannot without from has have
    had does doesn don didn isn aren wasn won can could will would should but its you your our their
    they them she her his him who which what when where than then there into about also very just
    been being any all some such only did each because while after before over out""".split()  # noqa: SIM905
)
_OPPOSITES = (
    "increase decrease",
    "faster slower",
    "better worse",
    "more less",
    "higher lower",
    "enable disable",
    "safe unsafe",
    "required optional",
    "增加 减少",
    "提高 降低",
    "上升 下降",
    "増加 減少",
)
_FIRST_UNSPACED = "\u0e01"


@dataclass(frozen=True, slots=True)
class PageClaim:
    text: str
    source: str = ""  # as a link has it; nothing if the page does not say
    day: date | None = None
    kind: str = ""  # of mention, where a model judged that


@dataclass(frozen=True, slots=True)
class Conflict:
    severity: Severity
    one: PageClaim
    other: PageClaim


def claims_on(page: Note) -> list[PageClaim]:
    """Homie lists them under a heading for each source, and aethrom under Key Points."""
    found = []
    for part in sections(page.body, 2):
        if (is_sourced := part.title.startswith("From ")) or as_word(part.title) == "key-points":
            link = _LINK.search(part.title)
            source = link[1] if link else part.title.removeprefix("From ") * is_sourced
            day = find_day(part.title.rpartition("]]")[2]) or find_day(part.title)
            lines = zip(part.body.split("\n"), prose_lines(part.body), strict=True)
            for line, prose in lines:
                if bullet := _BULLET.match(prose):
                    found.append(_claim(bullet[1].strip(), _KIND.search(line), source, day))
    return found


def is_flagged(page: Note) -> bool:
    return bool(_FLAGGED.search(page.body))


def conflicts(claims: Sequence[PageClaim], subject: str) -> Iterator[Conflict]:
    """Claims of two sources on one matter, with only one negated, or with opposite terms."""
    name = content_words(subject)
    for one, other in combinations(claims[-MAX_CLAIMS:], 2):
        if one.source != other.source and (severity := conflict(one.text, other.text, name)):
            yield Conflict(severity, one, other)


def conflict(one: str, other: str, name: frozenset[str] = frozenset()) -> Severity | None:
    ours, theirs = content_words(one), content_words(other)
    # However long the subject's name is, it shows only once that the two are about one thing.
    if amount(ours & theirs - name) + bool(ours & theirs & name) < SHARED_WORDS:
        return None
    if bool(_NEGATION.search(one.lower())) != bool(_NEGATION.search(other.lower())):
        return "direct"
    pairs = map(content_words, _OPPOSITES)
    opposed = any(pair & (ours - theirs) and pair & (theirs - ours) for pair in pairs)
    return "tension" if opposed else None


@lru_cache(maxsize=MAX_CLAIMS * 4)
def content_words(text: str) -> frozenset[str]:
    """Chinese and Japanese have no spaces, so each pair of characters stands for a word."""
    words = re.findall(r"[^\W_]+", paired(text).casefold())
    return frozenset(
        word.removesuffix("s")
        for word in words
        if word not in _FILLER and len(word) >= (2 if word >= _FIRST_UNSPACED else 3)
    )


def amount(words: frozenset[str]) -> float:
    """Pairs of characters overlap, so two of them count as one word."""
    return sum(0.5 if word >= _FIRST_UNSPACED else 1 for word in words)


def _claim(text: str, kind: re.Match[str] | None, source: str, day: date | None) -> PageClaim:
    if cited := not source and _CITED.search(text):
        text, source, day = text[: cited.start()], cited[1], find_day(cited[2] or cited[1])
    return PageClaim(unescaped(text), source.strip(), day, kind[1] if kind else "")
