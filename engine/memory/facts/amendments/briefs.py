"""The judge of an amendment. It sees the claim and its evidence, and nothing else."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from engine.agents.brief import Brief, Passages
from engine.agents.reply import Reply, Short
from engine.workspace.guards.prompt import Passage

Tenths = Annotated[int, Meta(ge=0, le=10)]


class Judgement(Reply, frozen=True):
    reasoning: Short
    correctness: Tenths
    fidelity: Tenths


@dataclass(frozen=True)
class AmendmentJudgeBrief(Brief[Judgement]):
    task, shape, role = "judge", Judgement, "auditor"
    claim: str
    evidence: Passages

    def passages(self) -> Iterable[Passage]:
        return (*self.evidence, Passage("claim", self.claim, essential=True))
