"""Adding to the review queue. What is already in the file is only ever read."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count
from typing import Literal, NamedTuple

import yaml

from vault.document import Document
from vault.errors import VaultError
from vault.fields import Fields
from vault.markdown import prose_lines
from vault.notes import Note
from vault.own_folder import META
from vault.threads.base import ensured
from vault.threads.lifeos import OPEN, queue_items
from vault.wording import tr

QUEUE = f"{META}/review-queue.md"
CLOSED = "Recently resolved"
TEMPLATE = f"# Review queue\n\n## {OPEN}\n\n## {CLOSED}\n"
SUMMARY_CHARS = 100

Priority = Literal["P0", "P1", "P2"]
ItemType = Literal[
    "stale-wiki",
    "drift",
    "conflict",
    "violation",
    "action-item",
    "decision-due",
    "outcome-unmeasured",
    "other",
]

_FENCE = re.compile(r"\s*(```|~~~)")


@dataclass(frozen=True, slots=True)
class ReviewItem:
    source: str
    type: ItemType
    priority: Priority
    summary: str
    detail_path: str
    related: Sequence[str]
    action: str
    subject: str  # a digest of what it is about
    state: str  # a digest of how that stood when it was raised


class Queued(NamedTuple):
    added: int
    known: int
    held_back: int


def enqueue(document: Document, items: Iterable[ReviewItem], today: date, limit: int) -> Queued:
    """Add the most urgent of those that are news: not open already, nor closed as they stand."""
    subjects: set[str] = set()
    fingerprints: set[str] = set()
    for _, fields in _items(document.note, OPEN, CLOSED):
        fingerprints.add(fingerprint := fields.text("fingerprint"))
        if fields.word("status") in ("open", ""):
            subjects.add(fingerprint.partition("-")[0])
    ranked = sorted(items, key=lambda item: item.priority)
    news = []
    for item in ranked:
        if item.subject not in subjects and f"{item.subject}-{item.state}" not in fingerprints:
            subjects.add(item.subject)
            news.append(item)
    if added := news[:limit]:
        _add(document, added, today)
    return Queued(len(added), len(ranked) - len(news), len(news) - len(added))


def _add(document: Document, items: Sequence[ReviewItem], today: date) -> None:
    section = ensured(document, OPEN, before=CLOSED)
    note = document.note
    taken = re.findall(rf"\br{today}-(\d{{1,9}})", note.text)
    numbers = count(max(map(int, taken), default=0) + 1)
    lines = [line for item in items for line in _lines(item, next(numbers), today)]
    spans = [span for span, _ in _items(note, OPEN)]
    if spans and _ends_a_code_block(note, spans[-1]):
        first = document.read(spans[-1])[0]
        indent = first[: len(first) - len(first.lstrip())]
        document.insert(spans[-1].stop, [indent + line for line in lines])
    else:
        # Always in a code block, where nothing that a model wrote is rendered or fetched.
        document.insert(document.end_of_text(section.lines), ["", "```yaml", *lines, "```"])
    prose = prose_lines((note := document.note).text)
    added = [span for span, _ in _items(note, OPEN)][len(spans) :]
    if len(added) != len(items) or any(prose[span.start] for span in added):
        raise VaultError(
            tr("{path} was left untouched, because new items could not be read back.", path=QUEUE),
            hint=tr("Close any open code block in it, then try again."),
        )


def _items(note: Note, *headings: str) -> Iterator[tuple[range, Fields]]:
    for heading in headings:
        for span, item in queue_items(note, heading):
            if isinstance(item, Fields):
                yield span, item


def _ends_a_code_block(note: Note, span: range) -> bool:
    following = next(filter(str.strip, note.text.split("\n")[span.stop :]), "")
    return not prose_lines(note.text)[span.start] and bool(_FENCE.match(following))


def _lines(item: ReviewItem, number: int, today: date) -> list[str]:
    fields = {
        "id": f"r{today}-{number:03}",
        "created": today,
        "source": item.source,
        "type": item.type,
        "priority": item.priority,
        "summary": item.summary,
        "detail_path": item.detail_path,
        "related": list(item.related),
        "suggested_action": item.action,
        "fingerprint": f"{item.subject}-{item.state}",
        "status": "open",
        "closed_at": None,
        "closed_by": None,
    }
    dumped = yaml.safe_dump([fields], allow_unicode=True, sort_keys=False, width=10**6)
    return dumped.rstrip("\n").split("\n")
