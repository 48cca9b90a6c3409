"""Tending the violations log: resolving rows, archiving old ones, and their trend."""

from collections import Counter
from collections.abc import Iterable
from datetime import date
from functools import partial

from engine.workspace.errors import UsageError
from engine.workspace.text import counted, tr
from engine.workspace.workspace import Workspace
from vault import violations
from vault.document import Document
from vault.layouts.base import VIOLATIONS
from vault.notes import Problem
from vault.violations import KEPT_DAYS, State, Violation

ARCHIVE = f"{VIOLATIONS.rpartition('/')[0]}/archive"


def read(workspace: Workspace) -> tuple[list[Violation], list[Problem]]:
    """The rows in the order written, which is how they are numbered."""
    note = workspace.tree.note(VIOLATIONS)
    found = list(violations.violations(note)) if note else []
    rows = [each for each in found if isinstance(each, Violation)]
    return rows, [each for each in found if isinstance(each, Problem)]


def numbered(workspace: Workspace, number: int) -> Violation:
    rows, _ = read(workspace)
    if not 1 <= number <= len(rows):
        raise UsageError(
            tr("There is no violation {n}.", n=number),
            hint=tr("`lifeos-tui violations list --all` numbers them."),
        )
    return rows[number - 1]


def mark(workspace: Workspace, violation: Violation, state: State) -> str:
    writer = workspace.writer(label=tr("Violation")).for_good()
    writer.edit(VIOLATIONS, lambda document: violations.mark(document, violation, state))
    if state == "resolved":
        return tr("Resolved: {detail}", detail=violation.detail)
    if state == "partial":
        return tr("Partly resolved: {detail}", detail=violation.detail)
    return tr("Reopened: {detail}", detail=violation.detail)


def trend(rows: Iterable[Violation], today: date) -> list[int]:
    """How many there were on each of the last 90 days, oldest first."""
    ages = Counter(each.age(today) for each in rows)
    return [ages[age] for age in reversed(range(KEPT_DAYS))]


def archive(workspace: Workspace) -> str:
    """Move resolved rows that no longer count for the ladder. They are copied before they go."""
    today, writer = workspace.today(), workspace.writer(label=tr("Archive violations"))
    old = [it for it in read(workspace)[0] if it.resolved and (it.age(today) or 0) >= KEPT_DAYS]

    def remove(document: Document) -> None:
        for each in reversed(old):
            document.remove(range(line := violations.line_of(document, each), line + 1))

    for each in old:
        day = each.day or today
        writer.edit(
            f"{ARCHIVE}/{day.year}-Q{(day.month + 2) // 3}.md",
            partial(violations.append, row=each.row),
            template=f"# {tr('Violations')}\n",
        )
    if old:
        writer.edit(VIOLATIONS, remove)
    return tr("Archived {violations}.", violations=counted(len(old), "violation"))
