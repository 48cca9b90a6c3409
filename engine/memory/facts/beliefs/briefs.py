"""Briefs and replies for reflection and consolidation.

No model has a tool, and code checks each.
"""

from collections.abc import Awaitable, Iterable
from dataclasses import dataclass
from typing import Annotated, Literal, Protocol

from msgspec import Meta, Struct

from engine.agents.brief import Brief, Passages, R
from engine.agents.reply import UP_TO_THREE, Line, Reply
from engine.workspace.guards.prompt import Passage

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


class Asker(Protocol):
    def __call__(self, brief: Brief[R], /) -> Awaitable[R]: ...


@dataclass(frozen=True)
class _Shown(Brief[R]):
    material: Passages

    def passages(self) -> Iterable[Passage]:
        return self.material


class NoticeBrief(_Shown[Noticing]):
    task, shape, role = "notice", Noticing, "retrospective"


class BeliefWeighBrief(_Shown[Weighing]):
    task, shape, role = "weigh", Weighing, "auditor"


class DistilBrief(_Shown[Distilling]):
    task, shape, role = "distil", Distilling, "archiver"


class MergeBrief(_Shown[Merging]):
    task, shape, role = "merge", Merging, "archiver"
