"""A decision's review, which is a thread from a week before its date until there is an outcome."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from vault.dates import find_day
from vault.document import Document
from vault.notes import Note
from vault.threads.base import Found, Thread, ThreadFile, unclear_date
from vault.threads.tripwires import TripwireThreads
from vault.tree import Tree, is_note
from vault.wording import tr

REVIEW_AFTER = timedelta(days=90)
NOTICE = timedelta(days=7)
HEAD_BYTES = 4096

_DATED_BY = ("review_date", "outcome_review_date")
_NO_OUTCOME = ("", "tbd", "todo", "pending", "unknown", "none", "待定", "未定")
_HEAD = re.compile(rb"(?:\xef\xbb\xbf)?---\r?(\n.*?\n)---\r?\n", re.DOTALL)
_JUDGED = re.compile(rb"\noutcome: (?:good|neutral|bad)\r?\n")


def outcome_of(note: Note) -> str:
    """Empty until there is one. People also write their own words here."""
    return "" if (word := note.fields.word("outcome")) in _NO_OUTCOME else word


def decided_on(note: Note) -> date | None:
    return note.fields.day("date", "decision_date", "created") or find_day(note.stem)


def review_date(note: Note) -> date | None:
    """Only a note of ours, which names its run, gets one unasked: a vault may hold years' worth."""
    if day := note.fields.day(*_DATED_BY):
        return day
    day = decided_on(note) if note.fields.text("run") else None
    return min(day, date.max - REVIEW_AFTER) + REVIEW_AFTER if day else None


def is_skipped(note: Note) -> bool:
    return note.fields.word("review_status") == "skipped"


def amend(document: Document, now: datetime, **fields: str | None) -> None:
    before = bytes(document)
    for key, value in fields.items():
        document.set_field(key, value)
    # Life OS settles sync conflicts by this field, so a stale one would undo the change.
    if "last_modified" in document.note.fields and bytes(document) != before:
        document.set_field("last_modified", now.isoformat(timespec="seconds"))


@dataclass(frozen=True)
class ReviewThreads(ThreadFile):
    """Resolved with no outcome to go by, it is skipped: nobody has said how it went."""

    today: date

    def read(self, note: Note) -> Found:
        yield from TripwireThreads().read(note)
        if outcome_of(note):
            return
        if (typed := note.fields.text(*_DATED_BY)) and not note.fields.day(*_DATED_BY):
            yield unclear_date(note.path, typed)
        if (due := review_date(note)) and due <= self.today + NOTICE:
            yield Thread(
                tr("Review: {title}", title=note.title),
                "skipped" if is_skipped(note) else "open",
                note.path,
                range(1),
                self,
                opened=decided_on(note),
                due=due,
                detail=note.fields.text("question"),
                resolved=is_skipped(note),
            )

    def resolve(self, document: Document, thread: Thread, now: datetime) -> None:
        amend(document, now, review_status="skipped")

    def reschedule(
        self, document: Document, thread: Thread, day: date | None, now: datetime
    ) -> None:
        key = next((it for it in _DATED_BY if document.note.fields.text(it)), _DATED_BY[0])
        amend(document, now, **({key: str(day)} if day else {"review_status": "skipped"}))

    def reopen(self, document: Document, thread: Thread, now: datetime) -> None:
        amend(document, now, review_status="open")


def reviewable(tree: Tree, folders: Iterable[str]) -> Iterator[Note]:
    """The decisions that may await a review. Every launch asks, so the rest are not parsed."""
    unreadable: list[Note] = []

    def on_error(folder: str, reason: str) -> None:
        unreadable.append(Note(folder, problem=tr(reason)))

    for folder in folders:
        for path, entry in tree.walk(folder, on_error):
            note = tree.note(path, entry) if is_note(path) and not _is_past(entry) else None
            if note and not note.deleted:
                yield note
    yield from unreadable


def _is_past(entry: os.DirEntry[str]) -> bool:
    """True only if plain frontmatter proves it. Any doubt is left to the parser."""
    if not entry.is_file(follow_symlinks=False):
        return False
    try:
        with open(entry, "rb", buffering=0) as file:  # noqa: PTH123
            head = _HEAD.match(file.read(HEAD_BYTES))
    except OSError:
        return False
    if not head:
        return False
    if b"\ntripwires: kept" in (fields := head[1].lower()):
        return False
    return bool(_JUDGED.search(fields)) or not (b"review" in fields or b"run" in fields)
