"""The days that a question is about, and the day that a note is from."""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date, timedelta
from functools import lru_cache

from vault.dates import find_day
from vault.fields import caseless
from vault.notes import Note

DATELINE_CHARS = 60

Span = tuple[date, date]  # its first and its last day

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_ANY_MONTH = rf"\b(?:{'|'.join(_MONTHS)})|月"
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b\.?"
)
_DAY, _YEAR = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b", r",? ?(?P<year>\d{4})\b"
# Compiled on use, since every launch imports this.
_WRITTEN = (
    rf"\b{_DAY} (?:of )?{_MONTH}(?:{_YEAR})?",
    rf"\b{_MONTH} {_DAY}(?:{_YEAR})?",
    rf"\b{_MONTH}{_YEAR}",
    rf"\b(?:in|during|last) {_MONTH}",  # alone, "may" and "march" are usually verbs
    r"(?:(?P<year>\d{4})年)?(?<!\d)(?P<month>\d\d?)月(?:(?P<day>\d\d?)[日号])?",
)


def span_in(text: str, today: date) -> Span | None:
    """The first day, week or month that is named. With no year, it is the latest such."""
    text = caseless(text)
    if day := find_day(text):
        return day, day
    if span := _written(text, today.year):
        return span if span[0] <= today else _written(text, today.year - 1)
    return next((span for pattern, span in _relative(today) if re.search(pattern, text)), None)


def only_span(text: str, today: date) -> tuple[Span, str] | None:
    """For "last week" and its like: those days, and the rest of the text."""
    for pattern, span in _relative(today):
        rest, found = re.subn(pattern, " ", caseless(text))
        if found:
            return span, rest
    return None


@lru_cache(maxsize=2)
def _relative(today: date) -> list[tuple[str, Span]]:
    yesterday, monday = today - timedelta(1), today - timedelta(today.weekday())
    month_end, new_year = today - timedelta(today.day), today.replace(month=1, day=1)
    return [
        ("yesterday|last night|昨[天日晚夜]", (yesterday, yesterday)),
        (r"last week\b|上个?[周週]|先週", (monday - timedelta(7), monday - timedelta(1))),
        ("last month|上个月|先月", (month_end.replace(day=1), month_end)),
        (r"this week\b|[这本]个?周|今週", (monday, monday + timedelta(6))),
        ("this month|这个月|本月|今月", (today.replace(day=1), today)),
        (r"^\W*(?:today|今[天日])\W*$", (today, today)),
        (
            r"^\W*(?:last year|去年)\W*$",
            (new_year.replace(today.year - 1), new_year - timedelta(1)),
        ),
    ]


def day_of(note: Note) -> date | None:
    """From its fields, its path, or a first line that is little more than a date."""
    if day := note.fields.day("date", "created", "started_at") or find_day(note.path):
        return day
    line = note.body[:1000].lstrip().partition("\n")[0].casefold()
    if len(line) > DATELINE_CHARS or line.startswith(("- [", "* [")):  # a task's date is its own
        return None
    span = _written(line, year=0)  # there is no year 0, so one must be written
    return find_day(line) or (span[0] if span and span[0] == span[1] else None)


def _written(text: str, year: int) -> Span | None:
    if not re.search(_ANY_MONTH, text):  # which saves compiling them
        return None
    for found in filter(None, (re.search(pattern, text) for pattern in _WRITTEN)):
        named, day = found["month"], found.groupdict().get("day")
        month = int(named) if named.isdigit() else _MONTHS.index(named[:3]) + 1
        with suppress(ValueError):
            first = date(int(found.groupdict().get("year") or year), month, int(day or 1))
            return first, first if day else first.replace(day=monthrange(first.year, month)[1])
    return None
