"""Which places a vault is synced with."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from engine.upkeep.sync import git, rclone
from engine.upkeep.sync.backend import Backend
from engine.upkeep.sync.notion import target as notion
from engine.workspace.relocation import all_whereabouts
from engine.workspace.text import series, tr
from engine.workspace.workspace import Workspace

# In order of rank. Each is as cheap as `Backend.distance`, because every launch asks.
FINDERS: tuple[Callable[[Workspace], Iterable[Backend]], ...] = (git.find, rclone.find, notion.find)


def targets(workspace: Workspace) -> list[Backend]:
    """The primary first."""
    return [target for find in FINDERS for target in find(workspace)]


def strays(workspace: Workspace) -> str:
    """About each `[sync]` table whose path is no vault, and which therefore syncs nothing."""
    known = {root for each in all_whereabouts() for root in each.former}
    paths = {it: Path(os.path.expanduser(it)).resolve() for it in workspace.settings.sync}  # noqa: PTH111
    root = workspace.tree.root
    lost = [
        name
        for name, path in paths.items()
        if str(path) not in known
        and path != root
        and (not path.is_dir() or path.is_relative_to(root))
    ]
    if not lost:
        return ""
    return tr(
        "`[sync]` in config.toml names {paths}, where there is no vault. This one is at {root}.",
        paths=series(lost),
        root=root,
    )
