"""Google Drive, and whatever else rclone reaches, as a target."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from engine.upkeep.sync import rules, sharing
from engine.upkeep.sync.backend import Distance, Tally
from engine.upkeep.sync.exchange import Exchange
from engine.upkeep.sync.remote import Remote
from engine.workspace.errors import UserError
from engine.workspace.text import tr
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

    def exchange(self, tally: Tally) -> None:
        root = self.workspace.tree.root
        if self.name.startswith("/"):
            folder = Path(self.name).resolve()
            if folder.is_relative_to(root) or root.is_relative_to(folder):
                raise UserError(
                    tr("{target} and the vault lie one inside the other.", target=self.name),
                    hint=tr("Choose a folder apart from the vault."),
                )
        remote = Remote(self.name, sharing.machine(self.workspace.state))
        Exchange(self.workspace, remote, tally).run()
