""" "Remind me on Friday at 9 to ring the bank", read by code so that it is never only promised."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from unicodedata import normalize

from engine.upkeep.scheduling import MINUTES, alerts
from engine.upkeep.scheduling.status import PLAN_FILE
from engine.workspace import threads
from engine.workspace.errors import UsageError
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.dates import day_meant
from vault.errors import VaultError
from vault.threads.markers import Marked

MORNING = time(9)  # for a day that was given no time
WHEN_WORDS = 8

_CUE = re.compile(r"(?i)(?:(?:please|can you|could you),? +)*remind me +(.+?)(?:,? please)?[.!?]*")
_PARTS = {"morning": 9, "noon": 12, "midday": 12, "afternoon": 15, "evening": 19, "night": 20}
_PART = re.compile(rf"(?:\b(?:in the|at) )?\b({'|'.join(_PARTS)})\b")
_CLOCK = re.compile(
    r"(?:\bat |(?<!\S)(?=\d\d?(?::\d\d|(?:\.\d\d)? ?[ap]\.?m\b)))"
    r"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))? ?(?:(?P<half>[ap])\.?m\b\.?|o'?clock)?(?!\S)"
)
_SOON = re.compile(r"in (\d{1,4}|an?|half an) ?(?:(m)(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?)")
# Narrower than what dateparser takes, to which "Sam" is a Saturday and "May" a month.
_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = re.compile(
    r"to(?:day|morrow)|(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|next (?:week|month|year)|in (?:\d+|a) (?:day|week|month|year)s?|\d+[-/.]\d+(?:[-/.]\d+)?"
    rf"|(?:\d\d?\w{{0,2}} (?:of )?{_MONTH}|{_MONTH} \d\d?\w{{0,2}})(?: \d{{4}})?"
)
# At the end, a bare date or "sun" is more likely part of the task.
_PLAINLY_A_TIME = re.compile(
    r"(?i)(?:on|at|in|this|next|tomorrow|tonight|\w+day)\b|\d.*(?:m|:\d\d)$"
)


@dataclass(frozen=True)
class _When:
    day: str = ""
    clock: time | None = None
    is_bare: bool = False  # "at 9" may be in the evening
    minutes: int = 0  # from now


@dataclass(frozen=True)
class Reminder:
    what: str
    when: _When


def reminder_in(message: str) -> Reminder | None:
    """Without a day or a time, as in "remind me what I said", it is a message like any other."""
    found = _CUE.fullmatch(message.strip())
    return _split(found[1], _DAY.fullmatch) if found else None


def remind(workspace: Workspace, words: str) -> str:
    """For the command, whose day may be in any language."""
    words = one_line(words).removeprefix("me ")
    if (
        found := _split(words, _DAY.fullmatch)
        or _split(f"to {words}", _DAY.fullmatch)
        or _split(words, bool, tail=False)
    ):
        return keep(workspace, found)
    raise UsageError(tr("A reminder needs a time, and what to do."), hint=_example())


def keep(workspace: Workspace, reminder: Reminder) -> str:
    at = _moment(workspace, reminder.when)
    line = threads.checked(workspace, f"{reminder.what} ⏰ {at:%H:%M} 📅 {at:%Y-%m-%d}")
    if Marked(line).reminder(None) != at.replace(tzinfo=None, second=0, microsecond=0):
        raise UsageError(
            tr("A mark in those words would hide the reminder's time."),
            hint=tr("Leave out any %%, ⏰ or 📅."),
        )
    threads.add(workspace, line)
    when = f"{threads.with_weekday(at.date())} {at:%H:%M}"
    said = tr("Reminder for {when}: {what}.", when=when, what=reminder.what)
    return f"{said} {how_it_comes(workspace, at.time())}"


def how_it_comes(workspace: Workspace, at: time = MORNING) -> str:
    settings = workspace.settings
    if not settings.reminders.send:
        return tr("It will show only in the console.")
    if not PLAN_FILE.find(workspace.state):
        return tr("It will show only in the console, since no schedule is installed here.")
    if not (alerts.are_on() or settings.channels.any):
        return tr("It will show only in the console, since there is no channel or alert address.")
    if settings.reminders.is_quiet(at):
        return tr("It is sent after your quiet hours, {hours}.", hours=settings.reminders.quiet)
    return tr("It is sent within {n} minutes of then.", n=MINUTES)


def _split(text: str, is_day: Callable[[str], object], *, tail: bool = True) -> Reminder | None:
    """The day and the time may each stand before what is to be done, or after it."""
    if not (parts := re.fullmatch(r"(?i)(?:(.{1,60}?),? +)??(?:to|that) +(.+)", text)):
        return None
    if (lead := _when(parts[1], is_day) if parts[1] else _When()) is None:
        return None
    words = parts[2].split()
    for at in (
        range(max(1, len(words) - WHEN_WORDS), len(words)) if tail and not lead.minutes else ()
    ):
        last = _when(" ".join(words[at:]), _DAY.fullmatch)
        is_plain = _PLAINLY_A_TIME.match(" ".join(words[at:]))
        if (
            last
            and is_plain
            and not (
                (lead.day and (last.day or last.minutes))
                or (lead.clock and (last.clock or last.minutes))
            )
        ):
            both = replace(lead if lead.clock else last, day=lead.day or last.day)
            return Reminder(" ".join(words[:at]).rstrip(","), both)
    return Reminder(parts[2], lead) if parts[1] else None


def _when(words: str, is_day: Callable[[str], object]) -> _When | None:
    text = normalize("NFKC", words).lower().replace(",", " ").replace("tonight", "today night")
    if soon := _SOON.fullmatch(text):
        count = {"a": 1, "an": 1, "half an": 0.5}.get(soon[1]) or int(soon[1])
        return _When(minutes=max(1, round(count * (1 if soon[2] else 60))))
    part, clock = _PART.search(text), _CLOCK.search(text)
    rest = _PART.sub("", _CLOCK.sub("", text, count=1), count=1)
    day = re.sub(r"^(?:(?:on|this|the)\b ?|next (?=\w+day))+", "", " ".join(rest.split()))
    if (day and not is_day(day)) or not (day or part or clock):
        return None
    if not clock:
        return _When(day, time(_PARTS[part[1]]) if part else None)
    hour, minute = int(clock["hour"]), int(clock["minute"] or 0)
    half = clock["half"] or (part and "ap"[_PARTS[part[1]] >= 12])
    if hour > 23 or minute > 59:
        return None
    is_bare = not half and hour < 12 and not clock["hour"].startswith("0")
    if (half and hour <= 12) or (
        is_bare and hour < 7
    ):  # nobody means five in the morning by "at 5"
        hour = hour % 12 + 12 * (half != "a")
    return _When(day, time(hour, minute), is_bare and hour < 12)


def _moment(workspace: Workspace, when: _When) -> datetime:
    if when.minutes:
        return workspace.moment(workspace.now().timestamp() + 60 * when.minutes)
    now = workspace.now().replace(tzinfo=None)
    first = datetime.combine(_day(when.day, now.date()), when.clock or MORNING)
    later = [12] * when.is_bare + [24] * (not when.day)
    for each in (first, *(first + timedelta(hours=it) for it in later)):
        if each > now:
            return each
    raise UsageError(tr("{when} has passed.", when=f"{first:%Y-%m-%d %H:%M}"), hint=_example())


def _day(words: str, today: date) -> date:
    try:
        return day_meant(words, today) if words else today
    except VaultError as error:
        raise UsageError(str(error), hint=error.hint) from None


def _example() -> str:
    return tr(
        "Write it like: {examples}",
        examples="on Friday at 9 to ring the bank; in 2 hours to stretch",
    )
