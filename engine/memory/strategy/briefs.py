"""What the monthly check shows a model."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.agents.brief import Brief, Passages
from engine.memory.strategy.replies import Consistency
from engine.workspace.guards.prompt import Passage


@dataclass(frozen=True)
class ConsistencyBrief(Brief[Consistency]):
    task = "consistency"
    shape = Consistency

    lines: Passages
    projects: Passages
    values: Passages
    record: Passages

    @property
    def role(self) -> str:
        return "retrospective"

    def passages(self) -> Iterable[Passage]:
        return *self.lines, *self.projects, *self.values, *self.record
