"""auditor-mode-2: the patrol. It lists what has decayed, and mends none of it."""

import asyncio
from collections.abc import Iterator, Sequence

from engine.upkeep.jobs.briefs import OverlapBrief
from engine.upkeep.jobs.findings import JobFinding
from engine.upkeep.jobs.inspection import inspect
from engine.upkeep.jobs.job import JobContext, JobReport, part
from engine.upkeep.jobs.reading import NotesRead, discarded, read, said
from engine.workspace.text import counted, paragraphs, tr
from vault.wiki import wiki

COMPARED = 150  # wiki entries, the most recently tended first
OPENING_CHARS = 400
LISTED = 50  # under one heading


async def patrol(ctx: JobContext) -> JobReport:

    checks = await asyncio.to_thread(inspect, ctx)
    total = sum(len(check.flags) for check in checks)
    parts = [part(check.heading, _capped([flag.line for flag in check.flags])) for check in checks]
    findings = [finding for check in checks for finding in check.findings()]
    if ctx.has_model("auditor"):
        text, overlaps = await _near_duplicates(ctx)
        summary = tr("{things} to look at", things=counted(total + len(overlaps), "thing"))
    else:
        text, overlaps = tr("Near-duplicates were not looked for, because no model is set."), []
        summary = tr(
            "{things} to look at; near-duplicates skipped, with no model",
            things=counted(total, "thing"),
        )
    paths = {path for check in checks for flag in check.flags for path in flag.paths}
    return await asyncio.to_thread(
        ctx.report,
        summary,
        paragraphs(*parts, text),
        quoting=filter(None, map(ctx.workspace.tree.note, paths)),
        findings=findings + overlaps,
    )


async def _near_duplicates(ctx: JobContext) -> tuple[str, list[JobFinding]]:

    def openings() -> NotesRead:
        entries = sorted(wiki(ctx.workspace.tree), key=lambda each: str(each.tended or ""))
        notes = (entry.note for entry in reversed(entries))
        return read(notes, ctx.workspace.privacy, most=COMPARED, chars=OPENING_CHARS)

    reading = await asyncio.to_thread(openings)
    if len(reading.paths) < 2:
        return reading.left_out(), []
    given = (await ctx.ask(OverlapBrief(tuple(reading.passages)))).duplicates
    kept = reading.grounded(given, least=2)
    text = paragraphs(
        part(tr("Near-duplicates, in the model's view"), map(said, kept)),
        tr("The model compared the openings of {n} wiki entries.", n=len(reading.paths)),
        reading.left_out(),
        discarded(given, kept),
    )
    return text, [
        JobFinding(
            tr("Said twice: {claim}", claim=each.summary),
            "conflict",
            "P2",
            each.paths,
            each.action,
            key="duplicate",
        )
        for each in kept
    ]


def _capped(lines: Sequence[str]) -> Iterator[str]:
    yield from lines[:LISTED]
    if len(lines) > LISTED:
        yield tr("and {n} more", n=len(lines) - LISTED)
