"""The back end. Every launch asks whether there is one, so its work is loaded on use."""

from dataclasses import dataclass

from engine.upkeep.sync.backend import SyncTally
from engine.upkeep.sync.notion import NAME, link_file
from engine.workspace.workspace import Workspace


@dataclass(frozen=True)
class Notion:
    workspace: Workspace
    name: str = NAME

    def address(self) -> None:
        """`notion setup` has shown what goes, and asked."""

    def outgoing(self) -> list[str]:
        return []

    def distance(self) -> None:
        """Only Notion knows what it holds."""

    def exchange(self, tally: SyncTally) -> None:
        from engine.workspace.installation import require_extra

        require_extra("notion")
        from engine.upkeep.sync.notion.exchange import exchange

        exchange(self.workspace, tally)


def find(workspace: Workspace) -> list[Notion]:
    return [Notion(workspace)] if link_file(workspace).exists() else []
