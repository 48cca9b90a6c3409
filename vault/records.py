"""Life OS records. A note's kind is its place in the vault: its `type` field is unreliable."""

from collections.abc import Iterator
from datetime import date
from pathlib import PurePosixPath

from vault.dates import find_day
from vault.layouts.base import DECISIONS, JOURNAL, TASKS
from vault.notes import Note
from vault.own_folder import APART, META
from vault.projects import Project
from vault.tree import Tree, is_note

SESSIONS = f"{META}/sessions"
CONCEPTS = f"{META}/concepts"
PATTERNS = "user-patterns.md"
STRATEGIC_MAP = f"{META}/STRATEGIC-MAP.md"

_NOT_ENTRIES = {"INDEX", "SYNAPSES-INDEX", "log", "SCHEMA", "OBSIDIAN-SETUP", "README"}


def projects(tree: Tree, parent: str = "projects") -> list[Project]:
    paths = {folder: f"{folder}/index.md" for folder in tree.folders(parent)}
    found = (Project(folder, tree.note(path) or Note(path)) for folder, path in paths.items())
    return [project for project in found if not project.note.deleted]


def areas(tree: Tree) -> list[Project]:
    return projects(tree, "areas")


def tasks(tree: Tree) -> list[Note]:
    owners = tree.folders("projects") + tree.folders("areas")
    return tree.notes(TASKS, *(f"{owner}/tasks" for owner in owners))


def decisions(tree: Tree) -> list[Note]:
    """Newest first."""
    owned = (f"{folder}/decisions" for folder in tree.folders("projects"))
    return _newest_first(tree.notes(DECISIONS, *owned))


def latest_decisions(tree: Tree, project: Project) -> Iterator[Note]:
    """Newest first. One with a date in its name is not read until it is reached."""

    def day(path: str) -> date:
        named = find_day(PurePosixPath(path).stem)
        return named or day_of(tree.note(path) or Note(path)) or date.min

    paths = (path for path, _ in tree.walk(f"{project.folder}/decisions") if is_note(path))
    notes = map(tree.note, sorted(paths, key=lambda path: (day(path), path), reverse=True))
    return (note for note in notes if note and not note.deleted)


def advisor_reports(tree: Tree, limit: int) -> list[Note]:
    """Newest first. The journal can be long, so it is filtered by name before any is read."""
    paths = sorted((path for path in tree.files(JOURNAL) if "remonstrator" in path), reverse=True)
    return [note for path in paths[:limit] if (note := tree.note(path)) and not note.deleted]


def sessions(tree: Tree) -> list[Note]:
    """Newest first."""
    return _newest_first(entries(tree, SESSIONS))


def entries(tree: Tree, folder: str) -> list[Note]:
    """The notes of a collection, without its indexes and its archive."""
    return list(filter(is_entry, tree.notes(folder)))


def is_entry(note: Note) -> bool:
    name = f"{note.stem}.md".removesuffix(APART).removesuffix(".md")
    return name not in _NOT_ENTRIES and "/_archive/" not in note.path


def day_of(note: Note) -> date | None:
    return note.fields.day("date", "created", "started_at") or find_day(note.stem)


def _newest_first(notes: list[Note]) -> list[Note]:
    def moment(note: Note) -> tuple[date, str, str]:
        return day_of(note) or date.min, note.fields.text("started_at"), note.stem

    return sorted(notes, key=moment, reverse=True)
