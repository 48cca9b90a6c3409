"""Briefs and replies for a skill's writer, its reviewer and its trial."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta, Struct

from engine.agents.brief import Brief, Passages
from engine.agents.reply import ONE_TO_SIX, ONE_TO_THREE, UP_TO_THREE, Label, Line, Reply, Short
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import paragraphs, term, tr
from vault.markdown import bullets, contained, literal

Lines = Annotated[tuple[Line, ...], ONE_TO_THREE]


class Draft(Reply, frozen=True):
    report: Short
    name: Label = ""
    purpose: Line = ""
    use_when: Line = ""
    not_when: Line = ""
    inputs: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    steps: Annotated[tuple[Line, ...], Meta(extra_json_schema={"minItems": 1, "maxItems": 12})] = ()
    output: Line = ""
    degraded: Lines = ()
    prohibitions: Annotated[tuple[Line, ...], ONE_TO_SIX] = ()
    matching: Line = ""
    not_matching: Line = ""
    covered_by: Annotated[str, Meta(extra_json_schema={"maxLength": 60})] = ""


class Flaw(Struct, frozen=True):
    problem: Line
    severity: Literal["low", "medium", "high"]


class Critique(Reply, frozen=True):
    report: Short
    flaws: Annotated[tuple[Flaw, ...], Meta(extra_json_schema={"maxItems": 6})] = ()


class Trial(Reply, frozen=True):
    report: Line
    applies: bool


@dataclass(frozen=True)
class DraftBrief(Brief[Draft]):
    task, shape = "draft", Draft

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
        yield Passage("to_mend", bullets(self.to_mend), essential=True)

    def markdown(self, reply: Draft) -> str:
        return paragraphs(contained(reply.report), bullets(map(literal, reply.steps)))


@dataclass(frozen=True)
class CritiqueBrief(Brief[Critique]):
    task, shape = "critique", Critique

    material: Passages
    skill: str

    @property
    def role(self) -> str:
        return "reviewer"

    def passages(self) -> Iterator[Passage]:
        yield from self.material
        yield Passage("skill_under_review", self.skill, essential=True)

    def markdown(self, reply: Critique) -> str:
        flaws = (f"{term(flaw.severity)}: {literal(flaw.problem)}" for flaw in reply.flaws)
        return paragraphs(contained(reply.report), bullets(flaws))


@dataclass(frozen=True)
class TrialBrief(Brief[Trial]):
    """The router's own model, with what it will have in a real turn and no hint of the answer."""

    task, shape = "trial", Trial

    description: str
    message: str

    def passages(self) -> Iterator[Passage]:
        yield Passage("skill_description", self.description, essential=True)
        yield Passage("their_message", self.message, essential=True)

    def headline(self, reply: Trial) -> str:
        if reply.applies:
            return tr("Would use it for “{message}”", message=self.message)
        return tr("Would not use it for “{message}”", message=self.message)
