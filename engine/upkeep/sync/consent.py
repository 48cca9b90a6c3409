"""The one yes that each remote needs before anything is sent to it, or taken from it."""

import os

from engine.rules.approvals.queue import Approvals
from engine.upkeep.sync import questions, rules
from engine.upkeep.sync.answers import AgreeToTarget, agree, answer
from engine.upkeep.sync.backend import Backend
from engine.workspace.guards.secrets import mask
from engine.workspace.text import counted, printable, tr
from engine.workspace.workspace import Workspace
from vault.history import digest
from vault.tree import is_note, printable_path

LISTED = 500  # files in a proposal


def is_given(workspace: Workspace, target: Backend) -> bool:
    return not target.address() or bool(answer(workspace, _token(target)))


def awaited() -> str:
    return tr("It waits for your yes: accept it in the approvals, or run `lifeos-tui sync --yes`.")


def ask(workspace: Workspace, target: Backend) -> str:
    """Returns what would go, in words."""
    paths, token = target.outgoing(), _token(target)
    notes = filter(None, map(workspace.tree.note, filter(is_note, paths)))
    private = {note.path for note in notes if workspace.privacy.is_private(note)}
    address = printable(mask(str(target.address())))
    words = tr(
        "Your notes go to {address}, private ones too. Now: {files}, {private} of them private.",
        address=address,
        files=counted(len(paths), "file"),
        private=len(private),
    )
    ranked = sorted(paths, key=lambda path: path not in private)[:LISTED]
    lines = (printable_path(it) + f" ({tr('private')})" * (it in private) for it in ranked)
    Approvals(workspace).propose(
        tr("Sync with {address}", address=target.name),
        [AgreeToTarget(target.name, token, printable("\n".join(lines)))],
        source=questions.SOURCE,
        why=f"{words} {tr('Accept only if that place is yours.')}",
        key=token,
    )
    return f"{words} {rules.named(private or paths)}".rstrip()


def give(workspace: Workspace, target: Backend) -> None:
    agree(workspace, _token(target))


def withdraw_stale(workspace: Workspace, unagreed: list[Backend]) -> None:
    tokens, waiting = set(map(_token, unagreed)), questions.waiting(workspace)
    asked = ((each, each.edits[0]) for each in waiting)
    if stale := [
        each for each, it in asked if isinstance(it, AgreeToTarget) and it.token not in tokens
    ]:
        Approvals(workspace).withdraw(*stale)


def _token(target: Backend) -> str:
    return f"target-{digest(os.fsencode(str(target.address())))}"
