"""Dates in the formats of Moment.js, which is how Obsidian names and fills daily notes."""

import re
from collections.abc import Mapping
from datetime import datetime, timedelta

from vault.dates import is_name_of
from vault.patterns import lazy

_TOKEN = lazy(
    r"\[([^\]]*)\]|\\(.)|YYYY|YY|gggg|GGGG|MMMM|MMM|MM?|DDDD|DDD|Do|DD?|dddd|ddd|dd?|ww?|WW?"
    r"|HH?|hh?|mm?|ss?|LLL?L?|LT|[QEeAaL]"
)
# As in Moment's English. The names are not `strftime`'s, which follow the machine's locale.
_MONTHS = "January February March April May June July August September October November December"
_DAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
_LONG = {"L": "MM/DD/YYYY", "LT": "h:mm A", "LL": "MMMM D, YYYY", "LLL": "LL LT"}
_LONG["LLLL"] = "dddd, LLL"

# By a token and its English, what the owner's Obsidian writes: ("dddd", "Monday") is "Montag".
Names = Mapping[tuple[str, str], str]


def formatted(when: datetime, form: str, names: Names | None = None) -> str:
    iso, names = when.isocalendar(), names or {}
    # A local week runs from Sunday, and belongs to the year in which it ends.
    saturday = when + timedelta(6 - iso.weekday % 7)
    numbers = {"M": when.month, "D": when.day, "H": when.hour, "h": when.hour % 12 or 12}
    numbers |= {"m": when.minute, "s": when.second, "W": iso.week}
    numbers["w"] = (saturday.timetuple().tm_yday + 6) // 7
    values: dict[str, object] = {
        **numbers,
        **{token * 2: f"{number:02}" for token, number in numbers.items()},
        **{"YYYY": when.year, "YY": f"{when:%y}", "gggg": saturday.year, "GGGG": iso.year},
        **{"Q": (when.month + 2) // 3, "DDDD": f"{when:%j}", "DDD": int(f"{when:%j}")},
        **{token: names.get((token, word), word) for token, word in _words(when).items()},
        **{"d": iso.weekday % 7, "e": iso.weekday % 7, "E": iso.weekday},
        **{"A": "AM" if when.hour < 12 else "PM", "a": "am" if when.hour < 12 else "pm"},
    }

    def filled(token: re.Match[str]) -> str:
        if token[0] in _LONG:
            return formatted(when, _LONG[token[0]], names)
        return str(values.get(token[0], token[1] or token[2] or ""))

    return _TOKEN.sub(filled, form)


def words_in(when: datetime, form: str) -> list[tuple[str, str]]:
    """The tokens of `form` that depend on the language, each with its English."""
    return [(token, _words(when)[token]) for token in _pieces(when, form)[1::2]]


def names_in(text: str, when: datetime, form: str) -> Names | None:
    """None unless `text` is `when` in that form, in some language."""
    found = re.fullmatch("([^/]+?)".join(map(re.escape, _pieces(when, form)[::2])), text)
    if not found:
        return None
    names, words = dict(zip(words_in(when, form), found.groups(), strict=True)), _words(when)

    def fits(token: str, name: str) -> bool:
        if token == "Do":
            return bool(re.fullmatch(rf"{when.day}\D{{0,3}}", name))
        return name == words[token] or is_name_of(words[token[0] * 4], name)

    return names if all(fits(token, name) for (token, _), name in names.items()) else None


def _pieces(when: datetime, form: str) -> list[str]:
    """What is the same in every language, with a token between each two."""
    return formatted(when, form, {it: f"\0{it[0]}\0" for it in _words(when).items()}).split("\0")


def _words(when: datetime) -> dict[str, str]:
    month, weekday = _MONTHS.split()[when.month - 1], _DAYS.split()[when.weekday()]
    ending = "th" if 10 < when.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(when.day % 10, "th")
    words = {"MMMM": month, "MMM": month[:3], "Do": f"{when.day}{ending}"}
    return words | {"dddd": weekday, "ddd": weekday[:3], "dd": weekday[:2]}
