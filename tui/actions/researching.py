"""Researching a topic."""

import asyncio
import re

from engine.cabinet.kinds import Research
from engine.cabinet.research.plan import check, estimate
from engine.workspace.errors import UsageError
from engine.workspace.text import later, series, tr
from screens.dialogs import Confirm
from screens.forms import Question
from tui.actions import flow
from tui.actions.deciding import WORTH_ASKING
from tui.app import Console

FLAGS = ("--deep", "--depth deep", "--no-bias-check", "--no-citations")

_FLAG = re.compile(r"(?<!\S)--(?:depth[ =]+\S+|[a-z]\S*)")


@flow
async def research(app: Console, text: str = "") -> None:
    flags = [re.sub("[ =]+", " ", flag) for flag in _FLAG.findall(text)]
    if unknown := [flag for flag in flags if flag not in (*FLAGS, "--depth normal")]:
        raise UsageError(
            tr("/research has no option {name!r}.", name=unknown[0]),
            hint=tr("Choose from {known}.", known=series(FLAGS)),
        )
    asking = Question(later("Research"), "", later("a question or a claim"))
    if not (topic := _FLAG.sub("", text).strip() or await app.answer_to(asking)):
        return
    request = Research(
        text=topic,
        deep="--deep" in flags or "--depth deep" in flags,
        bias_check="--no-bias-check" not in flags,
        citations="--no-citations" not in flags,
    )
    check(app.workspace, request)
    cost = await asyncio.to_thread(estimate, app.workspace, request)
    consent = Confirm(later("Research"), cost.words, yes=later("go ahead"))
    if (cost.high is not None and cost.high < WORTH_ASKING) or await app.answer_to(consent):
        app.conversation.start(request)
