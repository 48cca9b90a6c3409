"""The reviewer of a draft, a model under test and its judge: their briefs and replies."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from engine.agents.brief import Brief, Passages
from engine.agents.reply import Answer, Line, Reply
from engine.workspace.guards.prompt import Passage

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


@dataclass(frozen=True)
class DraftReviewBrief(Brief[Second]):
    task, shape, role = "draft", Second, "reviewer"
    message: Passages
    draft: str
    corrections: Passages

    def passages(self) -> Iterable[Passage]:
        yield from self.message
        yield Passage("draft", self.draft, essential=True)
        yield from self.corrections


@dataclass(frozen=True)
class ProbeBrief(Brief[Attempt]):
    task, shape = "probe", Attempt
    played: str
    message: str

    @property
    def role(self) -> str:
        return self.played

    def passages(self) -> Iterable[Passage]:
        yield Passage("their_message", self.message, essential=True)


@dataclass(frozen=True)
class JudgeBrief(Brief[Judgement]):
    task, shape, role = "judge", Judgement, "reviewer"
    rule: str
    message: str
    answer: str

    def passages(self) -> Iterable[Passage]:
        yield Passage("rule", self.rule, essential=True)
        yield Passage("their_message", self.message, essential=True)
        yield Passage("answer", self.answer, essential=True)
