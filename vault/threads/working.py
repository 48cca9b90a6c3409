"""WORKING.md: Homie's thread file, and ours in any vault that has none of its own."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from vault.document import Document
from vault.fields import find_day
from vault.markdown import find_section, prose_lines
from vault.notes import Note
from vault.threads.base import Found, Thread, ThreadKind, ThreadList, ensured
from vault.wording import tr

WORKING = "WORKING.md"

_HEADINGS: dict[ThreadKind, str] = {
    "thread": "Open Threads",
    "hypothesis": "Active Hypotheses",
    "question": "Unresolved Questions",
}
_ARCHIVE = "Archived (Cold)"

_ITEM = re.compile(
    r"[-*+]\s+(?:\[(?P<box>[\sxX])\]\s+)?"
    r"(?:\[(?P<closed>resolved|archived)\s[^\]]*\]\s*(?:\(was:\s(?P<was>[^)]*)\)\s*)?"
    r"|\[(?P<day>\d{4}\D\d\d?\D\d\d?)\]\s*)?(?P<text>\S.*)"
)
# The archive does not say which list an item came from, so we leave a mark that renders as nothing.
_KIND_MARK = re.compile(r" <!-- (hypothesis|question) -->$")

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
    template = _TEMPLATE

    def read(self, note: Note) -> Found:
        for kind, heading in _HEADINGS.items():
            yield from self._items(note, heading, kind)
        yield from self._items(note, "Archived", None)

    def add(self, document: Document, text: str, kind: ThreadKind, now: datetime) -> str:
        title, _, status = text.casefold().partition(" — ")
        for each in self.threads(document):
            said = (each.kind, each.title.casefold(), each.status.casefold() if status else "")
            if not each.resolved and said == (kind, title, status):
                return tr("Already open: {title}", title=each.title)
        self._append(document, kind, [f"- [{now.date()}] {text}"], now)
        return tr("Added: {title}", title=text)

    def resolve(self, document: Document, thread: Thread, now: datetime) -> None:
        self._archive(document, thread, now)

    def reopen(self, document: Document, thread: Thread, now: datetime) -> None:
        text, *notes = _taken(document, thread)
        first = f"- [{thread.opened or now.date()}] {_KIND_MARK.sub('', text)}"
        self._append(document, thread.kind, [first, *notes], now)

    def _items(self, note: Note, heading: str, kind: ThreadKind | None) -> Iterator[Thread]:
        if not (section := find_section(note.text, 2, heading)):
            return
        lines, visible = note.text.split("\n"), prose_lines(note.text)
        for number in section.lines:
            if item := _ITEM.fullmatch(visible[number].rstrip()):
                following = (lines[each] for each in range(number + 1, section.lines.stop))
                notes = list(takewhile(lambda line: line[:1] in " \t" and line.strip(), following))
                title, _, status = item["text"].partition(" — ")
                mark = _KIND_MARK.search(lines[number])
                marked: ThreadKind = next((k for k in _HEADINGS if mark and mark[1] == k), "thread")
                yield Thread(
                    title,
                    (status or "open") if kind else item["closed"] or "archived",
                    note.path,
                    range(number, number + 1 + len(notes)),
                    self,
                    opened=find_day(item["day"] or item["was"] or ""),
                    detail="\n".join(line.strip() for line in notes),
                    kind=kind or marked,
                    resolved=not kind or item["box"] in ("x", "X"),
                )

    def _append(
        self, document: Document, kind: ThreadKind, lines: list[str], now: datetime
    ) -> None:
        section = ensured(document, _HEADINGS[kind], before="Archived")
        items = [each for each in self.threads(document) if each.lines.start in section.lines]
        document.insert(
            items[-1].lines.stop if items else document.end_of_text(section.lines), lines
        )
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


def _taken(document: Document, thread: Thread) -> list[str]:
    """Remove an item, and return its text without its bullet and date, then any lines under it."""
    first, *notes = document.remove(thread.lines)
    item = _ITEM.fullmatch(first)
    return [item["text"] if item else first, *notes]


def _renew(document: Document, now: datetime) -> None:
    if "date" in document.note.fields:
        document.set_field("date", str(now.date()))
