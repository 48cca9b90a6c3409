"""Taking one run as far as it will go, and saying truthfully how it ended."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import assert_never

from engine.agents.cabinet import Cabinet
from engine.agents.providers.client import Client, Slots
from engine.agents.providers.connect import Connection, connect
from engine.agents.providers.endpoint import resolve
from engine.agents.providers.spending_caps import CapError
from engine.cabinet import sample
from engine.cabinet.chat.router import Router
from engine.cabinet.deliberation.what_if import what_if
from engine.cabinet.oversight.anchor_checks import check_anchors
from engine.cabinet.research.research import research
from engine.cabinet.sample.script import SCRIPT
from engine.cabinet.strategist.talk import Symposium
from engine.convoys.agents.drafting import draft_convoy
from engine.convoys.agents.personas import with_their_models
from engine.convoys.agents.room import hold_room
from engine.convoys.agents.task import run_errand
from engine.memory.continuity.coding_log import debrief
from engine.memory.continuity.handoff import hand_off
from engine.memory.continuity.summaries import summarise
from engine.memory.continuity.turns import projects_of
from engine.memory.skills.learning import is_worth_a_skill, learn_skill
from engine.memory.skills.making import make_skill
from engine.rules.enforcer import Warden
from engine.rules.violations import witness
from engine.runs.events import (
    Ask,
    CheckAnchors,
    Close,
    Counsel,
    Debrief,
    Errand,
    Goal,
    HandOff,
    LearnSkill,
    LookBack,
    MakeSkill,
    Outcome,
    ProcessInbox,
    Request,
    Research,
    Room,
    RunFinished,
    RunResumed,
    RunStarted,
    Summarise,
    Upkeep,
    WhatIf,
)
from engine.runs.journal import Journal
from engine.runs.recorder import Recorder
from engine.runs.stages import ABREAST, Stage
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.upkeep.inbox.process import process_inbox
from engine.upkeep.jobs.batch import run_jobs
from engine.upkeep.jobs.schedule import jobs_named, schedule
from engine.upkeep.session.closing import close
from engine.upkeep.session.review import look_back
from engine.worker.tracing import trace_later
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.guards.provenance import ORIGIN, words_in
from engine.workspace.theming import theme_named
from engine.workspace.workspace import UNASKED, Workspace, open_workspace
from vault.wording import speak_apart

CANCEL_INTERVAL = 0.1  # seconds


async def execute(recorder: Recorder, vault: Path, state: Path, slots: Slots) -> None:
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
    work = run.finished(*ABREAST, Stage.UPKEEP, Stage.SORT) or run.report
    status: Outcome = "incomplete" if work else "failed"
    return run.ending(status, missing[0].headline, missing[0].hint)


async def _work(recorder: Recorder, vault: Path, state: Path, slots: Slots) -> None:
    run, store = recorder.run, RunStore(state)
    # Opened afresh, so that a key or a private glob added a moment ago already counts.
    locality = run.start.locality or "none"
    workspace = open_workspace(vault, theme=run.start.theme, state=state, locality=locality)
    workspace = replace(workspace, model=run.model, roles=run.roles)
    if isinstance(run.request, Errand | Room):
        workspace = with_their_models(workspace)
    ORIGIN.set(run.id)
    if isinstance(run.request, Ask):
        workspace.provenance.shown(words_in(run.id), projects_of(workspace, [run]), always=True)
    UNASKED.set(UNASKED.get() or _is_unasked(run.request))
    connection = partial(_connection, workspace, run.request)
    warden = Warden(workspace, run)
    client = Client(workspace, connection, recorder, store.exchanges(run.id), slots, warden)
    cabinet = Cabinet(workspace, recorder, client)
    try:
        match request := run.request:
            case Ask():
                await Router(cabinet, request).handle()
            case WhatIf():
                workspace.privacy.inherit(run.id, origins=[request.base])
                await what_if(cabinet, request, store.run(request.base))
            case Counsel():
                await Symposium(cabinet, request).hold()
            case Research():
                await research(cabinet, request)
            case MakeSkill():
                await make_skill(cabinet, request)
            case LearnSkill():
                await learn_skill(cabinet, store.run(request.turn))
            case Goal():
                await draft_convoy(cabinet, request)
            case Errand():
                await run_errand(cabinet, request)
            case Room():
                await hold_room(cabinet, request)
            case ProcessInbox():
                await process_inbox(cabinet)
            case CheckAnchors():
                await check_anchors(cabinet, request)
            case Close():
                await close(cabinet, request, store.read(request.runs))
            case Summarise():
                await summarise(cabinet, store.read(request.runs))
            case HandOff():
                await hand_off(cabinet, request, store.read(request.runs))
            case Debrief():
                await debrief(cabinet, request, store.starts_since)
            case LookBack():
                await look_back(cabinet, request)
            case Upkeep():
                due = schedule(workspace, store.failures())
                await run_jobs(
                    jobs_named(workspace, request.jobs),
                    cabinet,
                    due,
                    partial(_finish_closes, workspace, slots),
                    store.starts_since,
                )
            case _:
                assert_never(request)
    finally:
        warden.log_turn()
        await client.close()
    try:
        await asyncio.to_thread(witness, workspace, run, store.exchanges(run.id).read())
    except EXPLAINED:  # a log that cannot be written does not undo the run's work
        logging.exception("violations of run %s", run.id)


def _is_unasked(request: Request) -> bool:
    if isinstance(request, HandOff | Summarise):
        return request.automatic
    return isinstance(request, Debrief | LearnSkill)


async def _finish_closes(workspace: Workspace, slots: Slots) -> list[Run]:
    store = RunStore(workspace.state)
    closes = store.read(it.run_id for it in store.starts() if isinstance(it.request, Close))
    # One that the user cancelled is theirs to take up again.
    unfinished = [run for run in closes if run.is_resumable and run.status != "cancelled"]
    for run in reversed(unfinished):
        with await asyncio.to_thread(Journal.claim, store.path(run.id)) as journal:
            recorder = Recorder(store.run(run.id), journal.append)
            recorder.emit(
                RunResumed(model=workspace.model or run.model, roles=dict(workspace.roles))
            )
            await execute(recorder, workspace.tree.root, workspace.state, slots)
    return unfinished


async def _connection(workspace: Workspace, request: Request, model: str | None) -> Connection:
    # Compared whole, so that the script can answer nothing but its own question.
    if request == sample.question():
        return SCRIPT
    return await connect(resolve(model, workspace.settings), workspace.settings)


async def follow_up(turn: Run, vault: Path, state: Path, slots: Slots) -> None:
    """In a run of its own, so that the answer neither waits for it nor shares its failure."""
    if not is_worth_a_skill(turn):
        return
    store = RunStore(state)
    start = RunStarted(
        run_id=store.new_id(),
        request=LearnSkill(turn.id),
        model=turn.model,
        theme=turn.start.theme,
        roles=turn.roles,
        conversation=turn.start.conversation,
        locality=turn.start.locality,
    )
    with store.create(start) as journal:
        await execute(Recorder(store.run(start.run_id), journal.append), vault, state, slots)
