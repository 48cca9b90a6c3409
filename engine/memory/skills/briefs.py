"""What each role is shown. The reviewer has the skill itself, and not its writer's reasons."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from engine.agents.brief import Brief, Passages, listed
from engine.memory.skills import replies
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import paragraphs, term, tr
from vault.markdown import bullets, contained, literal


@dataclass(frozen=True)
class DraftBrief(Brief[replies.Draft]):
    task, shape = "draft", replies.Draft

    material: Passages
    existing: Passages
    earlier: str = ""
    to_mend: Sequence[str] = ()

    @property
    def role(self) -> str:
        return "planner"

    def passages(self) -> Iterator[Passage]:
        yield from self.material
        yield from self.existing
        yield Passage("your_last_draft", self.earlier, essential=True)
        yield Passage("to_mend", listed(self.to_mend), essential=True)

    def markdown(self, reply: replies.Draft) -> str:
        return paragraphs(contained(reply.report), bullets(map(literal, reply.steps)))


@dataclass(frozen=True)
class CritiqueBrief(Brief[replies.Critique]):
    task, shape = "critique", replies.Critique

    material: Passages
    skill: str

    @property
    def role(self) -> str:
        return "reviewer"

    def passages(self) -> Iterator[Passage]:
        yield from self.material
        yield Passage("skill_under_review", self.skill, essential=True)

    def markdown(self, reply: replies.Critique) -> str:
        flaws = (f"{term(flaw.severity)}: {literal(flaw.problem)}" for flaw in reply.flaws)
        return paragraphs(contained(reply.report), bullets(flaws))


@dataclass(frozen=True)
class TrialBrief(Brief[replies.Trial]):
    """The router's own model, with what it will have in a real turn and no hint of the answer."""

    task, shape = "trial", replies.Trial

    description: str
    message: str

    def passages(self) -> Iterator[Passage]:
        yield Passage("skill_description", self.description, essential=True)
        yield Passage("their_message", self.message, essential=True)

    def headline(self, reply: replies.Trial) -> str:
        if reply.applies:
            return tr("Would use it for “{message}”", message=self.message)
        return tr("Would not use it for “{message}”", message=self.message)
