"""The patrol's checks that need only counting."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date

from engine.upkeep.jobs.findings import JobFinding
from engine.upkeep.jobs.job import JobContext
from engine.workspace.text import series, tr
from vault import records, soul
from vault.dates import find_day
from vault.fields import as_word
from vault.layouts import layout_of
from vault.layouts.base import JOURNAL
from vault.lint.notes import broken_links
from vault.markdown import literal, prose_lines, wikilink
from vault.notes import Note
from vault.records import CONCEPTS, SESSIONS
from vault.review import ItemType, Priority
from vault.soul import SOUL, Dimension
from vault.tree import Tree, is_note
from vault.wiki import WikiEntry, wiki

WEAK_IDLE_DAYS = 90
UNUSED_DAYS = 60
UNSCORED_DAYS = 7
DREAM_DAYS = 30

_WIKI_ROW = re.compile(r"(?:→|->) *`?(wiki/[^`]+?\.md)")
_REVIEWED = ("done", "reviewed", "resolved", "dismissed")


@dataclass(frozen=True, slots=True)
class Flag:
    paths: Sequence[str]
    says: str
    name: str = ""  # which one, of several in a note
    state: str = ""

    @property
    def line(self) -> str:
        return f"{literal(self.says)} ({series(map(wikilink, self.paths))})"


@dataclass(frozen=True, slots=True)
class PatrolCheck:
    key: str
    heading: str
    flags: Sequence[Flag]
    type: ItemType
    priority: Priority
    action: str
    chore: bool = False  # these come by the dozen, and are queued as one

    def findings(self) -> Iterator[JobFinding]:
        kind = (self.type, self.priority)
        if not self.chore:
            for flag in self.flags:
                key = f"{self.key} {flag.name}".strip()
                yield JobFinding(flag.says, *kind, flag.paths, self.action, key, flag.state)
        elif self.flags and self.action:
            summary = tr("{label}: {value}", label=self.heading, value=len(self.flags))
            state = repr(sorted((list(flag.paths), flag.name) for flag in self.flags))
            yield JobFinding(summary, *kind, (), self.action, self.key, state, quotes_nothing=True)


def inspect(ctx: JobContext) -> list[PatrolCheck]:
    tree, today, index = ctx.workspace.tree, ctx.today, ctx.workspace.index
    index.refresh(ctx.progress)
    entries, concepts = wiki(tree), records.entries(tree, CONCEPTS)
    values = soul.dimensions(note) if (note := tree.note(SOUL)) else []
    sessions, notes = records.sessions(tree), [entry.note for entry in entries]
    links = [
        Flag([each.path], each.detail) for each in broken_links(layout_of(tree), index.edges())
    ]
    flawed = [Flag([each.path], each.reason) for each in index.problems()]
    return [
        PatrolCheck(
            "soft-hit",
            tr("Dream triggers that await review"),
            [*_soft_hits(tree, today)],
            "action-item",
            "P1",
            tr("A model judged this. Check it against the dream's evidence."),
        ),
        PatrolCheck(
            "contested",
            tr("Challenged as often as supported"),
            [*_contested(notes, values)],
            "conflict",
            "P1",
            tr("Weigh the challenges, then revise it or retire it."),
        ),
        PatrolCheck(
            "weak",
            tr("Weak and idle"),
            [*_weak(entries, values, today)],
            "stale-wiki",
            "P2",
            tr("Find evidence for it, or retire it."),
        ),
        PatrolCheck(
            "duplicate",
            tr("Duplicates"),
            [*_twins(notes), *_twins(concepts), *_twin_values(values)],
            "conflict",
            "P2",
            tr("Merge them, or tell their names apart."),
        ),
        _chore(
            "unused",
            tr("Unused values and concepts"),
            _unused(values, concepts, sessions, today),
            tr("Confirm those that still hold, and archive the rest."),
        ),
        _chore("links", tr("Broken links"), links, tr("Mend them. /lint lists them all.")),
        _chore(
            "rows",
            tr("Index rows that lead nowhere"),
            _dead_rows(tree, sessions),
            tr("Run reindex for the sessions, and edit the wiki's index."),
        ),
        _chore(
            "unscored",
            tr("Deliberations with no score"),
            _unscored(sessions, records.decisions(tree), today),
            tr("Resume them, or deliberate again."),
        ),
        _chore("unread", tr("Not fully read"), flawed),  # the threads pane shows these already
    ]


def _chore(key: str, heading: str, flags: Iterable[Flag], action: str = "") -> PatrolCheck:
    return PatrolCheck(key, heading, [*flags], "other", "P2", action, chore=True)


def _age(day: date | None, today: date) -> int:
    """What has no date is never called old."""
    return (today - day).days if day else 0


def _soft_hits(tree: Tree, today: date) -> Iterator[Flag]:
    for path in tree.files(JOURNAL):
        if not (is_note(path) and "dream" in path.lower() and (note := tree.note(path))):
            continue
        if note.deleted or _age(records.day_of(note), today) > DREAM_DAYS:
            continue
        for hit in note.fields.children("triggered_actions"):
            if hit.flag("auditor_review") and hit.word("auditor_review") not in _REVIEWED:
                name = hit.text("trigger_name", "trigger_id")
                says = tr("{label}: {value}", label=name, value=hit.text("action"))
                yield Flag([path], says if hit.text("action") else name, says)


def _contested(notes: Iterable[Note], values: Iterable[Dimension]) -> Iterator[Flag]:
    for note in notes:
        evidence, challenges = map(note.fields.number, ("evidence_count", "challenges"))
        if challenges and evidence is not None and challenges >= evidence:
            yield Flag([note.path], _tally(note.title, evidence, challenges))
    for value in values:
        if value.challenges and value.challenges >= value.evidence_count:
            says = _tally(value.name, value.evidence_count, value.challenges)
            yield Flag([SOUL], says, value.name, f"{value.evidence_count} {value.challenges}")


def _tally(name: str, evidence: float, challenges: float) -> str:
    return tr(
        "{name}: {challenges:g} against, {evidence:g} for",
        name=name,
        challenges=challenges,
        evidence=evidence,
    )


def _weak(entries: Iterable[WikiEntry], values: Iterable[Dimension], today: date) -> Iterator[Flag]:
    def says(name: str, idle: int) -> str:
        return tr("{name}: low confidence, and idle for {n} days", name=name, n=idle)

    for entry in entries:
        idle = _age(entry.tended, today)
        if entry.confidence in ("unlikely", "impossible") and idle >= WEAK_IDLE_DAYS:
            yield Flag([entry.note.path], says(entry.note.title, idle))
    for value in values:
        idle = _age(value.last_validated, today)
        if value.confidence < soul.SECONDARY and idle >= WEAK_IDLE_DAYS:
            state = f"{value.confidence} {value.last_validated}"
            yield Flag([SOUL], says(value.name, idle), value.name, state)


def _twins(notes: Iterable[Note]) -> Iterator[Flag]:
    named = defaultdict(list)
    for note in notes:
        named[as_word(_name(note))].append(note)
    for name, same in named.items():
        if name and len(same) > 1:
            yield Flag([note.path for note in same], _repeated(_name(same[0]), len(same)))


def _twin_values(values: Sequence[Dimension]) -> Iterator[Flag]:
    names = [as_word(value.name) for value in values]
    for name, shown in {as_word(value.name): value.name for value in values}.items():
        if (times := names.count(name)) > 1:
            yield Flag([SOUL], _repeated(shown, times), name, str(times))


def _repeated(name: str, times: int) -> str:
    return tr("{name}: recorded {n} times", name=name, n=times)


def _name(note: Note) -> str:
    return note.fields.text("canonical_name") or note.title


def _unused(
    values: Iterable[Dimension], concepts: Iterable[Note], sessions: Iterable[Note], today: date
) -> Iterator[Flag]:
    # A session may touch a value without confirming it, and that is still a use.
    touched = {
        as_word(name)
        for note in sessions
        if (day := records.day_of(note)) and _age(day, today) < UNUSED_DAYS
        for name in note.fields.items("soul_dimensions_touched")
    }
    last = [(SOUL, it.name, it.last_validated) for it in values if as_word(it.name) not in touched]
    last += [(it.path, _name(it), it.fields.day("last_activated", "created")) for it in concepts]
    for path, name, day in last:
        if (idle := _age(day, today)) >= UNUSED_DAYS:
            yield Flag([path], tr("{name}: unused for {n} days", name=name, n=idle), name)


def _dead_rows(tree: Tree, sessions: Sequence[Note]) -> Iterator[Flag]:
    """Rows that are links are left to the check on links."""

    def rows(path: str) -> list[str]:
        return prose_lines(note.body) if (note := tree.note(path)) else []

    def dead(index: str, name: str) -> Flag:
        return Flag([index], tr("{target} is not there", target=name), name)

    for row in rows(index := "wiki/INDEX.md"):
        if (found := _WIKI_ROW.search(row)) and not tree.note(found[1]):
            yield dead(index, found[1])
    known = {name for it in sessions for name in (it.stem, it.fields.text("session_id", "id"))}
    for row in rows(index := f"{SESSIONS}/INDEX.md"):
        name = _session_in(row)
        if name and "[" not in name and name not in known:
            yield dead(index, name)


def _session_in(row: str) -> str:
    """A list's row runs from the date to the id. A table's has the id, then the date."""
    cells = [cell.strip(" `") for cell in row.strip().strip("|").split("|")]
    if len(cells) < 3 or "[[" in row:
        return ""
    if row.lstrip().startswith("|") and find_day(cells[1]):
        return cells[0]
    return cells[-1] if find_day(cells[0]) else ""


def _unscored(sessions: Iterable[Note], decisions: Iterable[Note], today: date) -> Iterator[Flag]:
    """Only a full deliberation is scored, so no other kind of session lacks one."""
    full = [note for note in sessions if note.fields.word("workflow").startswith("full")]
    for note in full + [note for note in decisions if note.fields.word("type") == "3d6m"]:
        score = note.fields.number("overall_score", "outcome_score", "score")
        if score is None and _age(records.day_of(note), today) > UNSCORED_DAYS:
            yield Flag([note.path], note.fields.text("subject") or note.title)
