"""The places that a vault is synced with, and the back end for an rclone remote."""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.upkeep.sync import git, rules, sharing
from engine.upkeep.sync.backend import Backend, Distance, SyncTally
from engine.upkeep.sync.exchange import RemoteExchange
from engine.upkeep.sync.notion import target as notion
from engine.upkeep.sync.remote import Remote
from engine.workspace.errors import UserError
from engine.workspace.relocation import all_whereabouts
from engine.workspace.text import series, tr
from engine.workspace.workspace import Workspace

FOLDER = "second-brain"  # for a remote named with no folder, whose root holds everything else too


def find(workspace: Workspace) -> Iterator["Rclone"]:
    for address in workspace.sync.remotes:
        folder = f"{address}{FOLDER}" if address.endswith(":") else address
        yield Rclone(workspace, os.path.expanduser(folder))  # noqa: PTH111


@dataclass(frozen=True)
class Rclone:
    workspace: Workspace
    name: str  # its address

    def address(self) -> str:
        return self.name

    def outgoing(self) -> list[str]:
        sieve = rules.Sieve(self.workspace)
        return sorted(path for path, _ in self.workspace.tree.walk() if sieve.passes(path))

    def distance(self) -> Distance | None:
        return None

    def exchange(self, tally: SyncTally) -> None:
        root = self.workspace.tree.root
        if self.name.startswith("/"):
            folder = Path(self.name).resolve()
            if folder.is_relative_to(root) or root.is_relative_to(folder):
                raise UserError(
                    tr("{target} and the vault lie one inside the other.", target=self.name),
                    hint=tr("Choose a folder apart from the vault."),
                )
        remote = Remote(self.name, sharing.machine(self.workspace.state))
        RemoteExchange(self.workspace, remote, tally).run()


# In order of rank. Each is as cheap as `Backend.distance`, because every launch asks.
FINDERS: tuple[Callable[[Workspace], Iterable[Backend]], ...] = (git.find, find, notion.find)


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
