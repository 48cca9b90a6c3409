"""A full deliberation, from the plan to the saved note. It reads in the order it happens."""

from typing import Any

from engine.agents.cabinet import together
from engine.cabinet.deliberation import briefs, scoring
from engine.cabinet.deliberation import report as archive
from engine.cabinet.deliberation.inquiry import Inquiry
from engine.cabinet.deliberation.planning import ApprovedPlan, Assignment
from engine.cabinet.deliberation.replies import DomainReport, FinalReview, Ruling
from engine.cabinet.deliberation.report import Report
from engine.cabinet.deliberation.vault_tools import VaultTools
from engine.cabinet.deliberation.verdict import Verdict
from engine.rules.approvals.drafts import redact
from engine.runs.events import CouncilConvened, DomainScored
from engine.runs.stages import (
    ADVICE,
    ARCHIVE,
    AUDIT,
    COUNCIL,
    FINAL_REVIEW,
    REPORT,
    SCORING,
    Domain,
    Stage,
)
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, tr
from vault.dates import find_day
from vault.fields import as_word
from vault.markdown import literal
from vault.threads.tripwires import written

Reports = dict[Domain, DomainReport]


class Deliberation(Inquiry):
    async def hold(self) -> None:
        enter, run = self.cabinet.recorder.enter, self.cabinet.recorder.run
        plan, vetoes = await self.approved_plan()
        assignments = self.orders(plan)

        enter(SCORING)
        replies = await together(map(self._score, assignments))
        reports = {domain: each for domain, each in zip(plan.domains, replies, strict=True) if each}
        if not reports:
            return

        enter(FINAL_REVIEW)
        tally = scoring.Tally.over(reports.values(), len(plan.domains))
        review, ruling = await self._final_review(plan, reports, tally), None
        if reason := self._grounds_for_council(review, tally):
            enter(COUNCIL)
            ruling = await self._council(reports, reason)

        enter(REPORT)
        failed = [step.id for step in run.steps.values() if step.status == "failed"]
        report = Report(
            self.cabinet.workspace,
            run,
            self.ask,
            self.matter.framing,
            self.project,
            plan,
            vetoes,
            Verdict(
                self.cabinet.workspace.theme,
                reports,
                tally,
                review,
                ruling,
                self._soul_conflicts(review),
                self._tripwires(review),
            ),
            flags=tuple(
                scoring.audit_flags(
                    self.cabinet.workspace.theme,
                    reports,
                    (vetoes, *self.past.vetoes),
                    [step for step in failed if step not in ("audit", "advice")],
                )
            ),
            follow_through=self.past.follow_through,
        )
        # Saved now as well as at the end, so that cancelling the audit does not cost the note.
        archive.save_note(self.cabinet, report)

        await together(
            [
                self._afterthought(AUDIT, self._audit_brief(report)),
                self._afterthought(ADVICE, self._advice_brief(report)),
            ]
        )

        enter(ARCHIVE)
        archive.save_reviews(report, archive.save_note(self.cabinet, report))

    async def _afterthought(self, stage: Stage, brief: briefs.DeliberationBrief[Any]) -> None:
        self.cabinet.recorder.enter(stage)
        await self.cabinet.try_ask(stage.name, brief)

    async def _score(self, assignment: Assignment) -> DomainReport | None:
        domain, resumed = assignment.domain, self.cabinet.recorder.run.resumed
        if resumed and resumed.only and domain not in resumed.only:
            return self.cabinet.recall(domain, DomainReport)
        return await self.cabinet.try_ask(
            domain,
            briefs.DomainBrief(self.matter, assignment, self.evidence(domain)),
            tools=VaultTools.for_domain(self.cabinet, domain),
            enforce=lambda reply: self.held(domain, reply),
            announce=lambda it: [DomainScored(domain=domain, score=it.score, report=it.report)],
        )

    async def _final_review(
        self, plan: ApprovedPlan, reports: Reports, tally: scoring.Tally
    ) -> FinalReview | None:
        missing = tuple(domain for domain in plan.domains if domain not in reports)
        brief = briefs.FinalReviewBrief(
            self.matter,
            reports,
            missing,
            tally.rating,
            self.present.values(),
            self.present.flows,
            self.past.wiki + self.present.record + self.present.money.passages,
        )
        return await self.cabinet.try_ask("final-review", brief)

    def _grounds_for_council(self, review: FinalReview | None, tally: scoring.Tally) -> str | None:
        if len(scores := tally.scores) < 2:
            return None
        if tally.lacks_evidence and not (tally.is_fatal or self.ask.council):
            return None  # there would be nothing to argue from
        if max(scores) - min(scores) >= scoring.SPLIT:
            return tr("the scores run from {low} to {high}", low=min(scores), high=max(scores))
        if review and review.irreconcilable:
            return tr("the reports contradict each other")
        return tr("you asked for it") if self.ask.council else None

    async def _council(self, reports: Reports, reason: str) -> Ruling | None:
        high, low = scoring.poles({domain: report.score for domain, report in reports.items()})
        if not self.cabinet.recorder.run.council:
            self.cabinet.recorder.emit(CouncilConvened(reason=reason, domains=(high, low)))
        said: dict[Domain, tuple[str, ...]] = {high: (), low: ()}

        def brief(own: Domain, other: Domain) -> briefs.DebateBrief:
            heard = (f"{reports[other].score} of 10. {reports[other].headline}", *said[other])
            return briefs.DebateBrief(self.matter, own, own == high, reports[own], said[own], heard)

        for name, _, _ in briefs.ROUNDS:
            case_for, case_against = await together(
                self.cabinet.try_ask(f"council/{own}/{name}", brief(own, other))
                for own, other in ((high, low), (low, high))
            )
            if not (case_for and case_against):
                return None
            said[high] += (case_for.report,)
            said[low] += (case_against.report,)
        return await self.cabinet.try_ask(
            "council", briefs.RulingBrief(self.matter, said[high], said[low])
        )

    def _tripwires(self, review: FinalReview | None) -> tuple[str, ...]:
        """One with no day to come could never be checked."""
        began, currency = (
            self.cabinet.workspace.moment(self.cabinet.recorder.run.start.at),
            self.present.money.currency,
        )
        dated = ((find_day(it.by), it) for it in (review.tripwires if review else ()))
        return tuple(
            written(
                day,
                it.probability,
                literal(one_line(redact(it.sign), 200)),
                it.cash_below,
                currency,
            )
            for day, it in dated
            if day and day > began.date() and it.sign.strip()
        )[:3]

    def _soul_conflicts(self, review: FinalReview | None) -> tuple[str, ...]:
        """Only a core value that the user really holds can raise the warning."""
        named = set(map(as_word, review.challenged_values if review else ()))
        core = (each.name for each in self.present.dimensions if each.tier == "core")
        return tuple(name for name in core if as_word(name) in named)

    def _audit_brief(self, report: Report) -> briefs.AuditBrief:
        run = self.cabinet.recorder.run
        record = tuple(
            Passage(
                step.id,
                f"Score {step.score}.\n{step.text}" if step.score else step.text,
                unchecked=run.spec.follows(SCORING, step.stage),
            )
            for step in run.steps.values()
            if run.spec.follows(AUDIT, step.stage)
        )
        return briefs.AuditBrief(self.matter, report.flags, record)

    def _advice_brief(self, report: Report) -> briefs.AdviceBrief:
        return briefs.AdviceBrief(
            self.matter.words,
            report.verdict.page(),
            self.present.values(),
            self.present.patterns,
            self.past.decisions,
            self.past.advice,
            self.past.follow_through,
            self.past.noticed["advisor"],
        )
