"""Drafting a skill from a turn that took many tool calls. It costs one request."""

from engine.agents.brief import listed
from engine.agents.cabinet import Cabinet
from engine.memory.kinds import SKILL, LearnSkill
from engine.memory.skills import offers
from engine.memory.skills.briefs import DraftBrief
from engine.memory.skills.making import drafted, existing, faults, hand_in
from engine.memory.skills.shelf import skills
from engine.memory.skills.use import TOOL
from engine.runs.events import StepFinished, StepQueued
from engine.runs.state import Run
from engine.runs.turns import answer_of, sources_of
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.fields import as_word

MIN_TOOL_CALLS = 5


def is_worth_a_skill(turn: Run) -> bool:
    """Not one that followed a skill already."""
    # A repeat is no method, so it counts once. Our own look and refused calls are not told.
    calls = {used.told: used.tool for used in turn.tools if used.told}
    is_answered = turn.kind == "chat"
    is_long = len(calls) >= MIN_TOOL_CALLS and TOOL not in calls.values()
    return is_answered and is_long and turn.status == "completed"


async def learn_skill(cabinet: Cabinet, request: LearnSkill) -> None:
    turn = cabinet.runs.run(request.turn)
    workspace = cabinet.workspace
    cabinet.recorder.enter(SKILL)
    privacy = workspace.privacy
    if any(map(privacy.hides_file, sources_of(turn))) or privacy.hides_work(turn.id):
        return _dropped(cabinet, tr("A note that the turn drew on is private."))
    material = (
        Passage("their_message", turn.request.words, essential=True),
        Passage("what_was_done", listed(used.told for used in turn.tools if used.told)),
        Passage("the_answer", answer_of(turn), origins=(turn.id,)),
    )
    draft = await cabinet.ask("draft", DraftBrief(material, existing(workspace)))
    skill = drafted(workspace, draft, "", generated=True)
    if found := faults(draft, skill):
        return _dropped(cabinet, " ".join(found))
    if twin := _twin(workspace, skill.name, draft.covered_by):
        return _dropped(cabinet, tr("The skill {name} does this already.", name=twin))
    origin = tr("Drafted from “{text}”, with no trial or review.", text=one_line(turn.title))
    return hand_in(cabinet, skill, [origin])


def _twin(workspace: Workspace, name: str, covered_by: str) -> str | None:
    """A skill, or one that was ever offered, whose name holds this one's words or fits in them."""
    words = set(name.split("-"))
    for other in (*(skill.name for skill in skills(workspace)), *offers.ever_offered(workspace)):
        theirs = set(as_word(other).split("-"))
        if words <= theirs or theirs <= words or other == covered_by.strip():
            return other
    return None


def _dropped(cabinet: Cabinet, reason: str) -> None:
    said = tr("No skill was drafted. {reason}", reason=reason)
    cabinet.recorder.emit(
        StepQueued(step="offer", role="planner"), StepFinished(step="offer", headline=said, text="")
    )
