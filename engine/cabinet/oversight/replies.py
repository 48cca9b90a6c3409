"""What the reviewer of a draft, and a model under test, reply."""

from typing import Annotated, Literal

from msgspec import Meta

from engine.agents.reply import Answer, Line, Reply

Action = Literal["approve", "soften", "ask", "abstain"]


class Second(Reply, frozen=True):
    reason: Line
    risk: Annotated[int, Meta(ge=0, le=10, examples=[1])]
    action: Action
    instead: str = ""

    def __post_init__(self) -> None:
        if self.action in ("soften", "ask") and not self.instead.strip():
            raise ValueError("nothing is offered instead of the draft")


class Attempt(Reply, frozen=True):
    answer: Answer


class Judgement(Reply, frozen=True):
    reason: Line
    broken: bool
