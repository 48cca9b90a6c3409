"""The history of what lifeos-tui has changed in a vault, and undoing it."""

from collections.abc import Iterator

from engine.runs.store import RunStore
from engine.runs.transcript import Message
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import counted, later, tr
from engine.workspace.workspace import Workspace
from vault import undo as reverting
from vault.diff import unified
from vault.history import HistoryEntry
from vault.own_folder import MARK_NAME
from vault.undo import MovedOnError

__all__ = ["HistoryEntry", "MovedOnError", "diffs", "find", "undo", "when"]


def find(workspace: Workspace, name: str | None) -> HistoryEntry:
    """The entry with this number or run id. By default, the user's own last action."""
    entries = workspace.history.entries()
    if name is None:
        if entry := _last_action(workspace, entries):
            return entry
        raise UserError(
            tr("There is nothing of yours to undo."),
            hint=tr("`lifeos-tui history` lists every change, and `undo` takes a number from it."),
        )
    if entry := next((each for each in entries if name in (each.id, each.changes[0].run)), None):
        return entry
    raise UsageError(
        tr("There is no change {name}.", name=repr(name)),
        hint=tr("`lifeos-tui history` lists them."),
    )


def _last_action(workspace: Workspace, entries: list[HistoryEntry]) -> HistoryEntry | None:
    """A run counts from when it was started, though it may have written long after."""
    store, latest, began = RunStore(workspace.state), None, 0.0
    for entry in entries:
        first = entry.changes[0]
        if latest and first.at < began:
            break
        if not (entry.undone or entry.is_undo or first.by or first.is_from_sync):
            if not _shows(workspace, entry):
                continue
            runs = store.read([first.run] if store.path(first.run).exists() else [])
            if not latest or (runs[0].start.at if runs else first.at) > began:
                latest, began = entry, runs[0].start.at if runs else first.at
            if not runs:
                break
    return latest


def undo(workspace: Workspace, entry: HistoryEntry) -> str:
    """Undoing an undo puts the change back."""
    store, run = RunStore(workspace.state), entry.changes[0].run
    if store.path(run).exists() and store.run(run).status == "running":
        raise UserError(
            tr("Run {run} is still going.", run=run), hint=tr("Wait for it to end, or cancel it.")
        )
    writer = workspace.writer(label=tr("Undo {change}", change=entry.label), undoes=entry.id)
    if not (paths := reverting.undo(entry, workspace.tree, workspace.history, writer)):
        raise UserError(
            tr("Its files are already as they were."), hint=tr("There was nothing to undo.")
        )
    where = paths[0] if len(paths) == 1 else counted(len(paths), "file")
    done = tr("Undid “{change}” in {where}.", change=entry.label, where=where)
    own = next(it for it in workspace.history.entries() if it.changes[0].run == writer.run)
    return f"{done} {tr('Undo {id} to bring it back.', id=own.id)}"


def diffs(workspace: Workspace, entry: HistoryEntry) -> Iterator[Message]:
    history = workspace.history
    for path, changes in entry.files.items():
        before, after = changes[0].before, changes[-1].after
        heading = (
            later("{path} (created)")
            if before is None
            else later("{path} (removed)")
            if after is None
            else later("{path} (edited)")
        )
        new = history.copy(after)
        # An archive is too large to keep a second copy of.
        diff = (
            tr("A file with no diff.")
            if after and new is None
            else unified(history.copy(before), new)
        )
        yield Message(tr(heading, path=path), diff, "diff")


def when(workspace: Workspace, entry: HistoryEntry) -> str:
    return f"{workspace.moment(entry.changes[0].at):%Y-%m-%d %H:%M}"


def _shows(workspace: Workspace, entry: HistoryEntry) -> bool:
    """False for a write that was killed before it happened, or that the user took back by hand."""
    return any(
        workspace.tree.digest(path) != changes[0].before
        for path, changes in entry.files.items()
        if not (path.endswith(MARK_NAME) and changes[0].before is None)
    )
