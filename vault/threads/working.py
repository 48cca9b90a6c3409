"""WORKING.md: Homie's thread file, and ours in any vault that has none of its own."""

import re
from dataclasses import dataclass, replace
from datetime import date, datetime, tzinfo
from itertools import takewhile

from vault.comments import visible
from vault.dates import find_day
from vault.document import Document
from vault.fields import as_word
from vault.markdown import prose_lines, sections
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
from vault.threads.checkboxes import CHECKBOX, CLOSED, Checkboxes
from vault.threads.markers import Marked
from vault.wording import tr

WORKING = "WORKING.md"

_HEADINGS: dict[ThreadKind, str] = {
    "thread": "Open Threads",
    "hypothesis": "Active Hypotheses",
    "question": "Unresolved Questions",
}
_ARCHIVE = "Archived (Cold)"
_KINDS: tuple[ThreadKind | None, ...] = (*_HEADINGS, None)
_NAMED = (
    "open-thread|threads$",
    "active-hypothes|hypotheses$",
    "unresolved-question|(open-)?questions$",
    "archived",
)
_BOXES = {"x": "done", "X": "done", "-": "cancelled", "/": "in-progress"}

_ITEM = lazy(
    r"(?P<indent>[\s>]*)(?:[-*+•]|\d{1,9}[.)])\s+(?:\[(?P<box>.)\]\s+)?"
    r"(?:\[(?P<closed>resolved|archived)\s[^\]]*\]\s*(?:\(was:\s(?P<was>[^)]*)\)\s*)?"
    r"|\[(?P<day>\d{4}\D\d\d?\D\d\d?)\]\s*)?(?P<text>\S.*)"
)
# The archive does not say which list an item came from, so we leave a mark that renders as nothing.
_KIND_MARK = lazy(r" <!-- (hypothesis|question) -->$")

_TEMPLATE = """\
---
tags: [system, memory, working]
status: current
date:
summary: Open threads, hypotheses and questions
priority: P1
---

## Open Threads

## Active Hypotheses

## Unresolved Questions

## Heartbeat Observations

## Archived (Cold)
"""


@dataclass(frozen=True)
class Working(ThreadList):
    zone: tzinfo | None = None
    template = _TEMPLATE

    def read(self, note: Note) -> Found:
        parts, shown = _parts(note), prose_lines(visible(note.text, ""))
        for kind, lines in parts:
            found = list(self._items(note, shown, lines, kind))
            yield from found
            if kind:
                yield from stray_lines(
                    note, lines, (it.lines for it in found if isinstance(it, Thread))
                )
        is_plain_item = (
            it and not it["box"] for it in map(_ITEM.fullmatch, prose_lines(note.body))
        )
        if not parts and any(is_plain_item):
            yield Problem(note.path, tr("it has no heading “{heading}”", heading="## Open Threads"))

    def add(self, document: Document, text: str, kind: ThreadKind, now: datetime) -> str:
        title, _, status = Marked(text).title.casefold().partition(" — ")
        reminder = Marked(text).reminder(self.zone)
        for each in self.threads(document):
            said = (each.kind, each.title.casefold(), each.status.casefold() if status else "")
            if (
                not each.resolved
                and said == (kind, title, status)
                and reminder in (None, each.reminder)
            ):
                return tr("Already open: {title}", title=each.title)
        self._append(document, kind, [f"- [{now.date()}] {text}"], now)
        return tr("Added: {title}", title=Marked(text).title)

    def resolve(self, document: Document, thread: Thread, now: datetime) -> str:
        first = document.read(thread.lines)[0]
        if thread.recurrence and CHECKBOX.match(first):  # archived, it would never come again
            return Checkboxes(zone=self.zone).resolve(
                document, replace(thread, lines=thread.lines[:1]), now
            )
        self._archive(document, thread, now)
        return ""

    def reopen(self, document: Document, thread: Thread, now: datetime) -> None:
        text, *notes = _taken(document, thread)
        first = f"- [{thread.opened or now.date()}] {_KIND_MARK.sub('', text)}"
        self._append(document, thread.kind, [first, *notes], now)

    def reschedule(
        self, document: Document, thread: Thread, day: date | None, now: datetime
    ) -> None:
        line = Marked(document.read(thread.lines)[0])
        document.replace(thread.lines.start, line.moved(day, as_field=bool(line.uses_fields)).text)

    def _items(self, note: Note, shown: list[str], span: range, kind: ThreadKind | None) -> Found:
        lines, after = note.text.split("\n"), 0
        for number in span:
            if number < after or not (item := _ITEM.fullmatch(shown[number].rstrip())):
                continue
            deeper = re.compile(rf"{re.escape(item['indent'])}[ \t]+\S")
            notes = list(takewhile(deeper.match, lines[number + 1 : span.stop]))
            after, text = number + 1 + len(notes), Marked(item["text"])
            title, _, status = (text.title if text.marks else text.text).partition(" — ")
            mark, box = _KIND_MARK.search(lines[number]), _BOXES.get(item["box"], "")
            marked: ThreadKind = next((k for k in _HEADINGS if mark and mark[1] == k), "thread")
            resolved = not kind or box in CLOSED
            yield Thread(
                title,
                (status or box or "open") if kind else item["closed"] or "archived",
                note.path,
                range(number, after),
                self,
                opened=find_day(item["day"] or item["was"] or ""),
                due=text.due(self.zone),
                detail="\n".join(line.strip() for line in notes),
                kind=kind or marked,
                resolved=resolved,
                recurrence=text.value("repeat"),
                reminder=None if resolved else text.reminder(self.zone),
            )
            if text.unclear and not resolved:
                yield unclear_date(note.path, text.unclear, number)

    def _append(
        self, document: Document, kind: ThreadKind, lines: list[str], now: datetime
    ) -> None:
        known = [span for each, span in _parts(document.note) if each == kind]
        span = known[0] if known else ensured(document, _HEADINGS[kind], before="Archived").lines
        items = [each for each in self.threads(document) if each.lines.start in span]
        end = document.end_of_text(range(span.start - bool(known), span.stop))
        document.insert(items[-1].lines.stop if items else end, lines)
        _renew(document, now)

    def _archive(self, document: Document, thread: Thread, now: datetime) -> None:
        text, *notes = _taken(document, thread)
        mark = "" if thread.kind == "thread" else f" <!-- {thread.kind} -->"
        first = f"- [resolved {now.date()}] (was: {thread.opened or 'unknown'}) {text}{mark}"
        section = ensured(document, _ARCHIVE)
        items = [each for each in self.threads(document) if each.lines.start in section.lines]
        at = items[0].lines.start if items else document.end_of_text(section.lines)
        document.insert(at, [first, *notes])
        _renew(document, now)


def _parts(note: Note) -> list[tuple[ThreadKind | None, range]]:
    """The lines under each heading of ours, at any level, in the order of `_HEADINGS`."""
    found = [each for level in range(1, 7) for each in sections(note.text, level)]
    found.sort(key=lambda each: each.lines.start)
    parts, seconds = [], sections(note.text, 2)
    for n, each in enumerate(found):
        if (name := _name_of(each.title)) is not None:
            # A first-level heading holds all the others, but a second-level one is another list.
            later = (it for it in found[n + 1 :] if it in seconds or _name_of(it.title) is not None)
            stop = min(each.lines.stop, next((it.lines.start for it in later), each.lines.stop))
            parts.append((name, range(each.lines.start + 1, stop)))
    return [(_KINDS[name], lines) for name, lines in sorted(parts, key=lambda it: it[0])]


def _name_of(heading: str) -> int | None:
    word = as_word(heading)
    return next((n for n, pattern in enumerate(_NAMED) if re.match(pattern, word)), None)


def _taken(document: Document, thread: Thread) -> list[str]:
    """Remove an item, and return its text without its bullet and date, then any lines under it."""
    first, *notes = document.remove(thread.lines)
    item = _ITEM.fullmatch(first)
    return [item["text"] if item else first, *notes]


def _renew(document: Document, now: datetime) -> None:
    if "date" in document.note.fields:
        document.set_field("date", str(now.date()))
