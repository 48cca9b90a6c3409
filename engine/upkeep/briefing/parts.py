"""The parts of the briefing that belong to no other feature."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from engine.memory.closed_session import Part
from engine.rules.approvals.queue import Approvals
from engine.runs.state import Run
from engine.workspace.text import counted, series, term, tr
from engine.workspace.threads import listed, timing
from engine.workspace.workspace import Workspace
from vault import inbox
from vault.layouts.base import META, OUTBOX, VIOLATIONS
from vault.markdown import literal, wikilink
from vault.tree import is_note
from vault.violations import KEPT_DAYS, WATCHED_DAYS, Violation, ladder, violations

SOON = timedelta(days=3)
NAMED = 3  # of the notes that changed


def focus(workspace: Workspace) -> Part:
    tree, today = workspace.tree, workspace.today()
    due = [each for each in listed(workspace) if each.due and each.due <= today + SOON]
    due.sort(key=lambda each: each.due or today)
    lines = [f"{literal(each.title)} ({timing(each, today)[1]})" for each in due]
    if waiting := len(Approvals(workspace)):
        lines.append(tr("{n} to approve", n=waiting))
    if captured := len(inbox.waiting(workspace.layout)):
        lines.append(tr("{n} in the inbox", n=captured))
    quoted = filter(None, map(tree.note, {each.path for each in due}))
    return Part(tr("Today's focus"), tuple(lines), tuple(quoted))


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

    found = workspace.tree.walk(on_error=lambda *_: None)
    times = ((modified(entry), path) for path, entry in found if not path.startswith(f"{META}/"))
    newer = sorted((each for each in times if each[0] > since), reverse=True)
    return [path for _, path in newer if is_note(path)]
