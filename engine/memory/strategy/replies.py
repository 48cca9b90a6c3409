"""What the monthly check asks a model for."""

from typing import Annotated

from msgspec import Struct

from engine.agents.reply import UP_TO_THREE, Line, Prose, Reply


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
