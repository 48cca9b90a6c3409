"""Every concept page, by its names. Each turn asks, so only pages that have changed are read."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import msgspec
from msgspec import Struct

from engine.memory.pages.knowledge.extraction import is_name, key
from engine.workspace.errors import UsageError
from engine.workspace.folders import made_private
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.atomic import write_private
from vault.layouts.base import Shelf
from vault.links import name_of
from vault.lint.concepts import is_page
from vault.notes import Note
from vault.records import is_entry
from vault.tree import is_note

FOLLOWED = 0.8
CACHE = "entities-1.msgpack"  # raise its number when a card changes


class SameAs(Struct, frozen=True, array_like=True):
    """One item of a page's `same_as`."""

    other: str  # the name of the other page's file
    confidence: float
    undone: bool
    by: str
    day: date | None
    case_for: str
    case_against: str


class CatalogueEntry(Struct, frozen=True, array_like=True):
    path: str
    stamp: int
    title: str
    keys: tuple[str, ...]  # none, if the file is not a page
    same_as: tuple[SameAs, ...] = ()


@dataclass(frozen=True, slots=True)
class PageMerge:
    holder: CatalogueEntry  # the page that it is written on
    other: CatalogueEntry
    edge: SameAs

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.holder.path, self.other.path))

    @property
    def state(self) -> str:
        if self.edge.undone:
            return "undone"
        return "followed" if self.edge.confidence >= FOLLOWED else "doubtful"


@dataclass(frozen=True)
class Catalogue:
    shelf: Shelf
    cards: list[CatalogueEntry]

    @classmethod
    def read(cls, workspace: Workspace) -> "Catalogue":
        shelf, file = workspace.layout.shelf, workspace.cache / CACHE
        known: list[CatalogueEntry] = []
        with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeDecodeError):
            known = msgspec.msgpack.decode(file.read_bytes(), type=list[CatalogueEntry])
        cached, cards = {card.path: card for card in known}, []
        for path, entry in workspace.tree.walk(shelf.concepts, lambda *_: None):
            if is_note(path):
                card, stamp = cached.get(path), _stamp(entry)
                if not card or card.stamp != stamp:
                    card = _card(workspace.tree.note(path, entry) or Note(path), stamp, shelf)
                cards.append(card)
        if cards != known:
            made_private(workspace.cache)
            write_private(file, msgspec.msgpack.encode(cards))
        return cls(shelf, [card for card in cards if card.keys])

    @cached_property
    def by_key(self) -> dict[str, CatalogueEntry]:
        """A page's own title comes before another page's alias."""
        others = {name: card for card in self.cards for name in card.keys[1:]}
        return others | {card.keys[0]: card for card in self.cards}

    def find(self, name: str) -> CatalogueEntry:
        by_path = (card for card in self.cards if card.path == name)
        if card := next(by_path, None) or self.by_key.get(key(name)):
            return card
        raise UsageError(
            tr("There is no entity {name!r}.", name=name),
            hint=tr("`lifeos-tui knowledge entities` lists them."),
        )

    @cached_property
    def merges(self) -> list[PageMerge]:
        holders = [card for card in self.cards if card.same_as]
        by_file = {name_of(card.path): card for card in self.cards} if holders else {}
        return [
            PageMerge(card, other, edge)
            for card in holders
            for edge in card.same_as
            if (other := by_file.get(edge.other)) and other is not card
        ]

    def group(self, card: CatalogueEntry) -> list[CatalogueEntry]:
        """The pages that are about the same thing as this one, itself first."""
        return [card, *(each for each in self._groups.get(card.path, ()) if each != card)]

    @cached_property
    def _groups(self) -> dict[str, list[CatalogueEntry]]:
        """Two pages that the user has parted are not joined again by way of a third."""
        groups: dict[str, list[CatalogueEntry]] = defaultdict(list)
        parted = [merge.pair for merge in self.merges if merge.edge.undone]
        for merge in sorted(self.merges, key=lambda each: -each.edge.confidence):
            if merge.state == "followed":
                ends = (merge.holder, merge.other)
                joined = {it.path: it for end in ends for it in groups[end.path] or [end]}
                if not any(pair <= joined.keys() for pair in parted):
                    groups |= {path: list(joined.values()) for path in joined}
        return groups


def edges_on(page: Note) -> tuple[SameAs, ...]:
    return tuple(
        SameAs(
            name_of(each.text("page").strip("[]").partition("|")[0]),
            min(1, each.number("confidence") or 0),
            each.flag("undone"),
            each.text("by"),
            each.day("date"),
            each.text("for"),
            each.text("against"),
        )
        for each in page.fields.children("same_as")
    )


def _card(note: Note, stamp: int, shelf: Shelf) -> CatalogueEntry:
    if note.deleted or not (is_page(note) and is_entry(note)):
        return CatalogueEntry(note.path, stamp, "", ())
    title = note.title.removeprefix(shelf.prefix) if note.title == note.stem else note.title
    names = filter(is_name, (title, *note.fields.items("aliases", "alias")))
    return CatalogueEntry(
        note.path, stamp, title, tuple(dict.fromkeys(map(key, names))), edges_on(note)
    )


def _stamp(entry: os.DirEntry[str]) -> int:
    with suppress(OSError):
        status = entry.stat()
        return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))
    return 0
