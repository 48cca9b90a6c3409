"""Upkeep that takes no model: what has turned private is sealed, and what has faded is archived."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from engine.memory.pages.knowledge import merges
from engine.memory.pages.knowledge.catalogue import Catalogue, CatalogueEntry
from engine.memory.pages.knowledge.dossiers import Dossier, DossierReader, EntityPage
from engine.memory.pages.knowledge.pages import EMPTY_INDEX, EMPTY_LOG, SUMMARY_CHARS, Forms
from engine.rules.approvals.generated import may_archive
from engine.workspace.text import counted, one_line, tr
from engine.workspace.workspace import Workspace
from vault.document import Document
from vault.errors import VaultError
from vault.index.index import Edge
from vault.layouts.base import REPORTS, Shelf
from vault.notes import Problem
from vault.own_folder import META
from vault.writer import Writer

MAX_ARCHIVED = 25  # in one run, so that the first run in an old vault can still be looked over

_GENERATED = re.compile(r"(?:^|/)(?:INDEX|BUILD-LOG[^/]*)\.md$")


@dataclass
class Tended:
    archived: list[str] = field(default_factory=list)
    sealed: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    refused: list[Problem] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return tr(
            "{archived} archived, {sealed} marked private, {listed} added to the index",
            archived=counted(len(self.archived), "page"),
            sealed=len(self.sealed),
            listed=len(self.listed),
        )

    @contextmanager
    def trying(self, path: str) -> Iterator[None]:
        try:
            yield
        except VaultError as error:
            self.refused.append(Problem(path, str(error)))


def tend(workspace: Workspace, writer: Writer) -> Tended:
    tending = _Tending(workspace, writer)
    if tending.catalogue.cards:
        workspace.index.refresh()
        edges = workspace.index.edges()
        tending.seal()
        tending.archive(edges)
        tending.mend_index(edges)
    return tending.done


class _Tending:
    def __init__(self, workspace: Workspace, writer: Writer) -> None:
        self._workspace, self._tree, self._writer = workspace, workspace.tree, writer
        self.catalogue, self.done = Catalogue.read(workspace), Tended()
        self._shelf, self._reader = self.catalogue.shelf, DossierReader(workspace)
        self._forms = Forms(self._shelf, workspace.today())

    @cached_property
    def _pages(self) -> dict[str, EntityPage]:
        return {it.path: self._reader.page(it.path, it.title) for it in self.catalogue.cards}

    def seal(self) -> None:
        """Other programs judge a page by its own mark, and not by those of its sources."""
        notes = self._tree.notes(self._shelf.connections, self._shelf.archived_concepts)
        others = (self._reader.page(note.path, note.title) for note in notes)
        for page in (*self._pages.values(), *others):
            if page.private and not self._workspace.privacy.is_marked(page.note):
                with self.done.trying(path := page.note.path):
                    self._writer.edit(path, lambda it: it.set_field("private", "true"))
                    self.done.sealed.append(path)
        for merge in self.catalogue.merges:
            is_argued = merge.edge.case_for or merge.edge.case_against
            if is_argued and self._pages[merge.other.path].private:
                with self.done.trying(merge.holder.path):
                    merges.unargue(self._workspace, self._writer, merge)

    def archive(self, edges: list[Edge]) -> None:
        shelf, now, archived = self._shelf, self._workspace.now(), self.done.archived
        reached = {edge.destination for edge in edges if not _is_ours(edge.source, shelf)}

        def has_faded(card: CatalogueEntry) -> bool:
            """Merged pages fade together. A private one stays: its glob may not follow it."""
            dossier = Dossier([self._pages[each.path] for each in self.catalogue.group(card)])
            is_held = any(page.private or page.note.path in reached for page in dossier.pages)
            day = dossier.tended
            return bool(day and not is_held and (now.date() - day).days > dossier.kept_days)

        for card in filter(has_faded, self.catalogue.cards):
            with self.done.trying(path := card.path):
                to = shelf.archived(path)
                if len(archived) < MAX_ARCHIVED and may_archive(self._workspace, path, to):
                    self._writer.move(path, to, expected=self._tree.digest(path))
                    archived.append(path)
        if archived:
            title, links = counted(len(archived), "page"), list(map(self._forms.link, archived))
            entry = self._forms.log_entry(now, "archive", title, links)
            self._writer.append(shelf.log, entry, opening=EMPTY_LOG)

    def mend_index(self, edges: list[Edge]) -> None:
        path, forms, done = self._shelf.index, self._forms, self.done
        listed = {edge.destination for edge in edges if edge.source == path}
        private = [each for each, page in self._pages.items() if page.private]
        missing = sorted(self._pages.keys() - {*listed, *private, *done.archived})

        def mend(index: Document) -> list[str]:
            forms.unlist(index, done.archived)
            forms.unquote(index, private)
            return forms.list_pages(index, {each: _row(self._pages[each]) for each in missing})

        if missing or self._tree.has(path):
            with done.trying(path):
                done.listed = self._writer.edit(path, mend, template=EMPTY_INDEX)


def _is_ours(path: str, shelf: Shelf) -> bool:
    """A link from a list or from another page does not show that anybody uses a page."""
    folders = (
        shelf.concepts,
        shelf.connections,
        shelf.raw,
        shelf.archive,
        shelf.own + REPORTS.removeprefix(META),
    )
    return (
        path in (shelf.index, shelf.log)
        or path.startswith(tuple(f"{folder}/" for folder in folders))
        or bool(_GENERATED.search(path))
    )


def _row(page: EntityPage) -> tuple[str, str]:
    """Its summary and its source."""
    first = page.claims[0] if page.claims else None
    summary = page.note.fields.text("summary") or (first.text if first else "")
    return one_line(summary, SUMMARY_CHARS), first.source if first else ""
