"""What each job shows its model, and gets back. None is given a tool."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from msgspec import Meta, Struct

from engine.agents.brief import Brief, Passages
from engine.agents.reply import ONE_TO_THREE, Answer, Line, Prose, Reply
from engine.workspace.guards.prompt import Passage

_UP_TO_SIX = Meta(extra_json_schema={"maxItems": 6})


class Remark(Struct, frozen=True):
    paths: Annotated[tuple[str, ...], ONE_TO_THREE]
    summary: Line
    action: Line


class Overlaps(Reply, frozen=True):
    duplicates: Annotated[tuple[Remark, ...], _UP_TO_SIX] = ()


class Reflection(Reply, frozen=True):
    report: Prose
    contradictions: Annotated[tuple[Remark, ...], _UP_TO_SIX] = ()
    regrets: Annotated[tuple[Remark, ...], _UP_TO_SIX] = ()


class Written(Reply, frozen=True):
    report: Answer
    headline: Line = ""


R = TypeVar("R", bound=Reply)


@dataclass(frozen=True)
class _Shown(Brief[R]):
    material: Passages

    def passages(self) -> Iterable[Passage]:
        return self.material


class OverlapBrief(_Shown[Overlaps]):
    task, shape, role = "overlaps", Overlaps, "auditor"


class MonthBrief(_Shown[Reflection]):
    task, shape, role = "month", Reflection, "advisor"


class OwnJobBrief(_Shown[Written]):
    task, shape, role = "own_job", Written, "retrospective"
