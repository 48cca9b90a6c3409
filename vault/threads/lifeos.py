"""Life OS threads: tasks that are under way, and the review queue."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, tzinfo

from vault import frontmatter
from vault.dates import on_clock, read_date
from vault.document import Document
from vault.fields import Fields, as_word, mappings
from vault.markdown import find_section
from vault.notes import Note, Problem
from vault.threads.base import Found, Thread, ThreadFile, unclear_date
from vault.threads.decisions import amend

OPEN = "Open items"

_ITEM_START = re.compile(r"( *)- +[\w{]")


_DUE = ("due_date", "due", "deadline")
_DONE = ("done", "completed", "complete", "finished")
_DROPPED = ("cancelled", "canceled", "dropped", "archived", "superseded")


@dataclass(frozen=True)
class TaskThreads(ThreadFile):
    """A note for each task. It is open unless its status says otherwise."""

    zone: tzinfo | None = None

    def read(self, note: Note) -> Found:
        status, typed = note.fields.word("status"), note.fields.text(*_DUE)
        if status in _DROPPED or not (status or typed):
            return
        due = on_clock(read_date(typed), self.zone) if typed else None
        yield Thread(
            note.title,
            "todo" if status in ("", "to-do") else status,
            note.path,
            range(1),
            self,
            opened=note.fields.day("created", "last_modified"),
            due=due,
            detail=note.body,
            resolved=status in _DONE,
            priority=note.fields.word("priority"),
        )
        if not (due or status in _DONE or as_word(typed) in ("", "none", "tbd")):
            yield unclear_date(note.path, typed)

    def reschedule(
        self, document: Document, thread: Thread, day: date | None, now: datetime
    ) -> None:
        fields = document.note.fields
        named = [key for key in _DUE if fields.text(key)] or [key for key in _DUE if key in fields]
        amend(document, now, **{(*named, _DUE[0])[0]: str(day) if day else None})

    def resolve(self, document: Document, thread: Thread, now: datetime) -> None:
        amend(document, now, status="done")

    def reopen(self, document: Document, thread: Thread, now: datetime) -> None:
        amend(document, now, status="in-progress")


class ReviewQueue(ThreadFile):
    """A closed item never reopens, so only open ones are listed."""

    def read(self, note: Note) -> Found:
        for span, item in queue_items(note, OPEN):
            if isinstance(item, Problem):
                yield item
            elif item.word("status") in ("open", "") and (title := item.text("summary", "id")):
                opened, detail = item.day("created"), item.text("suggested_action")
                yield Thread(title, "open", note.path, span, self, opened, detail=detail)

    def resolve(self, document: Document, thread: Thread, now: datetime) -> None:
        lines = thread.lines
        changes = {"status": "resolved", "closed_at": str(now.date()), "closed_by": "user"}
        for key, value in changes.items():
            before = len(document)
            document.set_field(key, value, within=lines)
            lines = range(lines.start, lines.stop + len(document) - before)


def queue_items(note: Note, heading: str) -> Iterator[tuple[range, Fields | Problem]]:
    """Each is parsed alone, so that a broken one hides no other."""
    lines = note.text.split("\n")
    for span in _item_spans(note, heading):
        try:
            block = "\n".join(lines[span.start : span.stop])
            items = mappings(frontmatter.load(block, first_line=span.start + 1))
        except frontmatter.YamlError as error:
            yield span, Problem(note.path, str(error))
        else:
            yield from ((span, item) for item in items)


def _item_spans(note: Note, heading: str) -> list[range]:
    """The lines of each item under `heading`, whether or not the list is in a code fence."""
    section, lines = find_section(note.text, 2, heading), note.text.split("\n")
    spans: list[range] = []
    indent = None
    for number in section.lines if section else ():
        line = lines[number]
        if indent is not None and line.startswith(f"{indent} ") and line.strip():
            spans[-1] = range(spans[-1].start, number + 1)
        elif start := _ITEM_START.match(line):
            indent = start[1]
            spans.append(range(number, number + 1))
        elif line.strip():
            indent = None
    return spans
