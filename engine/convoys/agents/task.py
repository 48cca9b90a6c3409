"""A prompt task, given its prerequisites' results. It has no tools unless its persona has."""

import asyncio

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet
from engine.convoys.agents import votes
from engine.convoys.agents.briefs import AIMS, BallotBrief, ErrandBrief, Mind, PartBrief, WorkBrief
from engine.convoys.agents.persona_context import mind_of, tools_of
from engine.convoys.agents.personas import persona_named
from engine.convoys.agents.quotations import Quotations
from engine.convoys.kinds import ERRAND, PromptTask, TaskResult
from engine.workspace.guards.printed_notes import printed_notes
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.provenance import ORIGIN, saying
from engine.workspace.text import paragraphs, series, tr
from engine.workspace.workspace import Workspace

STEP = "errand"
WITHHELD = "This result was withheld, because it draws on a private note."
DEBATED = ("agenda", "proposal", "cross-talk", "review", "vote")


async def run_prompt_task(cabinet: Cabinet, errand: PromptTask) -> None:
    cabinet.recorder.enter(ERRAND)
    material, withheld = await asyncio.to_thread(_material, cabinet.workspace, errand)
    said = tr("Not given to the model, as private: the result of {tasks}.", tasks=series(withheld))
    caveat, mind, tools = said if withheld else "", Mind(), []
    if errand.agent:
        persona = persona_named(cabinet.workspace, errand.agent)
        tools = tools_of(cabinet, STEP, persona)
        mind = mind_of(cabinet, STEP, persona, errand.letters)
    match errand.part:
        case "":
            await cabinet.ask(STEP, ErrandBrief(mind, material, caveat), tools=tools)
        case "assignment":
            await cabinet.ask(STEP, WorkBrief(mind, material, caveat), tools=tools)
        case "vote":
            await votes.cast(cabinet, STEP, BallotBrief(mind, material), tools)
        case "outcome":
            await votes.conclude(cabinet, STEP, errand, material)
        case part:
            await cabinet.ask(STEP, PartBrief(mind, material, caveat, AIMS[part]), tools=tools)


def _material(workspace: Workspace, errand: PromptTask) -> tuple[Passages, list[str]]:
    """A result that quotes a private note goes whole: the rest may be that note too, reworked."""
    # A debate's speeches were written from what the gate let through, so a likeness is chance.
    doubted = [it for it in errand.findings if it.part not in DEBATED]
    quotations = Quotations(workspace, (text for it in doubted for text in (it.asked, it.result)))

    def is_private(finding: TaskResult) -> bool:
        notes = filter(None, (finding.path, errand.source))
        quotes = map(quotations.is_in, (finding.asked, finding.result))
        privacy = workspace.privacy
        return (
            any(quotes)
            or any(map(privacy.hides_file, notes))
            or privacy.hides_work(*_origins(finding))
        )

    passages, withheld = [Passage("plan", errand.goal, errand.source)], []
    for it in errand.findings:
        if is_private(it):
            withheld.append(it.task)
            passages.append(Passage("result", WITHHELD))
        else:
            text = paragraphs(f"Step {it.task}: {it.asked}", it.result)
            passages.append(Passage("result", text, it.path, origins=_origins(it)))
    printed = (it.result for it in doubted if not it.run and it.task not in withheld)
    workspace.privacy.inherit(ORIGIN.get(), printed_notes(workspace.tree, printed))
    return (
        *passages,
        Passage("task", errand.text, essential=True, origins=errand.origins),
    ), withheld


def _origins(finding: TaskResult) -> tuple[str, ...]:
    return finding.run, saying(finding.result)
