"""What the compiler's model is shown. It has no tools: it returns pages, and code files them."""

from collections.abc import Iterable
from dataclasses import dataclass

from engine.agents.brief import Brief, Passages, R
from engine.memory.pages.knowledge import replies
from engine.workspace.guards.prompt import Passage


@dataclass(frozen=True)
class _Filing(Brief[R]):
    material: Passages
    role = "archiver"

    def passages(self) -> Iterable[Passage]:
        return self.material


class CompileBrief(_Filing[replies.Pages]):
    task, shape = "compile", replies.Pages


class IdentityBrief(_Filing[replies.Identity]):
    task, shape = "identity", replies.Identity
