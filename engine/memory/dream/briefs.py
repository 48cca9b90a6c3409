"""What the archiver sees as it dreams, and gives back in the two stages that take judgement."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta, Struct

from engine.agents.brief import Brief, Passages
from engine.agents.reply import ONE_TO_SIX, UP_TO_THREE, Label, Line, Reply, Short
from engine.workspace.guards.prompt import Passage

Paths = Annotated[tuple[str, ...], ONE_TO_SIX]


class Lesson(Struct, frozen=True):
    title: Line
    domain: Label
    text: Short
    paths: Paths


class Sign(Struct, frozen=True):
    value: Label
    path: str
    why: Line
    effect: Literal["support", "challenge"]


class Remark(Struct, frozen=True):
    text: Line
    paths: Paths


class Consolidation(Reply, frozen=True):
    report: Short
    lessons: Annotated[tuple[Lesson, ...], UP_TO_THREE] = ()
    signs: Annotated[tuple[Sign, ...], UP_TO_THREE] = ()
    habits: Annotated[tuple[Remark, ...], UP_TO_THREE] = ()


class Finding(Struct, frozen=True):
    text: Line
    paths: Paths
    trigger: Literal[
        "new-project-relationship",
        "behavior-mismatch-driving-force",
        "wiki-contradicted",
        "cross-project-cognition-unused",
        "emotional-decision",
    ]


class Connections(Reply, frozen=True):
    report: Short
    insights: Annotated[tuple[Remark, ...], UP_TO_THREE] = ()
    findings: Annotated[tuple[Finding, ...], Meta(extra_json_schema={"maxItems": 6})] = ()


@dataclass(frozen=True)
class ConsolidationBrief(Brief[Consolidation]):
    task, shape, role = "consolidation", Consolidation, "archiver"
    common: Passages
    patterns: Passages

    def shared(self) -> Iterable[Passage]:
        return self.common

    def passages(self) -> Iterable[Passage]:
        return self.patterns


@dataclass(frozen=True)
class ConnectionsBrief(Brief[Connections]):
    task, shape, role = "connections", Connections, "archiver"
    common: Passages
    projects: Passages
    days: int

    def blanks(self) -> Mapping[str, object]:
        return {"days": self.days}

    def shared(self) -> Iterable[Passage]:
        return self.common

    def passages(self) -> Iterable[Passage]:
        return self.projects
