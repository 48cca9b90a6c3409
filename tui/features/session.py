"""The briefing, and the start and close of a session."""

import asyncio
from typing import get_args

from engine.memory.kinds import Period
from engine.runs.store import RunStore
from engine.runs.transcript import Message
from engine.status.views.greeting import briefed, spoken
from engine.upkeep import briefing
from engine.upkeep.kinds import PeriodReview
from engine.upkeep.session import opening
from engine.upkeep.session.coverage import close_session
from engine.workspace.errors import UsageError
from engine.workspace.text import later, series, term, tr
from screens.dialogs.forms import Pick
from tui.app import Console
from tui.features.sync import sync_if_set_up
from tui.flows import flow

PERIODS: tuple[Period, ...] = get_args(Period)


@flow
async def start(app: Console, project: str = "") -> None:
    workspace = app.workspace
    chosen = project or app.conversation.project
    active = [(each.name, each.id) for each in workspace.projects() if each.active]
    if active and not chosen:
        options = [(tr("No project"), ""), *active]
        if (chosen := await app.answer_to(Pick(later("Start a session"), options))) is None:
            return
    opened = await asyncio.to_thread(
        lambda: opening.start(workspace, chosen, app.last_seen, RunStore(workspace.state).recent())
    )
    app.conversation.project = opened.project
    app.tell(spoken(workspace, briefing.in_full(opened.parts)))
    app.view.chat.rewind_to_last()
    app.reread()


@flow
async def review(app: Console, period: str = "") -> None:
    if period:
        app.conversation.start(PeriodReview(_period(period)))
        app.tell()
    else:
        text = briefing.in_full(await asyncio.to_thread(briefed, app.workspace, app.last_seen))
        page = Message(
            "", text or tr("Nothing needs your attention."), markdown=True, wikilinks=True
        )
        app.read(tr("Briefing"), [page])


def close(app: Console) -> None:
    conversation = app.conversation
    if closes := close_session(conversation.runner, conversation.id):
        conversation.project = None
        for run in closes:
            conversation.attend(run)
        app.tell()
    else:
        app.say(tr("Nothing has finished since the last close."))
        sync_if_set_up(app)  # notes may have been edited all the same


def _period(word: str) -> Period:
    for period in PERIODS:
        if word.strip().casefold() in (period, f"{period}ly".replace("yly", "ily"), term(period)):
            return period
    raise UsageError(
        tr("There is no period {name!r}.", name=word),
        hint=tr("Choose from {known}.", known=series(PERIODS)),
    )
