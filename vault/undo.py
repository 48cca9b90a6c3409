"""Taking back what a run changed: exactly, or not at all."""

from contextlib import suppress
from itertools import pairwise

from vault.diff import unified
from vault.errors import VaultError
from vault.guest_note import GUEST_MARK
from vault.history import Change, History, HistoryEntry
from vault.tree import Tree
from vault.wording import tr
from vault.writer import Writer


class MovedOnError(VaultError):
    """Undoing would also take back somebody else's edit, which `diff` shows."""

    def __init__(self, path: str, diff: str) -> None:
        super().__init__(
            tr("Nothing was undone, because {path} has been edited since.", path=path),
            hint=tr("Undo the later change first, or edit the file by hand."),
        )
        self.diff = diff


def undo(entry: HistoryEntry, tree: Tree, history: History, writer: Writer) -> list[str]:
    """Returns the paths restored. Every file is checked before any is touched."""
    files, mark, tree = entry.files, tree.own(GUEST_MARK), tree.as_is
    # The guest mark stays for as long as anything else of ours is beside it, or noted in it.
    if mark in files and files[mark][0].before is None:
        is_alone = all(path in files for path, _ in tree.walk(tree.own_folder))
        if not is_alone or tree.digest(mark) not in (None, files[mark][-1].after):
            del files[mark]
    plans = {path: _plan(path, changes, tree, history) for path, changes in files.items()}
    restored = []
    for path, plan in reversed(plans.items()):
        if plan:
            original, current = plan
            writer.restore(path, original, expected=current)
            restored.append(path)
    made = {folder for change in entry.changes for folder in change.folders}
    for folder in sorted(made, reverse=True):
        with suppress(OSError):  # something else has been put in it
            tree.locate(folder).rmdir()
    return restored


def _plan(
    path: str, changes: list[Change], tree: Tree, history: History
) -> tuple[bytes | None, str | None] | None:
    """The bytes to put back and the digest to expect. None if the file is already as it was."""
    current = tree.digest(path)
    if current == changes[0].before:
        return None
    for earlier, later in pairwise(changes):
        # A record whose write never happened leaves the next one starting from the same place.
        if later.before not in (earlier.after, earlier.before):
            raise MovedOnError(
                path, unified(history.copy(earlier.after), history.copy(later.before))
            )
    if current not in {change.after for change in changes}:
        raise MovedOnError(path, unified(history.copy(changes[-1].after), tree.read(path)))
    original = history.copy(changes[0].before)
    if original is None and changes[0].before:
        raise VaultError(
            tr(
                "Nothing was undone, because the saved copy of {path} is missing or damaged.",
                path=path,
            ),
            hint=tr("Restore the file from a backup."),
        )
    return original, current
