"""A look back over a day, a week, a month, a quarter or a year, beside the one before it."""

import asyncio

from engine.agents.cabinet import Cabinet
from engine.memory.continuity.period_review import Retrospect
from engine.runs.events import StepFinished, StepQueued
from engine.upkeep.kinds import LOOK_BACK, PeriodReview
from engine.workspace.text import paragraphs, tr
from vault.markdown import literal


async def look_back(cabinet: Cabinet, request: PeriodReview) -> None:
    workspace, recorder, run = cabinet.workspace, cabinet.recorder, cabinet.recorder.run
    today = workspace.moment(run.start.at).date()
    recorder.enter(LOOK_BACK)
    recorder.emit(StepQueued(step="count", role="retrospective"))
    past = await asyncio.to_thread(Retrospect.of, workspace, request.period, today)
    recorder.emit(StepFinished(step="count", headline=past.span, text=past.counts))

    reflection = f"*{tr('No model is set, so these are the counts alone.')}*"
    if workspace.models_for("retrospective"):
        await cabinet.try_ask("reflection", await asyncio.to_thread(past.brief))
        step = run.steps["reflection"]
        reflection = step.text or f"*{literal(step.headline)}*"

    note, summary = past.note(run.id, reflection), paragraphs(past.counts, reflection)
    cabinet.file(past.path, note, label=run.title, summary=summary, role="retrospective")
