"""`tag:`, `path:` and dates in a query, for notes and for tasks."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta

from vault.dates import day_meant, on_clock, read_date
from vault.errors import VaultError
from vault.fields import caseless
from vault.index import words
from vault.index.days import Span, only_span, span_in
from vault.tags import has_tag

MAX_DAYS = 3700  # of daily notes that are looked for by name

_FILTER = re.compile(
    r'(?i)(?<!\S)(-?)(tag|path|file|note|date|on|due|before|after)[:：](?:["“]([^"”]*)["”]?|([^\s"“]+))'
)


@dataclass(frozen=True)
class Filters:
    words: str  # what is left of the query
    tags: tuple[tuple[str, bool], ...] = ()  # each with whether it is wanted
    paths: tuple[tuple[str, bool], ...] = ()
    span: Span | None = None
    dailies: frozenset[str] = frozenset()  # that are in the span, however their names are written

    def __bool__(self) -> bool:
        return bool(self.tags or self.paths or self.span)

    def passes(self, path: str, tags: list[str], days: Iterable[date | None]) -> bool:
        if self.span and path not in self.dailies:
            first, last = self.span
            if not any(day and first <= day <= last for day in days):
                return False
        return all(has_tag(tags, tag) == wanted for tag, wanted in self.tags) and all(
            (part in caseless(path)) == wanted for part, wanted in self.paths
        )

    def with_dailies(self, named: Callable[[date, date], Iterable[str]], today: date) -> "Filters":
        if not self.span:
            return self
        last = min(self.span[1], today + timedelta(MAX_DAYS // 10))
        first = max(self.span[0], max(last, date(100, 1, 1)) - timedelta(MAX_DAYS))
        return replace(self, dailies=frozenset(named(first, last)))

    def files(self, db: sqlite3.Connection) -> list[tuple[int, str, str]]:
        """The id, path and title of each note that passes, the latest first."""
        sql = """SELECT id, path, title, tags, day FROM files WHERE title NOT NULL AND standing
                 ORDER BY day DESC, modified DESC, path"""
        return [
            (file, path, title)
            for file, path, title, tags, day in db.execute(sql)
            if self.passes(path, tags.split(), [day and date.fromisoformat(day)])
        ]

    def ids(self, db: sqlite3.Connection) -> str | None:
        """For `json_each`. None if every note passes."""
        return json.dumps([file for file, _, _ in self.files(db)]) if self else None


def read_query(query: str, today: date, *, strict: bool = False, ahead: bool = False) -> Filters:
    """Unless `strict`, a date that cannot be read is left out. With `ahead`, "fri" is the next."""
    tags, paths, first, last = [], [], date.min, date.max
    for minus, name, quoted, bare in _FILTER.findall(query := query[: words.MAX_QUERY_CHARS]):
        value, name = caseless(quoted or bare), name.lower()
        if name == "tag":
            tags.append((value.strip("#/"), not minus))
        elif name in ("path", "file", "note"):
            paths.append((value, not minus))
        else:
            with suppress(*() if strict else (VaultError, OverflowError)):
                since, until = _span(value, today, ahead)
                if name == "before":
                    since, until = date.min, max(since, date(1, 1, 2)) - timedelta(1)
                elif name == "after":
                    since, until = min(until, date(9999, 12, 30)) + timedelta(1), date.max
                first, last = max(first, since), min(last, until)
    span = None if (first, last) == (date.min, date.max) else (first, last)
    return Filters(_FILTER.sub(" ", query).strip(), tuple(tags), tuple(paths), span)


def as_period(filters: Filters, today: date) -> Filters | None:
    """The same query as a span alone, if "last week" or the like is all that it asks."""
    found = None if filters.span or '"' in filters.words else only_span(filters.words, today)
    if found and {*words.subjects(found[1])} <= {
        *words.STOP_WORDS,
        "",
        "notes",
        "from",
        "happened",
    }:
        return replace(filters, words="", span=found[0])
    return None


def _span(value: str, today: date, ahead: bool) -> Span:
    if re.fullmatch(r"[1-9]\d{3}", value):
        return date(int(value), 1, 1), date(int(value), 12, 31)
    if month := re.fullmatch(r"(\d{4})[-/](\d\d?)", value):
        value = f"{month[1]}年{month[2]}月"
    if day := on_clock(read_date(value), None):
        return day, day
    spaced = re.sub(r"(?<=[a-z])[-_](?=[a-z])", " ", value)
    if ahead and spaced == "next week":
        monday = today + timedelta(7 - today.weekday())
        return monday, monday + timedelta(6)
    # With no year, `span_in` gives the latest such day that is not after the one it is told.
    told = today + timedelta(300) if ahead and not only_span(spaced, today) else today
    if span := span_in(spaced, told) or span_in(f"in {spaced}", told):
        return span
    day = day_meant(spaced, today)
    if not ahead and re.match("mon|tue|wed|thu|fri|sat|sun", spaced):
        day -= timedelta(7)
    return day, day
