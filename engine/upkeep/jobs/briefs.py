"""What each job shows its model. None is given a tool."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeVar

from engine.agents.brief import Brief, Passages
from engine.agents.reply import Reply
from engine.upkeep.jobs import replies
from engine.workspace.guards.prompt import Passage

R = TypeVar("R", bound=Reply)


@dataclass(frozen=True)
class _Shown(Brief[R]):
    material: Passages

    def passages(self) -> Iterable[Passage]:
        return self.material


class OverlapBrief(_Shown[replies.Overlaps]):
    task, shape, role = "overlaps", replies.Overlaps, "auditor"


class MonthBrief(_Shown[replies.Reflection]):
    task, shape, role = "month", replies.Reflection, "advisor"


class OwnJobBrief(_Shown[replies.Written]):
    task, shape, role = "own_job", replies.Written, "retrospective"
