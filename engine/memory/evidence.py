"""Evidence for a decision: the passages that each of several advisers would look for.

A question's own words seldom find what decides it. So each topic has standing searches, and what
they find competes for the topic's room with what the question, its links and the calendar find.
"""

import heapq
import math
import re
import sqlite3
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from itertools import groupby, pairwise

from engine.memory.excerpts import EvidenceNote, Excerpt, Pool, is_derived, match
from engine.memory.mentions import Mentions, has_figure
from engine.memory.recall import Recalled, linked_with, masked_part, recall
from engine.workspace.guards.inbound import reads_as_instruction
from engine.workspace.guards.secrets import mask
from engine.workspace.settings import all_keys
from engine.workspace.text import printable
from engine.workspace.workspace import Workspace
from vault.dates import find_day
from vault.figures import MONTHS, days_in
from vault.index import words
from vault.index.survey import PiecePlace, Survey
from vault.notes import Note

ABOUT = 8  # notes about the decision
HOP = 0.9  # of the closeness of the note that links to it
SHORTLIST = 0.55  # words of notes that are read for a topic, for each byte of its room
HUBS = 20
LARGE_SUM = 1000
SMALL_VAULT = 150  # notes. Up to so many, every one is in the running
COMING_DAYS, EACH_MONTH = 200, 20  # how far ahead, and how many notes are read for each month
COMMON_SHARE = 0.3  # of the room, at most, for what every topic is shown
DERIVED_WEIGHT, DERIVED_SHARE = 0.3, 0.15  # for logs, reports and whatever a model wrote
CLIPPED_WEIGHT = 0.3  # for a web page that has nothing to do with the question
HEADER_BYTES = 24  # beside a note's path
USUAL_BYTES = 300  # an excerpt of this size counts for half of what a very short one does
TIRING = 0.7  # a word's weight, for each time that it has been covered
HALF_LIFE = 365  # days, after which a dated note has lost half of what being recent adds
LEAST = 0.03  # anything worth less is not sent, though there be room

_MAY_BE_DATED = re.compile(rf"(?m)^.*?(?:20\d\d|月|{'|'.join(it[:3].title() for it in MONTHS)}).*")
_DONE = re.compile(r"\W*\[[xX-]\]")


@dataclass(frozen=True, slots=True)
class Topic:
    terms: Sequence[str]
    room: int  # bytes, with what every topic is shown
    likes_figures: bool = False


@dataclass(frozen=True, slots=True)
class Evidence:
    """Each list is best first."""

    common: list[Recalled]
    own: dict[str, list[Recalled]]


def evidence(
    workspace: Workspace,
    question: str,
    topics: Mapping[str, Topic],
    *,
    stakes: Sequence[str] = (),
    leads: Mapping[str, float] = {},
    sent: Collection[str] = (),
    admits: Callable[[Note], bool] = lambda _: True,
    by_meaning: bool = True,
) -> Evidence:
    """The index must be up to date. `stakes` are words that matter to every topic.

    `leads` are notes known to be close to the question, from 0 to 1. Those `sent` are left out.
    """

    def is_wanted(it: Recalled) -> bool:
        note = workspace.tree.note(it.path)
        return bool(note and admits(note) and not is_derived(note, workspace.tree))

    about = recall(
        workspace,
        question,
        limit=ABOUT,
        skip=lambda it: not is_wanted(it),
        catch_up=False,
        by_meaning=by_meaning,
    )
    close = {it.path: rank**-0.3 for rank, it in enumerate(about, start=1)}
    close |= {path: max(share, close.get(path, 0)) for path, share in leads.items()}
    for path, share in list(close.items()):
        for other in linked_with(workspace, path):
            close[other] = max(close.get(other, 0), HOP * share)

    def gather(db: sqlite3.Connection) -> Evidence:
        pool = Pool(workspace, Survey(db), lambda it: it.path not in sent and admits(it))
        return _Gathering(pool, question, topics, stakes, close).evidence()

    return workspace.index.using(gather)


class _Gathering:
    def __init__(
        self,
        pool: Pool,
        question: str,
        topics: Mapping[str, Topic],
        stakes: Sequence[str],
        close: Mapping[str, float],
    ) -> None:
        survey, self._topics, self._close = pool.survey, topics, close
        self._today = pool.workspace.today()
        self._asked = survey.rarities(words.subjects(question)[: words.MAX_TERMS])
        self._stakes = survey.rarities(stakes)
        self._terms = {name: survey.rarities(topic.terms) for name, topic in topics.items()}
        self._hubs, self._mentions = survey.hubs(HUBS), Mentions(pool)
        named = (it for month in _months(self._today) for it in survey.latest(month, EACH_MONTH))
        coming = [it.place for it in {*named} if _coming(it.text, find_day(it.day), self._today)]
        self._all = survey.everything(SMALL_VAULT)
        places = [*map(PiecePlace, (*close, *self._hubs)), *self._all, *sorted(coming)]
        size = int(SHORTLIST * min(topic.room for topic in topics.values()))
        places += survey.best(self._asked, size // 4) + survey.best(self._stakes, size // 2)
        for name, terms in self._terms.items():
            places += survey.best(terms, int(SHORTLIST * topics[name].room))
        self._dated = {path for path, _ in coming}
        self._excerpts = pool.excerpts(places)
        match(self._excerpts, {*self._asked, *self._stakes}.union(*self._terms.values()))
        self._weight = cache(self._weigh)

    def evidence(self) -> Evidence:
        least = min(topic.room for topic in self._topics.values())
        common = _Choice(self._mentions)
        if self._all and common.cost(self._excerpts) <= least:
            common.take(
                sorted(self._excerpts, key=lambda it: (it.source.day or date.min, it.source.path))
            )
        else:
            about = [it for it in self._excerpts if it.source.path in self._close]
            common.fill(about, lambda it, _: self._for_all(it), int(COMMON_SHARE * least))
        own = {}
        for name, topic in self._topics.items():
            choice = _Choice(self._mentions, common)
            choice.fill(self._excerpts, self._valuer(name), topic.room)
            own[name] = choice.passages()
        return Evidence(common.passages(), own)

    def _for_all(self, excerpt: Excerpt) -> float:
        asked = _matched(excerpt, self._asked, {}) + _matched(excerpt, self._stakes, {}) / 2
        is_opening = excerpt.start == 0
        return self._close.get(excerpt.source.path, 0) * (is_opening + min(asked, 1))

    def _valuer(self, name: str) -> Callable[[Excerpt, Mapping[str, int]], float]:
        terms, likes_figures = self._terms[name], self._topics[name].likes_figures

        def value(excerpt: Excerpt, covered: Mapping[str, int]) -> float:
            own, (factor, bonus) = _matched(excerpt, terms, covered), self._weight(excerpt)
            if likes_figures and has_figure(excerpt.text):
                own = 1.3 * own + 0.7 * has_figure(excerpt.text, LARGE_SUM)
            return factor * (own + bonus * (0.3 + min(own, 0.7)))

        return value

    def _weigh(self, excerpt: Excerpt) -> tuple[float, float]:
        """What its note is worth, and what it has that any topic would care about."""
        source = excerpt.source
        age = (self._today - source.day).days if source.day else 0
        factor = 0.5 + 0.5 * 0.5 ** (max(0, age) / HALF_LIFE)
        factor *= 1 + self._close.get(source.path, 0)
        factor *= DERIVED_WEIGHT if source.is_derived else 1
        # Another's essay is full of an adviser's words, and a small model quotes it as a fact.
        factor *= CLIPPED_WEIGHT if source.is_clipped and source.path not in self._close else 1
        links = self._hubs.get(source.path, 0)
        bonus = _matched(excerpt, self._asked, {}) / 2 + _matched(excerpt, self._stakes, {})
        if source.path in self._dated:
            bonus += 2 * _coming(excerpt.text, source.written, self._today)
        return factor, bonus + 2 * links / (links + 10)


class _Choice:
    """Excerpts taken for one room, each marked down by how much it repeats those before it."""

    def __init__(self, mentions: Mentions, common: "_Choice | None" = None) -> None:
        self._mentions, self._taken = mentions, list[Excerpt]()
        self._have: set[Excerpt] = {*common._have} if common else set()
        self._pairs: set[tuple[str, str]] = {*common._pairs} if common else set()
        self._used: int = common._used if common else 0
        self._covered: Counter[str] = Counter()
        self._derived, self._updates = 0, set[Excerpt]()

    def cost(self, excerpts: Collection[Excerpt]) -> int:
        new = {it.source for it in excerpts} - {it.source for it in self._taken}
        headers = sum(len(it.path.encode()) + HEADER_BYTES for it in new)
        return headers + sum(it.size + 2 for it in excerpts)

    def take(self, excerpts: Sequence[Excerpt]) -> None:
        self._used += self.cost(excerpts)
        self._taken += excerpts
        self._have.update(excerpts)
        for each in excerpts:
            self._pairs |= _pairs(each)
            self._covered.update(set().union(*each.held))

    def fill(
        self,
        excerpts: Iterable[Excerpt],
        value: Callable[[Excerpt, Mapping[str, int]], float],
        room: int,
    ) -> None:
        """A worth can only fall as more is taken, so only the best is ever worked out again."""

        def worth(excerpt: Excerpt) -> float:
            return value(excerpt, self._covered) / (1 + excerpt.size / USUAL_BYTES)

        queue = [(-worth(it), n, it) for n, it in enumerate(excerpts) if it not in self._have]
        heapq.heapify(queue)
        while queue and -queue[0][0] >= LEAST and room - self._used > 3 * HEADER_BYTES:
            _, n, excerpt = heapq.heappop(queue)
            if excerpt in self._have or self._used + excerpt.size > room:
                continue
            pairs = _pairs(excerpt)
            now = worth(excerpt) * (len(pairs - self._pairs) / (len(pairs) or 1)) ** 2
            if now < LEAST or (queue and now < -queue[0][0]):
                heapq.heappush(queue, (-now, n, excerpt))
                continue
            later = [it for it in self._mentions.after(excerpt) if it not in self._have]
            cost = self.cost(bundle := [excerpt, *later])
            derived = self._derived + cost * excerpt.source.is_derived
            if self._used + cost <= room and derived <= DERIVED_SHARE * room:
                self.take(bundle)
                self._derived = derived
                self._updates.update(later)

    def passages(self) -> list[Recalled]:
        by_source: dict[EvidenceNote, list[Excerpt]] = {}
        for each in self._taken:
            if _shown(each):
                by_source.setdefault(each.source, []).append(each)
        return [
            replace(_joined(source, excerpts), is_update=excerpts[0] in self._updates)
            for source, excerpts in by_source.items()
        ]


def _matched(excerpt: Excerpt, weights: Mapping[str, float], covered: Mapping[str, int]) -> float:
    """Its best block counts in full, and the other blocks and its note's name for less."""

    def total(phrases: set[str]) -> float:
        if not (held := [it for it in phrases if it in weights]):
            return 0
        found = sorted([weights[it] * TIRING ** covered.get(it, 0) for it in held], reverse=True)
        return sum([it / math.sqrt(n) for n, it in enumerate(found, start=1)])

    blocks = list(map(total, excerpt.held))
    return 0.8 * max(blocks) + 0.2 * sum(blocks) + 0.5 * total(excerpt.source.named)


def _pairs(excerpt: Excerpt) -> set[tuple[str, str]]:
    if excerpt.pairs is None:
        said = words.WORD.findall(excerpt.text.casefold())
        excerpt.pairs = set(pairwise(["", *(it for it in said if not it.isdigit())]))
    return excerpt.pairs


def _shown(excerpt: Excerpt) -> str:
    """Nothing, if it is worded as an order to a model."""
    if excerpt.shown is None:
        source = excerpt.source
        text = printable(masked_part(source.text, excerpt.start, excerpt.text)).strip()
        is_order = reads_as_instruction(f"{source.note.title}\n{excerpt.caption}\n{text}")
        excerpt.shown = "" if is_order else text
    return excerpt.shown


def _joined(source: EvidenceNote, excerpts: list[Excerpt]) -> Recalled:
    lines, caption, end = list[str](), "", 0
    for each in sorted(excerpts, key=lambda it: it.start):
        lines += ["…"] if lines and each.start > end else []
        is_told = each.caption == caption or each.caption in "\n".join(lines)
        lines += [] if is_told else [printable(mask(each.caption, all_keys()))]
        lines.append(_shown(each))
        caption, end = each.caption, each.start + len(each.text)
    text = "\n".join(filter(None, lines))
    return Recalled(
        source.path, text, 1, source.note.title, source.day, not source.is_all(excerpts)
    )


def _months(today: date) -> Iterator[str]:
    """Queries for each coming month: with its year, and as it is written without one."""
    days = [today + timedelta(n) for n in range(COMING_DAYS)]
    for (year, month), its in groupby(days, lambda it: (it.year, it.month)):
        name = MONTHS[month - 1]
        han = "十" * (month > 9) + " 一二三四五六七八九"[month % 10].strip()
        if (year, month) == (today.year, today.month):  # or its past days would fill the list
            yield " OR ".join(f'"{it:%Y %m %d}" OR "{it:%d %m %Y}"' for it in its)
        else:
            yield f'"{year} {month:02}" OR "{year} {month}" OR "{month:02} {year}"'
        yield f'"{name}" OR "{name[:3]} {year}" OR "{month} 月"* OR {words.exact(f"{han}月")}'


def _coming(text: str, written: date | None, today: date) -> float:
    """1 if it names a day in the coming months, and less if the year has to be guessed."""
    best = float(bool(written and today < written <= today + timedelta(COMING_DAYS)))
    for line in _MAY_BE_DATED.findall(text):
        for each in () if _DONE.match(line) else days_in(line):
            day = each.next_from(written or today)
            if day and today <= day <= today + timedelta(COMING_DAYS) and day != written:
                best = max(best, 1 if each.year else 0.7 if written else 0.4)
    return best
