"""The planning stages: from a framed question, through review, to each domain's orders."""

from collections.abc import Iterator
from dataclasses import dataclass

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet
from engine.cabinet.deliberation import briefs, planning, scoring
from engine.cabinet.deliberation.briefs import Matter
from engine.cabinet.deliberation.catalogue import SCENARIOS
from engine.cabinet.deliberation.dossier import STRONG_VALUE, Past, Present
from engine.cabinet.deliberation.gathering import Gathered
from engine.cabinet.deliberation.planning import MAX_VETOES, ApprovedPlan, Assignment
from engine.cabinet.deliberation.present import labelled
from engine.cabinet.deliberation.replies import Plan, Review
from engine.runs.events import PlanVetoed, StepFinished, StepQueued
from engine.runs.requests import Ask
from engine.runs.stages import DISPATCH, PLAN, REVIEW, Domain
from engine.workspace.text import series, term, tr
from vault.markdown import bullets, literal
from vault.projects import Project


@dataclass(frozen=True)
class Inquiry:
    cabinet: Cabinet
    ask: Ask
    matter: Matter
    project: Project | None
    present: Present
    past: Past
    gathered: Gathered
    digest: Passages  # of the evidence, for the planner

    def evidence(self, domain: Domain) -> briefs.DomainEvidence:
        return self.gathered.for_domain(domain, self.present)

    def held(self, domain: Domain, reply: scoring.S) -> scoring.S:
        return scoring.held(domain, reply, is_short_of_cash=self.present.money.is_short)

    def orders(self, plan: ApprovedPlan) -> list[Assignment]:
        recorder, assignments = self.cabinet.recorder, planning.assign(plan)
        recorder.enter(DISPATCH)
        if not recorder.run.finished(DISPATCH):
            text = bullets(
                labelled(term(it.domain), literal(series(each.name for each in it.dimensions)))
                for it in assignments
            )
            recorder.emit(
                StepQueued(step="dispatch", role="dispatcher"),
                StepFinished(step="dispatch", headline=tr("Orders are out."), text=text),
            )
        return assignments

    async def approved_plan(self) -> tuple[ApprovedPlan, int]:
        """The plan, and how many vetoes it took."""
        vetoed: list[tuple[Plan, Review]] = []
        while True:
            plan = await self._plan(vetoed)
            review = await self._review(plan, round_=len(vetoed) + 1)
            if approved := planning.approve(plan, review):
                return approved, len(vetoed)
            vetoed.append((plan, review))

    async def _plan(self, vetoed: list[tuple[Plan, Review]]) -> Plan:
        self.cabinet.recorder.enter(PLAN)
        present, scenario = self.present, SCENARIOS[self.matter.framing.scenario]
        brief = briefs.PlanBrief(
            self.matter,
            present.owner,
            present.values(STRONG_VALUE),
            present.projects,
            present.flows,
            self.digest,
            (*self.past.methods, *self.past.noticed["planner"]),
            tuple(vetoed),
        )
        return await self.cabinet.ask(
            f"plan/{len(vetoed) + 1}",
            brief,
            enforce=lambda plan: planning.completed(plan, scenario),
        )

    async def _review(self, plan: Plan, round_: int) -> Review:
        def announce(review: Review) -> Iterator[PlanVetoed]:
            if review.verdict == "veto":
                why = review.grounds
                yield PlanVetoed(round=round_, problem=why.problem, direction=why.direction)

        self.cabinet.recorder.enter(REVIEW)
        left = MAX_VETOES + 1 - round_
        brief = briefs.ReviewBrief(
            self.matter,
            plan,
            self.present.values(),
            self.present.flows,
            self.past.wiki,
            left,
            self.past.noticed["reviewer"],
        )
        return await self.cabinet.ask(
            f"review/{round_}",
            brief,
            enforce=lambda review: planning.within_limit(review, vetoes_left=left),
            announce=announce,
        )
