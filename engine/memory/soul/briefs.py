"""What the archiver sees and replies when it looks for a value that SOUL does not hold yet."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Struct

from engine.agents.brief import Brief, Passages
from engine.agents.reply import ONE_TO_SIX, UP_TO_THREE, Label, Line, Reply, Short
from engine.workspace.guards.prompt import Passage


class Candidate(Struct, frozen=True):
    name: Label
    what_is: Line
    paths: Annotated[tuple[str, ...], ONE_TO_SIX]
    kind: Literal["habit", "value"]
    covered: bool


class NewValues(Reply, frozen=True):
    report: Short
    candidates: Annotated[tuple[Candidate, ...], UP_TO_THREE] = ()


@dataclass(frozen=True)
class NewValuesBrief(Brief[NewValues]):
    task, shape, role = "new_values", NewValues, "archiver"
    values: Passages
    decisions: Passages

    def passages(self) -> Iterable[Passage]:
        return *self.values, *self.decisions
