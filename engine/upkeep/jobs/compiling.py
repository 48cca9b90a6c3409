"""compile: changed daily logs become pages, like entities are judged, and faded pages archived."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager

from engine.memory.pages.knowledge import logs, merges
from engine.memory.pages.knowledge.briefs import Pages
from engine.memory.pages.knowledge.catalogue import Catalogue
from engine.memory.pages.knowledge.compiler import Compiled, Compiler
from engine.memory.pages.knowledge.dossiers import DossierReader
from engine.memory.pages.knowledge.upkeep import tend
from engine.upkeep.jobs.job import JobContext, JobReport, part, unread
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.text import counted, paragraphs, series, tr
from engine.workspace.workspace import Workspace
from vault.locks import locked
from vault.markdown import literal

MAX_DAYS = 3  # in one run
PATIENCE = 900  # seconds, for the model to read them
POLL = 0.2


async def compile_job(ctx: JobContext) -> JobReport:
    done = await compile_logs(ctx)
    return await asyncio.to_thread(ctx.report, done.summary, done.text)


async def compile_logs(ctx: JobContext) -> JobReport:
    """Writes no report, so that another job can do this as one of its parts."""
    workspace, shelf = ctx.workspace, ctx.workspace.layout.shelf
    async with _alone(workspace):
        days, unreadable = await asyncio.to_thread(logs.changed, workspace, ctx.now)
        days, waiting = days[:MAX_DAYS], days[MAX_DAYS:]
        compiled = await _compile(ctx, days) if days else Compiled()
        merged = await _resolve(ctx)
        tended = await asyncio.to_thread(tend, workspace, ctx.writer)
    if refused := [*compiled.refused, *tended.refused]:
        raise UserError(
            " ".join(each.reason for each in refused),
            hint=tr("The other pages were written. Run the job again for the rest."),
        )

    def links(paths: Sequence[str]) -> list[str]:
        shown = (path for path in paths if not workspace.privacy.hides_file(path))
        return [f"[[{shelf.target(path)}]]" for path in shown]

    summary = tr(
        "{days} compiled: {counts}", days=counted(len(days), "day"), counts=compiled.summary
    )
    cut = [str(day.day) for day in days if len(day.parts()) > logs.MAX_PARTS]
    text = paragraphs(
        tr("{days} left for the next run.", days=counted(len(waiting), "day")) if waiting else "",
        part(tr("Pages"), links(compiled.pages)),
        part(tr("Connections"), links(compiled.connections)),
        part(tr("Merged"), merged),
        part(tr("Archived"), map(literal, tended.archived)),
        part(tr("Too long to be read to the end"), cut),
        unread(unreadable),
        tr("{sentence}.", sentence=tended.summary),
    )
    return JobReport(summary, text, shelf.log)


async def _compile(ctx: JobContext, days: Sequence[logs.DayOfLogs]) -> Compiled:
    workspace = ctx.workspace
    compiler = await asyncio.to_thread(Compiler, workspace, ctx.writer)
    answered: list[tuple[logs.DayOfLogs, list[Pages]]] = []
    failure: UserError | None = None
    try:
        async with asyncio.timeout(PATIENCE):
            for number, day in enumerate(days):
                ctx.progress(number, len(days))
                answered.append((day, await _read(ctx, day, compiler.catalogue)))
    except TimeoutError:
        failure = UserError(
            tr("The model took more than {n} minutes over the logs.", n=PATIENCE // 60),
            hint=tr("Run the job again for the rest, or use a faster model."),
        )
    except UserError as error:
        failure = error
    # The days before a failure have been paid for. One that turned private meanwhile is dropped.
    readings = [
        logs.reading_of(day, replies)
        for day, replies in answered
        if not any(map(workspace.privacy.hides_file, day.digests))
    ]
    compiled = await asyncio.to_thread(compiler.file, "compile", readings)
    if failure:
        raise failure
    return compiled


async def _read(ctx: JobContext, day: logs.DayOfLogs, catalogue: Catalogue) -> list[Pages]:
    reader, parts = DossierReader(ctx.workspace), await asyncio.to_thread(day.parts)
    return [
        await ctx.ask(await asyncio.to_thread(logs.brief_for, each, catalogue, reader))
        for each in parts[: logs.MAX_PARTS]
    ]


async def _resolve(ctx: JobContext) -> list[str]:
    """A line for each merge that is followed from now on."""
    workspace, lines = ctx.workspace, []
    catalogue = await asyncio.to_thread(Catalogue.read, workspace)
    for pair in await asyncio.to_thread(merges.shortlist, workspace, catalogue):
        verdict = await ctx.ask(merges.brief_for(pair))
        if await asyncio.to_thread(merges.record, workspace, ctx.writer, pair, verdict):
            lines.append(series(literal(page.title) for page in pair))
    return lines


@asynccontextmanager
async def _alone(workspace: Workspace) -> AsyncIterator[None]:
    """Reflection compiles too. At once, the two would pay twice and refuse each other's pages."""
    file = made_private(workspace.state) / "compile.lock"
    with ExitStack() as held:
        while True:
            try:
                held.enter_context(locked(file, 0))
                break
            except TimeoutError:
                await asyncio.sleep(POLL)
        yield
