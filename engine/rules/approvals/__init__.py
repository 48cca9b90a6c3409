"""The one queue of changes that wait for the user's yes."""

from pathlib import Path

from engine.workspace.workspace import Workspace


def tray(workspace: Workspace) -> Path:
    return workspace.state / "approvals"


def count_waiting(workspace: Workspace) -> int:
    return len(list(tray(workspace).glob("*.json")))
