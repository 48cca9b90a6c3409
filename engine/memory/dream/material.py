"""What a dream is made of. It holds no private note."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from engine.memory.closed_session import ClosedSession
from engine.memory.dream import journal
from engine.memory.dream.journal import Dream
from engine.memory.soul import recent
from engine.workspace import threads
from engine.workspace.workspace import Workspace
from vault import frontmatter, records, soul
from vault.conventions import is_in_templates
from vault.daily_notes import daily_notes
from vault.errors import VaultError
from vault.layouts.base import TASKS
from vault.notes import Note
from vault.own_folder import META
from vault.projects import Project
from vault.threads.base import Thread
from vault.tree import Tree, is_note
from vault.wiki import wiki_folder

SCOPE = timedelta(hours=72)
FIRST_SCOPE = timedelta(days=7)
NEAR_DAYS = 7  # for the decisions that the model sees
LOOK_BACK_DAYS = 180  # for promises and repeated decisions
MAX_SCOPE = 300
MAX_ENTRIES = 15
MAX_TASKS = 30
MAX_SEARCHED = 400
LINES = f"{META}/strategic-lines.md"

# Compiled from other notes, some of which may be private, or given to the archiver separately.
_NOT_OWN = re.compile(
    rf"{META}/(?!decisions/|tasks/|notes/|wiki/|journal/|inbox/to-process/)"
    r"|.*journal/[^/]*(-dream\.md|-remonstrator|-what-if-)"
    r"|(SOUL|user-patterns)\.md|(.*/)?(\w*INDEX|log|SCHEMA|README)\.md|templates/|(.*/)?_?archive/"
)


@dataclass(frozen=True)
class Material:
    workspace: Workspace
    sitting: ClosedSession
    earlier: Sequence[Dream]  # newest first
    changed: Sequence[Note]  # newest first
    decisions: Sequence[Note]  # of the last week, newest first
    projects: Sequence[Project]
    dimensions: Sequence[soul.Dimension]
    forces: Sequence[str]
    patterns: Note
    entries: Sequence[Note]  # of the wiki, nearest first
    daily: Sequence[Note] = ()  # the owner's own, of the last days, newest first
    pressing: Sequence[tuple[Thread, Note]] = ()  # open threads and tasks that have a date near

    @property
    def today(self) -> date:
        return self.sitting.closed.date()

    # Only code needs these three, so they are read while the model works.

    @cached_property
    def past_decisions(self) -> list[Note]:
        return recent.decisions(self.workspace, self.today, LOOK_BACK_DAYS)

    @cached_property
    def sessions(self) -> list[Note]:
        since = self.today - timedelta(LOOK_BACK_DAYS)
        return self.workspace.privacy.public(
            recent.newest(self.workspace, [records.SESSIONS], since)
        )

    @cached_property
    def tasks(self) -> list[Note]:
        """Private ones too: they show that a decision was followed up, and are never named."""
        owners = self.workspace.tree.folders("projects") + self.workspace.tree.folders("areas")
        return recent.newest(self.workspace, [TASKS, *(f"{owner}/tasks" for owner in owners)])

    def decided_within(self, days: int) -> list[Note]:
        return [
            note for note in self.decisions if recent.within(records.day_of(note), self.today, days)
        ]


def gather(workspace: Workspace, sitting: ClosedSession, changed: Sequence[Note]) -> Material:
    tree, keeps, today = workspace.tree, workspace.layout.keeps, sitting.closed.date()

    def shared(path: str) -> Note:
        return next(iter(workspace.privacy.public([tree.note(path)])), Note(path))

    decisions = recent.decisions(workspace, today, NEAR_DAYS)
    return Material(
        workspace,
        sitting,
        others(workspace, sitting),
        changed,
        decisions,
        [
            each
            for each in workspace.projects()
            if each.note.text and not workspace.privacy.hides(each.note)
        ],
        soul.dimensions(shared(soul.SOUL)) if "soul" in keeps else [],
        _forces(shared(LINES)),
        shared(records.PATTERNS),
        _nearest(workspace, [*decisions[:5], *changed[:10]]),
        workspace.privacy.public(reversed(_daily(workspace, today))),
        _pressing(workspace, today),
    )


def _daily(workspace: Workspace, today: date) -> list[Note]:
    with suppress(VaultError):  # `status` says that Obsidian's settings are damaged
        return [note for _, note in daily_notes(workspace.tree).between(today - SCOPE, today)]
    return []


def _pressing(workspace: Workspace, today: date) -> list[tuple[Thread, Note]]:
    dated = [each for each in threads.read(workspace).near if each.day and each.is_checkbox]
    chosen = threads.most_pressing(dated, today)[:MAX_TASKS]
    paths = dict.fromkeys(each.path for each in chosen)
    notes = {it.path: it for it in workspace.privacy.public(map(workspace.tree.note, paths))}
    return [(each, notes[each.path]) for each in chosen if each.path in notes]


def others(workspace: Workspace, sitting: ClosedSession) -> list[Dream]:
    own = journal.path_for(workspace, sitting.closed.date(), sitting.id)
    return [dream for dream in journal.recent(workspace) if dream.note.path != own]


def scope(workspace: Workspace, sitting: ClosedSession) -> list[Note]:
    """Up to the moment of the close, so that a resumed one does not dream of its own writes."""
    closed, earlier = sitting.closed, others(workspace, sitting)
    tree, end = workspace.tree, closed.timestamp()
    paths = (hit.path for hit in workspace.index.recent(MAX_SCOPE * 3))
    times = {path: tree.modified(path) for path in paths if is_own(tree, path) and tree.has(path)}
    for start in (closed - SCOPE, earlier[0].at if earlier else closed - FIRST_SCOPE):
        chosen = [path for path, time in times.items() if start.timestamp() <= time <= end]
        if notes := workspace.privacy.public(map(tree.note, chosen[:MAX_SCOPE])):
            return notes
    return []


def _forces(lines: Note) -> list[str]:
    blocks = map(frontmatter.salvage, re.split(r"(?m)^---\s*$", lines.text))
    return [
        f"{each.text('name', 'id')}: {force}"
        for each in blocks
        if (force := each.text("driving_force", "purpose"))
    ]


def _nearest(workspace: Workspace, notes: Iterable[Note]) -> list[Note]:
    query = " ".join(f"{note.title} {note.fields.text('question')}" for note in notes)
    folder = wiki_folder(workspace.layout)
    found = [path for path, _ in workspace.tree.walk(folder, lambda *_: None) if is_note(path)]
    # A small wiki is shown whole, whatever words it shares with the notes.
    if len(found) > MAX_ENTRIES:
        found[:0] = (hit.path for hit in workspace.index.like(query, folder, MAX_SEARCHED))
    paths = [path for path in dict.fromkeys(found) if is_entry(workspace.tree, path)][:MAX_ENTRIES]
    notes = workspace.privacy.public(map(workspace.tree.note, paths))
    return [note for note in notes if note.text and not note.deleted]


def is_own(tree: Tree, path: str) -> bool:
    return not (_NOT_OWN.match(tree.usual(path)) or is_in_templates(path))


def is_entry(tree: Tree, path: str) -> bool:
    return tree.usual(path).startswith(("wiki/", f"{META}/wiki/")) and is_own(tree, path)
