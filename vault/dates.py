"""Dates as people write them. One that could mean two days is never guessed."""

import re
from contextlib import suppress
from datetime import date, datetime, time, tzinfo
from functools import lru_cache
from unicodedata import normalize

from vault.errors import VaultError
from vault.wording import tr

MAX_CHARS = 80
# Left to find the language among its two hundred, dateparser takes seconds to give up.
LANGUAGES = "en de fr es pt it nl pl ru uk sv da nb cs tr ja zh ko"

_YEAR_FIRST = re.compile(r"(?<!\d)(\d{4})[-/.年](\d{1,2})[-/.月](\d{1,2})(?!\d)")
_ISO = re.compile(r"(?:\d{4}-\d\d-\d\d|(?:19|20)\d{6})(?:[T ][\d:.,+\-Z]+)?|\d{4}-W\d\d-\d")
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")
_WORD = re.compile(r"[^\W\d_]{3}|월")
_DAY_AND_MONTH = re.compile(r"(\d\d?)[-/.](\d\d?)\.?")


def find_day(text: str) -> date | None:
    """The first year-first date in a value or a file name, if it is on the calendar."""
    if found := _YEAR_FIRST.search(normalize("NFKC", text)):
        with suppress(ValueError):
            return date(*map(int, found.groups()))
    return None


@lru_cache(maxsize=4096)
def read_date(written: str) -> date | None:
    """The one day that a value can mean. A time in a stated zone comes as a `datetime`."""
    text = normalize("NFKC", written).strip("[]\"' ")
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            return _bare(datetime.fromisoformat(text))
    if len(text) > MAX_CHARS or not _YEAR.search(text):
        return find_day(text)
    if _YEAR_FIRST.search(text):
        return (find_day(text) and ":" in text and _spelt(text, (False,))) or find_day(text)
    return _spelt(text, (False, True)) or (_foreign(text) if _WORD.search(text) else None)


def on_clock(when: date | None, zone: tzinfo | None) -> date | None:
    """The day that it is for the user. With no `zone`, theirs is the system's."""
    if isinstance(when, datetime):
        with suppress(OverflowError, ValueError):
            when = when.astimezone(zone)
        return when.date()
    return when


def day_meant(words: str, today: date, zone: tzinfo | None = None) -> date:
    """For what is typed just now, which may count from today: "fri", "next week", "in 3 days"."""
    text = normalize("NFKC", words).strip()
    if day := on_clock(read_date(text), zone) or _coming(text, today):
        return day
    raise VaultError(
        tr("“{text}” does not name one day.", text=text[:MAX_CHARS]),
        hint=tr("Try fri, tomorrow, next week, 5 March or {day}.", day=today),
    )


@lru_cache(maxsize=256)
def is_name_of(english: str, word: str) -> bool:
    """Whether some language calls this month or weekday so, in full or for short."""
    from dateparser.languages.loader import default_loader

    locales = default_loader.get_locales(languages=LANGUAGES.split())
    word = normalize("NFC", word).lower().rstrip(".")
    return any(word in each.info[english.lower()] for each in locales)


def _bare(moment: datetime) -> date:
    return moment if moment.tzinfo else moment.date()


def _spelt(text: str, orders: tuple[bool, ...]) -> date | None:
    """Read in each order and against two defaults, so that a doubt or a gap shows."""
    from dateutil import parser  # few vaults need it, and every launch reads dates

    defaults = datetime(2000, 1, 1), datetime(2004, 3, 3)  # noqa: DTZ001
    try:
        readings = {
            parser.parse(text, default=each, dayfirst=order, tzinfos=lambda _, offset: offset)
            for each in defaults
            for order in orders
        }
    except (ValueError, OverflowError, ArithmeticError):
        return None
    return _bare(readings.pop()) if len(readings) == 1 else None


def _foreign(text: str) -> date | None:
    """One with the month in words. Figures alone would be read in that language's usual order."""
    if re.search(r"\d[-/.]\d\d?[-/.]\d", text) or re.search(r"\b[Ww]\d", text):
        return None
    return _parsed(text, PARSERS=["absolute-time"], STRICT_PARSING=True)


def _coming(text: str, today: date) -> date | None:
    if len(text) > MAX_CHARS or text.isdigit():
        return None
    if found := _DAY_AND_MONTH.fullmatch(text):
        days = {read_date(f"{found[1]}/{found[2]}/{today.year + n}") for n in (0, 1)}
        return min((day for day in days if day and day >= today), default=None)
    if re.search(r"\d[-/.]\d", text):
        return None
    base = {"RELATIVE_BASE": datetime.combine(today, time.min), "PREFER_DATES_FROM": "future"}
    return _parsed(text, PARSERS=["relative-time"], **base) or _parsed(
        text, PARSERS=["absolute-time"], **base
    )


def _parsed(text: str, **settings: object) -> date | None:
    from dateparser.date import DateDataParser  # half a second

    parser = DateDataParser(languages=LANGUAGES.split(), settings=settings)
    with suppress(ValueError, OverflowError):
        found = parser.get_date_data(text)
        # "March" is no day, though "next month" is one.
        if found.date_obj and (found.period == "day" or settings["PARSERS"] == ["relative-time"]):
            return found.date_obj.date()
    return None
