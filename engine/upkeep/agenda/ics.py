"""`python -P -m engine.upkeep.agenda.ics FIRST LAST`: an ICS file in, and its occurrences out.

It is a process of its own because a recurrence rule can take hours to unfold, and a thread can be
neither stopped nor kept from stalling the console.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, datetime, time
from hashlib import sha256
from typing import Any

import icalendar
import msgspec
import recurring_ical_events

from engine.memory.agenda.store import Fetched, Occurrence

MAX_EVENTS = 1000

_TOO_OFTEN = {"SECONDLY", "MINUTELY"}


def unfold(data: bytes, first: date, last: date) -> Fetched:
    """Raises ValueError unless it is a whole calendar."""
    # Joined as bytes, because some writers fold a line in the middle of a character.
    lines = re.sub(rb"\n[ \t]", b"", b"\n".join(data.splitlines())).splitlines()
    data = b"".join(line.rstrip() + b"\n" for line in lines)
    calendars = icalendar.Calendar.from_ical(data, multiple=True)
    # The parser drops a calendar that was cut short, and says nothing.
    if not (calendars and data.rstrip().upper().endswith(b"END:VCALENDAR")):
        raise ValueError
    found: dict[str, Occurrence] = {}
    unread = 0
    for series in (series for calendar in calendars for series in _each_series(calendar)):
        try:
            found |= {each.id: each for each in _occurrences(series, first, last)}
        except Exception:  # they raise many kinds, and one bad event must not hide the rest
            unread += 1
    events = sorted(found.values(), key=lambda each: each.start.timestamp())
    return Fetched(events=tuple(events[:MAX_EVENTS]), left_out=unread + len(events[MAX_EVENTS:]))


def _each_series(calendar: icalendar.Component) -> Iterator[icalendar.Calendar]:
    """An event with its exceptions. The library can skip a bad one, but would not say so."""
    by_uid = defaultdict(list)
    for number, event in enumerate(calendar.walk("VEVENT")):
        by_uid[str(event.get("UID", number))].append(event)
    for events in by_uid.values():
        series = icalendar.Calendar(calendar)
        series.subcomponents = events
        yield series


def _occurrences(series: icalendar.Calendar, first: date, last: date) -> Iterator[Occurrence]:
    for part in series.subcomponents:
        rules = part.get("RRULE", [])
        for rule in rules if isinstance(rules, list) else [rules]:
            if _TOO_OFTEN.intersection(rule["FREQ"]):
                raise ValueError
        # The library would put a time in a zone that it does not know on the user's own clock.
        start: Any = part["DTSTART"]
        if "TZID" in start.params and isinstance(start.dt, datetime) and not start.dt.tzinfo:
            raise ValueError
    event: Any
    for event in recurring_ical_events.of(series).between(first, last):
        if str(event.get("STATUS")).upper() != "CANCELLED":
            start, title = event["DTSTART"].dt, str(event.get("SUMMARY", ""))
            yield Occurrence(
                id=sha256(f"{event.get('UID', title)} {start}".encode()).hexdigest()[:16],
                title=title,
                place=str(event.get("LOCATION", "")),
                start=_moment(start),
                end=_moment(event["DTEND"].dt),
                all_day=not isinstance(start, datetime),
            )


def _moment(when: date) -> datetime:
    return when if isinstance(when, datetime) else datetime.combine(when, time())


if __name__ == "__main__":
    unfolded = unfold(sys.stdin.buffer.read(), *map(date.fromisoformat, sys.argv[1:]))
    sys.stdout.buffer.write(msgspec.json.encode(unfolded))
