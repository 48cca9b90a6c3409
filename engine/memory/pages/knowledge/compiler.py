"""Filing what was read in a source: concept pages, connections, the index and the log."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

from engine.memory.pages.knowledge.catalogue import Catalogue
from engine.memory.pages.knowledge.dossiers import DossierReader
from engine.memory.pages.knowledge.extraction import is_name, key
from engine.memory.pages.knowledge.pages import (
    EMPTY_INDEX,
    EMPTY_LOG,
    Bond,
    Forms,
    PageDraft,
    receipt,
)
from engine.memory.pages.knowledge.staging import StagedPages
from engine.memory.statements import repeats
from engine.rules.approvals.drafts import redact
from engine.workspace.guards.inbound import hits
from engine.workspace.text import counted, one_line, series, tr
from engine.workspace.workspace import Workspace
from vault.claims import PageClaim, claims_on, conflicts
from vault.document import Document
from vault.notes import Problem
from vault.records import CONCEPTS, entries
from vault.writer import Writer

MAX_FLAGS = 3  # on one page, from one source
NAME_CHARS, CLAIM_CHARS = 80, 400


class SourceReading(NamedTuple):
    """One source, or one day's logs, and what was found there."""

    title: str
    digests: dict[str, str]  # by path
    drafts: Sequence[PageDraft]
    bonds: Sequence[Bond] = ()


@dataclass
class Compiled:
    pages: list[str] = field(default_factory=list)  # those that gained a claim
    connections: list[str] = field(default_factory=list)
    contradictions: int = 0
    withheld: int = 0  # claims that the inbound scan hit
    refused: list[Problem] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = [
            counted(len(self.pages), "page"),
            counted(len(self.connections), "connection"),
            counted(self.contradictions, "contradiction"),
        ]
        if self.withheld:
            counts.append(tr("{claims} withheld as unsafe", claims=counted(self.withheld, "claim")))
        return series(counts)


class Compiler:
    """Make it before asking a model: a page that is edited after that is left as it is."""

    def __init__(self, workspace: Workspace, writer: Writer) -> None:
        self._workspace, self._writer = workspace, writer
        self._shelf = shelf = workspace.layout.shelf
        self._stage = StagedPages.open(workspace.tree, shelf, writer)
        self._forms = Forms(shelf, workspace.today())
        self.catalogue = Catalogue.read(workspace)
        self._paths = {name: card.path for name, card in self.catalogue.by_key.items()}
        self._done = Compiled()

    def file(self, event: str, readings: Sequence[SourceReading]) -> Compiled:
        """Raises, with nothing written, if any part of it may not be."""
        readings = [self._vetted(reading) for reading in readings]
        pages = [self._place(draft) for reading in readings for draft in reading.drafts]
        ties = (self._tie(bond) for reading in readings for bond in reading.bonds)
        ends = (self._shelf.index, self._shelf.log)
        self._stage.check([*pages, *(tie[0] for tie in ties if tie), *ends])
        for reading in readings:
            self._file(event, reading)
        self._done.refused = [Problem(path, str(why)) for path, why in self._stage.refused.items()]
        return self._done

    def _file(self, event: str, reading: SourceReading) -> None:
        forms, stage, reader = self._forms, self._stage, DossierReader(self._workspace)
        placed = [(self._place(draft), draft) for draft in reading.drafts]
        public = {
            path: draft
            for path, draft in placed
            if stage.promote(path, partial(self._add, draft), forms.concept(draft))
            and not reader.page(path, draft.name).private
        }
        ties = [(bond, *tie) for bond in reading.bonds if (tie := self._tie(bond))]
        ties = [tie for tie in ties if public.keys() >= set(tie[2])]
        for bond, path, ends in ties:
            self._connect(bond, path, ends)
        if rows := {path: (draft.gist, draft.claims[0].source) for path, draft in public.items()}:
            list_pages = partial(forms.list_pages, pages=rows)
            self._writer.edit(self._shelf.index, list_pages, template=EMPTY_INDEX)
        # Last, and only when all is in place: a source with no receipt is read again.
        is_whole = stage.refused.keys().isdisjoint([*dict(placed), *(tie[1] for tie in ties)])
        read = [receipt(*each) for each in reading.digests.items()] if is_whole else []
        if lines := [*read, *map(forms.link, public)]:
            entry = forms.log_entry(self._workspace.now(), event, reading.title, lines)
            self._writer.append(self._shelf.log, entry, opening=EMPTY_LOG)

    def _add(self, draft: PageDraft, page: Document) -> None:
        known = claims_on(page.note)
        if not (new := [claim for claim in draft.claims if not _is_filed(claim, known)]):
            return
        self._forms.add_claims(page, new)
        cited = [replace(claim, source=_cited(claim)) for claim in new]
        found = [each for each in conflicts([*known, *cited], draft.name) if each.other in cited]
        for each in found[:MAX_FLAGS]:
            self._forms.flag(page, each)
        self._done.contradictions += len(found[:MAX_FLAGS])
        if page.path not in self._done.pages:
            self._done.pages.append(page.path)

    def _connect(self, bond: Bond, path: str, ends: tuple[str, str]) -> None:
        forms, stage = self._forms, self._stage
        is_new = path not in stage.read
        add = partial(forms.add_evidence, claims=bond.claims)
        if stage.promote(path, add, forms.connection(bond, ends)):
            self._done.connections += [path] * is_new
            for end, other in (ends, ends[::-1]):
                stage.promote(end, partial(forms.relate, others=[other]))

    def _place(self, draft: PageDraft) -> str:
        """Only its name finds a page. An alias in common is for entity resolution to judge."""
        path = self._paths.setdefault(key(draft.name), self._shelf.path_for(draft.name))
        for alias in draft.aliases:
            self._paths.setdefault(key(alias), path)
        return path

    def _tie(self, bond: Bond) -> tuple[str, tuple[str, str]] | None:
        """The connection's path, and those of its two pages."""
        one, other = (self._paths.get(key(name)) for name in bond.between)
        if not one or not other or one == other:
            return None
        first, second = sorted(end.rpartition("/")[2][:-3] for end in (one, other))
        folder = self._shelf.connections
        theirs = f"{folder}/{second}--{first}.md"
        path = theirs if theirs in self._stage.read else f"{folder}/{first}--{second}.md"
        return path, (one, other)

    def _vetted(self, reading: SourceReading) -> SourceReading:
        """Later requests will trust these pages, so nothing unsafe goes on one."""
        drafts = [self._as_in_graph(self._vetted_draft(draft)) for draft in reading.drafts]
        bonds = [
            replace(bond, claims=self._safe(bond.claims))
            for bond in reading.bonds
            if not any(map(hits, bond.between))
        ]
        return reading._replace(
            drafts=[draft for draft in drafts if draft.claims and is_name(draft.name)],
            bonds=[bond for bond in bonds if bond.claims],
        )

    def _vetted_draft(self, draft: PageDraft) -> PageDraft:
        claims = self._safe(draft.claims)
        self._done.withheld += len(draft.claims) - len(claims)
        aliases = (self._clean(alias, NAME_CHARS) for alias in draft.aliases)
        return PageDraft(
            self._clean(draft.name, NAME_CHARS),
            claims,
            self._clean(draft.summary, CLAIM_CHARS),
            tuple(alias for alias in aliases if is_name(alias) and key(alias) != key(draft.name)),
        )

    def _safe(self, claims: Iterable[PageClaim]) -> tuple[PageClaim, ...]:
        cleaned = (replace(claim, text=self._clean(claim.text, CLAIM_CHARS)) for claim in claims)
        return tuple(claim for claim in cleaned if claim.text)

    def _clean(self, text: str, limit: int) -> str:
        return "" if hits(text) else self._workspace.layout.conformed(one_line(redact(text), limit))

    def _as_in_graph(self, draft: PageDraft) -> PageDraft:
        """What Life OS's concept graph has a name for goes by that name here too."""
        if not (node := self._graph.get(key(draft.name))):
            return draft
        concept_id, name, *aliases = node
        others = dict.fromkeys((draft.name, *aliases, *draft.aliases))
        kept = tuple(alias for alias in others if key(alias) != key(name))
        return replace(draft, name=name, aliases=kept, concept_id=concept_id)

    @cached_property
    def _graph(self) -> dict[str, tuple[str, ...]]:
        """By each name: a node's id, its canonical name and its aliases."""
        nodes = [
            (note.fields.text("concept_id", "id") or note.stem, name, *note.fields.items("aliases"))
            for note in entries(self._workspace.tree, CONCEPTS)
            if (name := note.fields.text("canonical_name", "name"))
            and not self._workspace.privacy.hides(note)
        ]
        return {key(name): node for node in nodes for name in node}


def _cited(claim: PageClaim) -> str:
    return claim.source.removesuffix(".md")


def _is_filed(claim: PageClaim, known: Iterable[PageClaim]) -> bool:
    """A log that has grown is read again, and a model seldom repeats itself word for word."""
    same_source = (each for each in known if f"/{_cited(claim)}".endswith(f"/{each.source}"))
    return any(each.text == claim.text or repeats(claim.text, each.text) for each in same_source)
