"""Checks on a model's text: how far it overlaps another, and whether it holds personal data."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from engine.agents.brief import Passages
from engine.rules.approvals.drafts import redact
from engine.workspace.guards.details import details
from engine.workspace.text import later, printable, tr
from engine.workspace.workspace import Workspace
from vault.fields import as_word
from vault.index.words import MAX_TERMS, long_tokens, tokens

SAME = 0.7  # the overlap at which two texts say one thing
QUOTE_WORDS = 3  # a shorter quote could be found anywhere


def overlap(one: str, other: str) -> float:
    """The part of the larger vocabulary that both have."""
    ours, theirs = _vocabulary(one), _vocabulary(other)
    return len(ours & theirs) / max(len(ours), len(theirs), 1)


def keywords(text: str) -> str:
    telling = Counter(long_tokens(text))
    return " ".join(word for word, _ in telling.most_common(MAX_TERMS))


class SessionText:
    """A text against which a model's claims about it are checked."""

    def __init__(self, text: str) -> None:
        self._text = _flat(text)
        self._words = set(tokens(text))

    @classmethod
    def of(cls, passages: Passages) -> "SessionText":
        return cls("\n".join(passage.text for passage in passages))

    def evidence(self, quotes: Iterable[str]) -> int:
        """How many of the quotes are really there, each in a place and in words of its own."""
        found: dict[str, range] = {}
        for quote in map(_flat, quotes):
            at = self._text.find(quote)
            span = range(at, at + len(quote))
            repeats = any(
                overlap(quote, other) >= SAME or (span.start < its.stop and its.start < span.stop)
                for other, its in found.items()
            )
            if at >= 0 and len(tokens(quote)) >= QUOTE_WORDS and not repeats:
                found[quote] = span
        return len(found)

    def says(self, claim: str) -> bool:
        claimed = set(tokens(claim))
        return len(claimed & self._words) / max(len(claimed), 1) >= SAME

    def mentions(self, names: Iterable[str]) -> int:
        """Longer names are tried first, so that an alias inside a name is not counted again."""
        present = {name for name in map(as_word, names) if name[1:] and name in self._text}
        longest_first = sorted(present, key=len, reverse=True)
        pattern = rf"(?<![a-z\d])(?:{'|'.join(map(re.escape, longest_first))})s?(?![a-z\d])"
        return len(re.findall(pattern, self._text)) if present else 0


@lru_cache(maxsize=64)  # each item of an inbox is compared with every other
def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(tokens(text))


def _flat(text: str) -> str:
    # Not through the cache, which is for keys and would keep a whole session alive.
    return as_word.__wrapped__(text)


_KINDS = {
    "amount": later("an amount of money"),
    "email": later("an email address"),
    "number": later("a phone or account number"),
    "phone": later("a phone or account number"),
    "bank-account": later("a phone or account number"),
    "address": later("a postal address"),
    "relative": later("a relative"),
    "name": later("your name"),
}
_NAME_LINE = re.compile(r"^\W*(?:name|姓名|名前)\W*[:：][* ]*(.+)", re.IGNORECASE | re.MULTILINE)
_NO_NAME = re.compile(r"\b(?:user|about|profile|goals)\b", re.IGNORECASE)


def owner_names(workspace: Workspace) -> list[str]:
    """In whole and in part. They are only compared with, so a private profile counts too."""
    names = []
    for note in filter(None, map(workspace.tree.note, workspace.layout.profile_paths())):
        names += [note.title, note.fields.text("name"), *_NAME_LINE.findall(note.body)]
    parts = (re.findall(r"[^\W\d_]{2,}", name) for name in names if not _NO_NAME.search(name))
    return [part for each in parts for part in each if len(part) > 2 or not part.isascii()]


def personal_data(text: str, owner: Iterable[str]) -> str | None:
    """What kind it is. Never the data itself, since the answer goes into a session's summary."""
    if redact(text) != printable(text):
        return tr("a secret")
    found = details(normalize("NFKC", text), strict=True, owner=owner)
    return next((tr(_KINDS[it.category]) for it in found if it.category in _KINDS), None)
