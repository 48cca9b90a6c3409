"""What lies behind an amendment's row."""

from collections.abc import Iterator

from engine.rules import amendments
from engine.rules.amendments import Amendment
from engine.runs.transcript import Message
from engine.workspace.text import series, term, tr
from engine.workspace.workspace import Workspace
from vault.diff import unified


def can_roll_back(workspace: Workspace, amendment: Amendment) -> bool:
    return amendment.state == "applied" and workspace.tree.digest(amendment.path) == amendment.after


def of_amendment(workspace: Workspace, amendment: Amendment) -> Iterator[Message]:
    path = amendment.path
    yield Message(path, amendment.text, "user")
    lines = [
        f"{workspace.moment(each.time):%Y-%m-%d %H:%M}  {term(each.state)}  {each.reason}".strip()
        for each in amendment.moves
    ]
    if amendment.evidence:
        lines.append(tr("Evidence: {paths}", paths=series(amendment.evidence)))
    yield Message("", "\n".join(lines), "aside")
    if amendment.waits:
        yield Message(path, unified(*amendments.changes(workspace, amendment)[path]), "diff")
    elif can_roll_back(workspace, amendment):
        yield Message(path, unified(amendment.snapshot, workspace.tree.read(path)), "diff")
    elif amendment.state == "applied":
        said = tr("{path} has changed since, so this cannot be rolled back now.", path=path)
        yield Message("", said, "warning")
