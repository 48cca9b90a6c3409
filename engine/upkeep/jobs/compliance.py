"""spec-compliance: whether the routines that were promised left the evidence they should have."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta

from engine.upkeep.jobs.job import JobContext, JobReport, in_thread, part
from engine.workspace.text import later, paragraphs, series, term, tr
from vault import records
from vault.layouts.base import JOURNAL, REPORTS, RUNTIME
from vault.markdown import literal, wikilink
from vault.notes import Note
from vault.tree import Tree

WINDOW = timedelta(days=30)
CLOSING_PHASES = (1, 2, 3, 4)


@dataclass(frozen=True, slots=True)
class RoutineCheck:
    met: bool
    says: str


@in_thread
def check_compliance(ctx: JobContext) -> JobReport:
    def recent(notes: list[Note]) -> list[Note]:
        since = ctx.today - WINDOW
        return [note for note in notes if (day := records.day_of(note)) and day >= since]

    tree = ctx.workspace.tree
    decisions = [
        each for each in recent(records.decisions(tree)) if each.fields.word("type") == "3d6m"
    ]
    sessions = recent(records.sessions(tree))
    checks = [*_cadences(ctx), *_reviews(ctx, decisions), *_closes(ctx, sessions)]
    own_jobs = (each.job.note for each in ctx.schedule if each.job.note)
    met = [check.says for check in checks if check.met]
    summary = tr("No routine has been due yet")
    if total := len(checks):
        share = f"{len(met) / total:.0%}"
        summary = tr(
            "{met} of {total} routines met ({share})", met=len(met), total=total, share=share
        )
    return ctx.report(
        summary,
        paragraphs(
            tr(
                "Jobs as they stood before this run, and the last {n} days of decisions and "
                "sessions.",
                n=WINDOW.days,
            ),
            part(tr("Gaps"), (check.says for check in checks if not check.met)),
            part(tr("Met"), met),
        ),
        quoting=[*decisions, *sessions, *filter(None, map(tree.note, own_jobs))],
        fields={"met": len(met), "routines": len(checks)},
    )


def _cadences(ctx: JobContext) -> Iterator[RoutineCheck]:
    if all(status.state == "never" for status in ctx.schedule):
        return  # the vault's first upkeep has had no cadence to keep
    for status in ctx.schedule:
        # One that needs a model is no promise until the user has run it once.
        if status.job is not ctx.job and (status.ticked or not status.due):
            says = tr(
                "{job} runs every {n} days: {state}",
                job=literal(term(status.job.name)),
                n=status.job.every,
                state=literal(status.words),
            )
            yield RoutineCheck(not status.due, says)


def _reviews(ctx: JobContext, decisions: list[Note]) -> Iterator[RoutineCheck]:
    """An audit and the advisor's report follow every full deliberation."""
    tree = ctx.workspace.tree
    journal = tree.files(JOURNAL)
    for note in decisions:
        day = records.day_of(note)
        audited = tree.has(f"{REPORTS}/{day}-decision-review.md")
        advised = any(path.startswith(f"{JOURNAL}/{day}-remonstrator") for path in journal)
        audit = later("{note} has its audit") if audited else later("{note} has no audit")
        advice = (
            later("{note} has its advisor's report")
            if advised
            else later("{note} has no advisor's report")
        )
        for met, says in ((audited, audit), (advised, advice)):
            yield RoutineCheck(met, tr(says, note=wikilink(note.path)))


def missing_phases(tree: Tree, session: str) -> list[int]:
    trail = f"{RUNTIME}/{session}/archiver-phase"
    return [n for n in CLOSING_PHASES if not tree.has(f"{trail}-{n}.json")]


def _closes(ctx: JobContext, sessions: list[Note]) -> Iterator[RoutineCheck]:
    for note in sessions:
        missing = [*map(str, missing_phases(ctx.workspace.tree, note.stem))]
        link = wikilink(note.path)
        if missing:
            says = tr(
                "{note} has no trail for closing phase {phases}", note=link, phases=series(missing)
            )
        else:
            says = tr("{note} closed in full", note=link)
        yield RoutineCheck(not missing, says)
