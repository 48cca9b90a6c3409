"""Soft merges. No page is changed but for one `same_as` item, so every merge can be taken back."""

import re
from collections import defaultdict
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations

from engine.memory.pages.knowledge.briefs import Identity, IdentityBrief
from engine.memory.pages.knowledge.catalogue import (
    FOLLOWED,
    Catalogue,
    CatalogueEntry,
    PageMerge,
    edges_on,
)
from engine.memory.pages.knowledge.dossiers import DossierReader, EntityPage, vouched
from engine.memory.similarity import likeness
from engine.rules import ledger
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UsageError
from engine.workspace.guards.inbound import hits
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.document import Document
from vault.errors import ChangedError
from vault.fields import Value
from vault.links import name_of
from vault.markdown import bullets
from vault.writer import Writer

MAX_PAIRS = 5  # judged in one run
MAX_WEIGHED = 200  # pairs whose pages are read
COMMON = 30  # names that share a word; beyond this it says nothing about any two of them
SHORTLISTED = 0.45
NAME, TEXT, SOURCES = 0.6, 0.25, 0.15
PART_OF_NAME, LIKE_SPELLING = 0.8, 0.65
SHOWN_CLAIMS = 12
CASE_CHARS = 240

Pair = tuple[EntityPage, EntityPage]


def shortlist(workspace: Workspace, catalogue: Catalogue) -> list[Pair]:
    """Public pages that may be about one thing and have not been judged, the likeliest first."""
    judged, reader = {merge.pair for merge in catalogue.merges}, DossierReader(workspace)
    alike = [
        (score, one, other)
        for one, other in _neighbours(catalogue.cards)
        if frozenset((one.path, other.path)) not in judged
        and other not in catalogue.group(one)
        and (score := max(_alike(ours, theirs) for ours in one.keys for theirs in other.keys))
    ]
    scored = []
    for score, *cards in sorted(alike, key=lambda each: -each[0])[:MAX_WEIGHED]:
        ours, theirs = (reader.page(card.path, card.title) for card in cards)
        if not (ours.hidden or theirs.hidden) and vouched(ours) and vouched(theirs):
            text = likeness(workspace, [_said(ours)], [_said(theirs)])[0][0]
            sources = [{claim.source for claim in page.claims} for page in (ours, theirs)]
            shared = len(sources[0] & sources[1]) / len(sources[0] | sources[1])
            scored.append((NAME * score + TEXT * text + SOURCES * shared, (ours, theirs)))
    scored.sort(key=lambda each: -each[0])
    return [pair for score, pair in scored if score >= SHORTLISTED][:MAX_PAIRS]


def brief_for(pair: Pair) -> IdentityBrief:
    return IdentityBrief(
        tuple(Passage("page", f"# {page.title}\n{_said(page)}", page.note.path) for page in pair)
    )


def record(workspace: Workspace, writer: Writer, pair: Pair, verdict: Identity) -> bool:
    """Whether the merge is followed. A doubtful one is kept too, so that it is not asked again."""
    confidence, (one, other) = verdict.percent_same / 100, (page.note.path for page in pair)
    cases = {"for": verdict.case_for, "against": verdict.case_against}
    fields = {side: one_line(redact(it), CASE_CHARS) for side, it in cases.items() if not hits(it)}
    if any(merge.pair == {one, other} for merge in Catalogue.read(workspace).merges):
        return False  # the user decided while the model thought
    _set(workspace, writer, one, other, {"confidence": str(confidence), "by": "model", **fields})
    if confidence >= FOLLOWED:
        data = {"action": "merge", "confidence": confidence}
        said = tr("Two pages were merged")
        ledger.record(workspace, "merge", said, actor="archiver", refs=(one, other), data=data)
    return confidence >= FOLLOWED


def merge(workspace: Workspace, one: str, other: str) -> str:
    """The user says that two entities are one."""
    first, second = _decide(workspace, one, other, same=True)
    return tr("{one} and {other} are now told as one.", one=first.title, other=second.title)


def unmerge(workspace: Workspace, one: str, other: str) -> str:
    """The user says that they are two. No model is asked about them again."""
    first, second = _decide(workspace, one, other, same=False)
    return tr("{one} and {other} are now kept apart.", one=first.title, other=second.title)


def unargue(workspace: Workspace, writer: Writer, held: PageMerge) -> None:
    """Drop a model's arguments, which draw on a page that has since turned private."""
    _set(workspace, writer, held.holder.path, held.other.path, {"for": None, "against": None})


def _decide(
    workspace: Workspace, one: str, other: str, *, same: bool
) -> tuple[CatalogueEntry, CatalogueEntry]:
    catalogue = Catalogue.read(workspace)
    first, second = catalogue.find(one), catalogue.find(other)
    if first == second:
        raise UsageError(
            tr("Both names lead to {path}.", path=first.path),
            hint=tr("Name two pages. A path will do for a name."),
        )
    held = [
        (it.holder, it.other) for it in catalogue.merges if it.pair == {first.path, second.path}
    ]
    if not held:
        # A public page must not name a private one.
        is_private = DossierReader(workspace).page(second.path, second.title).private
        held = [(second, first) if is_private else (first, second)]
    fields: dict[str, Value] = {"by": ledger.USER, "undone": None if same else "true"}
    fields |= {"confidence": "1"} if same else {}
    said = tr("Two pages were merged") if same else tr("Two pages were parted")
    with workspace.all_or_nothing(said) as writer:
        for holder, target in held:
            _set(workspace, writer, holder.path, target.path, fields)
        data = {"action": "merge" if same else "unmerge"}
        refs = (first.path, second.path)
        ledger.record(workspace, "merge", said, actor=ledger.USER, refs=refs, data=data)
    return first, second


def _set(
    workspace: Workspace, writer: Writer, path: str, other: str, fields: dict[str, Value]
) -> None:
    link = f"[[{workspace.layout.shelf.target(other)}]]"

    def change(page: Document) -> None:
        others = [edge.other for edge in edges_on(page.note)]
        at = others.index(name_of(other)) if name_of(other) in others else len(others)
        for name, value in {"page": link, **fields, "date": str(workspace.today())}.items():
            page.set_field(("same_as", at, name), value)

    if not workspace.tree.has(path):
        raise ChangedError(path)
    writer.edit(path, change)


def _neighbours(cards: list[CatalogueEntry]) -> Iterator[tuple[CatalogueEntry, CatalogueEntry]]:
    """Pairs whose names have a beginning or initials in common. All pairs would be too many."""
    blocks: dict[str, dict[int, None]] = defaultdict(dict)
    for number, card in enumerate(cards):
        for name in card.keys:
            words = name.split()
            for sign in (*(word[:3] for word in words), name, "".join(words), _initials(words)):
                blocks[sign][number] = None
    small = (block for block in blocks.values() if len(block) <= COMMON)
    for one, other in sorted({pair for block in small for pair in combinations(block, 2)}):
        yield cards[one], cards[other]


def _alike(one: str, other: str) -> float:
    """Nothing, unless one name is part of the other, its initials, or nearly its spelling."""
    short, long = sorted((one.split(), other.split()), key=lambda words: len("".join(words)))
    if short == long:
        return 1
    if re.findall(r"\d+", one) != re.findall(r"\d+", other):
        return 0
    is_part = all(any(each.startswith(word) for each in long) for word in short)
    if is_part or "".join(short) == _initials(long):
        return PART_OF_NAME
    spelling = SequenceMatcher(None, "".join(short), "".join(long)).ratio()
    return spelling if spelling >= LIKE_SPELLING else 0


def _initials(words: list[str]) -> str:
    return "".join(word[0] for word in words) if len(words) > 1 else words[0]


def _said(page: EntityPage) -> str:
    return bullets(f"{claim.text} ({claim.day})" for claim in vouched(page)[-SHOWN_CLAIMS:])
