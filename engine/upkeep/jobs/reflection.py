"""reflection, from what the owner said to beliefs, and dream-consolidation, which tidies them."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from msgspec.structs import replace

from engine.memory.claims import BELIEFS, STAGED, STAGED_FOR, Fact
from engine.memory.facts.amendments.proposing import propose, supersede_prunings
from engine.memory.facts.beliefs import confidence, conflicts, progress, promotion, tidying
from engine.memory.facts.beliefs.briefs import BeliefWeighBrief, MergeBrief, NoticeBrief
from engine.memory.facts.beliefs.capture import OwnerMessage, heard, is_ripe, staged, target_of
from engine.rules import amendments
from engine.rules.amendments import Amendment
from engine.upkeep.jobs.job import JobContext, JobReport, part
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.provenance import words_in
from engine.workspace.text import counted, one_line, paragraphs, term, tr
from vault import amending, daily
from vault.amending import AmendedBullet
from vault.document import Document
from vault.markdown import literal

MAX_TURNS = 80
TURN_CHARS = 600
HELD_SHOWN = 40
LOG_DAYS = 3


async def reflect(ctx: JobContext) -> JobReport:
    """Each part is saved as it ends, so after a failure only the rest is paid for again."""
    workspace = ctx.workspace
    turns = await asyncio.to_thread(_heard_lately, ctx)
    facts = await asyncio.to_thread(
        STAGED.update, workspace, ctx.writer, lambda old: staged(old, turns, ctx.today)
    )
    noticed = await _notice(ctx, turns)
    clashes = await _weigh(ctx)
    amended = await _promote(ctx, facts, turns)

    summary = tr(
        "{staged} staged, {beliefs} held, {waiting} for your approval",
        staged=counted(
            sum(it.status not in ("promoted", "dropped") for it in STAGED.read(workspace)), "fact"
        ),
        beliefs=counted(sum(it.stands for it in BELIEFS.read(workspace)), "belief"),
        waiting=clashes + sum(each.waits for each in amended),
    )
    # Reports are recalled like any note, so this one quotes nothing that may yet be dropped.
    where = tr("/beliefs shows what is staged and held, and /amendments what was proposed.")
    body = paragraphs(noticed, listed(amended), where)
    return await asyncio.to_thread(ctx.report, summary, body)


def listed(amended: Sequence[Amendment]) -> str:
    lines = (
        f"{each.id} · {each.path} · {term(each.state)} · {each.moves[-1].reason}".strip(" ·")
        for each in amended
    )
    return part(tr("Amendments"), map(literal, lines))


async def _notice(ctx: JobContext, turns: Sequence[OwnerMessage]) -> str:
    workspace, last = ctx.workspace, progress.read(ctx.workspace).noticed
    fresh = [each for each in turns if each.run > last and not each.is_a_save]
    read, found = fresh[-MAX_TURNS:], []
    said = await asyncio.to_thread(lambda: [" ".join(each.sentences()) for each in read])
    if any(said):
        held = [each for each in BELIEFS.public(workspace) if each.stands][-HELD_SHOWN:]
        material = (
            *(Passage("already_held", f"- {each.text}", BELIEFS.path) for each in held),
            *(
                Passage(
                    "their_messages", f"- {one_line(it, TURN_CHARS)}", origins=(words_in(turn.run),)
                )
                for turn, it in zip(read, said, strict=True)
                if it
            ),
        )
        found = list(confidence.grounded((await ctx.ask(NoticeBrief(material))).beliefs, read))
    await asyncio.to_thread(
        BELIEFS.update,
        workspace,
        ctx.writer,
        lambda old: [confidence.faded(each, ctx.today) for each in confidence.learned(old, found)],
    )
    if read:
        progress.mark(workspace, noticed=read[-1].run)
    return tr(
        "New messages read: {read} of {fresh}. Beliefs noticed in them: {found}.",
        read=len(read),
        fresh=len(fresh),
        found=len(found),
    )


async def _weigh(ctx: JobContext) -> int:
    """Returns how many conflicts were put to the owner."""
    workspace = ctx.workspace
    pairs = await asyncio.to_thread(conflicts.unweighed, workspace, BELIEFS.public(workspace))
    if not pairs or workspace.privacy.hides_file(BELIEFS.path):
        return 0
    material = (
        Passage("pairs", f"{number}. A: {one.text}\n   B: {other.text}", BELIEFS.path)
        for number, (one, other) in enumerate(pairs, 1)
    )
    reply = await ctx.ask(BeliefWeighBrief(tuple(material)))
    judged = list(conflicts.relations(pairs, {it.pair: it.relation for it in reply.relations}))
    asked = await asyncio.to_thread(conflicts.put_to_owner, workspace, judged, ctx.job.name)
    await asyncio.to_thread(
        BELIEFS.update, workspace, ctx.writer, lambda old: conflicts.settled(old, judged)
    )
    return asked


async def _promote(
    ctx: JobContext, facts: list[Fact], turns: Sequence[OwnerMessage]
) -> list[Amendment]:
    workspace, yesterday = ctx.workspace, ctx.today - timedelta(days=1)
    ripe = await asyncio.to_thread(_ripe, ctx, facts)
    first = max(progress.read(workspace).distilled + timedelta(1), ctx.today - timedelta(LOG_DAYS))
    logs = await asyncio.to_thread(daily.logs, workspace.layout, first, yesterday)
    logs = [each for each in logs if each.body.strip() and not workspace.privacy.hides(each)]
    if not (ripe or logs):
        return []
    amended, left = [], {each.id for each in ripe if each.status == "staged"}
    for draft in await promotion.distil(workspace, ctx.ask, ripe, logs, ctx.job.name):
        for fact in draft.facts:
            await asyncio.to_thread(promotion.transcribe, ctx.writer, fact)
        amendment = await propose(workspace, draft.amendment, ctx.ask, [it.text for it in turns])
        status = "passed-over" if amendment.state == "policy_rejected" else "promoted"
        ids = {each.id for each in draft.facts}
        await asyncio.to_thread(_set, ctx, ids, status=status, amendment=amendment.id)
        amended.append(amendment)
        left -= ids
    await asyncio.to_thread(_set, ctx, left, status="passed-over")
    progress.mark(workspace, distilled=yesterday)
    return amended


def _ripe(ctx: JobContext, facts: list[Fact]) -> list[Fact]:
    """This run's share. Whatever its file says already counts as promoted."""
    if ctx.workspace.privacy.hides_file(STAGED.path):
        return []
    public = {each.id for each in STAGED.public(ctx.workspace)}
    ripe = [each for each in facts if each.id in public and is_ripe(each, facts)]
    known = {it.id for it in ripe if promotion.is_known(ctx.workspace, target_of(it), it.text)}
    _set(ctx, known, status="promoted")
    novel = (each for each in ripe if each.id not in known)
    return sorted(novel, key=lambda each: -each.confidence)[: promotion.PER_RUN]


def _set(ctx: JobContext, ids: set[str], **fields: object) -> None:
    """One that the owner has dropped meanwhile stays dropped."""

    def revised(fact: Fact) -> Fact:
        return replace(fact, **fields) if fact.id in ids and fact.status != "dropped" else fact

    STAGED.update(ctx.workspace, ctx.writer, lambda facts: map(revised, facts))


APART = timedelta(hours=12)
MAX_ITEMS = 400
ITEM_CHARS = 300


async def consolidate(ctx: JobContext) -> JobReport:
    workspace = ctx.workspace
    path = amending.path_of(workspace.layout, "MEMORY")
    memory = Document(path, workspace.tree.read(path) or b"")
    turns = await asyncio.to_thread(_heard_lately, ctx)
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


def _heard_lately(ctx: JobContext) -> list[OwnerMessage]:
    return heard(ctx.workspace, ctx.cabinet.runs.starts_since(ctx.now - STAGED_FOR))
