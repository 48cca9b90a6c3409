"""From a goal to a plan that waits for the user's yes. Nothing is created before that."""

import asyncio
from collections.abc import Collection

import tomli_w

from engine.agents.cabinet import Cabinet
from engine.convoys.agents.briefs import Draft, PlanDraftBrief
from engine.convoys.answers import StartConvoy
from engine.convoys.kinds import DRAFT, Goal
from engine.rules.approvals.drafts import redact
from engine.rules.approvals.queue import Approvals
from engine.runs.events import StepFinished, StepQueued
from engine.runs.stages import PROPOSE
from engine.upkeep.jobs.schedule import jobs_of
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, paragraphs, series, term, tr
from vault.markdown import literal, slug

ID_CHARS = 24

Table = dict[str, str | list[str]]


async def draft_convoy(cabinet: Cabinet, goal: Goal) -> None:
    recorder, workspace = cabinet.recorder, cabinet.workspace
    recorder.enter(DRAFT)
    jobs = await asyncio.to_thread(jobs_of, workspace)
    offered = tuple(Passage("job", f"{it.name}: {it.about}", it.note) for it in jobs)
    draft = await cabinet.ask("draft", PlanDraftBrief(goal.text, offered))
    title = one_line(redact(draft.title)) or one_line(redact(goal.text), 60)
    tasks = _tasks(draft, [job.name for job in jobs])
    plan = tomli_w.dumps({"title": title, "description": redact(goal.text)})
    # One table each, as a person would write them: the user reads this before agreeing.
    plan += "".join(f"\n[[task]]\n{tomli_w.dumps(task)}" for task in tasks)

    recorder.enter(PROPOSE)
    recorder.emit(StepQueued(step="propose", role="dispatcher"))
    await asyncio.to_thread(
        Approvals(workspace).propose,
        tr("Start the convoy “{title}”", title=title),
        (),
        source="dispatcher",
        why=tr("A model drafted this plan. Each command in it will need a yes of its own."),
        key=f"goal {recorder.run.id}",
        question=StartConvoy(plan, recorder.run.id, workspace.locality),
    )
    steps = "\n".join(f"{n}. {_told(task)}" for n, task in enumerate(tasks, start=1))
    text = paragraphs(steps, tr("Nothing starts until you accept this plan in the approvals."))
    recorder.emit(StepFinished(step="propose", headline=title, text=text))


def _tasks(draft: Draft, jobs: Collection[str]) -> list[Table]:
    """Code gives the ids, and keeps only links to earlier steps, so the graph is always sound."""
    tasks: list[Table] = []
    ids: list[str] = []
    for number, step in enumerate(draft.steps, start=1):
        name = slug(redact(step.name))[:ID_CHARS].strip("-")
        text = redact(step.text).strip() or name
        kind = "manual" if step.kind == "job" and text not in jobs else step.kind
        after = [ids[n - 1] for n in sorted(set(step.after)) if 0 < n < number]
        while name in ids:
            name = f"{name}-{number}"
        ids.append(name)
        tasks.append({"id": name, kind: text} | ({"after": after} if after else {}))
    return tasks


def _told(task: Table) -> str:
    _, (kind, text), *_ = task.items()
    after = tr("after {tasks}", tasks=series(task["after"])) if "after" in task else ""
    facts = series(filter(None, (term(kind), after)))
    return f"**{literal(str(task['id']))}** ({literal(facts)}): {literal(str(text))}"
