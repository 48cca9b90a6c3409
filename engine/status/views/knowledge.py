"""Dossiers, merges and contradictions, as they are read."""

from collections.abc import Iterator
from datetime import date

from engine.memory.pages.knowledge.catalogue import PageMerge
from engine.memory.pages.knowledge.dossiers import Dossier, kind_of
from engine.memory.pages.knowledge.overview import Dispute
from engine.runs.transcript import Message
from engine.workspace.text import counted, series, term, tr
from vault.claims import PageClaim

SHOWN_CLAIMS = 200


def of_dossier(dossier: Dossier, today: date) -> Iterator[Message]:
    yield Message("", dossier.name, "user")
    facts = [
        series(page.note.path for page in dossier.pages),
        tr(
            "Salience {points:g}. With no link to it, it is kept for {days} after {day}.",
            points=dossier.salience,
            days=counted(dossier.kept_days, "day"),
            day=dossier.tended,
        )
        if dossier.tended
        else tr("Salience {points:g}.", points=dossier.salience),
    ]
    yield Message("", "\n".join(facts), "aside")
    if any(page.private for page in dossier.pages):
        yield Message("", tr("A private page is never shown to a model."), "warning")
    for claim in dossier.ranked(today)[:SHOWN_CLAIMS]:
        yield Message("", tr("{claim} ({origin})", claim=claim.text, origin=_origin(claim)))
    if len(dossier.claims) > SHOWN_CLAIMS:
        yield Message("", tr("The rest is in the note itself."), "aside")


def of_merge(merge: PageMerge) -> Iterator[Message]:
    edge = merge.edge
    yield Message("", merge_title(merge), "user")
    facts = series(filter(None, (merge_state(merge), term(edge.by), str(edge.day or ""))))
    yield Message("", "\n".join((facts, merge.holder.path, merge.other.path)), "aside")
    for side, case in ((tr("The same"), edge.case_for), (tr("Not the same"), edge.case_against)):
        if case:
            yield Message(side, case)


def of_dispute(dispute: Dispute) -> Iterator[Message]:
    yield Message("", dispute.name, "user")
    if conflict := dispute.conflict:
        for claim in (conflict.one, conflict.other):
            yield Message("", tr("{claim} ({origin})", claim=claim.text, origin=_origin(claim)))
    settle = tr(
        "To settle it, delete the wrong claim and its callout in {path}.", path=dispute.path
    )
    yield Message("", settle, "aside")


def merge_title(merge: PageMerge) -> str:
    return f"{merge.holder.title} = {merge.other.title}"


def merge_state(merge: PageMerge) -> str:
    return term(merge.state) + ("" if merge.edge.undone else f" {merge.edge.confidence:.2f}")


def dispute_words(dispute: Dispute) -> str:
    if not (conflict := dispute.conflict):
        return tr("it holds a flagged contradiction")
    return tr("“{one}” against “{other}”", one=conflict.one.text, other=conflict.other.text)


def _origin(claim: PageClaim) -> str:
    return series((claim.source, str(claim.day or tr("undated")), term(kind_of(claim))))
