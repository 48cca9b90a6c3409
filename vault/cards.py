"""Cards in lifeos-memory's format: one fact or one correction a note, and an index of them."""

import posixpath
import re
from dataclasses import dataclass
from datetime import date
from urllib.parse import unquote

from vault import frontmatter
from vault.document import Document
from vault.layouts import Layout
from vault.markdown import literal, unescaped
from vault.notes import Note
from vault.patterns import lazy
from vault.writer import Writer

PITFALL = "pitfall"
# Literal in every language: lifeos-memory's own tools look for them.
BROKE, CAUSE, AVOID = "**坑**：", "**根因**：", "**下次怎麼避**："

_AVOIDANCE = lazy(r"\*\*下次怎麼避\*\*\s*[:：](.*)", re.DOTALL)
_INDEX_LINE = lazy(r"\s*[-*] +\[.*?\]\(<?(?:\./)?([^()>]+)>?\)")


@dataclass(frozen=True, slots=True)
class Card:
    note: Note

    @property
    def path(self) -> str:
        return self.note.path

    @property
    def name(self) -> str:
        return self.note.stem

    @property
    def is_pitfall(self) -> bool:
        return self.note.fields.word("type") == PITFALL or f"/{PITFALL}/" in self.path

    @property
    def text(self) -> str:
        """The fact, or of a pitfall what holds instead, on one line."""
        found = _AVOIDANCE.search(self.note.body)
        words = (found[1] if found else self.note.body).split()
        return unescaped(" ".join(words)) or self.note.fields.text("description")

    @property
    def about(self) -> str:
        """What the owner had asked, when the answer needed this correction."""
        return self.note.fields.text("about")

    @property
    def hits(self) -> int:
        return int(self.note.fields.number("hit_count") or 1)

    @property
    def day(self) -> date | None:
        return self.note.fields.day("last_hit", "created")

    @property
    def superseded(self) -> bool:
        return self.note.fields.flag("superseded")

    @property
    def successor(self) -> str:
        return self.note.fields.text("superseded_by")


def cards(layout: Layout) -> list[Card]:
    """The last said comes first. Superseded ones are among them."""
    index = layout.card_index
    found = (Card(note) for note in layout.tree.notes(layout.cards) if note.path != index)
    readable = (card for card in found if card.text)
    return sorted(readable, key=lambda card: card.day or date.min, reverse=True)


def in_force(layout: Layout) -> list[Card]:
    return [card for card in cards(layout) if not card.superseded]


def set_bare(card: Document, key: str, value: int | bool) -> None:
    """Without the quotes of `set_field`: lifeos-memory's own tools match these lines as text."""
    text = str(value).lower()
    card.set_field(key, text)
    for number in frontmatter.span(card.note.text) or ():
        if card.read(line := range(number, number + 1)) == [f'{key}: "{text}"']:
            card.remove(line)
            card.insert(number, [f"{key}: {text}"])


def list_in(index: Document, layout: Layout, path: str, hook: str) -> None:
    if not _lines_of(index, path):
        title, target = posixpath.basename(path).removesuffix(".md"), _target(index, path)
        end = index.end_of_text(range(len(index)))
        gap = [""] if end and not _INDEX_LINE.match(index.read(range(end - 1, end))[0]) else []
        index.insert(end, [*gap, layout.conformed(f"- [{title}]({target}) — {literal(hook)}")])


def unlist_from(index: Document, path: str) -> None:
    for number in reversed(_lines_of(index, path)):
        index.remove(range(number, number + 1))


def supersede(writer: Writer, layout: Layout, path: str, successor: str | None) -> None:
    def mark(document: Document) -> None:
        set_bare(document, "superseded", True)
        if successor:
            document.set_field("superseded_by", successor)

    writer.edit(path, mark)
    if layout.tree.has(index := layout.card_index):
        writer.edit(index, lambda document: unlist_from(document, path))


def _lines_of(index: Document, path: str) -> list[int]:
    found = enumerate(map(_INDEX_LINE.match, index.read(range(len(index)))))
    return [number for number, line in found if line and unquote(line[1]) == _target(index, path)]


def _target(index: Document, path: str) -> str:
    return path.removeprefix(f"{posixpath.dirname(index.path)}/")
