"""What the models of reflection and consolidation give back. Code checks all of it."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from engine.agents.reply import UP_TO_THREE, Line, Reply

Target = Literal["SOUL", "SELF", "USER", "MEMORY"]


class Noticed(Struct, frozen=True):
    quote: str
    stated: bool
    belief: Line


class Noticing(Reply, frozen=True):
    beliefs: Annotated[tuple[Noticed, ...], Meta(extra_json_schema={"maxItems": 8})] = ()


class Relation(Struct, frozen=True):
    pair: int
    relation: Literal["compatible", "same", "conflict"]


class Weighing(Reply, frozen=True):
    relations: Annotated[tuple[Relation, ...], Meta(extra_json_schema={"maxItems": 20})] = ()


class Lesson(Struct, frozen=True):
    text: Line
    target: Target
    confidence: Annotated[int, Meta(ge=0, le=100)]
    facts: Annotated[tuple[int, ...], UP_TO_THREE] = ()
    logs: Annotated[tuple[str, ...], UP_TO_THREE] = ()


class Distilling(Reply, frozen=True):
    lessons: Annotated[tuple[Lesson, ...], UP_TO_THREE] = ()


class Overlap(Struct, frozen=True):
    redundant: int
    covered_by: int


class Merging(Reply, frozen=True):
    overlaps: Annotated[tuple[Overlap, ...], Meta(extra_json_schema={"maxItems": 20})] = ()
