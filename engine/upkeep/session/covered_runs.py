"""The runs that a close covers, as the archiver is told of them and as the summary keeps them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import msgspec

from engine.cabinet.deliberation.replies import Advice
from engine.cabinet.kinds import DELIBERATION
from engine.memory.closed_session import PLATFORM, ClosedSession, Harvest, Judged
from engine.memory.continuity.turns import projects_of
from engine.rules.approvals.drafts import redact
from engine.runs.stages import ADVICE, REVIEW, SCORING
from engine.runs.state import Run
from engine.runs.turns import answer_of, sources_of
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, paragraphs, series, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.markdown import bullets, literal, unescaped, wikilink
from vault.sources import FIELD

SUBJECT_CHARS = 200
SAID_CHARS = 2000

# Life OS's name for each kind of session, the weightiest first.
_WORKFLOWS = {
    "deliberation": "full_deliberation",
    "comparison": "full_deliberation",
    "express": "express_analysis",
    "strategist": "strategist",
}


@dataclass(frozen=True)
class CoveredRuns:
    workspace: Workspace
    id: str
    closed: datetime
    runs: Sequence[Run]  # oldest first

    @property
    def projects(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (run.request.project_id for run in self.runs))))

    @property
    def public(self) -> list[Run]:
        workspace, privacy = self.workspace, self.workspace.privacy

        def is_hidden(run: Run) -> bool:
            notes = (*sources_of(run), *projects_of(workspace, [run]))
            return any(map(privacy.hides_file, notes)) or privacy.hides_work(run.id)

        return [run for run in self.runs if not is_hidden(run)]

    def sitting(self) -> ClosedSession:
        public = self.public
        judged = (self._judged(run) for run in public if run.spec is DELIBERATION)
        return ClosedSession(
            self.id,
            self.closed,
            self.projects,
            tuple(map(_passage, public)),
            tuple(filter(None, judged)),
        )

    def archived(self) -> Harvest:
        """Each report was saved as its run ended, so this only sees that it is there."""
        public, has = self.public, self.workspace.tree.has
        lines = [tr("Saved: {note}", note=wikilink(it.report.path)) for it in public if it.report]
        # Counted and not named: a path tells its subject, and it may have moved to a private place.
        if gone := sum(not has(run.report.path) for run in self.runs if run.report):
            lines.append(tr("Moved or deleted since it was saved: {n}", n=gone))
        if withheld := len(self.runs) - len(public) - gone:
            lines.append(tr("Left out as private: {n}", n=withheld))
        return Harvest((tr("Runs covered: {n}", n=len(self.runs)), *lines))

    def summary(self, run_id: str, harvests: Sequence[Harvest], checklist: str) -> str:
        public, started = self.public, self.workspace.moment(self.runs[0].start.at)
        decided = [run for run in public if run.spec is DELIBERATION and run.report]
        last = decided[-1] if decided else None
        kinds = {run.kind for run in self.runs}
        subject = one_line(
            redact(" / ".join(run.title for run in decided or public)), SUBJECT_CHARS
        )
        drawn = (path for run in public for path in sources_of(run))
        fields = {
            "session_id": self.id,
            "date": self.closed.date(),
            "started_at": started.isoformat(timespec="seconds"),
            "ended_at": self.closed.isoformat(timespec="seconds"),
            "duration_minutes": round((self.closed - started).total_seconds() / 60),
            "platform": PLATFORM,
            "theme": self.workspace.theme.id,
            "project": next(iter(self.projects), None),
            "workflow": next((it for k, it in _WORKFLOWS.items() if k in kinds), "direct_handle"),
            "subject": subject or tr("Private"),
            "overall_score": last.report.composite if last and last.report else None,
            "domain_scores": last.scores if last else None,
            "domains_activated": sorted({domain for run in decided for domain in run.scores}),
            "veto_count": sum(len(run.steps_in(REVIEW)) - 1 for run in decided),
            "council_triggered": any(run.council for run in decided),
            **{key: values for harvest in harvests for key, values in harvest.fields.items()},
            "run": run_id,
            FIELD: sorted({*drawn, *projects_of(self.workspace, public)}) or None,
        }
        parts = {
            tr("Subject"): bullets(literal(redact(run.title)) for run in public),
            tr("Key decisions"): bullets(
                series(filter(None, (wikilink(run.report.path), literal(run.report.rating))))
                for run in public
                if run.report
            ),
            tr("Outcome"): checklist,
        }
        body = (f"## {heading}\n\n{text}" for heading, text in parts.items() if text)
        return paragraphs(frontmatter.dump(fields), *body) + "\n"

    def _judged(self, run: Run) -> Judged | None:
        if not (run.report and (note := self.workspace.tree.note(run.report.path))):
            return None
        advice = msgspec.convert(run.steps["advice"].reply, Advice)
        return Judged(note, {mark.value: mark.effect for mark in advice.values}, advice.patterns)


def _passage(run: Run) -> Passage:
    answers = (step.answer for step in run.questions if step.answer)
    said = one_line(" ".join([run.request.words, *answers]), SAID_CHARS)
    reports = (step.text for step in run.finished(SCORING, ADVICE))
    text = paragraphs(f"They: {said}", f"Cabinet: {answer_of(run)}", *reports)
    source = run.report.path if run.report else None
    return Passage("this_session", unescaped(text), source, origins=(run.id,))
