"""Where proposals wait. A launch counts them, and loads nothing that could act on one."""

from pathlib import Path

from engine.workspace.workspace import Workspace


def tray(workspace: Workspace) -> Path:
    return workspace.state / "approvals"


def count_waiting(workspace: Workspace) -> int:
    return len(list(tray(workspace).glob("*.json")))


async def count_waiting_soon(workspace: Workspace) -> int:
    """`count_waiting`, for a loop."""
    import aiofiles.os

    try:
        return sum(name.endswith(".json") for name in await aiofiles.os.listdir(tray(workspace)))
    except OSError:
        return 0
