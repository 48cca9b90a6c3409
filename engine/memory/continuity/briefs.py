"""Briefs and replies for a summary, a handoff, a period's review and a heartbeat."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct

from engine.agents.brief import Brief, Passages, R
from engine.agents.reply import UP_TO_THREE, Line, Prose, Reply, Short
from engine.workspace.guards.prompt import Passage

Few = Annotated[tuple[Line, ...], UP_TO_THREE]
LineOrNothing = Annotated[str, Meta(extra_json_schema={"maxLength": 180})]


class Summary(Reply, frozen=True):
    report: Short
    decisions: Few = ()
    lessons: Few = ()
    todos: Few = ()


class Handoff(Reply, frozen=True):
    """No field has a default: one that lacks a part must not replace the handoff before it."""

    facts: Annotated[tuple[Line, ...], Meta(extra_json_schema={"maxItems": 20})]
    report: Prose
    current: Short
    next: LineOrNothing
    lesson: LineOrNothing

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.current.strip():
            raise ValueError("`current` is empty")


class Reflection(Reply, frozen=True):
    report: Prose


class Alert(Struct, frozen=True):
    check: int
    summary: Line
    action: Line
    item: int = 0


class Pulse(Reply, frozen=True):
    alerts: Annotated[tuple[Alert, ...], UP_TO_THREE]
    unknown: tuple[int, ...] = ()


@dataclass(frozen=True)
class _Shown(Brief[R]):
    material: Passages

    def passages(self) -> Iterable[Passage]:
        return self.material


class _OfAConversation(_Shown[R]):
    """The router's model writes it, so that a conversation goes to no model that has not had it."""

    speaker = "archiver"


class SummaryBrief(_OfAConversation[Summary]):
    task, shape = "summary", Summary


class HandoffBrief(_OfAConversation[Handoff]):
    task, shape = "handoff", Handoff


class HeartbeatBrief(_Shown[Pulse]):
    task, shape, role = "heartbeat", Pulse, "retrospective"


@dataclass(frozen=True)
class ReflectionBrief(Brief[Reflection]):
    task, shape, role = "reflection", Reflection, "retrospective"
    period: str
    record: Passages

    def blanks(self) -> Mapping[str, object]:
        return {"period": self.period}

    def passages(self) -> Iterable[Passage]:
        return self.record
