"""The angles side by side, then the synthesis, the counter-search and the citation check."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager

import msgspec

from engine.agents.cabinet import HEADLINE_CHARS, Cabinet, together
from engine.agents.providers.spending_caps import CapError
from engine.cabinet.kinds import ANGLES, CITATIONS, COUNTER, SYNTHESIS, Research
from engine.cabinet.research import briefs, plan
from engine.cabinet.research.dossier import ResearchDossier
from engine.cabinet.research.draft import hand_in
from engine.cabinet.research.evidence import Findings, FoundFact, cut, traced, words
from engine.cabinet.research.replies import CounterReport
from engine.cabinet.research.sources import PagesRead, read_up
from engine.runs.events import StepFinished, StepQueued
from engine.workspace.errors import UserError
from engine.workspace.text import one_line, paragraphs, tr
from vault.markdown import bullets, contained, literal

ANGLE_SECONDS = 300
COUNTER_SECONDS = 180
CITATIONS_SECONDS = 240
ANGLE_WORDS = 500
ANGLE_FACTS = 6
ABORTING = 0.4  # of the angles, when they fail


async def research(cabinet: Cabinet, request: Research) -> None:
    workspace, recorder, topic = cabinet.workspace, cabinet.recorder, request.text
    plan.check(workspace, request)
    if not recorder.run.estimate:
        recorder.emit(await asyncio.to_thread(plan.estimate, workspace, request))

    recorder.enter(ANGLES)
    angles = plan.angles_of(request)
    questions = (briefs.AngleQuestion(topic, angle, name) for angle, name in angles.items())
    found = await together(_study(cabinet, each, ANGLE_SECONDS) for each in questions)
    findings = {angle: each for angle, each in zip(angles, found, strict=True) if each}
    if (failed := len(angles) - len(findings)) / len(angles) >= ABORTING:
        raise UserError(
            tr("{n} of {of} angles failed, so there is no draft.", n=failed, of=len(angles)),
            hint=tr("Resume to ask only those again."),
        )

    recorder.enter(SYNTHESIS)
    brief = briefs.ResearchSynthesisBrief(topic, findings)
    dossier = ResearchDossier(request, findings, brief.facts, await cabinet.ask("synthesis", brief))

    if dossier.is_one_sided and request.bias_check:
        recorder.enter(COUNTER)
        against = briefs.AngleQuestion(topic, briefs.COUNTER, tr("Counter-search"), dossier.thesis)
        dossier.counter = await _study(cabinet, against, COUNTER_SECONDS)

    if request.citations:
        recorder.enter(CITATIONS)
        dossier.verified = await _verified(cabinet, [it for it in dossier.quoted if it.url])
    hand_in(cabinet, dossier)


async def _study(
    cabinet: Cabinet, question: briefs.AngleQuestion, seconds: float
) -> Findings | None:
    step = question.angle
    if known := cabinet.recall(step, Findings):
        return known
    cabinet.recorder.emit(StepQueued(step=step, role=plan.ROLE, name=question.name))
    async with _dispensable(cabinet, step, seconds):
        reading = await read_up(cabinet, step, question)
        brief = briefs.CounterBrief if question.thesis else briefs.AngleBrief
        reply = await cabinet.consult(step, brief(question, reading.pages))
        claims = (traced(claim, reading.pages) for claim in reply.facts[:ANGLE_FACTS])
        facts = tuple(fact for fact in claims if fact.claim)
        findings = Findings(
            cut(reply.report, ANGLE_WORDS - sum(words(fact.claim) for fact in facts)) or "…",
            facts,
            tuple(page.url for page in reading.pages),
            opposed=isinstance(reply, CounterReport) and reply.opposed,
        )
        cabinet.recorder.emit(
            StepFinished(
                step=step,
                headline=one_line(reply.headline or findings.report, HEADLINE_CHARS),
                text=_told(findings, reading),
                reply=msgspec.to_builtins(findings),
            )
        )
    return cabinet.recall(step, Findings)


async def _verified(cabinet: Cabinet, facts: Sequence[FoundFact]) -> frozenset[FoundFact] | None:
    """Those that their pages really support, or None if the checker could not say."""
    if not facts:
        return frozenset()
    reply = None
    async with _dispensable(cabinet, "citations", CITATIONS_SECONDS):
        reply = await cabinet.try_ask("citations", briefs.CitationsBrief(facts))
    if reply is None:
        return None
    return frozenset(fact for number, fact in enumerate(facts, 1) if number in reply.supported)


@asynccontextmanager
async def _dispensable(cabinet: Cabinet, step: str, seconds: float) -> AsyncIterator[None]:
    """The run goes on without a step that fails or overruns. Its failure is on the record."""
    try:
        async with cabinet.client.within(seconds):
            yield
    except CapError:
        raise
    except UserError as error:
        cabinet.recorder.fail(step, error)


def _told(findings: Findings, reading: PagesRead) -> str:
    def part(title: str, items: Iterable[str]) -> str:
        listed = bullets(map(literal, items))
        return listed and f"**{title}**\n\n{listed}"

    return paragraphs(
        contained(findings.report),
        part(tr("Claims, before any check"), (fact.claim for fact in findings.facts)),
        part(tr("Searched for"), reading.queries),
        part(tr("Pages read"), findings.read),
        part(tr("Pages not read"), (f"{url} ({why})" for url, why in reading.unread.items())),
    )
