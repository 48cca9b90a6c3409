"""The parts of the briefing that belong to no other feature."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from engine.memory.closed_session import Part
from engine.rules.approvals.queue import Approvals
from engine.runs.state import Run
from engine.workspace.text import counted, series, term, tr
from engine.workspace.threads import Threads, checkboxes, most_pressing, timing
from engine.workspace.workspace import Workspace
from vault import inbox
from vault.daily_notes import daily_notes
from vault.errors import VaultError
from vault.layouts.base import OUTBOX, VIOLATIONS
from vault.markdown import citation, literal, wikilink
from vault.notes import Note
from vault.threads.base import Thread
from vault.tree import is_note
from vault.violations import KEPT_DAYS, WATCHED_DAYS, Violation, ladder, violations

SOON = timedelta(days=3)
MAX_DUE = 15
CARRIED_DAYS = timedelta(days=3)
NAMED = 3  # of the notes that changed


def focus(workspace: Workspace, found: Threads) -> Part:
    tree, today = workspace.tree, workspace.today()
    due = [each for each in found.near if each.day and each.day <= today + SOON]
    due = most_pressing(due, today)
    shown = due[:MAX_DUE]
    lines = [f"{literal(each.title)} ({timing(each, today)[1]})" for each in shown]
    if len(due) > len(shown):
        lines.append(tr("{n} more overdue", n=f"{len(due) - len(shown):,}"))
    if others := sum(each.is_checkbox for each in {*found.near} - {*due}) + found.later_count:
        lines.append(tr("{tasks} not due yet", tasks=counted(others, "open task")))
    if not found.is_whole:
        lines.append(tr("Not every note has been read for tasks yet"))
    if unread := {each.path for each in found.problems}:
        lines.append(tr("{files} not fully read", files=counted(len(unread), "file")))
    if waiting := len(Approvals(workspace)):
        lines.append(tr("{n} to approve", n=waiting))
    if captured := len(inbox.waiting(workspace.layout)):
        lines.append(tr("{n} in the inbox", n=captured))
    quoted = filter(None, map(tree.note, {each.path for each in shown}))
    return Part(tr("Today's focus"), tuple(lines), tuple(quoted))


def carried_over(workspace: Workspace) -> Part:
    """What was left open, with no date, in the last few daily notes."""
    today, lines, notes = workspace.today(), list[str](), []
    with suppress(VaultError):  # the monitors say that Obsidian's settings are damaged
        holder = checkboxes(workspace)
        for _, note in reversed(daily_notes(workspace.tree).between(today - CARRIED_DAYS, today)):
            tasks = (it for it in holder.read(note) if isinstance(it, Thread))
            if left := [it for it in tasks if not (it.resolved or it.due or it.start)]:
                lines += (f"{literal(it.title)} ({citation(note.path)})" for it in left)
                notes.append(note)
    return Part(tr("From your daily notes"), tuple(lines[:MAX_DUE]), tuple(notes))


def project_work(workspace: Workspace, found: Threads) -> Part:
    """The active projects whose checkbox tasks are pressing."""
    today, lines, notes = workspace.today(), [], list[Note]()
    tasks = [each for each in found.near if each.is_checkbox]
    for project in (it for it in workspace.projects() if it.active):
        own = [it for it in tasks if project.holds(it.path)]
        late, deadline = sum(bool(it.due and it.due < today) for it in own), project.deadline
        facts = (
            tr("{n} overdue", n=late) if late else "",
            tr("{n} this week", n=len(own) - late) if len(own) > late else "",
            tr("deadline {day}", day=deadline) if own and deadline else "",
        )
        if any(facts):
            lines.append(f"{literal(project.name)}: {series(filter(None, facts))}")
            notes += filter(
                None, map(workspace.tree.note, {project.note.path, *(it.path for it in own)})
            )
    return Part(tr("Projects"), tuple(lines[:MAX_DUE]), tuple(notes))


def compliance(workspace: Workspace) -> Part:
    """Resolved rows count too: it is the repeating that matters."""
    note = workspace.tree.note(VIOLATIONS)
    rows = [each for each in (violations(note) if note else ()) if isinstance(each, Violation)]
    lines = []
    for each in ladder(rows, workspace.today()):
        is_patrolled = each.rung == "patrol"
        words = tr(
            "Class {letter}, {n} times in {days} days: {meaning}",
            letter=literal(each.letter),
            n=each.quarter if is_patrolled else each.month,
            days=KEPT_DAYS if is_patrolled else WATCHED_DAYS,
            meaning=each.meaning,
        )
        if each.rung != "none":
            lines.append(words if each.rung == "reminder" else f"**{words}**")
        if is_patrolled:
            lines.append(tr("Run the patrol: `lifeos-tui jobs run auditor-mode-2`"))
    if unresolved := sum(not each.resolved for each in rows):
        lines.append(tr("{violations} unresolved", violations=counted(unresolved, "violation")))
    return Part(tr("Compliance watch"), tuple(lines))


def away(workspace: Workspace, since: float | None, runs: Sequence[Run]) -> Part:
    """What happened after `since`. On a first visit, there is no such time."""
    lines = [
        f"{literal(run.title)}: {literal(_how_it_ended(run))}"
        for run in runs
        if since and run.end and run.end.at > since
    ]
    if outboxes := len(workspace.tree.folders(OUTBOX)):
        sessions = counted(outboxes, "session")
        lines.append(tr("{sessions} from elsewhere to merge, with /start", sessions=sessions))
    if changed := _changed(workspace, since) if since else []:
        names = series(map(wikilink, changed[:NAMED])) + "…" * (len(changed) > NAMED)
        lines.append(
            tr("{notes} changed: {names}", notes=counted(len(changed), "note"), names=names)
        )
    return Part(tr("While you were away"), tuple(lines))


def _how_it_ended(run: Run) -> str:
    return (run.status == "completed" and run.report and run.report.rating) or term(run.status)


def _changed(workspace: Workspace, since: float) -> list[str]:
    """Newest first, without our own reports."""

    def modified(entry: os.DirEntry[str]) -> float:
        with suppress(OSError):
            return entry.stat().st_mtime
        return 0

    found, own = workspace.tree.walk(on_error=lambda *_: None), f"{workspace.tree.own_folder}/"
    times = ((modified(entry), path) for path, entry in found if not path.startswith(own))
    newer = sorted((each for each in times if each[0] > since), reverse=True)
    return [path for _, path in newer if is_note(path)]
