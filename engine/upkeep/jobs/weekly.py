"""weekly-synthesis: the review of the week, as a job."""

import asyncio

from engine.memory.continuity.period_review import Retrospect
from engine.upkeep.jobs.job import JobContext, JobReport
from engine.workspace.text import paragraphs
from vault.markdown import wikilink


async def synthesise(ctx: JobContext) -> JobReport:
    week = await asyncio.to_thread(Retrospect.of, ctx.workspace, "week", ctx.today)
    brief = await asyncio.to_thread(week.brief)
    reflection = brief.markdown(await ctx.ask(brief))
    path = ctx.writer.create(week.path, week.note(ctx.cabinet.recorder.run.id, reflection))
    return ctx.report(week.span, paragraphs(reflection, wikilink(path)))
