"""Ranking notes for a question.

The index shortlists. The shortlist is then scored as whole notes, passage by passage and by
meaning, and those scores are fused. Only the shortlist is ever searched by passage, so passages
cost the index nothing.
"""

import json
import math
import sqlite3
from bisect import bisect
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import date
from itertools import accumulate, pairwise, product
from typing import Protocol

from vault.index import words
from vault.index.database import TITLE_WEIGHT, TOKENIZER
from vault.index.days import Span, span_in
from vault.index.standing import NoteRank
from vault.index.words import BETWEEN, WINDOW

SHORTLIST = 30
MAX_RANKED = 1000  # rows that the index ranks, unless the rarest word alone is in more
K1, B = 1.2, 0.75  # BM25's usual constants
NOTE_WEIGHT = PASSAGE_WEIGHT = MEANING_WEIGHT = 1.0
PAIR_WEIGHT = 0.5  # two words side by side as they were asked, against one word
DATE_BOOST = 1.0  # standard deviations, for a note from the days asked about
DATE_HALF_LIFE = 7  # days after them: things are written down once they have happened
HUB_BOOST, HUB_LINKS = 0.2, 10  # the most that backlinks add, and how many earn half of it
MINOR_WEIGHT = 0.4  # for any note of less than ordinary standing
TELLING_WORDS = 3  # a passage with this many of a question's rarest words answers it in full
MEANING_FLOOR = 0.35  # a lower cosine says nothing
DATED_STRENGTH = 0.5  # of a note from the days asked about, whatever its words

Place = tuple[int, int]  # a file's id, and the number of a part's first piece


class Nearness(Protocol):
    """How near in meaning the embedded parts are to one question."""

    def nearest(self, limit: int) -> list[Place]: ...

    def of(self, place: Place) -> tuple[float, int] | None:
        """The cosine of the part's nearest passage, and the piece that starts it."""


@dataclass(frozen=True, slots=True)
class RankingQuery:
    text: str
    today: date
    within: tuple[str, ...] = ("*",)  # globs
    least: NoteRank = NoteRank.UNACCEPTED
    among: str | None = None  # the ids of the only files to rank, as JSON
    is_minor: Callable[[str], bool] = lambda _: False  # besides those of a low standing


@dataclass(frozen=True, slots=True)
class Match:
    path: str
    title: str
    score: float  # 0 to 1, against the other matches
    strength: float  # 0 to 1, whatever else matched: how much of the question it answers
    at: int  # the piece that its best passage starts at


@dataclass(slots=True)
class _Part:
    file: int
    start: int
    path: str
    title: str
    standing: int
    day: str | None
    backlinks: int
    names: str
    body: str
    # The phrases in its title, and those in each of its pieces.
    named: set[str] = field(default_factory=set)
    held: list[set[str]] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)

    @property
    def weight(self) -> float:
        if self.standing < NoteRank.ORDINARY:
            return MINOR_WEIGHT
        return 1 + HUB_BOOST * self.backlinks / (self.backlinks + HUB_LINKS)

    @property
    def windows(self) -> list[int]:
        """Where each passage with a match starts, or else the first."""
        starts = range(max(1, len(self.held) - WINDOW + 1))
        return [at for at in starts if any(self.held[at : at + WINDOW])] or [0]


def rank(
    db: sqlite3.Connection, question: RankingQuery, limit: int, nearness: Nearness | None
) -> list[Match]:
    """Best first. A note need not share every word with the question, or any."""
    asked, span = words.telling(question.text), span_in(question.text, question.today)
    phrases = list(map(_any, asked))
    (total,) = db.execute("SELECT count(*) FROM parts").fetchone()
    counts = {
        phrase: db.execute("SELECT count(*) FROM words(?)", (phrase,)).fetchone()[0]
        for phrase in phrases
    }
    room = max(limit, SHORTLIST)
    query = _query(counts, total if question.among else max(room, MAX_RANKED), total)
    chosen = _shortlist(db, question, query, span, room)
    # Where words can fill the room, only the very nearest in meaning could displace a match.
    nearest = nearness.nearest(max(room // 3, room - sum(counts.values()))) if nearness else []
    if not (parts := _parts(db, question, chosen, nearest)):
        return []

    # Not FTS5's own: it gives a word that is in half of the notes no weight at all.
    rarity = {it: math.log((total + 1) / (max(n, 1) + 0.5)) for it, n in counts.items()}
    weights = rarity | {
        _any(map(" + ".join, product(*forms))): PAIR_WEIGHT * (rarity[first] + rarity[second]) / 2
        for forms, (first, second) in zip(pairwise(asked), pairwise(phrases), strict=True)
        if counts[first] and counts[second]
    }
    _locate([it for it in weights if counts.get(it) != 0], parts)
    whole, passages = _note_scores(parts, weights), _passage_scores(parts, weights)
    meanings = [nearness.of((part.file, part.start)) if nearness else None for part in parts]

    # Notes that were not shortlisted count as zeros, or two close scores would seem far apart.
    unlisted = max(0, min(total, SHORTLIST) - len(parts))
    # Even unrelated texts have some cosine, and a weight must scale only what is above that.
    least = min((it[0] for it in meanings if it), default=0)
    signals = (
        (NOTE_WEIGHT, _standardised(parts, whole, unlisted)),
        (PASSAGE_WEIGHT, _standardised(parts, [score for score, _ in passages], unlisted)),
        (MEANING_WEIGHT, _standardised(parts, [it and it[0] - least for it in meanings], 0)),
    )
    enough = sum(sorted(rarity.values())[-TELLING_WORDS:])
    matches = []
    for n, part in enumerate(parts):
        at, timely = passages[n][1], _timeliness(part.day, span)
        found = part.named.union(*part.held[at : at + WINDOW])
        strength = sum(rarity.get(it, 0) for it in found) / enough if found else 0
        cosine, meant = meanings[n] or (0, 0)
        if cosine >= max(MEANING_FLOOR, strength):
            strength, at = cosine, meant - part.start
        if strength or timely == 1:
            strength = min(1, max(strength, DATED_STRENGTH * timely))
            # A note that is not embedded, being private or new, is judged on its words alone.
            known = [(weight, z) for weight, scores in signals if (z := scores[n]) is not None]
            fused = sum(weight * z for weight, z in known) / sum(weight for weight, _ in known)
            score = 1 / (1 + math.exp(-fused - DATE_BOOST * timely))
            matches.append(Match(part.path, part.title, score, strength, part.start + at))
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda it: (-it.score, it.path, it.at)):
        best.setdefault(match.path, match)
    return list(best.values())[:limit]


def listed(db: sqlite3.Connection, question: RankingQuery, limit: int) -> list[Match]:
    """For a query of filters alone: the files `among`, in that order."""
    allowed, values = _allowed(replace(question, among=None))
    sql = f"""SELECT files.path, title, standing FROM json_each(:ids) AS ids
              CROSS JOIN files ON files.id = ids.value WHERE {allowed}"""
    rows = db.execute(sql, values | {"ids": question.among}).fetchall()
    rows.sort(key=lambda row: row[2] < NoteRank.ORDINARY or question.is_minor(row[0]))
    return [Match(path, title, 1, 1, 0) for path, title, _ in rows[:limit]]


def _any(phrases: Iterable[str]) -> str:
    return f"({' OR '.join(phrases)})"


def _allowed(question: RankingQuery) -> tuple[str, dict[str, object]]:
    """A condition on `files`, and its values."""
    allowed = "standing >= :least"
    if question.within != ("*",):
        allowed += " AND EXISTS (SELECT 1 FROM json_each(:within) AS globs"
        allowed += " WHERE files.path GLOB globs.value)"
    if question.among:
        allowed += " AND files.id IN (SELECT value FROM json_each(:among))"
    within = json.dumps(question.within)
    return allowed, {"within": within, "least": question.least, "among": question.among}


def _shortlist(
    db: sqlite3.Connection, question: RankingQuery, query: str, span: Span | None, room: int
) -> list[int]:
    """The best rows by their words, and those from the days named."""
    (allowed, values), (first, last) = _allowed(question), map(str, span or ("", ""))
    sql = f"""
        SELECT * FROM (
            SELECT parts.id FROM words(:query)
            JOIN parts ON parts.id = words.rowid JOIN files ON files.id = file WHERE {allowed}
            ORDER BY bm25(words, {TITLE_WEIGHT}, 1)
                * CASE standing WHEN {NoteRank.ORDINARY} THEN 1 ELSE {MINOR_WEIGHT} END
            LIMIT :room)
        UNION SELECT * FROM (
            SELECT parts.id FROM files JOIN parts ON file = files.id
            WHERE day BETWEEN :first AND :last AND {allowed}
            ORDER BY standing DESC, day DESC LIMIT :room / 3)"""
    values |= {"query": query, "room": room, "first": first, "last": last}
    return [row for (row,) in db.execute(sql, values)]


def _parts(
    db: sqlite3.Connection, question: RankingQuery, rows: list[int], nearest: Sequence[Place]
) -> list[_Part]:
    allowed, values = _allowed(question)
    sql = f"""
        WITH chosen AS (
            SELECT value AS id FROM json_each(:rows)
            UNION SELECT parts.id FROM json_each(:nearest) JOIN parts
                ON file = json_extract(value, '$[0]') AND start = json_extract(value, '$[1]'))
        SELECT file, start, path, files.title, standing, day,
            (SELECT count(*) FROM links WHERE links.name = files.name), words.title, body
        FROM chosen CROSS JOIN parts USING (id) CROSS JOIN files ON files.id = file
        CROSS JOIN words ON words.rowid = parts.id WHERE {allowed}"""
    values |= {"rows": json.dumps(rows), "nearest": json.dumps(nearest)}
    parts = [_Part(*row) for row in db.execute(sql, values)]
    for part in filter(lambda it: question.is_minor(it.path), parts):
        part.standing = min(part.standing, NoteRank.DERIVED)
    return parts


def _query(counts: Mapping[str, int], most: int, total: int) -> str:
    """Ranking costs by the row, so in a large vault a row must hold one of the rarer words."""
    present = sorted(filter(counts.get, counts), key=counts.__getitem__)
    rare = max(1, bisect(list(accumulate(map(counts.__getitem__, present))), most))
    either = " OR ".join(present[:rare]) or '""'
    # FTS5 would give a commoner word no weight.
    if others := " OR ".join(it for it in present[rare:] if counts[it] < total / 2):
        return f"({either}) AND ({either} OR {others})"
    return either


def _locate(phrases: Iterable[str], parts: Sequence[_Part]) -> None:
    """Note which pieces hold each phrase."""
    texts, holders = [], []
    for part in parts:
        cut = part.body.split(BETWEEN)
        part.held, part.sizes = [set() for _ in cut], [len(piece) + 1 for piece in cut]
        texts += [part.names, *cut]
        holders += [part.named, *part.held]
    for holder, held in zip(holders, held_in(texts, phrases), strict=True):
        holder |= held


def held_in(texts: Sequence[str], phrases: Iterable[str]) -> list[set[str]]:
    """The phrases in each text. FTS5 is asked, so that words are stemmed as indexed."""
    held: list[set[str]] = [set() for _ in texts]
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute(
            f"CREATE VIRTUAL TABLE cut USING fts5(text, content='', columnsize=0, {TOKENIZER})"
        )
        db.executemany("INSERT INTO cut (rowid, text) VALUES (?, ?)", enumerate(texts))
        db.commit()
        sql = "SELECT value, cut.rowid FROM json_each(?) CROSS JOIN cut(value)"
        for phrase, row in db.execute(sql, (json.dumps([*phrases]),)):
            held[row].add(phrase)
    return held


def _note_scores(parts: Sequence[_Part], weights: Mapping[str, float]) -> list[float]:
    usual = sum(sum(part.sizes) for part in parts) / len(parts)
    return [
        _bm25([*part.held, *[part.named] * TITLE_WEIGHT], sum(part.sizes) / usual, weights)
        for part in parts
    ]


def _passage_scores(
    parts: Sequence[_Part], weights: Mapping[str, float]
) -> list[tuple[float, int]]:
    """Each part's best score, and where that passage starts. A title belongs to every passage."""
    sizes = [size for part in parts for size in part.sizes]
    usual = WINDOW * sum(sizes) / len(sizes)

    def scored(part: _Part, at: int) -> tuple[float, int]:
        held, size = part.held[at : at + WINDOW], sum(part.sizes[at : at + WINDOW])
        return _bm25([part.named, *held], size / usual, weights), at

    return [max((scored(part, at) for at in part.windows), key=lambda it: it[0]) for part in parts]


def _bm25(held: Sequence[set[str]], length: float, weights: Mapping[str, float]) -> float:
    """A word counts once for each piece that holds it. `length` is 1 for an average text."""
    damping = K1 * (1 - B + B * length)
    found = [phrase for piece in held for phrase in piece]
    # Summed exactly, since the order of a set differs between processes and would break ties.
    return math.fsum([weights[phrase] / (found.count(phrase) + damping) for phrase in found])


def _standardised(
    parts: Sequence[_Part], scores: Sequence[float | None], zeros: int
) -> list[float | None]:
    weighed = [score and score * part.weight for score, part in zip(scores, parts, strict=True)]
    known = [score for score in weighed if score is not None] + [0] * zeros
    mean = sum(known) / (len(known) or 1)
    spread = math.sqrt(sum((score - mean) ** 2 for score in known) / (len(known) or 1)) or 1
    return [None if score is None else (score - mean) / spread for score in weighed]


def _timeliness(day: str | None, span: Span | None) -> float:
    if not (day and span) or (written := date.fromisoformat(day)) < span[0]:
        return 0
    return math.pow(0.5, max(0, (written - span[1]).days) / DATE_HALF_LIFE)
