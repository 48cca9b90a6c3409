"""The judge sees the claim and its evidence, and nothing of the proposer's reasons."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.agents.brief import Brief, Passages
from engine.memory.facts.amendments.replies import Judgement
from engine.workspace.guards.prompt import Passage


@dataclass(frozen=True)
class AmendmentJudgeBrief(Brief[Judgement]):
    task, shape, role = "judge", Judgement, "auditor"
    claim: str
    evidence: Passages

    def passages(self) -> Iterable[Passage]:
        return (*self.evidence, Passage("claim", self.claim, essential=True))
