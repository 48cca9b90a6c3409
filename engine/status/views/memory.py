"""All that is known about the user, of whatever kind, in one list."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from engine.memory.facts import cards
from engine.memory.pages.knowledge import overview
from engine.memory.pages.knowledge.catalogue import Catalogue
from engine.rules import anchors
from engine.runs.transcript import Message
from engine.status.views import beliefs
from engine.status.views.details import of_body
from engine.workspace.errors import UsageError
from engine.workspace.text import one_line, series, term, tr
from engine.workspace.workspace import Workspace
from vault.amending import path_of
from vault.cards import Card, in_force
from vault.fields import caseless
from vault.soul import SOUL, dimensions, edits
from vault.wiki import wiki

Kind = Literal["profile", "card", "belief", "value", "rule", "page"]


@dataclass(frozen=True)
class Known:
    kind: Kind
    text: str
    source: str  # where it came from, in words
    path: str = ""
    line: int = 1
    subject: object = field(default=None, compare=False)

    @property
    def id(self) -> str:
        return hashlib.sha256(f"{self.kind} {self.path} {self.text}".encode()).hexdigest()[:8]


def listed(workspace: Workspace, words: str = "") -> list[Known]:
    wanted = caseless(words).split()
    parts = (_profile, _cards, _beliefs, _values, _rules, _pages)
    found = (each for part in parts for each in part(workspace))
    return [it for it in found if all(word in caseless(f"{it.kind} {it.text}") for word in wanted)]


def find(workspace: Workspace, id_: str) -> Known:
    for each in listed(workspace):
        if each.id == id_:
            return each
    raise UsageError(
        tr("Nothing known has the id {id!r}.", id=id_), hint=tr("See `lifeos-tui memory`.")
    )


def of_known(workspace: Workspace, known: Known) -> Iterator[Message]:
    if isinstance(known.subject, beliefs.BeliefRow):
        yield from beliefs.of_shown(known.subject)
        return
    yield Message("", known.text, "user")
    yield Message("", tr("{label}: {value}", label=tr("Source"), value=known.source), "aside")
    if known.kind in ("profile", "page") and (note := workspace.tree.note(known.path)):
        yield from of_body(note.body)


def reword(workspace: Workspace, known: Known, text: str) -> str:
    """A belief that the user puts in their own words becomes a card."""
    if isinstance(known.subject, Card):
        return cards.replace(workspace, known.subject, text).words
    if not isinstance(known.subject, beliefs.BeliefRow):
        raise _elsewhere(known)
    kept = cards.remember(workspace, text)
    beliefs.drop(workspace, known.subject)
    return kept.words


def forget(workspace: Workspace, known: Known) -> str:
    """It can be undone."""
    if isinstance(known.subject, Card):
        return cards.retire(workspace, known.subject)
    if isinstance(known.subject, beliefs.BeliefRow):
        return beliefs.drop(workspace, known.subject)
    if known.kind not in ("value", "page"):
        raise _elsewhere(known)
    writer = workspace.writer(label=(said := tr("Forgotten: {text}", text=known.text)))
    if known.kind == "value":
        writer.edit(SOUL, lambda document: edits.remove(document, known.text))
    else:
        writer.restore(known.path, None, expected=workspace.tree.digest(known.path))
    return said


def _elsewhere(known: Known) -> UsageError:
    if known.kind == "rule":
        return UsageError(tr("That is an anchor."), hint=tr("Use `lifeos-tui anchors`."))
    return UsageError(
        tr("That is in {path}.", path=known.path), hint=tr("Make that change in your editor.")
    )


def _profile(workspace: Workspace) -> Iterator[Known]:
    layout = workspace.layout
    paths = dict.fromkeys([*layout.profile_paths(), path_of(layout, "MEMORY")])
    for note in filter(None, map(workspace.tree.note, paths)):
        prose = (it for it in note.body.split("\n") if not it.startswith("#"))
        if text := one_line(" ".join(prose), 200):
            yield Known("profile", text, note.path, note.path)


def _cards(workspace: Workspace) -> Iterator[Known]:
    for card in in_force(workspace.layout):
        source = series(filter(None, (tr("you said it"), str(card.day or ""), card.path)))
        yield Known("card", card.text, source, card.path, subject=card)


def _beliefs(workspace: Workspace) -> Iterator[Known]:
    for each in beliefs.listed(workspace):
        if each.status not in beliefs.PAST:
            quotes = (f"{it.day} “{one_line(it.quote, 80)}”" for it in each.evidence[-2:])
            yield Known("belief", each.text, series(quotes) or term(each.type), subject=each)


def _values(workspace: Workspace) -> Iterator[Known]:
    soul = workspace.tree.note(SOUL) if "soul" in workspace.layout.keeps else None
    for each in dimensions(soul) if soul else ():
        source = series((SOUL, tr("confidence {n:.2f}", n=each.confidence)))
        yield Known("value", each.name, source, SOUL, each.place.fields.start + 1)


def _rules(workspace: Workspace) -> Iterator[Known]:
    for anchor in anchors.trusted(workspace):
        yield Known("rule", anchor.text, tr("your anchor {id}", id=anchor.id), subject=anchor)


def _pages(workspace: Workspace) -> Iterator[Known]:
    for page in overview.entities(workspace, Catalogue.read(workspace)):
        sources = dict.fromkeys(claim.source for claim in page.claims)
        yield Known("page", page.name, series(list(sources)[:3]) or page.path, page.path)
    for entry in wiki(workspace.tree):
        yield Known("page", entry.note.title, entry.note.path, entry.note.path)
