"""Running jobs."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from engine.runs.store import RunStore
from engine.status.monitors import read_monitors
from engine.upkeep.kinds import Upkeep
from engine.upkeep.sync.report import is_set_up
from engine.workspace.errors import EXPLAINED
from engine.workspace.text import tr
from screens.dialogs.upkeep import upkeep_preview
from tui.app import Console
from tui.features.sync import synced
from tui.flows import flow


@flow
async def upkeep(app: Console) -> None:
    workspace = app.workspace
    if await asyncio.to_thread(is_set_up, workspace):
        await synced(app)  # another machine may have run some of them
        with suppress(*EXPLAINED):
            failures = RunStore(workspace.state).failures
            app.background.monitors = await asyncio.to_thread(
                lambda: read_monitors(workspace, failures())
            )
    if monitors := app.background.monitors:
        jobs = monitors.due + [status for status in monitors.jobs if not status.due]
        app.push_screen(upkeep_preview(jobs), partial(run_jobs, app))
    else:
        app.decline(tr("The vault has not been read."), tr("The monitors say why."))


def run_jobs(app: Console, names: Sequence[str] | None) -> None:
    if names:
        with app.attempt():
            app.conversation.start(Upkeep(tuple(names)))
