"""Checking what a model proposed for an item, and turning it into edits."""

from dataclasses import dataclass
from datetime import datetime

from engine.memory.pages.wiki.entries import domains, drafted, edits_for, entry_named, flaw, tagged
from engine.memory.pages.wiki.overlap import SAME, SessionText
from engine.rules.approvals.approval import Approval
from engine.rules.approvals.drafts import new_task, redact
from engine.rules.approvals.edits import AddTask, AddThread, AppendTo, LogWiki, SetField, SettleItem
from engine.upkeep.inbox.briefs import (
    Accept,
    Action,
    Archive,
    Defer,
    Disposition,
    File,
    Merge,
    Reject,
    Task,
    Update,
)
from engine.upkeep.inbox.items import InboxItem
from engine.workspace.text import one_line, series, term, tr
from engine.workspace.workspace import Workspace
from vault.dates import find_day
from vault.fields import as_word
from vault.inbox import Outcome
from vault.markdown import literal, slug
from vault.projects import Project
from vault.threads.markers import Marked

WHY_CHARS = 200
MAX_PROJECTS = 60

_OUTCOMES: dict[Action, Outcome] = {
    "accept": "accepted",
    "update": "updated",
    "merge": "merged",
    "archive": "archived",
    "reject": "rejected",
    "defer": "deferred",
    "task": "archived",
    "file": "archived",
}


class UnsoundError(Exception):
    """Why a proposal is not put to the user."""


@dataclass(frozen=True, slots=True)
class Read:
    """An item as it was when the model saw it."""

    item: InboxItem
    digest: str


@dataclass(frozen=True, slots=True)
class ProposedRow:
    title: str
    why: str
    edits: list[Approval]


def row_for(
    workspace: Workspace, reply: Disposition, reads: list[Read], now: datetime
) -> ProposedRow:
    """`reads` is the item, and for a merge its twin."""
    why, run = one_line(redact(reply.reason), WHY_CHARS), now.isoformat(timespec="seconds")
    items = [each.item for each in reads]
    if isinstance(reply.proposal, Task | File):
        edits = [_to_do_or_keep(workspace, reply.proposal, items[0])]
    else:
        edits = _wiki_edits(workspace, reply, items, now, why)
    names = " + ".join(redact(item.title) for item in items)
    title = tr("{label}: {value}", label=term(reply.action), value=names)
    notes = [tr("new item")] if items[0].state == "new" else []
    if isinstance(reply.proposal, Accept | Merge):
        domain = slug(redact(reply.proposal.entry.domain))
        if domain not in domains(workspace):
            notes.append(tr("NEW DOMAIN {name}", name=domain))
    if reply.action in ("accept", "merge", "update", "task", "file"):
        title = f"{title} → {edits[0].path}"
    # The items go first, so that one that has changed stops the rest before it is begun.
    settled = [
        SettleItem(it.item.note.path, it.digest, _OUTCOMES[reply.action], run) for it in reads
    ]
    return ProposedRow(title, f"({series(notes)}) {why}" if notes else why, [*settled, *edits])


def open_projects(workspace: Workspace) -> list[Project]:
    found = (each for each in workspace.projects() if each.note.text and not each.finished)
    return [each for each in found if not workspace.privacy.hides(each.note)][:MAX_PROJECTS]


def _to_do_or_keep(workspace: Workspace, proposal: Task | File, item: InboxItem) -> Approval:
    named = as_word(proposal.project)
    known = (it for it in open_projects(workspace) if named in (as_word(it.id), as_word(it.name)))
    if not (project := next(known, None)) and (named or isinstance(proposal, File)):
        raise UnsoundError(tr("There is no project {name!r}.", name=one_line(proposal.project, 80)))
    source = f"[[{item.note.stem}]]"
    if isinstance(proposal, File):
        assert project
        heading = tr("Added on {day}, from {source}", day=workspace.today(), source=source)
        return AppendTo(project.note.path, f"## {heading}\n\n{item.text.strip()}\n")
    text, due = one_line(redact(proposal.text), WHY_CHARS), find_day(proposal.due)
    if not text:
        raise UnsoundError(tr("the task has no words"))
    if project and not project.takes_records:
        return AddTask(project.note.path, literal(text), due)
    if workspace.layout.writes_little:
        return AddThread(workspace.layout.thread_list()[0], Marked(literal(text)).moved(due).text)
    return new_task(workspace, text, source, due=due, project=project)


def _wiki_edits(
    workspace: Workspace, reply: Disposition, items: list[InboxItem], now: datetime, why: str
) -> list[Approval]:
    if isinstance(proposal := reply.proposal, Archive | Defer | Task | File):
        return []
    if isinstance(proposal, Reject):
        return (
            []
            if "wiki" in workspace.layout.offers
            else [LogWiki(items[0].note.path, "rejected", why)]
        )
    if reply.action == "merge" and len(items) == 1:
        raise UnsoundError(tr("no other item overlaps it by {share:.0%}", share=SAME))
    if fault := flaw(entry := proposal.entry):
        raise UnsoundError(fault)

    record = SessionText("\n".join(item.text for item in items))
    # By name alone, so that the link still leads to the item once it is in the archive.
    sources = [f"[[{item.note.stem}]]" for item in items]
    if not isinstance(proposal, Update):
        edits = edits_for(workspace, drafted(entry, record, sources), now, why=why)
        merged = LogWiki(items[-1].note.path, "merged", tr("with {path}", path=items[0].note.path))
        return [*edits, merged] if reply.action == "merge" else edits

    if not (target := entry_named(workspace, proposal.target)) or target.problem:
        raise UnsoundError(
            tr("{name!r} is no entry that can be updated", name=one_line(proposal.target, 80))
        )
    points = redact(tagged([*entry.points, *entry.explanation, *entry.caveats], record))
    heading = tr("Added on {day}, from {source}", day=now.date(), source=sources[0])
    return [
        *(SetField(target.path, key, str(now.date())) for key in ("last_updated", "last_tended")),
        AppendTo(target.path, f"## {heading}\n\n{points}\n"),
        LogWiki(target.path, "updated", why),
    ]
