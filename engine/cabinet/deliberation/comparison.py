"""Two or three options under one plan. Each domain weighs them all, so that its scale is one."""

from collections.abc import Mapping

from engine.agents.cabinet import together
from engine.cabinet.deliberation import briefs, scoring
from engine.cabinet.deliberation.catalogue import SCENARIOS
from engine.cabinet.deliberation.inquiry import Inquiry
from engine.cabinet.deliberation.planning import Assignment
from engine.cabinet.deliberation.replies import Mark, Weighing
from engine.cabinet.deliberation.report import TITLE_CHARS, decision_path
from engine.cabinet.deliberation.vault_tools import VaultTools
from engine.cabinet.kinds import TABLE, WEIGH
from engine.rules.approvals.drafts import redact
from engine.runs.stages import Domain
from engine.workspace.text import one_line, paragraphs, series, tr
from vault import frontmatter
from vault.markdown import bullets, callout, literal, table
from vault.threads.decisions import REVIEW_AFTER

Marks = Mapping[Domain, tuple[Mark, ...]]


class Comparison(Inquiry):
    async def hold(self) -> None:
        plan, vetoes = await self.approved_plan()
        assignments = self.orders(plan)

        self.cabinet.recorder.enter(WEIGH)
        found = zip(plan.domains, await together(map(self._weigh, assignments)), strict=True)
        if marks := {domain: reply.marks for domain, reply in found if reply}:
            self.cabinet.recorder.enter(TABLE)
            self._file(plan.domains, marks, vetoes)

    async def _weigh(self, assignment: Assignment) -> Weighing | None:
        domain = assignment.domain
        return await self.cabinet.try_ask(
            domain,
            briefs.WeighBrief(
                self.matter, assignment, self.evidence(domain), len(self.ask.options)
            ),
            tools=VaultTools.for_domain(self.cabinet, domain),
            enforce=lambda it: it.mapped(lambda mark: self.held(domain, mark)),
        )

    def _file(self, domains: tuple[Domain, ...], marks: Marks, vetoes: int) -> None:
        workspace, run = self.cabinet.workspace, self.cabinet.recorder.run
        theme, day = workspace.theme, workspace.moment(run.start.at).date()
        options = [one_line(redact(option)) for option in self.ask.options]
        tallies = [scoring.Tally.over(it, len(domains)) for it in zip(*marks.values(), strict=True)]
        composites = [each.composite for each in tallies]
        rows: list[tuple[object, ...]] = [
            (theme.short_title(domain), *(mark.score for mark in marks[domain]))
            if domain in marks
            else (theme.short_title(domain), *"?" * len(options))
            for domain in domains
        ]
        rows.append((tr("Overall"), *(each or "?" for each in composites)))
        verdict = _verdict(options, tallies)
        summary = paragraphs(
            table((tr("Domain"), *map(literal, options)), rows),
            f"**{literal(verdict)}**",
            bullets(
                tr(
                    "{label}: {value}",
                    label=literal(option),
                    value=it.rating,
                )
                for option, it in zip(options, tallies, strict=True)
            ),
        )
        subject = self.matter.framing.subject
        fields = {
            "title": (title := one_line(subject, TITLE_CHARS)),
            "type": "simple",
            "status": "considering",
            "date": day,
            "question": one_line(redact(self.ask.text)),
            "options": options,
            "domains": list(domains),
            "veto_count": vetoes,
            "category": SCENARIOS[self.matter.framing.scenario].category,
            "outcome": "tbd",
            "review_date": day + REVIEW_AFTER,
            "project": self.ask.project,
            "run": run.id,
        }
        lettered = (f"{it}: {literal(name)}" for it, name in zip("ABC", options, strict=False))
        note = paragraphs(
            frontmatter.dump(fields),
            f"# 📋 {tr('{label}: {value}', label=theme.title('report'), value=literal(subject))}",
            callout(
                "question",
                tr("The question"),
                paragraphs(
                    literal(redact(f"{self.ask.text} {self.ask.context}")), bullets(lettered)
                ),
            ),
            summary,
            *(f"## {step.label(theme)}\n\n{step.text}" for step in run.finished(WEIGH)),
        )
        self.cabinet.file(
            decision_path(self.project, day, subject),
            f"{note}\n",
            label=tr("Decision: {title}", title=title),
            summary=summary,
            rating=verdict,
        )


def _verdict(options: list[str], tallies: list[scoring.Tally]) -> str:
    if all(each.is_fatal for each in tallies):
        return tr("None of the options is advised.")
    if any(each.lacks_evidence and not each.is_fatal for each in tallies):
        return tr("{sentence}.", sentence=tr("Not enough to judge"))
    composites = [None if each.is_fatal else each.composite for each in tallies]
    if not (best := max(filter(None, composites), default=None)):
        return tr("Too few domains reported to rank the options.")
    leaders = [option for option, each in zip(options, composites, strict=True) if each == best]
    if len(leaders) > 1:
        return tr("Level at {score}: {options}", score=best, options=series(leaders))
    return tr("Highest at {score}: {option}", score=best, option=leaders[0])
