"""Later mentions of the things in an excerpt, so that an old figure is never shown alone."""

import re
from collections.abc import Callable, Iterable
from decimal import Decimal
from functools import cache, lru_cache

from engine.memory.excerpts import Excerpt, Pool
from vault.dates import find_day
from vault.fields import caseless
from vault.figures import amounts_in
from vault.index import words
from vault.index.survey import Latest, PiecePlace

RARE_ROWS, RARE_SHARE = 12, 0.002  # of the index: any word this rare may be what a figure is of
NAME_ROWS, NAME_SHARE = 60, 0.05  # a name may be commoner
NAMES, WORDS = 3, 3  # that are followed from each sentence, the rarest first
CHANGED = 6  # words of a statement with no figure that are followed
SENTENCES = 12  # with figures, in one excerpt
LOOKED_AT = 4  # of the newest notes with a word
CHAIN = 16  # mentions of one excerpt, with theirs in turn

_NAME = re.compile(r"(?<=[\w,;:|(\[] )[A-Z][\w&'’-]+|(?<=[(\[])[A-Z]\w+|[\u30a1-\u30fa\u30fc]{3,}")
_NUMERAL = re.compile(r"\d|[十百千万萬億亿]")
_NOT_A_FIGURE = re.compile(r"\[\[[^\[\]\n]*\]\]|\w+://\S+")
_SENTENCE = re.compile(r"\n|(?<=[。；])|(?<=[.!?]) ")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b|[我私僕]")
_CHANGE = re.compile(
    r"\b(?:now|no longer|no more|any ?more|(?:is|are|was) (?:over|off|back|gone)|from next|instead"
    r"|turns out|after all|ended|stopped|changed|moved|cancell?ed|withdr\w+|dropped|quit|lost)\b"
    r"|现在|不再|改|取消|结束|停|没了|もう|今は|なった|なくな|変わ|変更|終わ|やめ|辞め|中止"
    r"|撤[回销]|作废|算了|白紙|取り消|なかったこと"
)

Tells = Callable[[str], object]  # whether a line with the word in it is news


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
        """The latest on what its note is about, and on any rare word of it that has since changed.

        A day's entry is an event. Only a figure in it can go out of date.
        """
        source = excerpt.source
        if find_day(source.path):
            return []
        title = words.subjects(source.note.stem)
        names = self._rarest(_names(excerpt.text), self._rare)
        names += self._rarest(title, self._named) if len(title) == 1 else []
        news = [it for name in names[:NAMES] for it in self._later(excerpt, name, bool)]
        is_about_them = source.is_all([excerpt]) or _FIRST_PERSON.search(excerpt.text)
        rare = self._rarest(words.subjects(excerpt.text), self._rare) if is_about_them else []
        changes = [
            it for word in rare[:CHANGED] for it in self._later(excerpt, word, _CHANGE.search)
        ]
        return news[:1] + sorted(changes, key=changes.count, reverse=True)[:1]

    def _figure_mentions(self, excerpt: Excerpt) -> list[Excerpt]:
        """For each figure, the newest other that stands beside a name or a rare word of its own."""
        source, found = excerpt.source, list[Excerpt]()
        title = [] if find_day(source.path) else words.subjects(source.note.stem)
        for said in list(filter(has_figure, _SENTENCE.split(excerpt.text)))[:SENTENCES]:
            names = self._rarest(_names(said), self._named)[:NAMES]
            rare = self._rarest(words.subjects(said), self._rare)[:WORDS]
            for word in dict.fromkeys([*names, *rare, *self._rarest(title, self._rare)[:1]]):
                found += self._later(excerpt, word, has_figure, undated=word in names)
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
        self, excerpt: Excerpt, word: str, tells: Tells, *, undated: bool = False
    ) -> list[Excerpt]:
        """The newest mention, if there is one since. It may be further down the same note."""
        source = excerpt.source
        for (path, piece), day, text in self._newest(word):
            is_since = path == source.path or (day >= str(source.written or "") if day else undated)
            if is_since and _holds(text, word, tells):
                there = self._pool.excerpts([PiecePlace(path, piece)])
                others = (it for it in there if it.source is source or not it.source.is_clipped)
                later = (it for it in others if it.source is not source or it.start > excerpt.start)
                if found := [it for it in later if _holds(it.text, word, tells)]:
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


def _holds(text: str, word: str, tells: Tells) -> bool:
    """The index stems words, so any ending will do."""
    stem = word[: max(4, len(word) - 2)] if word.isascii() else caseless(words.unmarked(word))
    return stem in (text := caseless(words.unmarked(text))) and any(
        tells(line) for line in text.split("\n") if stem in line
    )
