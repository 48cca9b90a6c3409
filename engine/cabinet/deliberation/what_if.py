"""A decision scored again with one fact changed.

The plan and the orders are the first run's, and each domain sees its own earlier report. A fresh
deliberation would differ by chance too, and nobody could say what had moved a score.
"""

import asyncio
from collections.abc import Iterable, Mapping
from typing import TypeVar

import msgspec

from engine.agents.cabinet import Cabinet, together
from engine.cabinet.deliberation import briefs, planning, replies, scoring
from engine.cabinet.deliberation.dossier import own_words, read_present
from engine.cabinet.deliberation.estimate import estimate
from engine.cabinet.deliberation.gathering import Gathered
from engine.cabinet.deliberation.planning import Assignment
from engine.cabinet.deliberation.recollection import Recollection
from engine.cabinet.deliberation.vault_tools import VaultTools
from engine.cabinet.kinds import DELIBERATION, RESCORE, TABLE, WhatIf
from engine.rules.approvals.drafts import redact
from engine.runs.events import DomainScored
from engine.runs.requests import Ask
from engine.runs.stages import PLAN, REVIEW, Domain
from engine.runs.state import Run, Step
from engine.workspace.errors import UserError
from engine.workspace.text import one_line, paragraphs, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.layouts.base import JOURNAL
from vault.markdown import literal, slug, table, wikilink
from vault.sources import FIELD

R = TypeVar("R")


def latest_decision(workspace: Workspace, runs: Iterable[Run]) -> Run:
    """The first scored deliberation among `runs`. Raises unless it may be put to a model again."""
    base = next((run for run in runs if run.spec is DELIBERATION and run.report), None)
    if not (base and base.report):
        raise UserError(
            tr("There is no scored decision here in which to change a fact."),
            hint=tr("Deliberate first, with /decide or `lifeos-tui decide`."),
        )
    if workspace.privacy.hides_file(base.report.path):
        raise UserError(
            tr("{path} is private, or is no longer there.", path=base.report.path),
            hint=tr("Nothing was sent. Deliberate afresh instead."),
        )
    return base


async def what_if(cabinet: Cabinet, request: WhatIf) -> None:
    cabinet.workspace.privacy.inherit(cabinet.recorder.run.id, origins=[request.base])
    base = cabinet.runs.run(request.base)
    workspace, ask = cabinet.workspace, base.request
    latest_decision(workspace, [base])
    assert isinstance(ask, Ask)
    assert base.report
    project = next((each for each in workspace.projects() if each.id == ask.project), None)
    present = await asyncio.to_thread(read_present, workspace, project)
    # A decision from before the domains had their own evidence has none to be shown again.
    gathered = Gathered.of(base)
    if not gathered.own:
        gathered = await Recollection(cabinet, ask).evidence(present)
    matter = briefs.Matter(own_words(ask, base), _reply(base.steps["framing"], replies.Framing))
    plan = planning.approve(
        _reply(base.steps_in(PLAN)[-1], replies.Plan),
        _reply(base.steps_in(REVIEW)[-1], replies.Review),
    )
    assert plan

    async def rescore(assignment: Assignment) -> replies.Rescore | None:
        domain = assignment.domain
        earlier = _reply(base.steps[domain], replies.DomainReport)
        evidence = gathered.for_domain(domain, present)
        return await cabinet.try_ask(
            domain,
            briefs.RescoreBrief(matter, assignment, evidence, earlier, request.text),
            tools=VaultTools.for_domain(cabinet, domain),
            enforce=lambda reply: scoring.held(domain, reply),
            announce=lambda it: [DomainScored(domain=domain, score=it.score, report=it.report)],
        )

    if not cabinet.recorder.run.estimate:
        cabinet.recorder.emit(await asyncio.to_thread(estimate, workspace, request, present))
    cabinet.recorder.enter(RESCORE)
    assignments = planning.assign(plan)
    scored = [each for each in assignments if each.domain in base.scores]
    found = zip(scored, await together(map(rescore, scored)), strict=True)
    if moved := {each.domain: reply for each, reply in found if reply}:
        cabinet.recorder.enter(TABLE)
        _file(cabinet, request, base, base.report.path, moved, of=len(assignments))


def _file(
    cabinet: Cabinet,
    request: WhatIf,
    base: Run,
    path: str,
    moved: Mapping[Domain, replies.Rescore],
    of: int,
) -> None:
    workspace, run = cabinet.workspace, cabinet.recorder.run
    earlier = [_reply(base.steps[domain], replies.DomainReport) for domain in base.scores]
    old, new = scoring.Tally.over(earlier, of), scoring.Tally.over(moved.values(), of)

    def row(domain: Domain, before: int) -> tuple[object, ...]:
        name = workspace.theme.short_title(domain)
        if not (now := moved.get(domain)):
            return name, before, "?", run.steps[domain].headline
        change = f" ({now.score - before:+})" if now.score != before else ""
        return name, before, f"{now.score}{change}", now.moved_by

    rating = new.rating
    summary = paragraphs(
        table(
            (tr("Domain"), tr("Before"), tr("After"), tr("What moved it")),
            (row(*each) for each in base.scores.items()),
        ),
        f"**{tr('Before: {rating}.', rating=old.rating)}**\n"
        f"**{tr('After: {rating}.', rating=rating)}**",
    )
    fact, day = redact(request.text), workspace.moment(run.start.at).date()
    title = tr("What if: {fact}", fact=one_line(fact, 60))
    note = paragraphs(
        frontmatter.dump(
            {"title": title, "date": day, "type": "what-if", "run": run.id, FIELD: [path]}
        ),
        f"# {literal(title)}",
        tr("On {decision}, with this changed: {fact}", decision=wikilink(path), fact=literal(fact)),
        summary,
        *(f"## {step.label(workspace.theme)}\n\n{step.text}" for step in run.finished(RESCORE)),
    )
    cabinet.file(
        f"{JOURNAL}/{day}-what-if-{slug(fact)}.md",
        f"{note}\n",
        label=title,
        summary=summary,
        rating=rating,
        composite=new.composite,
    )


def _reply(step: Step, shape: type[R]) -> R:
    return msgspec.convert(step.reply, shape)
