"""What was last fetched, on the user's clock. Nothing here touches the network."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from typing import Literal

from msgspec.structs import replace

from engine.memory.agenda.store import (
    FETCHED,
    TOLD,
    AgendaSource,
    Email,
    Fetched,
    Occurrence,
    StoredAlert,
    sources,
)
from engine.memory.closed_session import Part
from engine.workspace.errors import UserError, explain
from engine.workspace.text import counted, series, tr
from engine.workspace.workspace import Workspace
from vault.markdown import literal

STALE_AFTER = timedelta(hours=1)  # two heartbeats
DAYS = 14  # at most, counting today
SOON = 2  # days that the briefing and the heartbeat look ahead
BRIEFED = 8  # lines of each kind
ALERTS_SHOWN = timedelta(days=2)

State = Literal["ok", "stale", "failing", "never"]


@dataclass(frozen=True, slots=True)
class SourceStatus:
    source: AgendaSource
    fetched: Fetched
    state: State
    as_of: datetime | None

    @property
    def caveat(self) -> str:
        """What to know before trusting it. Empty if there is nothing."""
        fetched, said = self.fetched, []
        if self.state == "never":
            said.append(tr("It has never been fetched."))
        said.append(fetched.failure)
        if self.as_of and self.state != "ok":
            said.append(tr("Last fetched {time}.", time=f"{self.as_of:%Y-%m-%d %H:%M}"))
        if fetched.left_out and self.source.kind == "mail":
            said.append(tr("Older unread mail left out: {n}.", n=fetched.left_out))
        elif fetched.left_out:
            said.append(tr("Events left out, as unreadable or too many: {n}.", n=fetched.left_out))
        words = " ".join(filter(None, said))
        return words and tr("{label}: {value}", label=self.source.id, value=words)


@dataclass(frozen=True, slots=True)
class Agenda:
    now: datetime
    standings: list[SourceStatus]
    events: list[tuple[AgendaSource, Occurrence]]  # not yet over, the soonest first
    letters: list[tuple[AgendaSource, Email]]  # unread, the newest first
    alerts: list[StoredAlert]  # the newest first

    @property
    def failing(self) -> list[SourceStatus]:
        return [each for each in self.standings if each.state == "failing"]

    def when(self, event: Occurrence) -> str:
        # An end is exclusive: what stops at midnight does not reach into the next day.
        first, last = event.start, max(event.start, event.end - timedelta(seconds=1))
        is_one_day = first.date() == last.date()
        if event.all_day:
            return self._day(first) + ("" if is_one_day else f" - {self._day(last)}")
        end = f"-{event.end:%H:%M}" if is_one_day else f" - {self.stamp(event.end)}"
        return self.stamp(first) + end * (event.end > first)

    def stamp(self, moment: datetime) -> str:
        return f"{self._day(moment)} {moment:%H:%M}"

    def _day(self, moment: datetime) -> str:
        named = {0: tr("today"), 1: tr("tomorrow")}
        return named.get((moment.date() - self.now.date()).days, f"{moment:%Y-%m-%d}")


def read(workspace: Workspace, days: int = DAYS) -> Agenda:
    now, standings = workspace.now(), [_standing(workspace, it) for it in sources(workspace)]
    horizon = _local(workspace, datetime.combine(now.date() + timedelta(days), time()))
    # By id, because an invitation is in several calendars. A private one has the last word.
    ordered = sorted(standings, key=lambda it: it.source.settings.private)
    events = {
        event.id: (it.source, event)
        for it in ordered
        for event in _on_our_clock(workspace, it.fetched)
        if event.end > now and event.start < horizon
    }
    letters = {each.id: (it.source, each) for it in ordered for each in it.fetched.letters}
    since = (now - ALERTS_SHOWN).timestamp()
    return Agenda(
        now,
        standings,
        sorted(events.values(), key=lambda each: (each[1].start, each[1].title)),
        sorted(letters.values(), key=lambda each: (-each[1].at, -each[1].uid)),
        [each for each in reversed(TOLD.read(workspace.state).alerts) if each.at > since],
    )


def briefing(workspace: Workspace) -> list[Part]:
    """To be shown, and never filed."""
    try:
        agenda = read(workspace, SOON)
    except UserError as error:  # it must not cost the rest of the briefing
        return [Part(tr("Calendar"), (literal(" ".join(explain(error))),))]

    def part(heading: str, kind: str, lines: list[str]) -> Part:
        caveats = (it.caveat for it in agenda.standings if it.source.kind == kind)
        more = [tr("{n} more in /agenda", n=len(lines) - BRIEFED)] * (len(lines) > BRIEFED)
        return Part(heading, tuple(map(literal, filter(None, (*caveats, *lines[:BRIEFED], *more)))))

    events = [f"{agenda.when(it)} {titled(it)}" for _, it in agenda.events]
    return [
        part(tr("Heartbeat"), "", [each.summary for each in agenda.alerts]),
        part(tr("Calendar"), "calendar", events),
        part(tr("Unread mail"), "mail", [addressed(it) for _, it in agenda.letters]),
    ]


def titled(event: Occurrence) -> str:
    return (event.title or tr("Untitled")) + (event.place and f" ({event.place})")


def addressed(letter: Email) -> str:
    return (letter.subject or tr("Untitled")) + (letter.sender and f" ({letter.sender})")


def tally(agenda: Agenda) -> str:
    return series((counted(len(agenda.events), "event"), tr("{n} unread", n=len(agenda.letters))))


def _standing(workspace: Workspace, source: AgendaSource) -> SourceStatus:
    fetched = FETCHED.read(workspace.state, source.id)
    as_of = workspace.moment(fetched.at) if fetched.at else None
    state: State = (
        "never" if not as_of else "stale" if workspace.now() - as_of > STALE_AFTER else "ok"
    )
    return SourceStatus(source, fetched, "failing" if fetched.failure else state, as_of)


def _on_our_clock(workspace: Workspace, fetched: Fetched) -> Iterator[Occurrence]:
    for it in fetched.events:
        yield replace(it, start=_local(workspace, it.start), end=_local(workspace, it.end))


def _local(workspace: Workspace, moment: datetime) -> datetime:
    zone = workspace.settings.zone
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(zone)
