"""Asking the index about hundreds of words at once.

A query that long would have FTS5 weigh every word against every row. Here each word's rows are
read once, and a word that is in too many of them to tell anything is not read at all.
"""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from vault.index import words
from vault.index.standing import NoteRank

COMMON = 1000  # rows. A word that is in more finds no notes, though it counts in those found
USUAL_WORDS = 60  # in a row. A longer one needs more matches to rank as high
SHORT_WORDS = 200
WEIGHED = 8  # for every so many words wanted, a row has its length looked up
OPENING = 30  # words, which take as long to read as a file takes to open


class PiecePlace(NamedTuple):
    path: str
    piece: int = 0  # where the part that matched begins


class Latest(NamedTuple):
    place: PiecePlace
    day: str
    text: str  # as it was indexed, which saves opening a file that is of no use


class Survey:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._rows: dict[str, list[int]] = {}
        (self.total,) = db.execute("SELECT count(*) FROM parts").fetchone()
        db.execute("CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, words, row)")
        han = "SELECT 1 FROM vocabulary WHERE term >= '\u3041' AND term < '\ua000' LIMIT 1"
        self._has_unspaced = bool(db.execute(han).fetchone())

    def rarities(self, terms: Iterable[str]) -> dict[str, float]:
        """Each term that some note holds, as a phrase, from near 0 up to 1 if only one does."""
        phrases = (words.exact(it) for it in terms if self._has_unspaced or it < "\u3041")
        counts = {phrase: len(rows) for phrase, rows in self._read(list(phrases)).items()}
        most = math.log(self.total + 1)
        return {it: math.log((self.total + 1) / n) / most for it, n in counts.items() if n}

    def rows(self, phrase: str) -> list[int]:
        """Up to one more than `COMMON`."""
        return self._rows[phrase] if phrase in self._rows else self._read([phrase])[phrase]

    def _read(self, phrases: list[str]) -> dict[str, list[int]]:
        sql = f"""SELECT value, (SELECT json_group_array(rowid) FROM (
                      SELECT rowid FROM words(value) LIMIT {COMMON + 1})) FROM json_each(?)"""
        new = json.dumps([it for it in phrases if it not in self._rows])
        self._rows |= {phrase: json.loads(rows) for phrase, rows in self._db.execute(sql, (new,))}
        return {phrase: self._rows[phrase] for phrase in phrases}

    def best(self, weights: Mapping[str, float], size: int) -> list[PiecePlace]:
        """The parts that hold most of these phrases for their length, and of ordinary notes first.

        It gives `size` words of short parts and as many of long ones, which would crowd them out.
        """
        scores: defaultdict[int, float] = defaultdict(float)
        for phrase, weight in weights.items():
            for row in rows if len(rows := self.rows(phrase)) <= COMMON else ():
                scores[row] += weight * weight
        weighed = sorted(scores, key=scores.__getitem__, reverse=True)[: size // WEIGHED]
        found = self._db.execute(
            f"""SELECT parts.id, files.path, start, standing, sz FROM json_each(?) CROSS JOIN parts
                ON parts.id = value CROSS JOIN files ON files.id = file
                CROSS JOIN words_docsize ON words_docsize.id = parts.id
                WHERE standing >= {NoteRank.DERIVED}""",
            (json.dumps(weighed),),
        )
        ranked = []
        for row, path, start, standing, sizes in found:
            length = _length(sizes)
            score = scores[row] / (1 + math.sqrt(length / USUAL_WORDS))
            ranked.append((standing, score, path, start, length))
        places, taken = [], {True: 0, False: 0}
        for *_, path, start, length in sorted(ranked, reverse=True):
            if taken[is_short := length <= SHORT_WORDS] < size:
                taken[is_short] += length + OPENING
                places.append(PiecePlace(path, start))
        return places

    def latest(self, phrase: str, limit: int) -> list[Latest]:
        """The `limit` newest parts that hold a phrase, and then as many that have no date."""
        sql = f"""SELECT path, start, day, body FROM (
                      SELECT parts.id, files.path, start, day, row_number() OVER (
                          PARTITION BY day IS NULL ORDER BY day DESC, modified DESC, files.path
                      ) AS place
                      FROM json_each(?) CROSS JOIN parts ON parts.id = value
                      CROSS JOIN files ON files.id = file WHERE standing = {NoteRank.ORDINARY}
                  ) CROSS JOIN words ON words.rowid = id
                  WHERE place <= ? ORDER BY day IS NULL, place"""
        rows = self.rows(phrase)
        if len(rows) > COMMON:
            rows = [row for (row,) in self._db.execute("SELECT rowid FROM words(?)", (phrase,))]
        return [
            Latest(PiecePlace(path, start), day or "", words.unindexed(body))
            for path, start, day, body in self._db.execute(sql, (json.dumps(rows), limit))
        ]

    def hubs(self, limit: int) -> dict[str, int]:
        """The notes that most others link to, with how many do."""
        sql = f"""SELECT path, n FROM (
                      SELECT name, count(*) AS n FROM links GROUP BY name ORDER BY n DESC LIMIT ?
                  ) JOIN files USING (name)
                  WHERE title NOT NULL AND standing = {NoteRank.ORDINARY}"""
        return dict(self._db.execute(sql, (limit,)))

    def everything(self, limit: int) -> list[PiecePlace]:
        """Every note, or none if there are more than `limit`."""
        sql = "SELECT path FROM files WHERE title NOT NULL AND standing >= ? LIMIT ?"
        found = [
            PiecePlace(path) for (path,) in self._db.execute(sql, (NoteRank.DERIVED, limit + 1))
        ]
        return found if len(found) <= limit else []


def _length(sizes: bytes) -> int:
    """FTS5 keeps the number of words in each column as a run of SQLite's varints."""
    total = number = 0
    for byte in sizes:
        number = number << 7 | byte & 0x7F
        if byte < 0x80:
            total, number = total + number, 0
    return total
