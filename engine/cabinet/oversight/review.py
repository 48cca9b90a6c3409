"""A second reading of a chat draft, against the anchors and what the user has corrected before."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from engine.agents.brief import Brief
from engine.agents.cabinet import Cabinet
from engine.agents.providers.tools import Tool
from engine.agents.reply import Reply
from engine.cabinet.oversight import corrections
from engine.cabinet.oversight.briefs import Action, DraftReviewBrief, Second
from engine.rules import anchors, ledger
from engine.runs.events import ToolUsed
from engine.workspace.text import later, one_line, tr

ASK_AT = 4  # the reviewer's risk, out of 10
ABSTAIN_AT = 7

_TOLD = {
    "soften": later("A second reading softened this answer."),
    "ask": later("A second reading put a question in place of the answer."),
    "abstain": later("A second reading withheld the answer."),
}

R = TypeVar("R", bound=Reply)


async def reviewed(
    cabinet: Cabinet,
    step: str,
    brief: Brief[R],
    *,
    tools: Sequence[Tool] = (),
    enforce: Callable[[R], R] = lambda reply: reply,
) -> R:
    """`Cabinet.ask`, for a reply whose `report` is said to the user.

    Under an anchor the draft is not shown before it has been read.
    """
    anchored = bool(await asyncio.to_thread(anchors.in_force, cabinet.workspace))
    review = partial(_read_again, cabinet, step, brief, anchored)
    return await cabinet.ask(
        step, brief, tools=tools, enforce=enforce, review=review, streamed=not anchored
    )


async def _read_again(cabinet: Cabinet, step: str, brief: Brief[R], anchored: bool, reply: R) -> R:
    if getattr(reply, "route", "answer") != "answer":
        return reply  # it only hands the message on
    workspace, run, draft = cabinet.workspace, cabinet.recorder.run, getattr(reply, "report", "")
    given = [*brief.shared(), *brief.passages()]
    seen = {it.source for it in given} | {path for used in run.tools for path in used.paths}
    unseen = await asyncio.to_thread(corrections.bearing_on, workspace, draft, without=seen)
    if not (anchored or unseen):
        return reply
    message = tuple(it for it in given if it.label in ("their_message", "they_added"))
    second = await cabinet.consult(step, DraftReviewBrief(message, draft, unseen), streamed=False)
    if (action := _ruling(second)) == "approve":
        return reply
    paths = tuple(str(it.source) for it in unseen)
    cabinet.recorder.emit(ToolUsed(step=step, tool="review", told=tr(_TOLD[action]), paths=paths))
    refs = [f"run:{run.id}", *map(corrections.card_ref, paths)]
    await asyncio.to_thread(
        ledger.record, workspace, "decision", tr(_TOLD[action]), actor="reviewer", refs=refs
    )
    return replace(reply, report=_in_its_place(action, second))


def _ruling(second: Second) -> Action:
    """The risk can make the reviewer's choice more cautious, and never less."""
    if second.risk >= ABSTAIN_AT or second.action == "abstain":
        return "abstain"
    return "ask" if second.risk >= ASK_AT else second.action


def _in_its_place(action: Action, second: Second) -> str:
    if action == "abstain":
        return tr("I will not answer this. {reason}", reason=one_line(second.reason))
    if action == second.action:
        return second.instead
    return tr(
        "I am not sure that I should answer this. {reason} Can you say more about what you need?",
        reason=one_line(second.reason),
    )
