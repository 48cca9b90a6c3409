"""Putting a decision to the cabinet, in full, changed in one fact, or as a choice of options."""

import asyncio

from engine.cabinet.deliberation.dossier import read_present
from engine.cabinet.deliberation.estimate import estimate
from engine.cabinet.deliberation.options import split_options
from engine.cabinet.deliberation.what_if import latest_decision
from engine.cabinet.kinds import WhatIf
from engine.runs.state import Run
from engine.workspace.text import later
from screens.dialogs.base import Confirm
from screens.dialogs.forms import AskForText
from tui.app import Console
from tui.flows import flow

WORTH_ASKING = 0.10  # US dollars


def decide(app: Console, question: str = "") -> None:
    app.ask(question, decide=True)


def debate(app: Console, question: str = "") -> None:
    app.ask(question, decide=True, council=True)


def compare(app: Console, text: str = "") -> None:
    question, options = split_options(text)
    app.ask(question, decide=True, options=options)


def what_if(app: Console, fact: str = "") -> None:
    runs = [*app.conversation.runs, *app.conversation.runner.store.recent()]
    change_a_fact(app, latest_decision(app.workspace, runs), fact)


@flow
async def change_a_fact(app: Console, base: Run, fact: str = "") -> None:
    workspace = app.workspace
    latest_decision(workspace, [base])
    asking = AskForText(later("What if"), base.title, later("the one fact that is different"))
    if not (fact := fact or await app.answer_to(asking) or ""):
        return
    request = WhatIf(text=fact, base=base.id)
    # A deliberation waits on its first question with the estimate in view. This has no such pause.
    cost = await asyncio.to_thread(
        lambda: estimate(workspace, request, read_present(workspace, None))
    )
    consent = Confirm(later("What if"), cost.words, yes=later("go ahead"))
    if (cost.high or 0) < WORTH_ASKING or await app.answer_to(consent):
        app.conversation.start(request)
        app.come_back()
