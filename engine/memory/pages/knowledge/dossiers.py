"""What is known of an entity, from its page and those merged with it, with sources and dates."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import NamedTuple

from engine.agents.brief import Passages
from engine.memory.occasion import Occasion
from engine.memory.pages.knowledge.catalogue import Catalogue, CatalogueEntry
from engine.memory.pages.knowledge.extraction import mentioned
from engine.workspace.errors import EXPLAINED
from engine.workspace.guards.inbound import reads_as_instruction
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault.claims import Conflict, PageClaim, claims_on, conflicts
from vault.notes import Note

WEIGHTS = {
    "affective": 10,
    "role-clarifying": 4,
    "evidential": 3,
    "status-update": 2,
    "context-only": 0.05,
}
ORPHAN_DAYS = 180
POINTS_PER_TERM = 5  # a hundred passing mentions
HALF_LIFE = 180  # days

# For claims that no model has judged. The first that fits is taken.
_CUES = {
    "affective": r"\b(?:lov(?:e[sd]?)|hate[sd]?|angry|furious|afraid|scared|hurt|upset|proud|"
    r"ashamed|grateful|thrilled|devastated|betrayed|regret\w*|worried)\b"
    r"|生气|讨厌|害怕|难过|后悔|感激|担心|大好き|嫌い|怖い|悲し|後悔|心配",
    "role-clarifying": r"\b(?:is|was|are) (?:my|our|an?|the)\b|\bworks? (?:as|for|at)\b"
    r"|\breports to\b|是我|是一[个位种家名]|担任|とは|担当|私の",
    "evidential": r"\b(?:according to|measured|showed|shows|found that|confirmed|because)\b|\d"
    r"|根据|证明|因为|によると",
    "status-update": r"\b(?:now|no longer|started|finished|moved|left|joined|signed|cancell?ed)\b"
    r"|已经|开始|完成|始め|完了",
}


def kind_of(claim: PageClaim) -> str:
    if claim.kind in WEIGHTS:
        return claim.kind
    cued = (kind for kind, cue in _CUES.items() if re.search(cue, claim.text, re.IGNORECASE))
    return next(cued, "context-only")


def salience(claims: Iterable[PageClaim]) -> float:
    return round(sum(WEIGHTS[kind_of(claim)] for claim in claims), 2)


def retention(points: float) -> int:
    """The days for which a page that nothing links to is kept, after its last claim."""
    return round(ORPHAN_DAYS * max(1, points / POINTS_PER_TERM))


def vividness(claim: PageClaim, today: date) -> float:
    age = max(0, (today - claim.day).days) if claim.day else HALF_LIFE
    return float(WEIGHTS[kind_of(claim)] * 0.5 ** (age / HALF_LIFE))


MAX_DOSSIERS = 3  # in one turn
TOLD_CLAIMS = 6
TOLD_CHARS = 300  # of one claim
MESSAGE_CHARS = 4000  # of a message, searched for names

_SOURCE_FIELDS = ("compiled_from", "sources")
_TARGET = re.compile(r"[^\[\]|#]+")


@dataclass(frozen=True)
class EntityPage:
    note: Note
    title: str
    claims: list[PageClaim]  # each source is a path, if its note is still there
    gone: frozenset[str]  # the sources that are not
    private: bool  # itself, or by a source
    hidden: bool  # from models: it is private, or belongs to another locality

    @property
    def tended(self) -> date | None:
        fields = (self.note.fields.day(name) for name in ("updated", "date", "created"))
        return max(filter(None, (*fields, *(claim.day for claim in self.claims))), default=None)


@dataclass(frozen=True)
class Dossier:
    pages: list[EntityPage]  # the one that was asked for comes first

    @property
    def name(self) -> str:
        return self.pages[0].title

    @property
    def path(self) -> str:
        return self.pages[0].note.path

    @cached_property
    def claims(self) -> list[PageClaim]:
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

    def ranked(self, today: date) -> list[PageClaim]:
        return sorted(self.claims, key=lambda claim: -vividness(claim, today))


class _Source(NamedTuple):
    path: str
    private: bool
    hidden: bool


@dataclass
class DossierReader:
    """Many pages cite one source, which is found and judged once."""

    workspace: Workspace
    _found: dict[str, _Source | None] = field(default_factory=dict)

    def dossier(self, catalogue: Catalogue, card: CatalogueEntry) -> Dossier:
        return Dossier([self.page(each.path, each.title) for each in catalogue.group(card)])

    def page(self, path: str, title: str) -> EntityPage:
        note = self.workspace.tree.note(path) or Note(path)
        claims = claims_on(note)
        listed = (_TARGET.search(it) for name in _SOURCE_FIELDS for it in note.fields.items(name))
        cited = {claim.source for claim in claims} - {""} | {it[0] for it in listed if it}
        found = {target: source for target in cited if (source := self._source(target, path))}
        if not claims and (summary := note.fields.text("summary", "description")):
            claims = [PageClaim(summary)]
        day = note.fields.day("updated", "date", "created")
        judged = [self._judged(note), *found.values()]
        return EntityPage(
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
    catalogue, reader, told = Catalogue.read(workspace), DossierReader(workspace), 0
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


def _sendable(pages: list[EntityPage]) -> Iterator[EntityPage]:
    for page in pages:
        if not page.hidden:
            yield replace(page, claims=vouched(page))


def vouched(page: EntityPage) -> list[PageClaim]:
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
