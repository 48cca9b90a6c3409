"""What the archiver sees when it looks for a new value."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.agents.brief import Brief, Passages
from engine.memory.soul.replies import NewValues
from engine.workspace.guards.prompt import Passage


@dataclass(frozen=True)
class NewValuesBrief(Brief[NewValues]):
    task, shape, role = "new_values", NewValues, "archiver"
    values: Passages
    decisions: Passages

    def passages(self) -> Iterable[Passage]:
        return *self.values, *self.decisions
