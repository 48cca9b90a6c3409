"""advisor-monthly: the last thirty days, held against the owner's values."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from engine.upkeep.jobs.briefs import MonthBrief
from engine.upkeep.jobs.findings import JobFinding
from engine.upkeep.jobs.job import JobContext, JobReport, linked, part
from engine.upkeep.jobs.reading import discarded, read, said
from engine.workspace.guards.privacy import Privacy
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, paragraphs, series, tr
from vault import records, soul
from vault.dates import find_day
from vault.fields import Fields, as_word
from vault.layouts.base import ARCHIVES, JOURNAL
from vault.markdown import literal
from vault.notes import Note
from vault.own_folder import META
from vault.soul import SOUL
from vault.tree import Tree

WINDOW = timedelta(days=30)
DROP = 0.15
REGRETS = 3  # more than this is urgent
NOTE_CHARS = 3_000


@dataclass(frozen=True, slots=True)
class Drop:
    name: str
    before: float
    now: float
    snapshot: Note

    @property
    def says(self) -> str:
        return tr(
            "{name} fell from {before:g} to {now:g}",
            name=self.name,
            before=self.before,
            now=self.now,
        )

    def finding(self, privacy: Privacy) -> JobFinding:
        # Named only if it must be: the highest snapshot changes, and the finding would seem new.
        related = [SOUL, self.snapshot.path] if privacy.hides(self.snapshot) else [SOUL]
        action = tr("Decide whether the value has changed, or your conduct.")
        return JobFinding(self.says, "drift", "P1", related, action, self.name, f"{self.now:g}")


@dataclass(frozen=True, slots=True)
class Month:
    values: Note | None
    snapshots: list[Note]
    undone: list[Note]  # decisions that were reversed, or turned out badly
    notes: list[Note]  # what the model may read, the most telling first


async def review_month(ctx: JobContext) -> JobReport:

    privacy = ctx.workspace.privacy
    month = await asyncio.to_thread(_month, ctx.workspace.tree, ctx.today)
    drops = [*_drops(month.values, month.snapshots)] if month.values else []
    reading = await asyncio.to_thread(read, month.notes, privacy, chars=NOTE_CHARS)
    view, clashes, voiced = tr("The model was not asked: the month holds no notes."), [], []
    aside = ""
    if set(reading.paths) - {SOUL}:
        facts = (
            Passage("counted", f"{each.name} fell from {each.before:g} to {each.now:g}", SOUL)
            for each in drops
            if not privacy.hides(each.snapshot)
        )
        reply = await ctx.ask(MonthBrief((*facts, *reading.passages)))
        clashes, voiced = reading.grounded(reply.contradictions), reading.grounded(reply.regrets)
        view = reading.checked(reply.report)
        aside = paragraphs(
            discarded(reply.contradictions + reply.regrets, clashes + voiced), reading.listed()
        )
    # One regret to a note, however often the model repeats it.
    regrets = {each.paths[0]: said(each) for each in voiced}
    regrets |= {note.path: linked(note) for note in month.undone}

    findings = [each.finding(privacy) for each in drops]
    findings += (
        JobFinding(each.summary, "conflict", "P1", each.paths, each.action, key="contradiction")
        for each in clashes
    )
    counts = (
        counted(len(drops), "fallen value"),
        counted(len(clashes), "contradiction"),
        counted(len(regrets), "regret"),
    )
    body = paragraphs(
        view,
        part(tr("Fallen values"), (literal(each.says) for each in drops)),
        "" if month.snapshots else tr("No SOUL snapshot is recent enough to show a fall."),
        part(tr("Contradictions, in the model's view"), map(said, clashes)),
        part(tr("Regrets"), regrets.values()),
        aside or reading.left_out(),
    )
    return await asyncio.to_thread(
        ctx.report,
        series(counts),
        body,
        quoting=month.undone,
        findings=[*findings, *_too_many(sorted(regrets))],
    )


def _too_many(regrets: Sequence[str]) -> Iterator[JobFinding]:
    if len(regrets) > REGRETS:
        yield JobFinding(
            tr("{n} regrets in {days} days", n=len(regrets), days=WINDOW.days),
            "drift",
            "P0",
            action=tr("Look for what they share before your next large decision."),
            key="regrets",
            state=" ".join(regrets),
            quotes_nothing=True,
        )


def _month(tree: Tree, today: date) -> Month:
    def within(day: date | None) -> bool:
        return day is not None and today - WINDOW <= day <= today

    def recent(notes: Iterable[Note]) -> list[Note]:
        dated = (note for note in notes if within(records.day_of(note)))
        return sorted(dated, key=lambda note: str(records.day_of(note)), reverse=True)

    values, decisions = tree.note(SOUL), records.decisions(tree)
    # An old decision counts in the month that it was taken back.
    undone = [
        note
        for note in decisions
        if (note.fields.word("status") == "reversed" or note.fields.word("outcome") == "bad")
        and within(note.fields.day("last_modified") or records.day_of(note))
    ]
    snapshots = [
        note
        for note in tree.notes(f"{ARCHIVES}/soul", f"{META}/soul-snapshots")
        if within(note.fields.day("captured_at", "taken_at") or find_day(note.stem))
    ]
    owned = (f"{folder}/journal" for folder in tree.folders("projects"))
    diary = recent([*records.sessions(tree), *tree.notes(JOURNAL, *owned)])
    notes = {note.path: note for note in (values, *undone, *recent(decisions), *diary) if note}
    return Month(values, snapshots, undone, [*notes.values()])


def _drops(values: Note, snapshots: Sequence[Note]) -> Iterator[Drop]:
    """From each value's highest point, so that a rise early in the month hides no fall."""
    held = [(note, dict(_confidences(note))) for note in snapshots]
    for value in soul.dimensions(values):
        name = as_word(value.name)
        if earlier := [(levels[name], note) for note, levels in held if name in levels]:
            peak, note = max(earlier, key=lambda each: each[0])
            if round(peak - value.confidence, 6) > DROP:
                yield Drop(value.name, peak, value.confidence, note)


def _confidences(snapshot: Note) -> Iterator[tuple[str, float]]:
    # The older form is a table, whose first two columns are the same two fields.
    rows = (line.strip().strip("|").split("|") for line in snapshot.body.split("\n"))
    tabled = [Fields({"name": row[0], "confidence": row[1]}) for row in rows if len(row) > 1]
    for each in snapshot.fields.children("dimensions") or tabled:
        if (confidence := each.number("confidence")) is not None:
            yield each.word("name"), confidence
