"""Execute one run as far as it will go, and record how it ended."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name

from engine.agents.cabinet import Cabinet
from engine.agents.providers.client import Client, Slots
from engine.agents.providers.connect import Connection, connect
from engine.agents.providers.endpoint import resolve
from engine.agents.providers.spending_caps import CapError
from engine.cabinet import sample
from engine.cabinet.sample.script import SCRIPT
from engine.rules.enforcer import RuleEnforcer
from engine.rules.violations import record_violations
from engine.runs.events import Outcome, RunFinished, RunResumed
from engine.runs.journal import Journal
from engine.runs.recorder import Recorder
from engine.runs.requests import Request
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.worker.tracing import trace_later
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.guards.provenance import ORIGIN
from engine.workspace.theming import theme_named
from engine.workspace.workspace import UNASKED, Workspace, open_workspace
from vault.wording import speak_apart

CANCEL_INTERVAL = 0.1  # seconds


async def execute(run: Run, journal: Journal, vault: Path, state: Path, slots: Slots) -> None:
    async with journal.on_a_loop():
        await _to_its_end(Recorder(run, journal.append), vault, state, slots)


async def _to_its_end(recorder: Recorder, vault: Path, state: Path, slots: Slots) -> None:
    run = recorder.run
    cancel_mark = RunStore(state).cancel_mark(run.id)
    with suppress(UserError):  # a theme that has gone fails the run, and that says why
        speak_apart(theme_named(run.start.theme).translations)
    work = asyncio.create_task(_work(recorder, vault, state, slots))
    while not work.done():
        if cancel_mark.exists():
            work.cancel()
        await asyncio.wait([work], timeout=CANCEL_INTERVAL)

    if work.cancelled():
        recorder.emit(run.ending("cancelled"))
    elif error := work.exception():
        if not isinstance(error, EXPLAINED):
            logging.error("run %s", run.id, exc_info=error)
        recorder.emit(
            run.ending("incomplete" if isinstance(error, CapError) else "failed", *explain(error))
        )
    elif run.status != "waiting":
        recorder.emit(_judged(run))
    cancel_mark.unlink(missing_ok=True)
    trace_later(run, vault, state)


def _judged(run: Run) -> RunFinished:
    missing = [step for step in run.steps.values() if step.status != "done"]
    if not missing:
        return run.ending("completed")
    done = (step.stage for step in run.steps.values() if step.status == "done")
    work = run.report or any(stage.abreast or stage.stands_alone for stage in done)
    status: Outcome = "incomplete" if work else "failed"
    return run.ending(status, missing[0].headline, missing[0].hint)


async def _work(recorder: Recorder, vault: Path, state: Path, slots: Slots) -> None:
    run, store = recorder.run, RunStore(state)
    # Opened afresh, so that a key or a private glob added a moment ago already counts.
    locality = run.start.locality or "none"
    workspace = open_workspace(vault, theme=run.start.theme, state=state, locality=locality)
    workspace = replace(workspace, model=run.model, roles=run.roles)
    if adapt := run.spec.adapts_workspace:
        workspace = resolve_name(adapt)(workspace)
    ORIGIN.set(run.id)
    UNASKED.set(UNASKED.get() or run.request.is_unasked)
    connection = partial(_connection, workspace, run.request)
    enforcer = RuleEnforcer(workspace, run)
    client = Client(workspace, connection, recorder, store.exchanges(run.id), slots, enforcer)
    cabinet = Cabinet(workspace, recorder, client, store, partial(_resume, workspace, store, slots))
    try:
        await resolve_name(run.spec.handler)(cabinet, run.request)
    finally:
        enforcer.log_turn()
        await client.close()
    try:
        await asyncio.to_thread(record_violations, workspace, run, store.exchanges(run.id).read())
    except EXPLAINED:  # a log that cannot be written does not undo the run's work
        logging.exception("violations of run %s", run.id)


async def _resume(workspace: Workspace, store: RunStore, slots: Slots, run: Run) -> None:
    with await asyncio.to_thread(Journal.claim, store.path(run.id)) as journal:
        journal.append(
            [RunResumed(model=workspace.model or run.model, roles=dict(workspace.roles))]
        )
        await execute(store.run(run.id), journal, workspace.tree.root, workspace.state, slots)


async def _connection(workspace: Workspace, request: Request, model: str | None) -> Connection:
    # Compared whole, so that the script can answer nothing but its own question.
    if request == sample.question():
        return SCRIPT
    return await connect(resolve(model, workspace.settings), workspace.settings)
