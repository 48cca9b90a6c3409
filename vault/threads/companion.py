"""aethrom's Threads.md: an H3 for each thread, with a traffic light for its status."""

import re
from dataclasses import dataclass
from datetime import date, datetime, tzinfo

from vault.dates import find_day
from vault.document import Document
from vault.fields import as_word
from vault.markdown import find_section, sections
from vault.notes import Note, Problem
from vault.patterns import lazy
from vault.threads.base import (
    Found,
    Thread,
    ThreadKind,
    ThreadList,
    ensured,
    stray_lines,
    unclear_date,
)
from vault.threads.markers import Marked
from vault.wording import tr

_EMPTY = "(none)"
_STATUS_LINE = lazy(r"^\*\*Status:?\*\*:? *(.*)$", re.MULTILINE | re.IGNORECASE)
_LIGHTS = {"🟢": "active", "🟡": "in-progress", "🔴": "blocked", "⚪": "paused"}
_KINDS: dict[str, ThreadKind] = {"hypothesis": "hypothesis", "question": "question"}
_TITLE = lazy(r"(?:(thread|hypothesis|question): *)?(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Companion(ThreadList):
    zone: tzinfo | None = None
    template = f"## Active Threads\n{_EMPTY}\n\n## Closed Threads\n{_EMPTY}\n"

    def read(self, note: Note) -> Found:
        active, closed = (find_section(note.text, 2, name) for name in ("Active", "Closed"))
        # Open threads lie between the two headings, under whatever others come between.
        between = range(active.lines.start, closed.lines.start) if active and closed else None
        open_lines = between or (active.lines if active else range(0))
        threads = sections(note.text, 3)
        yield from stray_lines(note, open_lines, (each.lines for each in threads))
        if threads and not active:
            yield Problem(
                note.path, tr("it has no heading “{heading}”", heading="## Active Threads")
            )
        for heading, body, lines in threads:
            resolved = bool(closed and lines.start in closed.lines)
            if not (resolved or lines.start in open_lines) or not (named := _TITLE.match(heading)):
                continue
            line = found[1] if (found := _STATUS_LINE.search(body)) else ""
            lit = (status for light, status in _LIGHTS.items() if light in line)
            status = next(lit, as_word(line.partition(" - ")[0]) or "active")
            marked = Marked(named[2])
            if marked.unclear and not resolved:
                yield unclear_date(note.path, marked.unclear, lines.start)
            yield Thread(
                marked.title if marked.marks else named[2],
                "closed" if resolved else status,
                note.path,
                lines,
                self,
                opened=find_day(line),
                due=marked.due(self.zone),
                detail=body,
                kind=_KINDS.get((named[1] or "").lower(), "thread"),
                resolved=resolved,
                reminder=None if resolved else marked.reminder(self.zone),
            )

    def add(self, document: Document, text: str, kind: ThreadKind, now: datetime) -> str:
        title, reminder = Marked(text).title.casefold(), Marked(text).reminder(self.zone)
        for each in self.threads(document):
            if (
                not each.resolved
                and each.title.casefold() == title
                and reminder in (None, each.reminder)
            ):
                return tr("Already open: {title}", title=each.title)
        block = [
            f"### {kind.capitalize()}: {text}",
            f"**Status:** 🟢 Active - created {now.date()}",
        ]
        _put(document, "Active", block)
        return tr("Added: {title}", title=Marked(text).title)

    def resolve(self, document: Document, thread: Thread, now: datetime) -> None:
        _put(document, "Closed", _taken(document, thread, "Active"))

    def reschedule(
        self, document: Document, thread: Thread, day: date | None, now: datetime
    ) -> None:
        heading = document.read(thread.lines)[0]
        document.replace(thread.lines.start, Marked(heading).moved(day).text)

    def reopen(self, document: Document, thread: Thread, now: datetime) -> None:
        _put(document, "Active", _taken(document, thread, "Closed"))


def _taken(document: Document, thread: Thread, heading: str) -> list[str]:
    start, end = thread.lines.start, document.end_of_text(thread.lines)
    block = document.remove(range(start, end))
    section = find_section(document.note.text, 2, heading)
    if section and not section.body.strip():
        document.insert(start, [_EMPTY])
    elif document.read(range(start - 1, start + 1)) in ([""], ["", ""]):
        document.remove(range(start - 1, start))  # the blank line that set it apart
    return block


def _put(document: Document, heading: str, block: list[str]) -> None:
    section = find_section(document.note.text, 2, heading) or ensured(
        document, f"{heading} Threads", before="Closed"
    )
    end = document.end_of_text(section.lines)
    if section.body.strip() == _EMPTY:
        document.remove(range(end - 1, end))
        document.insert(end - 1, block)
    else:
        document.insert(end, ["", *block] if section.body else block)
