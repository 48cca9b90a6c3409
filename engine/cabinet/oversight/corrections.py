"""Marking an answer wrong. The words go on a card, and the ledger says when and how often."""

import hashlib
from collections.abc import Container

from engine.agents.brief import Passages
from engine.memory.facts.cards import Kept, correct
from engine.memory.similarity import likeness
from engine.memory.statements import repeats
from engine.rules import ledger
from engine.rules.anchor import MAX_CHARS, PATH
from engine.rules.approvals.identity import AddAnchor
from engine.rules.approvals.queue import Approvals
from engine.rules.ledger import USER, LedgerEntry
from engine.runs.state import Run
from engine.runs.turns import as_turn
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.cards import Card, cards, unlist_from
from vault.gist import share, terms

PROPOSE_AT = 5
BEARS = 0.3  # of a correction's terms, for a draft to be on its subject
SHOWN = 3  # to the reviewer


def answered(runs: list[Run]) -> Run:
    """The first of `runs` that has an answer to mark."""
    if run := next(filter(as_turn, runs), None):
        return run
    raise UserError(tr("There is no answer to mark."), hint=tr("Ask something first."))


def mark_wrong(workspace: Workspace, run: Run, reason: str) -> str:
    """Returns what came of it. `workspace` is taken to the locality in which `run` answered."""
    turn = as_turn(answered([run]))
    assert turn
    workspace = workspace.within(run.start.locality)
    kept = correct(workspace, turn.answered, reason, about=turn.said)
    _keep_local(workspace, kept)
    known = by_ref(workspace)
    earlier = _complaint_like(workspace, kept.text, known)
    entry = ledger.record(
        workspace,
        "correction",
        tr("An answer was marked wrong."),
        actor=USER,
        refs=[f"run:{run.id}", card_ref(kept.path)],
        data={"repeats": earlier[0].id} if earlier else {},
    )
    said = [tr("Marked wrong, and kept as {path}.", path=kept.path)]
    if len(earlier) + 1 >= PROPOSE_AT and _propose(workspace, [*earlier, entry], known):
        said.append(
            tr("That makes {n} alike, so an anchor waits in the approvals.", n=len(earlier) + 1)
        )
    return " ".join(said)


def bearing_on(workspace: Workspace, draft: str, *, without: Container[object]) -> Passages:
    """The corrections nearest to `draft`, other than those at the paths `without`."""
    words = terms(draft)
    scored = [
        (max(share(terms(card.text), words), share(terms(card.about), words)), card)
        for card in cards(workspace.layout)
        if card.is_pitfall and not card.superseded and card.path not in without
        if not workspace.privacy.hides(card.note)
    ]
    nearest = sorted(scored, key=lambda pair: pair[0], reverse=True)[:SHOWN]
    return tuple(
        Passage("past_correction", _quoted(card), card.path)
        for score, card in nearest
        if score >= BEARS
    )


def card_ref(path: str) -> str:
    """A card is named after its words, which the ledger must not keep once it is deleted."""
    return f"card:{hashlib.sha256(path.encode()).hexdigest()[:12]}"


def by_ref(workspace: Workspace) -> dict[str, Card]:
    return {card_ref(card.path): card for card in cards(workspace.layout)}


def card_of(entry: LedgerEntry, known: dict[str, Card]) -> Card | None:
    return next((known[ref] for ref in entry.refs if ref in known), None)


def complaint_of(correction: LedgerEntry) -> int:
    """The id of the first correction that said the same."""
    return int(correction.data.get("repeats", correction.id))


def _quoted(card: Card) -> str:
    return f"They had asked: {card.about}\nThey said: {card.text}" if card.about else card.text


def _keep_local(workspace: Workspace, kept: Kept) -> None:
    """A correction belongs where it was made. One that is made again elsewhere holds everywhere."""
    note = workspace.tree.note(kept.path)
    has = note.fields.word("locality") if note else ""
    wanted = workspace.locality if kept.hits == 1 or has == workspace.locality else ""
    writer = workspace.writer(label=tr("Locality of a correction"))
    if wanted != has:
        writer.edit(kept.path, lambda document: document.set_field("locality", wanted or None))
    # The index quotes each card, and is read in every locality.
    if wanted and workspace.tree.has(index := workspace.layout.card_index):
        writer.edit(index, lambda document: unlist_from(document, kept.path))


def _complaint_like(workspace: Workspace, reason: str, known: dict[str, Card]) -> list[LedgerEntry]:
    """This locality's earlier corrections that said the same, oldest first."""
    local = [
        it for it in ledger.entries(workspace, "correction") if it.locality == workspace.locality
    ]
    readable = [(entry, card) for entry in local if (card := card_of(entry, known))]
    same = (entry for entry, card in readable if repeats(reason, card.text))
    if not (complaint := next(map(complaint_of, same), None)):
        return []
    return [it for it in local if complaint_of(it) == complaint]


def _propose(workspace: Workspace, alike: list[LedgerEntry], known: dict[str, Card]) -> bool:
    """Once for a complaint, in the user's own words: those most like all the others."""
    complaint = f"complaint:{complaint_of(alike[0])}"
    if any(complaint in it.refs for it in ledger.entries(workspace, "anchor_proposal")):
        return False
    found = filter(None, (card_of(entry, known) for entry in alike))
    # An anchor goes into every prompt, so it cannot be worded from a private card.
    if not (reasons := [it.text for it in found if not workspace.privacy.hides(it.note)]):
        return False
    totals = list(map(sum, likeness(workspace, reasons, reasons, by_meaning=False)))
    text = one_line(reasons[totals.index(max(totals))], MAX_CHARS - 1)
    why = tr("You made this correction {n} times.", n=len(alike))
    refs = (complaint, *(f"entry:{it.id}" for it in alike))
    Approvals(workspace).propose(
        tr("Anchor: {text}", text=text),
        [AddAnchor(PATH, text, workspace.locality, why, refs)],
        source="reviewer",
        why=why,
        key=f"{complaint} {alike[0].hash}",
    )
    said = tr("An anchor was proposed, after {n} corrections alike.", n=len(alike))
    ledger.record(workspace, "anchor_proposal", said, actor="reviewer", refs=refs)
    return True
