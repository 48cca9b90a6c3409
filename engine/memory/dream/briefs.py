"""What the archiver sees as it dreams."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from engine.agents.brief import Brief, Passages
from engine.memory.dream.replies import Connections, Consolidation
from engine.workspace.guards.prompt import Passage


@dataclass(frozen=True)
class ConsolidationBrief(Brief[Consolidation]):
    task, shape, role = "consolidation", Consolidation, "archiver"
    common: Passages
    patterns: Passages

    def shared(self) -> Iterable[Passage]:
        return self.common

    def passages(self) -> Iterable[Passage]:
        return self.patterns


@dataclass(frozen=True)
class ConnectionsBrief(Brief[Connections]):
    task, shape, role = "connections", Connections, "archiver"
    common: Passages
    projects: Passages
    days: int

    def blanks(self) -> Mapping[str, object]:
        return {"days": self.days}

    def shared(self) -> Iterable[Passage]:
        return self.common

    def passages(self) -> Iterable[Passage]:
        return self.projects
