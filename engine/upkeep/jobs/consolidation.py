"""dream-consolidation: the tidying that DREAM leaves undone. DREAM finds, and this prunes."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from engine.memory.claims import STAGED_FOR
from engine.memory.facts.amendments.proposing import propose, supersede_prunings
from engine.memory.facts.beliefs import progress, tidying
from engine.memory.facts.beliefs.briefs import MergeBrief
from engine.memory.facts.beliefs.capture import OwnerMessage, heard
from engine.rules import amendments
from engine.upkeep.jobs.job import JobContext, JobReport
from engine.upkeep.jobs.reflection import listed
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, one_line, paragraphs, tr
from vault import amending
from vault.amending import AmendedBullet
from vault.document import Document

APART = timedelta(hours=12)
MAX_ITEMS = 400
ITEM_CHARS = 300


async def consolidate(ctx: JobContext) -> JobReport:
    workspace = ctx.workspace
    path = amending.path_of(workspace.layout, "MEMORY")
    memory = Document(path, workspace.tree.read(path) or b"")
    turns = await asyncio.to_thread(lambda: heard(workspace, ctx.runs_since(ctx.now - STAGED_FOR)))
    await asyncio.to_thread(supersede_prunings, workspace, path)

    amended = [each for each in amendments.read(workspace)[0] if each.pruning and each.waits]
    if memory.note.text and workspace.privacy.hides(memory.note):
        said, redundant = (
            tr("MEMORY is private, and its archive is not, so it is left alone."),
            None,
        )
    elif amended:
        said, redundant = tr("A pruning already waits for your approval."), None
    else:
        said, redundant = await _redundant(ctx, memory, turns)
        if leaving := tidying.surplus(memory, redundant or ()):
            draft = tidying.pruning(memory, leaving, ctx.today, ctx.job.name)
            amended = [await propose(workspace, draft, ctx.ask, [it.text for it in turns])]
    if redundant is not None:
        progress.mark(workspace, merged=ctx.now.timestamp())

    summary = tr(
        "MEMORY has {lines}, {waiting} for your approval",
        lines=counted(len(memory), "line"),
        waiting=sum(each.waits for each in amended),
    )
    return await asyncio.to_thread(ctx.report, summary, paragraphs(said, listed(amended)))


async def _redundant(
    ctx: JobContext, memory: Document, turns: Sequence[OwnerMessage]
) -> tuple[str, set[AmendedBullet] | None]:
    """What happened, and the items that a model found covered. None if no model was asked."""
    workspace, items = ctx.workspace, amending.items(memory)[-MAX_ITEMS:]
    last = workspace.moment(progress.read(workspace).merged)
    if len(items) < 2:
        return tr("MEMORY has nothing that a model could merge."), None
    if ctx.now - last < APART:
        return tr("A model went through MEMORY less than 12 hours ago."), None
    if tidying.signal([each for each in turns if each.at > last]) < tidying.MIN_SIGNAL:
        return tr("Too little has been said since to be worth a model call."), None
    material = (
        Passage("memory", f"{n}. ({it.section}) {one_line(it.text, ITEM_CHARS)}", memory.path)
        for n, it in enumerate(items, 1)
    )
    found = tidying.covered(items, (await ctx.ask(MergeBrief(tuple(material)))).overlaps)
    return tr("Items that another repeats or replaces: {n}.", n=len(found)), found
