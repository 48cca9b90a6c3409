"""Life OS threads: tasks that are under way, and the review queue."""

import re
from collections.abc import Iterator
from datetime import datetime

from vault import frontmatter
from vault.document import Document
from vault.fields import Fields, mappings
from vault.markdown import find_section
from vault.notes import Note, Problem
from vault.threads.base import Found, Thread, ThreadFile

OPEN = "Open items"

_ITEM_START = re.compile(r"( *)- +[\w{]")


class TaskThreads(ThreadFile):
    def read(self, note: Note) -> Found:
        if (status := note.fields.word("status")) in ("in-progress", "waiting", "done"):
            yield Thread(
                note.title,
                status,
                note.path,
                range(1),
                self,
                opened=note.fields.day("created", "last_modified"),
                due=note.fields.day("due_date", "due"),
                detail=note.body,
                resolved=status == "done",
            )

    def resolve(self, document: Document, thread: Thread, now: datetime) -> None:
        _set_status(document, "done", now)

    def reopen(self, document: Document, thread: Thread, now: datetime) -> None:
        _set_status(document, "in-progress", now)


def _set_status(document: Document, status: str, now: datetime) -> None:
    document.set_field("status", status)
    # Life OS settles sync conflicts by this field, so a stale one would undo the change.
    if "last_modified" in document.note.fields:
        document.set_field("last_modified", now.isoformat(timespec="seconds"))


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
