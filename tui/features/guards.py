"""Scanning a file, and the violations."""

import asyncio
from functools import partial

from engine.rules import violations_log
from engine.runs.transcript import Message
from engine.status.monitors import Violation
from engine.status.views import guards
from engine.status.views.details import of_problems
from engine.workspace.text import later, series, term, tr
from screens.pages.listing import Acts, Listing
from screens.widgets.rows import Row
from tui.app import Console
from tui.flows import flow
from vault.layouts.base import VIOLATIONS
from vault.violations import State

_STANDING = "standing"  # the subject of the first row


@flow
async def scan(app: Console, name: str = "") -> None:
    workspace = app.workspace
    if name:
        found = await asyncio.to_thread(guards.scan_file, guards.file_named(workspace, name))
        app.tell(*guards.of_scan(found))
    elif trail := await asyncio.to_thread(guards.trail, workspace):
        app.read(tr("Outbound gate"), [Message("", "\n".join(map("  ".join, trail)), "verbatim")])
    else:
        app.say(tr("The gate has found nothing so far. To scan a note, put its path after /scan."))


def violations(app: Console) -> None:
    workspace = app.workspace

    def rows() -> tuple[str, list[Row]]:
        found, _ = violations_log.read(workspace)
        title = tr("Violations: {n}", n=sum(not each.resolved for each in found))
        standing = Row(tr("Trend and ladder"), "", "muted", _STANDING)
        return title, [standing, *map(row, reversed(found))] if found else []

    def row(each: Violation) -> Row:
        note = series((term(each.state), str(each.day or "?")))
        return Row(each.summary, note, "muted" if each.resolved else "warn", each)

    def preview(subject: Violation | str) -> list[Message]:
        if isinstance(subject, Violation):
            return list(guards.of_violation(workspace, subject))
        found, problems = violations_log.read(workspace)
        flaws = of_problems(problems) if problems else ()
        return [*guards.of_standing(found, workspace.today()), *flaws]

    acts: Acts = {
        "open": partial(read_violation, app),
        "toggle_thread": partial(toggle_violation, app),
        "edit": lambda it: app.edit(VIOLATIONS, it.line + 1 if isinstance(it, Violation) else 1),
    }
    app.push_screen(Listing(rows, preview, acts, empty=later("Nothing has been logged.")))


@flow
async def read_violation(app: Console, subject: Violation | str) -> None:
    workspace = app.workspace

    def page() -> list[Message]:
        own = guards.of_violation(workspace, subject) if isinstance(subject, Violation) else ()
        return [*own, *guards.of_standing(violations_log.read(workspace)[0], workspace.today())]

    app.read(tr("Violation"), await asyncio.to_thread(page))


def toggle_violation(app: Console, subject: Violation | str) -> None:
    if isinstance(subject, Violation):
        state: State = "open" if subject.resolved else "resolved"
        app.change(partial(violations_log.mark, app.workspace, subject, state))
    else:
        app.decline(tr("There is nothing here to do that to."))
