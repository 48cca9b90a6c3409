"""Processing the inbox. It writes nothing to the vault: every row waits for the user's yes."""

import asyncio
import hashlib
from dataclasses import dataclass

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet, together
from engine.agents.providers.roles import check_cast
from engine.memory.pages.wiki.entries import related, shown
from engine.memory.pages.wiki.overlap import SAME, overlap
from engine.rules.approvals.queue import Approvals
from engine.runs.events import StepFinished, StepQueued
from engine.runs.stages import PROPOSE
from engine.upkeep.inbox import table
from engine.upkeep.inbox.briefs import Disposition, ItemBrief
from engine.upkeep.inbox.items import InboxItem, items
from engine.upkeep.inbox.rows import Read, UnsoundError, open_projects, row_for
from engine.upkeep.kinds import SORT, ProcessInbox
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, paragraphs, term, tr
from engine.workspace.workspace import Workspace
from vault.history import digest
from vault.markdown import bullets, literal
from vault.notes import parse_note

MAX_ITEMS = 30  # in one run, since each takes a request
ENTRIES_SHOWN = 5


@dataclass(frozen=True, slots=True)
class _Case:
    read: Read
    twin: Read | None
    brief: ItemBrief

    @property
    def step(self) -> str:
        """A resumed run asks again about an item that has changed, or whose twin has."""
        known = [(each.item.note.path, each.digest) for each in (self.read, self.twin) if each]
        return f"item-{hashlib.sha256(repr(known).encode()).hexdigest()[:8]}"


async def process_inbox(cabinet: Cabinet, _: ProcessInbox) -> None:
    workspace, recorder = cabinet.workspace, cabinet.recorder
    cases, left = await asyncio.to_thread(_gather, workspace)
    if cases:
        check_cast(workspace)
    recorder.enter(SORT)
    replies = await together(cabinet.try_ask(case.step, case.brief) for case in cases)
    recorder.enter(PROPOSE)
    recorder.emit(StepQueued(step=table.STEP, role="archiver"))
    answers = list(zip(cases, replies, strict=True))
    left += await asyncio.to_thread(_propose, cabinet, answers)
    rows = await asyncio.to_thread(table.rows, workspace)
    headline = counted(len(rows), "proposal") if rows or left else tr("The inbox is empty.")
    text = paragraphs(
        table.drawn(rows) if rows else tr("There is nothing to confirm.") if left else headline,
        f"**{tr('Left for you')}**\n\n{bullets(left)}" if left else "",
        tr("Nothing has changed yet. Confirm in /inbox, or with `inbox process --yes`.")
        if rows
        else "",
    )
    ids = [row.id for row in rows]
    recorder.emit(
        StepFinished(step=table.STEP, headline=headline, text=text, reply={"proposals": ids})
    )


def _gather(workspace: Workspace) -> tuple[list[_Case], list[str]]:
    """The items to ask about, and a line for each that is left out."""
    found = items(workspace, workspace.today())
    left = [_left(item, item.detail) for item in found if not item.is_ready]
    reads = {}
    for item in filter(lambda item: item.is_ready, found):
        data = workspace.tree.read(item.note.path) or b""
        if parse_note(item.note.path, data).text == item.note.text:  # or it is being edited now
            reads[item.note.path] = Read(item, digest(data))

    for row in table.rows(workspace):
        settled = table.items_of(row)
        if all(it.path in reads and reads[it.path].digest == it.expected for it in settled):
            for each in settled:
                del reads[each.path]
        else:
            Approvals(workspace).decline(row)  # it could no longer be accepted

    batch = list(reads.values())[:MAX_ITEMS]
    if more := len(reads) - len(batch):
        left.append(tr("{n} more, past the limit of {limit} for one run", n=more, limit=MAX_ITEMS))
    if batch:
        workspace.index.refresh()
    projects = tuple(
        Passage("their_projects", f"- {each.name}", each.note.path)
        for each in open_projects(workspace)
    )
    return [_case(workspace, read, batch, projects) for read in batch], left


def _case(workspace: Workspace, read: Read, batch: list[Read], projects: Passages) -> _Case:
    item = read.item
    shares = {n: overlap(item.text, it.item.text) for n, it in enumerate(batch) if it is not read}
    nearest = max(shares, key=shares.__getitem__, default=None)
    twin = batch[nearest] if nearest is not None and shares[nearest] >= SAME else None
    passages = tuple(
        Passage(label, each.item.text, each.item.note.path, essential=True)
        for label, each in (("their_item", read), ("similar_item", twin))
        if each
    )
    wiki = shown(workspace, related(workspace, item.text, ENTRIES_SHOWN))
    return _Case(read, twin, ItemBrief(item.title, passages, wiki, projects))


def _propose(cabinet: Cabinet, answers: list[tuple[_Case, Disposition | None]]) -> list[str]:
    """Merges go first, since each settles a second item, whatever was proposed for that."""
    workspace, run = cabinet.workspace, cabinet.recorder.run
    now, left, taken = workspace.moment(run.start.at), {}, set[str]()
    for case, reply in sorted(answers, key=lambda it: not (it[1] and it[1].action == "merge")):
        item, reads = case.read.item, [case.read]
        if item.note.path in taken:
            continue
        if not reply:
            left[item.note.path] = _left(item, run.steps[case.step].headline)
            continue
        if reply.action == "merge" and case.twin and case.twin.item.note.path not in taken:
            reads.append(case.twin)
        if any(workspace.privacy.hides_file(each.item.note.path) for each in reads):
            left[item.note.path] = _left(item, tr("it has become private, or has gone"))
            continue
        try:
            row = row_for(workspace, reply, reads, now)
        except UnsoundError as error:
            reason = tr(
                "{action} was proposed, but: {fault}", action=term(reply.action), fault=error
            )
            left[item.note.path] = _left(item, reason)
            continue
        taken.update(each.item.note.path for each in reads)
        Approvals(workspace).propose(
            row.title, row.edits, source=table.SOURCE, why=row.why, key=f"{run.id}/{case.step}"
        )
    return [line for path, line in left.items() if path not in taken]


def _left(item: InboxItem, reason: str) -> str:
    return literal(tr("{label}: {value}", label=item.note.path, value=reason))
