"""The approvals queue from a chat, where only what was shown whole can be answered."""

from collections.abc import Iterator

import msgspec

from engine.integrations.channels.commands import LISTED, listing
from engine.integrations.channels.records import ChatRecord, OutgoingReply
from engine.integrations.channels.redaction import without_private_names
from engine.integrations.channels.services import Service
from engine.rules.approvals import edits
from engine.rules.approvals.queue import Approvals, Proposal
from engine.status.views.details import of_proposal
from engine.upkeep.sync.questions import SOURCE as SYNC
from engine.workspace.errors import UsageError, UserError
from engine.workspace.guards.outbound import scan
from engine.workspace.settings import all_keys
from engine.workspace.text import paragraphs, printable, tr
from engine.workspace.workspace import Workspace
from vault.history import digest
from vault.notes import parse_note

MAX_SHOWN = 10_000  # characters; nobody reads more than that on a phone

# A chat account is easier to steal than a console, so it answers for changes to notes alone. Any
# other kind (an anchor, a belief, a skill, a text for somewhere else) is left to the console.
_TO_NOTES = (
    edits.AddThread
    | edits.CreateNote
    | edits.AppendTo
    | edits.ReplaceNote
    | edits.SetField
    | edits.MarkValue
    | edits.LogWiki
    | edits.SettleItem
)


def listed(workspace: Workspace, service: Service) -> OutgoingReply:
    waiting, problems = Approvals(workspace).read()
    fit = [each for each in waiting if _is_for_a_chat(workspace, each)][:LISTED]
    rows = [f"{each.title} {service.command('show', each.id)}" for each in fit]
    total = len(waiting) + len(problems)
    sources = tuple(path for each in fit for path in _notes(workspace, each))
    return OutgoingReply(listing(tr("Approvals: {n}", n=total), rows, total), sources)


def shown(workspace: Workspace, service: Service, id_: str) -> OutgoingReply:
    proposal = _named(workspace, service, id_)
    text = _page(workspace, proposal) if _is_for_a_chat(workspace, proposal) else ""
    is_whole = (
        0 < len(text) <= MAX_SHOWN
        and without_private_names(workspace, text) == text
        and scan(text, all_keys()).verdict in ("pass", "info")
    )
    if not is_whole:
        raise UserError(
            tr("This proposal cannot be shown whole here."), hint=tr("Answer it in the console.")
        )
    how = tr(
        "{accept} accepts it, and {decline} declines it.",
        accept=service.command("accept", proposal.id),
        decline=service.command("decline", proposal.id),
    )
    sources = tuple(_notes(workspace, proposal))
    return OutgoingReply(
        paragraphs(text, how), sources, {proposal.id: _fingerprint(workspace, proposal)}
    )


def held(workspace: Workspace, service: Service, text: str, reason: str) -> OutgoingReply | None:
    """The notice that stands in for a reply that the gate holds. None if it has been answered."""
    for proposal in Approvals(workspace).read()[0]:
        if (it := proposal.held) and (it.path, it.text) == (service.title, printable(text)):
            notice = tr(
                "The reply is {reason}. {accept} sends it with that left out, and {decline} drops "
                "it. The console has it whole.",
                reason=reason,
                accept=service.command("accept", proposal.id),
                decline=service.command("decline", proposal.id),
            )
            return OutgoingReply(notice, shows={proposal.id: _fingerprint(workspace, proposal)})
    return None


def answered(
    workspace: Workspace, service: Service, chat: ChatRecord, id_: str, *, yes: bool, at: float
) -> OutgoingReply:
    """`at` is when the answer came. One that was queued up behind its `show` has seen nothing."""
    proposal, queue = _named(workspace, service, id_), Approvals(workspace)
    seen = chat.shown.get(proposal.id)
    hint = tr("Read it with {command}.", command=service.command("show", proposal.id))
    if not seen or seen.at > at:
        raise UserError(tr("This proposal has not been shown here."), hint=hint)
    if seen.fingerprint != _fingerprint(workspace, proposal):
        raise UserError(tr("This proposal has changed since it was shown."), hint=hint)
    (queue.accept if yes else queue.decline)(proposal)
    return OutgoingReply(tr("Accepted.") if yes else tr("Declined."))


def _named(workspace: Workspace, service: Service, id_: str) -> Proposal:
    """By its id, or the start of it."""
    waiting, id_ = Approvals(workspace).read()[0], id_.strip().lower()
    if len(found := [it for it in waiting if id_ and it.id.startswith(id_)]) != 1:
        raise UsageError(
            tr("No proposal {id!r} is waiting.", id=id_),
            hint=tr("{command} shows those that are.", command=service.command("approvals")),
        )
    return found[0]


def _is_for_a_chat(workspace: Workspace, proposal: Proposal) -> bool:
    if proposal.question or proposal.source == SYNC:  # a sync's deletions reach every copy
        return False
    if not all(isinstance(it, _TO_NOTES) for it in proposal.edits):
        return False
    if (privacy := workspace.privacy).hides_work(proposal.origin):
        return False
    drafts = (
        parse_note(edit.path, (getattr(edit, field, None) or "").encode())
        for edit in proposal.edits
        for field in ("text", "opening")
    )
    return not (
        any(map(privacy.hides, drafts)) or any(map(privacy.hides_file, _notes(workspace, proposal)))
    )


def _notes(workspace: Workspace, proposal: Proposal) -> Iterator[str]:
    """Those that its page may quote. One that cannot be read is among them, and so is hidden."""
    for edit in proposal.edits:
        if (note := workspace.tree.note(edit.path)) and (note.text or note.problem):
            yield edit.path
        if isinstance(edit, edits.MarkValue):
            yield edit.source


def _page(workspace: Workspace, proposal: Proposal) -> str:
    messages = of_proposal(workspace, proposal)
    return paragraphs(*("\n".join(filter(None, (it.speaker, it.plain))) for it in messages))


def _fingerprint(workspace: Workspace, proposal: Proposal) -> str:
    """The page too, since the same edit does something else once its note has changed."""
    return digest(msgspec.json.encode([proposal.edits, _page(workspace, proposal)]))
