"""Anchors, ledger entries and localities, laid out to be read."""

from collections.abc import Iterator

from engine.cabinet.oversight.history import ExplainedEntry
from engine.rules.anchor import Anchor
from engine.rules.ledger import LedgerAudit
from engine.runs.transcript import Message
from engine.workspace.text import series, term, tr
from engine.workspace.workspace import Workspace


def of_anchor(anchor: Anchor) -> Iterator[Message]:
    yield Message("", anchor.text, "user")
    lines = [
        series([anchor.label, *anchor.facts]),
        *(tr("Phrase: {text}", text=each) for each in anchor.phrases),
        *(tr("Pattern: {text}", text=each) for each in anchor.patterns),
        *([tr("Probe: {text}", text=anchor.probe)] if anchor.probe else []),
    ]
    yield Message("", "\n".join(lines), "aside")


def of_entry(workspace: Workspace, told: ExplainedEntry) -> Iterator[Message]:
    yield Message("", told.entry.summary, "user")
    facts = ((label, value) for label, value in told.facts(workspace) if value)
    lines = (tr("{label}: {value}", label=label, value=value) for label, value in facts)
    yield Message("", "\n".join(lines), "aside")
    if diff := told.diff:
        yield Message("", diff, "diff")


def of_audit(audit: LedgerAudit) -> Iterator[Message]:
    for fault in audit.faults:
        yield Message("", tr("Line {n}: {detail}", n=fault.line, detail=fault.detail), "error")
    if not audit.faults:
        yield Message("", tr("The ledger is whole. Entries: {n}.", n=audit.entries), "aside")


def of_locality(workspace: Workspace) -> str:
    known = series(workspace.settings.all_localities)
    if workspace.locality:
        return tr("In {name}. Localities: {known}.", name=term(workspace.locality), known=known)
    return tr("In no locality, so every note is in scope. Localities: {known}.", known=known)
