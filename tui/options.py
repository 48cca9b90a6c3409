"""What every command of the command line is given."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import click

from engine.workspace.workspace import Workspace, open_workspace

if TYPE_CHECKING:
    from engine.workspace.locations import Address

# Set for a copy that is run through ssh: its host as the user calls it, and the launch it serves.
HOST, VISIT = "LIFEOS_SSH_HOST", "LIFEOS_SSH_VISIT"


json_option = click.option("--json", is_flag=True, help="Print JSON.")


@dataclass(frozen=True)
class Options:
    vault: Path | None
    model: str | None
    theme: str | None
    locality: str | None = None
    address: "Address | None" = None  # of a vault on another machine

    def workspace(self) -> Workspace:
        return open_workspace(self.vault, self.model, self.theme, locality=self.locality)
