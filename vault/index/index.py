"""Asking the index."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TypeVar

from vault import links
from vault.index import database, words
from vault.index.database import TITLE_WEIGHT, DamagedError
from vault.index.filters import Filters
from vault.index.refresh import Progress, Refreshed, refresh
from vault.links import Link
from vault.locks import locked
from vault.notes import Note, Problem
from vault.tree import Tree, is_note
from vault.wording import tr

REFRESH_WAIT = 0.2  # seconds between signs of life, while another process refreshes
# Stemming makes a half-typed word miss: "runni" begins no stem. This many letters may be dropped.
TYPING_SLACK = 4

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Hit:
    path: str
    title: str
    score: float = 0
    snippet: str = ""
    matched: tuple[tuple[int, int], ...] = ()  # where in the snippet


@dataclass(frozen=True, slots=True)
class Edge:
    source: str
    link: Link
    destination: str | None  # None if the link is broken


@dataclass(frozen=True)
class Index:
    tree: Tree
    folder: Path
    minor: Callable[[], str] = str  # a pattern for the paths that give way to the owner's notes

    def refresh(self, progress: Progress = lambda *_: None, *, rebuild: bool = False) -> Refreshed:
        """`progress` may raise to stop it. What has been indexed by then is kept."""
        while True:
            try:
                with locked(self.folder / "lock", REFRESH_WAIT):
                    if rebuild:
                        database.discard(self.folder)
                    return self.using(lambda db: refresh(db, self.tree, progress), refill=False)
            except TimeoutError:
                progress(0, 0)

    def search(self, query: Filters, limit: int, *, typing: bool = False) -> list[Hit]:
        """Notes with every word, best first. If there are none, notes with any of them."""
        if not words.terms(query.words):
            found = self.using(query.files) if query else []
            found.sort(key=lambda each: self.is_minor(each[1]))
            return [Hit(path, title) for _, path, title in found[:limit]]
        among, readings = self.using(query.ids), _queries(query.words, typing)
        results = (self._ranked(any_, all_, "", limit, among) for any_, all_ in readings)
        return next(filter(None, results), [])

    def is_minor(self, path: str) -> bool:
        return bool(self._minor and re.match(self._minor, path))

    @cached_property
    def _minor(self) -> str:
        return self.minor()

    def projects(self) -> list[str]:
        """The notes that call themselves a project."""
        sql = "SELECT path FROM files WHERE is_project ORDER BY path"
        return self.using(lambda db: [path for (path,) in db.execute(sql)])

    def like(self, text: str, folder: str, limit: int) -> list[Hit]:
        """The notes under `folder` that share most with `text`, best first."""
        terms = words.terms(text)
        return self._ranked(words.any_of(terms), [], f"{folder}/", limit) if terms else []

    def recent(self, limit: int) -> list[Hit]:
        sql = """SELECT path, title FROM files WHERE title NOT NULL
                 ORDER BY modified DESC, path LIMIT ?"""
        return self.using(lambda db: [Hit(*row) for row in db.execute(sql, (limit,))])

    def named(self, name: str) -> list[str]:
        """The paths of the files that a link could mean by this name."""
        sql = "SELECT path FROM files WHERE name = ? ORDER BY path"
        return self.using(lambda db: [path for (path,) in db.execute(sql, (links.name_of(name),))])

    def aliased(self, alias: str) -> list[str]:
        sql = "SELECT path FROM files JOIN aliases ON file = id WHERE alias = ? ORDER BY path"
        return self.using(lambda db: [path for (path,) in db.execute(sql, (links.folded(alias),))])

    def paths_with(self, words: str, limit: int) -> list[str]:
        """For a name that is being typed: those that it begins first, and then the latest."""
        sql = """SELECT path FROM files WHERE instr(name, :words) OR instr(lower(path), :words)
                 ORDER BY instr(name, :words) != 1, modified DESC, path LIMIT :limit"""
        values = {"words": links.folded(words), "limit": limit}
        return self.using(lambda db: [path for (path,) in db.execute(sql, values)], refill=False)

    def flawed(self) -> list[Note]:
        """Read again, since whoever indexed them may have had another language."""
        sql = "SELECT path, problem FROM files WHERE problem NOT NULL ORDER BY path"
        return [
            (self.tree.note(path) if is_note(path) else None) or Note(path, problem=tr(problem))
            for path, problem in self.using(lambda db: db.execute(sql).fetchall())
        ]

    def problems(self) -> list[Problem]:
        return [Problem(note.path, note.problem) for note in self.flawed() if note.problem]

    def edges(self) -> list[Edge]:
        return self._edges("1")

    def linking(self, name: str) -> list[str]:
        """The notes with a link to any file of this name."""
        sql = "SELECT DISTINCT path FROM links JOIN files ON file = id WHERE links.name = ?"
        return self.using(lambda db: [path for (path,) in db.execute(sql, (links.name_of(name),))])

    def links_from(self, path: str) -> list[Edge]:
        return self._edges("path = :path", path=path)

    def links_to(self, path: str) -> list[Edge]:
        might = """links.name IN (
            SELECT :name UNION
            SELECT alias FROM aliases JOIN files ON file = id WHERE path = :path)"""
        edges = self._edges(might, name=links.name_of(path), path=path)
        return [edge for edge in edges if edge.destination == path != edge.source]

    def _ranked(
        self, any_of: str, all_of: list[str], under: str, limit: int, among: str | None = None
    ) -> list[Hit]:
        # The words may be in different parts of a long note.
        holders = " INTERSECT ".join(
            "SELECT file FROM words(?) JOIN parts ON id = words.rowid" for _ in all_of
        )
        # With a limit, the inner query is not merged into the grouping, where bm25 cannot be used.
        sql = f"""
            SELECT path, title, -min(score) AS best FROM (
                SELECT file, bm25(words, {TITLE_WEIGHT}, 1) AS score
                FROM words(?) CROSS JOIN parts ON id = words.rowid
                {f"WHERE file IN ({holders})" if all_of[1:] else ""} LIMIT -1
            ) JOIN files ON id = file WHERE substr(path, 1, length(?)) = ?
                AND (? IS NULL OR file IN (SELECT value FROM json_each(?)))
            GROUP BY file ORDER BY is_minor(path), best DESC, path LIMIT ?"""
        values = (any_of, *(all_of if all_of[1:] else ()), under, under, among, among, limit)

        def ranked(db: sqlite3.Connection) -> list[Hit]:
            db.create_function("is_minor", 1, self.is_minor)
            return [Hit(*row) for row in db.execute(sql, values)]

        return self.using(ranked)

    def _edges(self, condition: str, **values: str) -> list[Edge]:
        def resolved(db: sqlite3.Connection) -> list[Edge]:
            def lookup(sql: str) -> Callable[[str], list[str]]:
                return cache(lambda name: [path for (path,) in db.execute(sql, (name,))])

            named = lookup("SELECT path FROM files WHERE name = ?")
            aliased = lookup("SELECT path FROM files JOIN aliases ON file = id WHERE alias = ?")
            rows = db.execute(
                f"""SELECT path, target, is_wiki FROM links JOIN files ON file = id
                    WHERE {condition} ORDER BY path, target""",
                values,
            )
            return [
                Edge(path, Link(target, bool(is_wiki)), links.resolve(target, path, named, aliased))
                for path, target, is_wiki in rows.fetchall()
            ]

        return self.using(resolved)

    def using(self, work: Callable[[sqlite3.Connection], T], *, refill: bool = True) -> T:
        """Damage is found only on reading it, so any use may have to rebuild first."""
        try:
            with database.opened(self.folder) as db:
                return work(db)
        except DamagedError:
            if refill:
                self.refresh()
        with database.opened(self.folder) as db:
            return work(db)


def _queries(query: str, typing: bool) -> Iterator[tuple[str, list[str]]]:
    """From the strictest reading to the loosest: what to rank by, and what a note must hold."""
    if not (terms := words.terms(query)):
        return
    readings = [] if typing else [words.phrases(terms)]
    *finished, last = terms
    for cut in range(TYPING_SLACK + 1 if typing else 1):
        if cut == 0 or (last.isascii() and len(last) - cut >= words.SHORTEST_STEM):
            readings.append(words.phrases([*finished, last[: len(last) - cut]], unfinished=True))
    yield from ((" OR ".join(each), each) for each in readings)
    yield words.any_of(terms), []
