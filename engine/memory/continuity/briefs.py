"""What is shown to whoever writes a summary, a handoff, a heartbeat or a look back."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from engine.agents.brief import Brief, Passages, R
from engine.memory.continuity.replies import Handoff, Pulse, Reflection, Summary
from engine.workspace.guards.prompt import Passage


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
