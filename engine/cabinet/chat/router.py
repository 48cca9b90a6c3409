"""Where every message starts: triage, then an answer, an express analysis or clarification."""

import asyncio
import dataclasses
from collections.abc import Awaitable
from typing import Any

from msgspec.structs import replace

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet, together
from engine.cabinet.chat.attachments import Attachments
from engine.cabinet.chat.lists import list_tools
from engine.cabinet.chat.proposals import Proposals
from engine.cabinet.deliberation import briefs
from engine.cabinet.deliberation.briefs import Matter
from engine.cabinet.deliberation.comparison import Comparison
from engine.cabinet.deliberation.deliberation import Deliberation
from engine.cabinet.deliberation.dossier import Present, options, own_words, read_past, read_present
from engine.cabinet.deliberation.estimate import estimate
from engine.cabinet.deliberation.recollection import Recollection
from engine.cabinet.deliberation.replies import Question, Triage
from engine.cabinet.deliberation.vault_tools import STEP, VaultTools
from engine.cabinet.oversight.review import reviewed
from engine.cabinet.services.tools import ServiceTools
from engine.memory.continuity.turns import earlier, missing, projects_of
from engine.memory.occasion import Occasion
from engine.memory.skills import use as skills
from engine.runs.events import QuestionAsked, ToolUsed
from engine.runs.requests import Ask
from engine.runs.stages import BRIEF, CLARIFYING, EXPRESS, FRAMING, TRIAGE, Domain
from engine.runs.turns import ATTACH
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.provenance import words_in
from vault.projects import Project

MIN_QUESTIONS = 2
MAX_QUESTIONS = 3
MAX_EXPRESS = 3


async def route(cabinet: Cabinet, ask: Ask) -> None:
    workspace, run = cabinet.workspace, cabinet.recorder.run
    workspace.provenance.shown(words_in(run.id), projects_of(workspace, [run]), always=True)
    await Router(cabinet, ask).handle()


class Router:
    """Runs from the top each time. Steps that have finished answer from the journal."""

    def __init__(self, cabinet: Cabinet, ask: Ask) -> None:
        self._cabinet, self._ask = cabinet, ask
        self._recorder, self._workspace = cabinet.recorder, cabinet.workspace
        self._memory, self._tools = Recollection(cabinet, ask), VaultTools(cabinet)
        self._attached: Passages = ()

    async def handle(self) -> None:
        project = self._workspace.project(self._ask.project) if self._ask.project else None
        present = await asyncio.to_thread(read_present, self._workspace, project)

        self._recorder.enter(TRIAGE)
        if not self._recorder.run.resumed and (told := missing(self._workspace, self._ask)):
            step = FRAMING if self._ask.decide else STEP
            self._recorder.emit(ToolUsed(step=step, tool="history", told=told))
        await self._attach()
        triage = None
        if not self._ask.decide:
            triage = self._cabinet.recall(STEP, Triage) or await self._triage(present, project)
            if triage.route == "answer":
                return
            if triage.route == "express":
                await self._express(triage.domains, present)
                return

        self._recorder.enter(CLARIFYING)
        run = self._recorder.run
        if not (run.estimate or self._ask.sample):
            self._recorder.emit(
                await asyncio.to_thread(estimate, self._workspace, self._ask, present)
            )
        if self._ask.clarify and not await self._clarified(triage, present):
            return
        present = await self._memory.with_past(present)
        # Both are slow to read in a large vault, so they are read while the model writes.
        work: list[Awaitable[Any]] = [
            self._cabinet.ask(
                FRAMING, briefs.FramingBrief(present.everything, self._conversation())
            ),
            self._memory.evidence(present),
            asyncio.to_thread(read_past, self._workspace, self._ask.text, without_run=run.id),
        ]
        framing, gathered, past = await together(work)
        matter = Matter((*self._attached_text, *own_words(self._ask, run)), framing)
        digest = await self._memory.digest(gathered, "planner")
        inquiry = Comparison if self._ask.options else Deliberation
        await inquiry(
            self._cabinet, self._ask, matter, project, present, past, gathered, digest
        ).hold()

    async def _attach(self) -> None:
        self._attached, used = await asyncio.to_thread(Attachments(self._tools, self._ask).read)
        told = {it.told for it in self._recorder.run.tools if it.tool == ATTACH}
        step = FRAMING if self._ask.decide else STEP
        self._recorder.emit(*(replace(it, step=step) for it in used if it.told not in told))

    @property
    def _attached_text(self) -> Passages:
        """An image is for the router alone: a domain's model may not take one."""
        return tuple(each for each in self._attached if not each.image)

    async def _triage(self, present: Present, project: Project | None) -> Triage:
        def as_asked(triage: Triage) -> Triage:
            quick = replace(triage, domains=triage.domains or ("execution",), route="express")
            return quick if self._ask.quick else triage

        tools, proposals = self._tools, Proposals(self._tools, project)
        at_hand = await tools.at_hand(self._ask.about)
        at_hand += await asyncio.to_thread(tuple, proposals.outcomes(self._ask))
        if correction := await asyncio.to_thread(proposals.correction_in, self._ask):
            at_hand += tuple(tools.record("propose_correction", correction))
        run = self._recorder.run
        occasion = Occasion(self._ask.text, self._ask.project, run.start.conversation, run.id)
        known = await self._memory.regions(occasion, present.everything)
        at_hand += await self._memory.for_turn(present.everything + known + self._attached)
        brief = briefs.TriageBrief(present.everything, known + at_hand + self._conversation())
        offered = [
            *(*tools.lookups(), *proposals.additions()),
            *(
                dataclasses.replace(it, is_spare=True)
                for it in (*proposals.changes(), *list_tools(tools))
            ),
            *(tools.tool(*offer) for offer in skills.tools(self._workspace)),
            *ServiceTools(self._cabinet, STEP, asker="router").offered(),
        ]
        return await reviewed(self._cabinet, STEP, brief, tools=offered, enforce=as_asked)

    async def _express(self, domains: tuple[Domain, ...], present: Present) -> None:
        self._recorder.enter(EXPRESS)
        chosen = list(dict.fromkeys(domains))[:MAX_EXPRESS]
        conversation = tuple(each for each in self._conversation() if not each.image)
        gathered = await self._memory.evidence(present, chosen)
        views = await together(
            self._cabinet.try_ask(
                domain,
                briefs.OpinionBrief(domain, conversation, gathered.for_domain(domain, present)),
                tools=VaultTools.for_domain(self._cabinet, domain),
            )
            for domain in chosen
        )
        if opinions := {domain: view for domain, view in zip(chosen, views, strict=True) if view}:
            self._recorder.enter(BRIEF)
            await reviewed(self._cabinet, "brief", briefs.SynthesisBrief(conversation, opinions))

    async def _clarified(self, triage: Triage | None, present: Present) -> bool:
        """False when a question has been put, and the run must wait for its answer."""
        for round_ in range(1, MAX_QUESTIONS + 1):
            if triage and round_ == 1:
                step, question, one_more = STEP, triage.report, True
            else:
                step = f"clarify/{round_}"
                reply = self._cabinet.recall(step, Question) or await self._question(
                    present, round_
                )
                question, one_more = reply.report, reply.one_more
            answer = self._recorder.run.steps[step].answer
            if answer is None:
                self._recorder.emit(QuestionAsked(step=step, question=question))
                return False
            if not answer or (round_ >= MIN_QUESTIONS and not one_more):
                break
        return True

    async def _question(self, present: Present, round_: int) -> Question:
        setting = present.everything + await self._memory.for_question(present)
        brief = briefs.ClarifyBrief(setting, self._conversation(), round_)
        return await self._cabinet.ask(f"clarify/{round_}", brief)

    def _conversation(self) -> Passages:
        exchanges = (
            f"You asked: {step.question}\nThey answered: {step.answer}"
            for step in self._recorder.run.questions
            if step.answer
        )
        return (
            *earlier(self._workspace, self._ask),
            *self._attached,
            Passage("their_message", self._ask.text, essential=True),
            options(self._ask),
            Passage("they_added", self._ask.context, essential=True),
            *(Passage("clarification", text, essential=True) for text in exchanges),
        )
