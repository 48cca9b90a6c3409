"""What a skill's writer, its reviewer and its trial reply with."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from engine.agents.reply import ONE_TO_SIX, ONE_TO_THREE, UP_TO_THREE, Label, Line, Reply, Short

Lines = Annotated[tuple[Line, ...], ONE_TO_THREE]


class Draft(Reply, frozen=True):
    report: Short
    name: Label = ""
    purpose: Line = ""
    use_when: Line = ""
    not_when: Line = ""
    inputs: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    steps: Annotated[tuple[Line, ...], Meta(extra_json_schema={"minItems": 1, "maxItems": 12})] = ()
    output: Line = ""
    degraded: Lines = ()
    prohibitions: Annotated[tuple[Line, ...], ONE_TO_SIX] = ()
    matching: Line = ""
    not_matching: Line = ""
    covered_by: Annotated[str, Meta(extra_json_schema={"maxLength": 60})] = ""


class Flaw(Struct, frozen=True):
    problem: Line
    severity: Literal["low", "medium", "high"]


class Critique(Reply, frozen=True):
    report: Short
    flaws: Annotated[tuple[Flaw, ...], Meta(extra_json_schema={"maxItems": 6})] = ()


class Trial(Reply, frozen=True):
    report: Line
    applies: bool
