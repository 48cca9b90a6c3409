"""The report of a deliberation, assembled in code from what the agents gave, and filing it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from engine.agents.cabinet import Cabinet
from engine.cabinet.deliberation.catalogue import SCENARIOS
from engine.cabinet.deliberation.planning import ApprovedPlan
from engine.cabinet.deliberation.present import labelled
from engine.cabinet.deliberation.replies import Framing
from engine.cabinet.deliberation.verdict import Verdict
from engine.rules.approvals.drafts import redact
from engine.runs import spending
from engine.runs.requests import Ask
from engine.runs.stages import (
    ADVICE,
    AUDIT,
    COUNCIL,
    DISPATCH,
    FINAL_REVIEW,
    PLAN,
    REVIEW,
    SCORING,
    Domain,
    Stage,
)
from engine.runs.state import Run, Step
from engine.workspace.text import counted, one_line, paragraphs, series, tr
from engine.workspace.workspace import Workspace
from themes import Theme
from vault import frontmatter
from vault.layouts.base import DECISIONS, JOURNAL, REPORTS
from vault.markdown import bullets, callout, literal, slug, table, wikilink
from vault.projects import Project
from vault.sources import FIELD, cite
from vault.threads.decisions import REVIEW_AFTER

TITLE_CHARS = 20


@dataclass(frozen=True)
class Report:
    workspace: Workspace
    run: Run
    ask: Ask
    framing: Framing
    project: Project | None
    plan: ApprovedPlan
    vetoes: int
    verdict: Verdict
    flags: tuple[str, ...]
    follow_through: str

    @property
    def day(self) -> date:
        return self.workspace.moment(self.run.start.at).date()

    @property
    def title(self) -> str:
        return one_line(self.framing.subject.strip() or redact(self.ask.text), TITLE_CHARS)

    def note(self) -> str:
        """The verdict, and under it each whole report in a callout that Obsidian shows folded."""
        theme, subject = self.workspace.theme, literal(self.framing.subject)
        reports = (
            (_title(step, theme), step.text or _why_missing(step))
            for step in self.run.steps_in(SCORING)
        )
        parts = (
            (tr("The question"), self._question()),
            (tr("Domain ratings"), self._ratings()),
            *reports,
            (tr("Final review"), self._record(FINAL_REVIEW)),
            (theme.title("council"), self._council()),
            (tr("Advice"), self.advice()),
            (tr("Audit log"), self._audit_log()),
            (tr("Operations report"), self._operations()),
        )
        body = paragraphs(
            f"# 📋 {tr('{label}: {value}', label=theme.title('report'), value=subject)}",
            *self._warnings(),
            self.verdict.page(),
            f"## {tr('The whole reports')}",
            *(callout("note", title, text, folded=True) for title, text in parts if text),
        )
        return f"{self._frontmatter()}\n{body}\n"

    def audit(self) -> str:
        flags = f"**{tr('Flags, computed from the record')}**" if self.flags else ""
        return paragraphs(self._record(AUDIT), flags, bullets(self.flags))

    def advice(self) -> str:
        said = self._record(ADVICE)
        rate = self.follow_through and labelled(tr("Follow-through"), self.follow_through)
        return said and paragraphs(said, rate)

    def _frontmatter(self) -> str:
        return frontmatter.dump(
            {
                "title": self.title,
                "type": "3d6m",
                "status": "considering",
                "date": self.day,
                "question": one_line(redact(self.ask.text)),
                "domains": list(self.plan.domains),
                "score": self.verdict.tally.composite,
                "scores": self.run.scores,
                "veto_count": self.vetoes,
                "category": SCENARIOS[self.framing.scenario].category,
                "outcome": "tbd",
                "review_date": self.day + REVIEW_AFTER,
                "project": self.project.id if self.project else None,
                "run": self.run.id,
            }
        )

    def _warnings(self) -> Iterator[str]:
        if self.ask.sample:
            yield callout(
                "info", tr("Sample"), tr("A written sample, replayed. No model was asked.")
            )
        if cuts := [used.told for used in self.run.tools if used.failed and used.told]:
            yield callout("warning", tr("Not everything was read"), bullets(map(literal, cuts)))
        if missing := [step for step in self.run.steps.values() if step.status != "done"]:
            reasons = bullets(f"{self._who(step.role)}: {_why_missing(step)}" for step in missing)
            way_on = tr(
                "`lifeos-tui runs resume {id}` asks again for what is missing.", id=self.run.id
            )
            yield callout("warning", tr("Incomplete"), paragraphs(reasons, way_on))

    def _question(self) -> str:
        asked = [step for step in self.run.questions if step.answer]
        if not self.ask.clarify and self.ask.context:
            remark = tr("No clarifying questions were asked. The context given stood in for them.")
        elif not self.ask.clarify:
            remark = tr("No clarifying questions were asked.")
        elif len(asked) < len(self.run.questions):
            remark = tr("Clarification was cut short at your request.")
        else:
            remark = ""
        return paragraphs(
            literal(redact(self.ask.text)),
            self.ask.context and labelled(tr("Context"), literal(redact(self.ask.context))),
            bullets(
                f"*{literal(step.question)}* {literal(redact(step.answer or ''))}" for step in asked
            ),
            remark and f"*{remark}*",
        )

    def _ratings(self) -> str:
        def row(domain: Domain) -> tuple[object, ...]:
            step = self.run.steps[domain]
            names = dict.fromkeys(
                each.name for each in self.plan.dimensions if each.domain == domain
            )
            return self._who(domain), series(names), step.score or tr("none"), step.headline

        return table(
            (tr("Domain"), tr("Dimension"), tr("Score"), tr("In a line")),
            map(row, self.plan.domains),
        )

    def _council(self) -> str:
        if not (council := self.run.council):
            return ""
        return paragraphs(
            tr("Convened because {reason}.", reason=council.reason), self._record(COUNCIL)
        )

    def _audit_log(self) -> str:
        planning = self._record(PLAN, REVIEW, DISPATCH)
        return paragraphs(
            labelled(tr("Background"), literal(self.framing.background)), planning, self.audit()
        )

    def _operations(self) -> str:
        spent = self.run.spending
        ended = max(step.ended for step in self.run.steps.values())
        counts = (
            counted(len(spent), "call"),
            counted(self.vetoes, "veto", "vetoes"),
            tr("council convened") if self.run.council else tr("council not convened"),
        )
        facts = (
            tr(
                "Started {time}, and took {seconds:,.0f} s",
                time=f"{self.workspace.moment(self.run.start.at):%Y-%m-%d %H:%M}",
                seconds=ended - self.run.start.at,
            ),
            series(counts),
            tr("Cost: {cost}", cost=spending.cost(spent)),
        )
        return paragraphs(bullets(facts), spending.by_role(spent, self.workspace.theme))

    def _record(self, *stages: Stage) -> str:
        return paragraphs(
            *(
                f"### {step.label(self.workspace.theme)}\n\n{step.text or _why_missing(step)}"
                for step in self.run.steps_in(*stages)
            )
        )

    def _who(self, role: str) -> str:
        return self.workspace.theme.title(role)


def _why_missing(step: Step) -> str:
    return literal(step.headline) if step.status == "failed" else tr("It did not finish.")


def _title(step: Step, theme: Theme) -> str:
    return f"{step.label(theme)} · {literal(step.headline)}" if step.score else step.label(theme)


def decision_path(project: Project | None, day: date, subject: str) -> str:
    folder = (project and project.place_for("decisions")) or DECISIONS
    return f"{folder}/{day}-{slug(subject)}.md"


def save_note(cabinet: Cabinet, report: Report) -> str:
    return cabinet.file(
        decision_path(report.project, report.day, report.framing.subject),
        report.note(),
        label=_label(report),
        summary=report.verdict.summary(),
        rating=report.verdict.tally.rating,
        composite=report.verdict.tally.composite,
        verdict=report.verdict.page(),
    )


def save_reviews(report: Report, path: str) -> None:
    """The auditor's and the advisor's reports also go where their next readers will look."""
    if report.workspace.layout.writes_little:  # the decision's own note has both
        return
    writer, steps = (
        report.workspace.writer(label=_label(report), run=report.run.id),
        report.run.steps,
    )
    heading = f"## {literal(report.title)}\n\n{tr('On {decision}.', decision=wikilink(path))}\n\n"
    if steps["audit"].status == "done":
        reviews = f"{REPORTS}/{report.day}-decision-review.md"
        opening = f"# {tr('Decision reviews, {day}', day=report.day)}\n"
        writer.edit(reviews, lambda it: cite(it, [path]), template=opening)
        writer.append(reviews, f"{heading}{report.audit()}\n")
    if steps["advice"].status == "done":
        fields = {
            "title": report.title,
            "date": report.day,
            "type": "remonstrator",
            "run": report.run.id,
            FIELD: [path],
        }
        name = path.rpartition("/")[2].removeprefix(f"{report.day}-")
        writer.append(
            f"{JOURNAL}/{report.day}-remonstrator-{name}",
            f"{heading}{report.advice()}\n",
            opening=frontmatter.dump(fields),
        )


def _label(report: Report) -> str:
    return tr("Decision: {title}", title=report.title)
