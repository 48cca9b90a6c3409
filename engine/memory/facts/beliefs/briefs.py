"""What each model of reflection and consolidation is shown. None is given a tool."""

from collections.abc import Awaitable, Iterable
from dataclasses import dataclass
from typing import Protocol

from engine.agents.brief import Brief, Passages, R
from engine.memory.facts.beliefs import replies
from engine.workspace.guards.prompt import Passage


class Asker(Protocol):
    def __call__(self, brief: Brief[R], /) -> Awaitable[R]: ...


@dataclass(frozen=True)
class _Shown(Brief[R]):
    material: Passages

    def passages(self) -> Iterable[Passage]:
        return self.material


class NoticeBrief(_Shown[replies.Noticing]):
    task, shape, role = "notice", replies.Noticing, "retrospective"


class BeliefWeighBrief(_Shown[replies.Weighing]):
    task, shape, role = "weigh", replies.Weighing, "auditor"


class DistilBrief(_Shown[replies.Distilling]):
    task, shape, role = "distil", replies.Distilling, "archiver"


class MergeBrief(_Shown[replies.Merging]):
    task, shape, role = "merge", replies.Merging, "archiver"
