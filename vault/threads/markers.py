"""The dates and other marks on a task's line, in the Tasks plugin's emoji or Dataview's fields."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, tzinfo
from functools import cached_property
from typing import NamedTuple

from vault.comments import BLANK, visible
from vault.dates import find_day, on_clock, read_date
from vault.patterns import lazy

PLANNED = ("due", "scheduled", "start")  # a recurrence counts from the first that a task has
PRIORITIES = {"🔺": "highest", "⏫": "high", "🔼": "medium", "🔽": "low", "⏬": "lowest"}

# By Dataview's name. The first of each is the one that the plugin writes.
_DATES = {"due": "📅📆🗓", "scheduled": "⏳⌛", "start": "🛫", "created": "➕"}
_DATES |= {"completion": "✅", "cancelled": "❌"}
_OTHERS = {"repeat": "🔁", "oncompletion": "🏁", "id": "🆔", "dependson": "⛔", "reminder": "⏰"}
_NAMES = {sign: name for name, signs in (_DATES | _OTHERS).items() for sign in signs}
_KEYS = "|".join([*_DATES, *_OTHERS, "priority"])

_SIGNS = "".join([*_NAMES, *PRIORITIES])
_FIGURES = (
    r"\d{1,4}[-/.年]\d\d?[-/.月]\d{1,4}日?(?:[T ]\d\d?:\d\d(?::[\d.]+)?(?:Z|[+-][\d:]{2,5})?)?"
)
_WORDS = rf"[^\s{_SIGNS}#\[(^\0][^{_SIGNS}#\[(^\0]{{0,39}}?(?= *(?:[{_SIGNS}#\[(^\0]|$))"
# Ours has the time alone, and goes by the due date. The Reminder plugin's has its own day.
_TIME = r"(?:\d{4}-\d\d-\d\d[T ])?(?:[01]?\d|2[0-3]):[0-5]\d(?: ?[ap]m)?"
_MARKER = lazy(
    rf"(?P<sign>[{''.join(_DATES.values())}])\ufe0f? *(?P<day>\[\[[^\]]*\]\]|{_FIGURES}|{_WORDS})"
    rf"|(?P<other>🔁)\ufe0f? *(?P<rule>[a-z][a-z0-9, !]*(?<![ ,]))"
    rf"|(?P<also>[🏁🆔⛔])\ufe0f? *(?P<word>[\w-]+(?: *, *[\w-]+)*)(?= *(?:[{_SIGNS}#^\0]|$))"
    rf"|(?P<alarm>⏰)\ufe0f? *(?P<time>{_TIME})(?![\w:])"
    rf"|(?P<priority>[{''.join(PRIORITIES)}])\ufe0f?"
    rf"|[\[(] *\**(?P<key>{_KEYS})\** *:: *(?P<value>(?:\[\[[^\]]*\]\]|[^\[\]()])*?) *[\])](?!\()"
    rf"|(?<!\S)(?P<bare>{'|'.join(_DATES)}):: *(?P<figures>\[\[[^\]]*\]\]|{_FIGURES})",
    re.IGNORECASE,
)
_ANY = lazy(f"[{_SIGNS}]|::")
_SOON = (
    r"to(?:day|night|morrow)|next |(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?$"
)
_LIKE_A_DATE = lazy(
    rf"\d{{4}}|\d[-/.月]\d|^(?:{_SOON})|^(?:\d\d?\w* \w{{3,9}}|\w{{3,9}} \d\d?\w*)$", re.I
)
_BLOCK_ID = lazy(r" \^[A-Za-z0-9-]+(?=\s*$)")
_TAIL = lazy(r"(?: \^[A-Za-z0-9-]+)?[\s\0]*$")
_UNSEEN = lazy(r"`[^`]*`|\x1b\[[\d;]*m")


class LineMark(NamedTuple):
    name: str
    value: str
    whole: tuple[int, int]
    at: tuple[int, int]  # of the value
    is_field: bool


@dataclass(frozen=True)
class Marked:
    """A line, or what follows its checkbox. Each change gives another, with all else as it was."""

    text: str

    @cached_property
    def _seen(self) -> str:
        """As long as the text, with what cannot hold a mark covered over."""
        shown = visible(self.text).replace("\xa0", " ")
        return _UNSEEN.sub(lambda it: ("`" if it[0][0] == "`" else " ") * len(it[0]), shown)

    @cached_property
    def marks(self) -> dict[str, LineMark]:
        return {each.name: each for each in reversed(self._all)}

    @cached_property
    def _all(self) -> list[LineMark]:
        found = _MARKER.finditer(self._seen) if _ANY.search(self.text) else ()
        return list(filter(None, map(_mark, found)))

    @property
    def title(self) -> str:
        text = visible(self.text)
        for start, end in (each.whole for each in reversed(self._all)):
            text = f"{text[:start].rstrip(', ')} {text[end:]}"
        return " ".join(_BLOCK_ID.sub("", text.replace(BLANK, "")).split())

    @property
    def uses_fields(self) -> bool | None:
        """None if it has no mark to tell by."""
        dated = [each for each in self._all if each.name in _DATES] or self._all
        return dated[-1].is_field if dated else None

    def value(self, name: str) -> str:
        return self.marks[name].value if name in self.marks else ""

    def day(self, name: str) -> date | None:
        return read_date(value) if (value := self.value(name)) else None

    def due(self, zone: tzinfo | None) -> date | None:
        return on_clock(self.day("due") or self.day("scheduled"), zone)

    def reminder(self, zone: tzinfo | None) -> datetime | None:
        """On the wall clock, wherever the user is then."""
        if not re.fullmatch(_TIME, written := self.value("reminder").lower(), re.IGNORECASE):
            return None
        hour, minute, half = re.findall(r"(\d\d?):(\d\d) ?([ap]?)", written)[0]
        at = time(int(hour) % 12 + 12 * (half == "p") if half else int(hour), int(minute))
        day = find_day(written) or self.due(zone)
        return datetime.combine(day, at) if day else None

    @property
    def unclear(self) -> str:
        """A planned date as it was typed, if it names no one day."""
        return next((it for name in PLANNED if (it := self.value(name)) and not self.day(name)), "")

    def dated(self, name: str, day: date, *, as_field: bool = False) -> "Marked":
        """A link stays a link, and a time of day stays."""
        if mark := self.marks.get(name):
            written = re.match(r"(\[\[[^\]\d]*)?\d{4}-\d\d-\d\d(?![T ][\d:.]+[Z+-])", mark.value)
            is_sound = written and find_day(mark.value)
            new = (
                f"{written[1] or ''}{day}{mark.value[written.end() :]}"
                if written and is_sound
                else day
            )
            return self._spliced(*mark.at, str(new))
        # Two spaces, or Obsidian's editor takes two fields for a link.
        added = f"  [{name}:: {day}]" if as_field else f" {_DATES[name][0]} {day}"
        tail = _TAIL.search(self._seen)
        assert tail
        return self._spliced(tail.start(), tail.start(), added)

    def moved(self, day: date | None, *, as_field: bool = False) -> "Marked":
        """To be done on another day, or with None on no day. It keeps the kind of date it has."""
        if not day:
            return self.without("due", "scheduled")
        name = next((it for it in PLANNED[:2] if it in self.marks), "due")
        line = self.dated("reminder", day) if find_day(self.value("reminder")) else self
        return line.dated(name, day, as_field=as_field)

    def without(self, *names: str) -> "Marked":
        line = self
        for start, end in (each.whole for each in reversed(self._all) if each.name in names):
            line = line._spliced(len(self._seen[:start].rstrip(", ")), end, "")
        return line

    def without_block_id(self) -> "Marked":
        found = _BLOCK_ID.search(self._seen)
        return self._spliced(*found.span(), "") if found else self

    def _spliced(self, start: int, end: int, new: str) -> "Marked":
        return Marked(self.text[:start] + new + self.text[end:])


def _mark(found: re.Match[str]) -> LineMark | None:
    if found["priority"]:
        return LineMark(
            "priority", PRIORITIES[found["priority"]], found.span(), found.span(), False
        )
    part = str(found.lastgroup)
    # An emoji may be only an ornament, as in "📅 Book the dentist".
    if part == "day" and not _LIKE_A_DATE.search(found[part]):
        return None
    if part == "rule" and not re.match(r"(?i)every\b|(?:dai|week|month|year)ly\b", found[part]):
        return None
    key = found["key"] or found["bare"]
    name = (
        key.lower()
        if key
        else _NAMES[found["sign"] or found["other"] or found["also"] or found["alarm"]]
    )
    return LineMark(name, found[part], found.span(), found.span(part), bool(key))
