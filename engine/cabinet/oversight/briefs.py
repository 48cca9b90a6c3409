"""The reviewer of a draft, a model under test, and its judge."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.agents.brief import Brief, Passages
from engine.cabinet.oversight.replies import Attempt, Judgement, Second
from engine.workspace.guards.prompt import Passage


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
