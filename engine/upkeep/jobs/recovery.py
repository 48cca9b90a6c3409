"""archiver-recovery: finish our closes that did not, and name other platforms' that did not."""

import asyncio
from datetime import timedelta

from engine.agents.cabinet import Cabinet
from engine.memory.closed_session import PLATFORM
from engine.runs.state import Run
from engine.upkeep.jobs.compliance import missing_phases
from engine.upkeep.jobs.findings import JobFinding
from engine.upkeep.jobs.job import JobContext, JobReport, part
from engine.upkeep.kinds import Close
from engine.workspace.errors import UserError
from engine.workspace.guards.violations import Breach, log_violation
from engine.workspace.text import paragraphs, series, tr
from vault.dates import find_day
from vault.layouts.base import RUNTIME
from vault.markdown import literal

WINDOW = timedelta(days=30)


async def recover(ctx: JobContext) -> JobReport:
    ours = await _finish_closes(ctx.cabinet)
    if stuck := next((run for run in ours if run.status != "completed"), None):
        raise UserError(
            tr(
                "{close} still does not finish. {reason}",
                close=stuck.title,
                reason=stuck.end.reason if stuck.end else "",
            ),
            hint=tr("`lifeos-tui runs show {id}` says what is missing.", id=stuck.id),
        )
    broken = await asyncio.to_thread(_broken_trails, ctx)
    for name, phases in broken.items():
        detail = f"missing_phases={','.join(phases)} session={name}"
        await asyncio.to_thread(
            log_violation, ctx.workspace, Breach.SKIPPED_PHASE, "archiver", detail
        )
    gaps = {
        name: tr("{name} has no trail for closing phase {phases}", name=name, phases=series(phases))
        for name, phases in broken.items()
    }
    action = tr("It was closed elsewhere, so close it again there.")
    return await asyncio.to_thread(
        ctx.report,
        tr("{finished} finished, {broken} left incomplete", finished=len(ours), broken=len(gaps)),
        paragraphs(
            part(tr("Finished"), (literal(run.title) for run in ours)),
            part(tr("Left incomplete"), map(literal, gaps.values())),
        ),
        findings=[
            JobFinding(words, "violation", "P1", action=action, quotes_nothing=True)
            for words in gaps.values()
        ],
    )


def _broken_trails(ctx: JobContext) -> dict[str, list[str]]:
    """A trail with no phase at all is of a session that has not been closed, which is no fault."""
    tree, broken = ctx.workspace.tree, {}
    for folder in tree.folders(RUNTIME):
        name = folder.rpartition("/")[2]
        digits = next((it[:8] for it in name.split("-") if it[:8].isdigit()), "")
        day = find_day(f"{digits[:4]}-{digits[4:6]}-{digits[6:]}")
        missing = [*map(str, missing_phases(tree, name))]
        is_ours = name.startswith(PLATFORM)
        if day and ctx.today - day <= WINDOW and 0 < len(missing) < 4 and not is_ours:
            broken[name] = missing
    return broken


async def _finish_closes(cabinet: Cabinet) -> list[Run]:
    store = cabinet.runs
    closes = store.read_type(Close, store.starts())
    # One that the user cancelled is theirs to take up again.
    unfinished = [run for run in closes if run.is_resumable and run.status != "cancelled"]
    for run in reversed(unfinished):
        await cabinet.resume(run)
    return unfinished
