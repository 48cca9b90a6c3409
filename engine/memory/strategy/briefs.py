"""What the monthly check shows a model, and asks of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from msgspec import Struct

from engine.agents.brief import Brief, Passages
from engine.agents.reply import UP_TO_THREE, Line, Prose, Reply
from engine.workspace.guards.prompt import Passage


class Drift(Struct, frozen=True):
    project: str
    reason: Line


class Neglect(Struct, frozen=True):
    line: str
    reason: Line


class Clash(Struct, frozen=True):
    line: str
    value: str
    reason: Line


class Consistency(Reply, frozen=True):
    report: Prose
    drifting: Annotated[tuple[Drift, ...], UP_TO_THREE]
    neglected: Annotated[tuple[Neglect, ...], UP_TO_THREE]
    clashes: Annotated[tuple[Clash, ...], UP_TO_THREE]
    identity_drift: Annotated[tuple[Line, ...], UP_TO_THREE]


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
