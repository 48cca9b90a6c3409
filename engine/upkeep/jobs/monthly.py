"""eval-history-monthly: last month's tallies, beside those of the month before."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean

from engine.upkeep.jobs.built_in import SPEC_COMPLIANCE
from engine.upkeep.jobs.compliance import missing_phases
from engine.upkeep.jobs.findings import JobFinding
from engine.upkeep.jobs.job import JobContext, JobReport, in_thread, part
from engine.workspace.text import counted, paragraphs, tr
from vault import records
from vault.dates import find_day
from vault.layouts.base import REPORTS, VIOLATIONS
from vault.markdown import literal, table
from vault.notes import Note
from vault.review import ItemType, Priority
from vault.tree import Tree
from vault.violations import Violation, violations

COMPLIANCE_FALL = 0.2
CLOSES_FAILING = 0.2
SESSIONS_FALL = 0.5


@dataclass(frozen=True, slots=True)
class MonthTally:
    month: str
    sessions: int
    failed_closes: int
    decisions: int
    score: float | None
    violations: int
    compliance: float | None  # as the month's last check found it
    in_use: bool  # by then, the vault had a session or a decision

    @property
    def cells(self) -> tuple[object, ...]:
        score = "-" if self.score is None else f"{self.score:.1f}"
        share = "-" if self.compliance is None else f"{self.compliance:.0%}"
        return self.sessions, self.failed_closes, self.decisions, score, self.violations, share


@in_thread
def sum_up_month(ctx: JobContext) -> JobReport:
    month = _month_before(ctx.today)
    before, last = _tallies(ctx.workspace.tree, _month_before(month), month)
    findings = [*_alarms(last, before)]
    labels = (
        tr("Sessions"),
        tr("Closes left unfinished"),
        tr("Decisions"),
        tr("Mean score"),
        tr("Violations"),
        tr("Routines met"),
    )
    return ctx.report(
        tr(
            "{month}: {sessions}, {decisions}, {warnings}",
            month=last.month,
            sessions=counted(last.sessions, "session"),
            decisions=counted(last.decisions, "decision"),
            warnings=counted(len(findings), "warning"),
        ),
        paragraphs(
            table(
                ("", before.month, last.month), zip(labels, before.cells, last.cells, strict=True)
            ),
            part(tr("Warnings"), (f"{it.priority} {literal(it.summary)}" for it in findings)),
        ),
        fields={"month": last.month},
        findings=findings,
    )


def _month_before(day: date) -> date:
    return day.replace(day=1) - timedelta(days=1)


def _tallies(tree: Tree, *days: date) -> Iterator[MonthTally]:
    sessions, decisions, log = (
        records.sessions(tree),
        records.decisions(tree),
        tree.note(VIOLATIONS),
    )
    rows = [each for each in violations(log) if isinstance(each, Violation)] if log else []
    first = min(filter(None, map(records.day_of, sessions + decisions)), default=None)
    for month in (f"{day:%Y-%m}" for day in days):
        held, decided = _of(month, sessions), _of(month, decisions)
        scores = [it for note in decided if (it := note.fields.number("score")) is not None]
        yield MonthTally(
            month,
            len(held),
            sum(bool(missing_phases(tree, note.stem)) for note in held),
            len(decided),
            fmean(scores) if scores else None,
            sum(str(find_day(row.time)).startswith(month) for row in rows),
            _compliance(tree, month),
            bool(first and f"{first:%Y-%m}" <= month),
        )


def _of(month: str, notes: Iterable[Note]) -> list[Note]:
    return [note for note in notes if str(records.day_of(note)).startswith(month)]


def _compliance(tree: Tree, month: str) -> float | None:
    opening = f"{REPORTS}/{SPEC_COMPLIANCE.name}-{month}"
    reports = (tree.note(path) for path in tree.files(REPORTS) if path.startswith(opening))
    counts = [(it.fields.number("met"), it.fields.number("routines")) for it in reports if it]
    return next((met / of for met, of in reversed(counts) if of and met is not None), None)


def _alarms(last: MonthTally, before: MonthTally) -> Iterator[JobFinding]:
    def alarm(key: str, type_: ItemType, priority: Priority, says: str, action: str) -> JobFinding:
        summary = tr("{label}: {value}", label=last.month, value=says)
        return JobFinding(summary, type_, priority, action=action, key=f"{key} {last.month}")

    if _fell(before.compliance, last.compliance, COMPLIANCE_FALL):
        says = tr(
            "routines met fell from {before:.0%} to {now:.0%}",
            before=before.compliance,
            now=last.compliance,
        )
        action = tr("Run spec-compliance, and close its gaps.")
        yield alarm("compliance", "violation", "P0", says, action)
    if last.sessions and last.failed_closes / last.sessions > CLOSES_FAILING:
        says = tr(
            "{n} of {total} closes left unfinished", n=last.failed_closes, total=last.sessions
        )
        yield alarm("closes", "violation", "P1", says, tr("Run archiver-recovery."))
    if _fell(before.sessions, last.sessions, SESSIONS_FALL):
        says = tr("sessions fell from {before} to {now}", before=before.sessions, now=last.sessions)
        yield alarm("sessions", "drift", "P1", says, tr("Ask yourself what got in the way."))
    if last.in_use and not last.decisions:
        action = tr("Record any that you made elsewhere.")
        yield alarm("decisions", "other", "P2", tr("no decision was recorded"), action)


def _fell(before: float | None, now: float | None, share: float) -> bool:
    return bool(before and now is not None and round(1 - now / before, 6) > share)
