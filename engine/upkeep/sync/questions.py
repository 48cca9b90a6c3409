"""Conflicts and deletions, put to the user in the approvals queue.

They are worked out afresh at each sync. So one that was settled by hand or on another machine is
withdrawn, and none is lost to a kill.
"""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from engine.rules.approvals.edits import ReplaceNote
from engine.rules.approvals.queue import Approvals, Proposal
from engine.upkeep.sync.answers import SettleDeletion, TakeVersion
from engine.upkeep.sync.marks import LastSync, read_marks
from engine.workspace.text import counted, later, tr
from engine.workspace.workspace import Workspace
from vault.conflicts import original_of
from vault.tree import Tree, printable_path

SOURCE = "sync"

_DELETE_THERE = later("Delete {files} from {target}")
_DELETE_HERE = later("Delete {files} from the vault")
_MADE_HERE = later(
    "They were deleted or emptied here. Accept, and the next sync does the same there. "
    "Decline, and it brings them back."
)
_MADE_THERE = later(
    "They were deleted or emptied on {target}. Decline, and the next sync puts them back there."
)


class Deletion(NamedTuple):
    path: str
    digest: str
    made_here: bool
    token: str
    emptied: bool = False


def waiting(workspace: Workspace) -> list[Proposal]:
    return Approvals(workspace).from_source(SOURCE)


def ask_about_conflicts(workspace: Workspace) -> None:
    queue, tree = Approvals(workspace), workspace.tree
    queue.withdraw(*(it for it in waiting(workspace) if isinstance(it.edits[0], TakeVersion)))
    for path, copy in _conflicts(tree):
        if theirs := tree.digest(copy):
            queue.propose(
                tr("Take the other version of {path}", path=path),
                [TakeVersion(path, tree.digest(path), copy, theirs)],
                source=SOURCE,
                why=tr(
                    "It was changed in two places. Accept to take the + lines, or decline to keep "
                    "it as it is. Either way {copy} is removed, and that can be undone.",
                    copy=copy,
                ),
                key=f"{copy} {tree.modified(copy)}",  # one that an undo brings back is asked again
                refusal=[ReplaceNote(copy, None, theirs)],
            )


def ask_about_deletions(workspace: Workspace, target: str, deletions: Sequence[Deletion]) -> None:
    def answers(among: list[Deletion], confirmed: bool) -> list[SettleDeletion]:
        return [SettleDeletion(each.path, target, each.token, confirmed) for each in among]

    queue = Approvals(workspace)
    withdraw_deletions(workspace, target)
    for emptied in (False, True):
        these = [each for each in deletions if each.emptied == emptied]
        if here := [each for each in these if each.made_here]:
            title = later("Empty {files} on {target}") if emptied else _DELETE_THERE
            queue.propose(
                tr(title, files=counted(len(here), "file"), target=target),
                answers(here, True),
                source=SOURCE,
                why=tr(_MADE_HERE),
                refusal=answers(here, False),
            )
        if there := [each for each in these if not each.made_here]:
            title = later("Empty {files} in the vault") if emptied else _DELETE_HERE
            queue.propose(
                tr(title, files=counted(len(there), "file")),
                [ReplaceNote(it.path, "" if emptied else None, it.digest) for it in there],
                source=SOURCE,
                why=tr(_MADE_THERE, target=target),
                key=f"{[(each.token, workspace.tree.modified(each.path)) for each in there]}",
                refusal=answers(there, False),
            )


def ask_about_bulk_loss(
    workspace: Workspace, target: str, paths: Sequence[str], token: str, *, made_here: bool
) -> None:
    listed, place = "\n".join(map(printable_path, paths)), target if made_here else "."
    files = counted(len(paths), "file")
    Approvals(workspace).propose(
        tr(_DELETE_THERE if made_here else _DELETE_HERE, files=files, target=target),
        [SettleDeletion(listed, place, token, True)],
        source=SOURCE,
        why=tr(_MADE_HERE if made_here else _MADE_THERE, target=target),
        key=f"{token} {_last_success(workspace, target)}",
        refusal=[SettleDeletion(listed, target, token, False)],
    )


def withdraw_deletions(workspace: Workspace, target: str) -> None:
    def is_about_it(proposal: Proposal) -> bool:
        return any(
            isinstance(it, SettleDeletion) and it.target == target for it in proposal.refusal
        )

    if stale := [*filter(is_about_it, waiting(workspace))]:
        Approvals(workspace).withdraw(*stale)


def _last_success(workspace: Workspace, target: str) -> float | None:
    return read_marks(workspace).get(target, LastSync()).last_success


def _conflicts(tree: Tree) -> Iterator[tuple[str, str]]:
    """Each file and its copy. Git also syncs hidden files, which the tree's own walk leaves out."""
    for folder, folders, names in os.walk(tree.root):
        folders[:] = (name for name in folders if name not in (".git", ".trash"))
        for name in filter(original_of, names):
            copy = os.path.relpath(f"{folder}/{name}", tree.root)
            path = str(original_of(copy))
            files = (tree.root / path, tree.root / copy)
            if copy == printable_path(copy) and not any(
                file.is_symlink() or file.is_dir() for file in files
            ):
                yield path, copy
