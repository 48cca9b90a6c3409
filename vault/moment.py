"""Dates in the formats of Moment.js, which is how Obsidian names and fills daily notes."""

import re
from datetime import datetime, timedelta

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


def formatted(when: datetime, form: str) -> str:
    iso, month = when.isocalendar(), _MONTHS.split()[when.month - 1]
    weekday = _DAYS.split()[when.weekday()]
    # A local week runs from Sunday, and belongs to the year in which it ends.
    saturday = when + timedelta(6 - iso.weekday % 7)
    numbers = {"M": when.month, "D": when.day, "H": when.hour, "h": when.hour % 12 or 12}
    numbers |= {"m": when.minute, "s": when.second, "W": iso.week}
    numbers["w"] = (saturday.timetuple().tm_yday + 6) // 7
    ending = "th" if 10 < when.day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(when.day % 10, "th")
    values: dict[str, object] = {
        **numbers,
        **{token * 2: f"{number:02}" for token, number in numbers.items()},
        **{"YYYY": when.year, "YY": f"{when:%y}", "gggg": saturday.year, "GGGG": iso.year},
        **{"MMMM": month, "MMM": month[:3], "Q": (when.month + 2) // 3},
        **{"DDDD": f"{when:%j}", "DDD": int(f"{when:%j}"), "Do": f"{when.day}{ending}"},
        **{"dddd": weekday, "ddd": weekday[:3], "dd": weekday[:2]},
        **{"d": iso.weekday % 7, "e": iso.weekday % 7, "E": iso.weekday},
        **{"A": "AM" if when.hour < 12 else "PM", "a": "am" if when.hour < 12 else "pm"},
    }

    def filled(token: re.Match[str]) -> str:
        if token[0] in _LONG:
            return formatted(when, _LONG[token[0]])
        return str(values.get(token[0], token[1] or token[2] or ""))

    return _TOKEN.sub(filled, form)
