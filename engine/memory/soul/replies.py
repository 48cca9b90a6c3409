"""What the archiver says of values that SOUL does not hold yet."""

from typing import Annotated, Literal

from msgspec import Struct

from engine.agents.reply import ONE_TO_SIX, UP_TO_THREE, Label, Line, Reply, Short


class Candidate(Struct, frozen=True):
    name: Label
    what_is: Line
    paths: Annotated[tuple[str, ...], ONE_TO_SIX]
    kind: Literal["habit", "value"]
    covered: bool


class NewValues(Reply, frozen=True):
    report: Short
    candidates: Annotated[tuple[Candidate, ...], UP_TO_THREE] = ()
