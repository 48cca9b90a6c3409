"""Bringing the index up to date. Only files that have changed are read."""

import os
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass

from vault.index.database import mark_whole
from vault.index.days import day_of
from vault.index.standing import standing
from vault.index.tasks import may_hold_tasks
from vault.index.words import BETWEEN, PART, indexed, pieces
from vault.links import folded, links_in, name_of
from vault.notes import Note
from vault.sources import without_listing
from vault.tags import is_project, tags_of
from vault.threads.checkboxes import TaskLine, task_lines
from vault.tree import MISNAMED, OUTSIDE, Tree, is_note, printable_path

REPORT_EVERY = 250  # files
# What is committed can already be searched, but each commit rewrites much of the link index.
COMMITS = 10
# A file this new can change again without its time changing, so it is read once more next time.
SETTLING_NS = 2 * 10**9
UNSETTLED = 0

Progress = Callable[[int, int], None]


@dataclass(frozen=True, slots=True)
class Refreshed:
    files: int
    read: int
    removed: int


def refresh(database: sqlite3.Connection, tree: Tree, progress: Progress) -> Refreshed:
    tree.check()
    known: dict[str, int] = dict(database.execute("SELECT path, stamp FROM files"))
    changed: list[tuple[str, os.DirEntry[str], int]] = []
    unreadable: dict[str, str] = {}
    files, now = 0, time.time_ns()
    for path, entry in tree.walk("", unreadable.__setitem__):
        files += 1
        stamp = _stamp(entry, now)
        if known.pop(printable_path(path), None) != stamp or stamp == UNSETTLED:
            changed.append((path, entry, stamp))

    if len(changed) > REPORT_EVERY:  # so it may be stopped halfway
        mark_whole(database, False)
    with database:
        for path in known:
            _forget(database, path)
        for folder, reason in unreadable.items():
            _store(database, tree, Note(printable_path(folder), problem=reason), UNSETTLED, 0)
    per_commit = REPORT_EVERY * max(1, len(changed) // (REPORT_EVERY * COMMITS))
    for start in range(0, len(changed), per_commit):
        with database:
            for done, (path, entry, stamp) in enumerate(changed[start : start + per_commit], start):
                if done % REPORT_EVERY == 0:
                    progress(done, len(changed))
                _update(database, tree, path, entry, stamp)
    mark_whole(database, True)
    return Refreshed(files, len(changed), len(known))


def _stamp(entry: os.DirEntry[str], now: int) -> int:
    """Sync tools put the old modification time back. They cannot do that to the change time."""
    try:
        status = entry.stat()
    except OSError:
        return UNSETTLED
    if 0 <= now - status.st_mtime_ns < SETTLING_NS:
        return UNSETTLED
    return hash((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino))


def _update(
    database: sqlite3.Connection, tree: Tree, path: str, entry: os.DirEntry[str], stamp: int
) -> None:
    _forget(database, printable_path(path))
    if not is_note(path):
        # An attachment, which links may lead to, or a link to a folder, whose notes may be missed.
        problem = OUTSIDE if entry.is_symlink() and not tree.holds(entry) else None
        _store(database, tree, Note(printable_path(path), problem=problem), stamp, None)
    elif path != printable_path(path):
        # It cannot be found again by the name that is stored, so its problem is kept untranslated.
        _store(database, tree, Note(printable_path(path), problem=MISNAMED), stamp, 0)
    elif note := tree.note(path, entry):
        _store(database, tree, note, stamp, entry.stat().st_mtime if note.text else 0)


def _store(
    database: sqlite3.Connection, tree: Tree, note: Note, stamp: int, modified: float | None
) -> None:
    """A file with no `modified` is not a note."""
    is_live = modified is not None and not note.deleted
    # Not its first heading: in Obsidian the file's name is the title, and headings are sections.
    title = (note.fields.text("title", "name") or note.stem) if is_live else None
    day = day_of(note) if is_live else None
    tags = tags_of(note) if is_live else []
    ranked_by = (
        int(standing(note, tree)),
        day and str(day),
        " ".join(tags),
        is_project(note, tags),
    )
    file = database.execute(
        "INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (note.path, stamp, modified, name_of(note.path), title, note.problem, *ranked_by),
    ).lastrowid
    if not is_live:
        return
    aliases = note.fields.items("aliases", "alias")
    names = indexed(" ".join([title or "", note.path[:-3], *aliases]))
    cut = pieces(without_listing(note.text).replace(BETWEEN, "\t")) or [""]
    for start in range(0, len(cut), PART):
        part = database.execute("INSERT INTO parts VALUES (NULL, ?, ?)", (file, start)).lastrowid
        database.execute(
            "INSERT INTO words (rowid, title, body) VALUES (?, ?, ?)",
            (part, names, indexed(BETWEEN.join(cut[start : start + PART]))),
        )
    tasks = [(file, *task) for task in task_lines(note)]
    if tasks and may_hold_tasks(tree, note.path):
        database.executemany(f"INSERT INTO tasks VALUES (?{', ?' * len(TaskLine._fields)})", tasks)
    if aliases:
        rows = [(file, folded(alias)) for alias in aliases]
        database.executemany("INSERT OR IGNORE INTO aliases VALUES (?, ?)", rows)
    database.executemany(
        "INSERT INTO links VALUES (?, ?, ?, ?)",
        [(file, *link, name_of(link.target)) for link in links_in(note)],
    )


def _forget(database: sqlite3.Connection, path: str) -> None:
    if row := database.execute("SELECT id FROM files WHERE path = ?", (path,)).fetchone():
        database.execute("DELETE FROM files WHERE id = ?", row)
        parts = database.execute("SELECT id FROM parts WHERE file = ?", row).fetchall()
        database.executemany("DELETE FROM words WHERE rowid = ?", parts)
        for table in ("parts", "aliases", "links", "tasks", "embedded", "passages"):
            database.execute(f"DELETE FROM {table} WHERE file = ?", row)
