"""What a job's model gives back."""

from typing import Annotated

from msgspec import Meta, Struct

from engine.agents.reply import ONE_TO_THREE, Answer, Line, Prose, Reply

_UP_TO_SIX = Meta(extra_json_schema={"maxItems": 6})


class Remark(Struct, frozen=True):
    paths: Annotated[tuple[str, ...], ONE_TO_THREE]
    summary: Line
    action: Line


class Overlaps(Reply, frozen=True):
    duplicates: Annotated[tuple[Remark, ...], _UP_TO_SIX] = ()


class Reflection(Reply, frozen=True):
    report: Prose
    contradictions: Annotated[tuple[Remark, ...], _UP_TO_SIX] = ()
    regrets: Annotated[tuple[Remark, ...], _UP_TO_SIX] = ()


class Written(Reply, frozen=True):
    report: Answer
    headline: Line = ""
