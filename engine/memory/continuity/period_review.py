"""A period beside the one before it, for `session review` and for the weekly synthesis."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache
from itertools import filterfalse
from statistics import mean

from engine.memory.continuity.briefs import ReflectionBrief
from engine.memory.kinds import Period
from engine.workspace import threads
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.secrets import mask
from engine.workspace.text import one_line, paragraphs, term, tr
from engine.workspace.workspace import Workspace
from vault import daily, frontmatter, records
from vault.comments import visible
from vault.daily_notes import daily_notes
from vault.errors import VaultError
from vault.fields import Fields
from vault.layouts.base import JOURNAL
from vault.markdown import bullets, literal, table, unescaped, wikilink
from vault.notes import Note
from vault.sources import cited
from vault.wiki import wiki_folder

GOALS = "GOALS.md"
LOGGED = 100  # entries of the daily logs
DAYS: dict[Period, int] = {"day": 1, "week": 7, "month": 30, "quarter": 91, "year": 365}
DAYS_SHOWN, DAY_CHARS = 31, 1200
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
    ticked = _ticked(workspace, today - 2 * length)
    kinds = [
        kind(tr("Decisions"), records.decisions(tree), records.day_of),
        kind(tr("Tasks done"), [*done, *ticked], finished),
        kind(tr("Sessions"), records.sessions(tree), records.day_of),
        kind(
            tr("Wiki entries"), records.entries(tree, wiki_folder(workspace.layout)), records.day_of
        ),
    ]
    return kinds[:2] + [
        it for it in kinds[2:] if it.now or it.before or not workspace.layout.writes_little
    ]


def _ticked(workspace: Workspace, since: date) -> list[Note]:
    """Each checkbox task as a note of its own. One in a daily note needs no date to have a day."""
    days, notes = dict[str, date](), []
    with suppress(VaultError):
        days = daily_notes(workspace.tree).paths(since, workspace.today())
    is_public = cache(lambda path: not workspace.privacy.hides_file(path))
    for task in threads.listed(workspace, resolved=True):
        day = task.done or days.get(task.path)
        if (
            task.is_checkbox
            and task.status == "done"
            and day
            and day > since
            and is_public(task.path)
        ):
            notes.append(Note(task.path, "", Fields({"title": task.title, "completed": str(day)})))
    return notes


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
        return self.workspace.tree.own(f"{JOURNAL}/{self.today}-review-{self.period}.md")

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
        return ReflectionBrief(
            self.period, (counts, *aims, *extracts, *self._their_days(logs), *logged[-LOGGED:])
        )

    def _their_days(self, logs: list[Note]) -> Iterator[Passage]:
        """Their own daily notes, their late tasks and their projects."""
        workspace, found, ours = self.workspace, [], {log.path for log in logs}
        with suppress(VaultError):
            found = daily_notes(workspace.tree).between(self.first, self.today)
        step = -(-len(found) // DAYS_SHOWN) or 1  # of a long period, days from all through it
        for day, note in found[::-step][::-1]:
            if note.path not in ours and not workspace.privacy.marks([note]):
                text = one_line(mask(visible(note.body, "")[: 2 * DAY_CHARS]), DAY_CHARS)
                yield Passage("their_daily_notes", f"{day}: {text}", note.path)
        late = [
            it
            for it in threads.read(workspace).near
            if it.due and self.first <= it.due < self.today
        ]
        for task in late[-LISTED:]:
            if not workspace.privacy.marks(filter(None, [workspace.tree.note(task.path)])):
                yield Passage("still_open", f"- {task.title} (was due {task.due})", task.path)
        for project in [it for it in workspace.projects() if it.active and it.note.text][:LISTED]:
            if not workspace.privacy.marks([project.note]):
                deadline = f", deadline {project.deadline}" if project.deadline else ""
                yield Passage("their_projects", f"- {project.name}{deadline}", project.note.path)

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
