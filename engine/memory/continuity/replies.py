"""What comes back from a summary, a handoff, a look back and a heartbeat."""

from typing import Annotated

from msgspec import Meta, Struct

from engine.agents.reply import UP_TO_THREE, Line, Prose, Reply, Short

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
