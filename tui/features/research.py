"""Researching a topic."""

import asyncio

from engine.cabinet.research.plan import check, estimate
from engine.workspace.text import later
from screens.dialogs.base import Confirm
from screens.dialogs.forms import AskForText
from tui.app import Console
from tui.features import research_cli
from tui.features.deliberation import WORTH_ASKING
from tui.flows import flow, slash_options


@flow
async def research(app: Console, text: str = "") -> None:
    given = slash_options(research_cli.research, text)
    asking = AskForText(later("Research"), "", later("a question or a claim"))
    given["topic"] = given["topic"] or await app.answer_to(asking)
    if not given["topic"]:
        return
    request = research_cli.request_from(**given)
    check(app.workspace, request)
    cost = await asyncio.to_thread(estimate, app.workspace, request)
    consent = Confirm(later("Research"), cost.words, yes=later("go ahead"))
    if (cost.high is not None and cost.high < WORTH_ASKING) or await app.answer_to(consent):
        app.conversation.start(request)
