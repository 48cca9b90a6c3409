"""When a recurring task falls due again, as the Tasks plugin works it out."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from dateutil.relativedelta import relativedelta
from dateutil.rrule import rrulestr
from recurrent import RecurringEvent  # type: ignore[import-untyped]

_WHEN_DONE = re.compile(r"(?i)\s+when done$")
_RULE = re.compile(r"RRULE:(?P<by>.*?)INTERVAL=(?P<interval>[1-9]\d{0,3});FREQ=(?P<unit>[DWMY])\w+")


def next_day(rule: str, planned: date | None, today: date) -> date | None:
    """None if the rule cannot be read. Like the plugin, it takes no count and no end."""
    words, when_done = _WHEN_DONE.subn("", rule.strip())
    start = datetime.combine(today if when_done or not planned else planned, time.min)
    with suppress(ValueError, OverflowError, LookupError, TypeError):
        found = _RULE.fullmatch(str(RecurringEvent(now_date=start).parse(words)))
        if found and not found["by"] and found["unit"] in "MY":
            # The 31st is followed by the last of a short month, which `rrule` would skip.
            months = int(found["interval"]) * (12 if found["unit"] == "Y" else 1)
            return (start + relativedelta(months=months)).date()
        if found and (day := rrulestr(found[0], dtstart=start).after(start + timedelta(1), True)):
            return day.date()
    return None
