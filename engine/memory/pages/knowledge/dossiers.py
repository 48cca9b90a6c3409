"""What is known of an entity, from its page and those merged with it, with sources and dates."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from engine.agents.brief import Passages
from engine.memory.occasion import Occasion
from engine.memory.pages.knowledge.catalogue import Card, Catalogue
from engine.memory.pages.knowledge.names import mentioned
from engine.memory.pages.knowledge.salience import retention, salience, vividness
from engine.workspace.errors import EXPLAINED
from engine.workspace.guards.inbound import reads_as_instruction
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault.claims import Claim, Conflict, claims_on, conflicts
from vault.notes import Note

MAX_DOSSIERS = 3  # in one turn
TOLD_CLAIMS = 6
TOLD_CHARS = 300  # of one claim
MESSAGE_CHARS = 4000  # of a message, searched for names

_SOURCE_FIELDS = ("compiled_from", "sources")
_TARGET = re.compile(r"[^\[\]|#]+")


@dataclass(frozen=True)
class Page:
    note: Note
    title: str
    claims: list[Claim]  # each source is a path, if its note is still there
    gone: frozenset[str]  # the sources that are not
    private: bool  # itself, or by a source
    hidden: bool  # from models: it is private, or belongs to another locality

    @property
    def tended(self) -> date | None:
        fields = (self.note.fields.day(name) for name in ("updated", "date", "created"))
        return max(filter(None, (*fields, *(claim.day for claim in self.claims))), default=None)


@dataclass(frozen=True)
class Dossier:
    pages: list[Page]  # the one that was asked for comes first

    @property
    def name(self) -> str:
        return self.pages[0].title

    @property
    def path(self) -> str:
        return self.pages[0].note.path

    @cached_property
    def claims(self) -> list[Claim]:
        return list(dict.fromkeys(claim for page in self.pages for claim in page.claims))

    @property
    def conflicts(self) -> list[Conflict]:
        return list(conflicts(self.claims, " ".join(page.title for page in self.pages)))

    @property
    def salience(self) -> float:
        return salience(self.claims)

    @property
    def kept_days(self) -> int:
        return retention(self.salience)

    @property
    def tended(self) -> date | None:
        return max(filter(None, (page.tended for page in self.pages)), default=None)

    def ranked(self, today: date) -> list[Claim]:
        return sorted(self.claims, key=lambda claim: -vividness(claim, today))


class _Source(NamedTuple):
    path: str
    private: bool
    hidden: bool


@dataclass
class Reader:
    """Many pages cite one source, which is found and judged once."""

    workspace: Workspace
    _found: dict[str, _Source | None] = field(default_factory=dict)

    def dossier(self, catalogue: Catalogue, card: Card) -> Dossier:
        return Dossier([self.page(each.path, each.title) for each in catalogue.group(card)])

    def page(self, path: str, title: str) -> Page:
        note = self.workspace.tree.note(path) or Note(path)
        claims = claims_on(note)
        listed = (_TARGET.search(it) for name in _SOURCE_FIELDS for it in note.fields.items(name))
        cited = {claim.source for claim in claims} - {""} | {it[0] for it in listed if it}
        found = {target: source for target in cited if (source := self._source(target, path))}
        if not claims and (summary := note.fields.text("summary", "description")):
            claims = [Claim(summary)]
        day = note.fields.day("updated", "date", "created")
        judged = [self._judged(note), *found.values()]
        return Page(
            note,
            title,
            [
                replace(
                    claim,
                    source=found[claim.source].path
                    if claim.source in found
                    else claim.source or path,
                    day=claim.day or day,
                )
                for claim in claims
            ],
            frozenset(cited - found.keys()),
            any(each.private for each in judged),
            any(each.hidden for each in judged),
        )

    def _source(self, target: str, page: str) -> _Source | None:
        if target not in self._found:
            notes = filter(None, map(self.workspace.tree.note, self._places(target, page)))
            note = next((each for each in notes if each.text and not each.deleted), None)
            self._found[target] = self._judged(note) if note else None
        return self._found[target]

    def _judged(self, note: Note) -> _Source:
        privacy = self.workspace.privacy
        hidden = privacy.hides(note)
        return _Source(note.path, hidden and privacy.is_private(note), hidden)

    def _places(self, target: str, page: str) -> Iterator[str]:
        """We cite by path. Homie and aethrom cite by name, so the index may have to be asked."""
        for folder in self._usual_folders:
            yield from (f"{folder}{target}.md", f"{folder}{target}")
        for edge in self.workspace.index.links_from(page):
            if edge.link.target == target and edge.destination:
                yield edge.destination

    @cached_property
    def _usual_folders(self) -> tuple[str, ...]:
        layout = self.workspace.layout
        return "", f"{layout.daily}/", f"{layout.shelf.raw}/"


def dossiers_for(workspace: Workspace, occasion: Occasion) -> Passages:
    """For the envelope. Memory that cannot be read never stops a turn."""
    try:
        return tuple(_passages(workspace, occasion.text[:MESSAGE_CHARS]))
    except EXPLAINED:
        return ()


def _passages(workspace: Workspace, text: str) -> Iterator[Passage]:
    catalogue, reader, told = Catalogue.read(workspace), Reader(workspace), 0
    seen: set[str] = set()
    for card in map(catalogue.by_key.__getitem__, mentioned(text, catalogue.by_key)):
        if card.path in seen or told == MAX_DOSSIERS:
            continue
        pages = reader.dossier(catalogue, card).pages
        # Even to say that two names are one thing would tell what a private page holds.
        if not pages[0].hidden:
            seen.update(page.note.path for page in pages)
            passages = list(_told(Dossier(list(_sendable(pages))), workspace.today()))
            told += bool(passages)
            yield from passages


def _sendable(pages: list[Page]) -> Iterator[Page]:
    for page in pages:
        if not page.hidden:
            yield replace(page, claims=vouched(page))


def vouched(page: Page) -> list[Claim]:
    """The claims that a model may see. A source that has gone may be in a private folder now."""
    return [
        claim
        for claim in page.claims
        if claim.source not in page.gone and not reads_as_instruction(claim.text)
    ]


def _told(dossier: Dossier, today: date) -> Iterator[Passage]:
    """One passage for each page, so that the gate can judge each by its own file."""
    chosen = dossier.ranked(today)[:TOLD_CLAIMS]
    # Told alone, one side of a dispute would pass for a settled fact.
    disputed = dict.fromkeys(
        claim
        for each in dossier.conflicts
        if each.one in chosen or each.other in chosen
        for claim in (each.one, each.other)
    )
    chosen = list(dict.fromkeys([*chosen, *disputed]))[: TOLD_CLAIMS * 2]
    for page in dossier.pages:
        lines = [
            f"- {one_line(claim.text, TOLD_CHARS)} ({claim.source}, {claim.day or 'undated'}"
            + ("; sources disagree)" if claim in disputed else ")")
            for claim in chosen
            if claim in page.claims
        ]
        same = "" if page is dossier.pages[0] else f", the same as {dossier.name}"
        if lines:
            yield Passage("dossier", "\n".join([f"# {page.title}{same}", *lines]), page.note.path)
