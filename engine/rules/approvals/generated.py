"""Upkeep that would replace or archive a note. If we did not write it, that is a proposal."""

from engine.rules.approvals.edits import MoveNote, ReplaceNote
from engine.rules.approvals.queue import Approvals
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.writer import HandWrittenError, Writer

SOURCE = "upkeep"


def write_generated(workspace: Workspace, writer: Writer, path: str, text: str) -> bool:
    """False if the file holds text that is not ours. Replacing that is then a proposal."""
    queue, title = Approvals(workspace), tr("Replace {path} with a generated note", path=path)
    if stale := [each for each in queue.read()[0] if each.title == title]:
        queue.withdraw(*stale)
    try:
        writer.compile(path, text)
    except HandWrittenError as held:
        why = tr(
            "It holds text that lifeos-tui did not write. Accept, and the file is generated from "
            "now on. Decline, and it stays yours."
        )
        edit = ReplaceNote(path, held.text, held.version)
        queue.propose(title, [edit], source=SOURCE, why=why, key=f"{path} {held.version}")
        return False
    return True


def may_archive(workspace: Workspace, path: str, to: str) -> bool:
    """False for a note that somebody else has written in. Moving it is then a proposal."""
    if workspace.history.wrote_all_of(path, version := workspace.tree.digest(path)):
        return True
    why = tr("It has not been used for a long time. It is yours, so it moves only if you accept.")
    title = tr("Archive {path}", path=path)
    Approvals(workspace).propose(title, [MoveNote(path, to, version)], source=SOURCE, why=why)
    return False
