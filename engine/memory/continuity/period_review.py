"""A period beside the one before it, for `session review` and for the weekly synthesis."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import filterfalse
from statistics import mean

from engine.memory.continuity.briefs import ReflectionBrief
from engine.memory.kinds import Period
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, paragraphs, term, tr
from engine.workspace.workspace import Workspace
from vault import daily, frontmatter, records
from vault.layouts.base import JOURNAL
from vault.markdown import bullets, literal, table, unescaped, wikilink
from vault.notes import Note
from vault.sources import cited

GOALS = "GOALS.md"
LOGGED = 100  # entries of the daily logs
DAYS: dict[Period, int] = {"day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}
LISTED = 20  # of each kind
EXTRACT_CHARS = 300


@dataclass(frozen=True, slots=True)
class Kind:
    name: str
    now: list[Note]
    before: list[Note]


def count(workspace: Workspace, period: Period, today: date) -> list[Kind]:
    """Decisions first. A period ends today. Private notes are in no count."""
    tree, length = workspace.tree, timedelta(DAYS[period])

    def kind(name: str, notes: Iterable[Note], day_of: Callable[[Note], date | None]) -> Kind:
        dated = [
            (day, it) for it in notes if (day := day_of(it)) and not workspace.privacy.hides(it)
        ]
        now, before = (
            [note for day, note in dated if end - length < day <= end]
            for end in (today, today - length)
        )
        return Kind(name, now, before)

    def finished(task: Note) -> date:
        modified = workspace.moment(tree.modified(task.path)).date()
        return task.fields.day("completed", "last_modified") or modified

    done = (task for task in records.tasks(tree) if task.fields.word("status") == "done")
    return [
        kind(tr("Decisions"), records.decisions(tree), records.day_of),
        kind(tr("Tasks done"), done, finished),
        kind(tr("Sessions"), records.sessions(tree), records.day_of),
        kind(tr("Wiki entries"), records.entries(tree, "wiki"), records.day_of),
    ]


@dataclass(frozen=True)
class Retrospect:
    workspace: Workspace
    period: Period
    today: date
    kinds: list[Kind]

    @classmethod
    def of(cls, workspace: Workspace, period: Period, today: date) -> "Retrospect":
        return cls(workspace, period, today, count(workspace, period, today))

    @property
    def first(self) -> date:
        return self.today - timedelta(DAYS[self.period] - 1)

    @property
    def span(self) -> str:
        days = tr("{low} to {high}", low=self.first, high=self.today)
        return days if self.first < self.today else str(self.today)

    @property
    def path(self) -> str:
        if self.period == "week":
            return self.today.strftime(self.workspace.layout.weekly)
        return f"{JOURNAL}/{self.today}-review-{self.period}.md"

    @property
    def counts(self) -> str:
        decided = self.kinds[0]
        rows: list[tuple[object, ...]] = [
            (it.name, len(it.now), len(it.before)) for it in self.kinds
        ]
        rows.append((tr("Mean score"), _mean_score(decided.now), _mean_score(decided.before)))
        return table(("", tr("This period"), tr("The one before")), rows)

    def brief(self) -> ReflectionBrief:
        workspace = self.workspace
        extracts = (
            Passage("in_the_period", f"{kind.name}: {_extract(note)}", note.path)
            for kind in self.kinds
            for note in kind.now[:LISTED]
        )
        logs = daily.logs(workspace.layout, self.first, self.today)
        logged = [
            Passage("their_daily_log", f"{it.day} {it.time} {it.text}", it.path)
            for log in logs
            if not workspace.privacy.marks([log])  # the review is read in every locality
            for it in daily.entries(log)
        ]
        goals = workspace.tree.note(GOALS)
        aims = [Passage("their_goals", goals.body, GOALS)] if goals else []
        counts = Passage("counts", unescaped(self.counts), essential=True)
        return ReflectionBrief(self.period, (counts, *aims, *extracts, *logged[-LOGGED:]))

    def note(self, run: str, reflection: str) -> str:
        """It names the notes that the brief is made from."""
        title = tr("Review of the {period}", period=term(self.period))
        fields = {"title": title, "date": self.today, "type": "morning-court", "run": run}
        if "tags" in self.workspace.layout.required_fields(self.path):
            fields["tags"] = "[weekly]"
        # Homie reads tags only as an inline list, which YAML would not write.
        head = frontmatter.dump(fields).replace("'[weekly]'", "[weekly]")
        filled = (kind for kind in self.kinds if kind.now)
        lists = (f"## {it.name}\n\n{bullets(map(_link, it.now[:LISTED]))}" for it in filled)
        text = paragraphs(head, f"# {title}", self.span, self.counts, reflection, *lists)
        sources = {passage.source for passage in self.brief().record if passage.source}
        return cited(
            self.path, f"{text}\n", filterfalse(self.workspace.privacy.hides_file, sources)
        )


def _mean_score(decisions: list[Note]) -> str:
    scores = [score for note in decisions if (score := note.fields.number("score"))]
    return f"{mean(scores):.1f}" if scores else tr("none")


def _extract(note: Note) -> str:
    facts = (note.fields.text(key) for key in ("subject", "status", "score", "outcome"))
    return f"{note.title} ({', '.join(filter(None, facts))})"


def _link(note: Note) -> str:
    name = one_line(note.fields.text("subject") or note.title, EXTRACT_CHARS)
    return f"{literal(name)} ({wikilink(note.path)})"
