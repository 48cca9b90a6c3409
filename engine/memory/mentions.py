"""Later mentions of the things in an excerpt, so that an old figure is never shown alone."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import cache, lru_cache

from engine.memory.excerpts import Excerpt
from engine.memory.pool import Pool
from vault.fields import caseless, find_day
from vault.figures import amounts_in
from vault.index import words
from vault.index.survey import Latest, Place

RARE_ROWS, RARE_SHARE = 12, 0.002  # of the index: any word this rare may be what a figure is of
NAME_ROWS, NAME_SHARE = 60, 0.05  # a name may be commoner
NAMES, WORDS = 3, 3  # that are followed from each sentence, the rarest first
SENTENCES = 12  # with figures, in one excerpt
LOOKED_AT = 4  # of the newest notes with a word
CHAIN = 16  # mentions of one excerpt, with theirs in turn

_NAME = re.compile(r"(?<=[\w,;:|(\[] )[A-Z][\w&'’-]+|(?<=[(\[])[A-Z]\w+|[\u30a1-\u30fa\u30fc]{3,}")
_NUMERAL = re.compile(r"\d|[十百千万萬億亿]")
_NOT_A_FIGURE = re.compile(r"\[\[[^\[\]\n]*\]\]|\w+://\S+")
_SENTENCE = re.compile(r"\n|(?<=[。；])|(?<=[.!?]) ")


class Mentions:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        total = pool.survey.total
        self._rare = max(RARE_ROWS, RARE_SHARE * total)
        self._named = max(NAME_ROWS, NAME_SHARE * total)
        self._of_figures, self._newest = cache(self._figure_mentions), cache(self._newest_with)

    def after(self, excerpt: Excerpt) -> list[Excerpt]:
        """A mention may hold an old figure of its own, so those are followed in turn."""
        found = list(dict.fromkeys([excerpt, *self._news_of(excerpt)]))
        for each in found:
            found += (
                it for it in self._of_figures(each) if it not in found and len(found) <= CHAIN
            )
        return found[1:]

    def _news_of(self, excerpt: Excerpt) -> list[Excerpt]:
        """The latest on what its note is about, or else on the rarest name in it.

        A day's entry is an event. Only a figure in it can go out of date.
        """
        if find_day(excerpt.source.path):
            return []
        title = words.subjects(excerpt.source.note.stem)
        names = self._rarest(_names(excerpt.text), self._rare) + self._rarest(
            title * (len(title) == 1), self._named
        )
        found = (self._later(excerpt, name, of_figure=False) for name in names[:NAMES])
        return [it for each in found for it in each][:1]

    def _figure_mentions(self, excerpt: Excerpt) -> list[Excerpt]:
        """For each figure, the newest other that stands beside a name or a rare word of its own."""
        source, found = excerpt.source, list[Excerpt]()
        title = [] if find_day(source.path) else words.subjects(source.note.stem)
        for said in list(filter(has_figure, _SENTENCE.split(excerpt.text)))[:SENTENCES]:
            names = self._rarest(_names(said), self._named)[:NAMES]
            rare = self._rarest(words.subjects(said), self._rare)[:WORDS]
            for word in dict.fromkeys([*names, *rare, *self._rarest(title, self._rare)[:1]]):
                found += self._later(excerpt, word, of_figure=True, undated=word in names)
        return list(dict.fromkeys(found))

    def _rarest(self, candidates: Iterable[str], most: float) -> list[str]:
        counts = {
            word: len(self._pool.survey.rows(words.exact(word)))
            for word in candidates
            if len(word) > (2 if word.isascii() else 1) and not _NUMERAL.search(word)
        }
        return sorted(
            (it for it, n in counts.items() if 1 < n <= most), key=lambda it: (counts[it], it)
        )

    def _later(
        self, excerpt: Excerpt, word: str, *, of_figure: bool, undated: bool = False
    ) -> list[Excerpt]:
        """The newest mention, if there is one since. It may be further down the same note."""
        source = excerpt.source
        for (path, piece), day, text in self._newest(word):
            is_since = path == source.path or (day >= str(source.written or "") if day else undated)
            if is_since and _holds(text, word, of_figure):
                others = self._pool.excerpts([Place(path, piece)])
                later = (it for it in others if it.source is not source or it.start > excerpt.start)
                if found := [it for it in later if _holds(it.text, word, of_figure)]:
                    return found[-1:]
        return []

    def _newest_with(self, word: str) -> list[Latest]:
        return self._pool.survey.latest(words.exact(word), LOOKED_AT)


def has_figure(text: str, least: int = 10) -> bool:
    return bool(_NUMERAL.search(text)) and _largest(text) >= least


@lru_cache(maxsize=20_000)
def _largest(text: str) -> Decimal:
    """A year is no figure."""
    text = _NOT_A_FIGURE.sub("", text)
    amounts = amounts_in(text) if _NUMERAL.search(text) else ()
    return max(
        (max(it.values) for it in amounts if it.is_sum or max(it.values) < 1000), default=Decimal(0)
    )


def _names(text: str) -> list[str]:
    return words.subjects(" ".join(found)) if (found := _NAME.findall(text)) else []


def _holds(text: str, word: str, with_figure: bool) -> bool:
    """The index stems words, so any ending will do."""
    stem = word[: max(4, len(word) - 2)] if word.isascii() else word
    if stem not in (text := caseless(text)):
        return False
    return not with_figure or any(has_figure(line) for line in text.split("\n") if stem in line)
