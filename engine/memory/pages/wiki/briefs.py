"""What the archiver is shown at a close, and finds in the session."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.resources import files
from typing import Annotated, Literal

from msgspec import Meta, Struct

from engine.agents.brief import Brief, Passages
from engine.agents.reply import ONE_TO_SIX, UP_TO_THREE, Label, Line, Reply, Short
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, some, tr
from vault.markdown import bullets, literal

UP_TO_SIX = Meta(extra_json_schema={"maxItems": 6})

Kind = Literal["knowledge", "method", "decision", "lesson", "config"]
Permanence = Literal["fact", "skill", "identity", "transient"]


class Point(Struct, frozen=True):
    text: Line
    provenance: Literal["extracted", "inferred", "ambiguous"]


class Entry(Struct, frozen=True):
    kind: Kind
    domain: Label
    title: Line
    summary: Short
    points: Annotated[list[Point], ONE_TO_SIX]
    explanation: Annotated[list[Point], UP_TO_THREE]
    caveats: Annotated[list[Point], UP_TO_THREE]

    @property
    def text(self) -> str:
        points = (*self.points, *self.explanation, *self.caveats)
        return "\n".join([self.domain, self.title, self.summary, *(each.text for each in points)])


class Candidate(Struct, frozen=True):
    entry: Entry
    quotes: Annotated[list[Line], UP_TO_THREE]
    reusable: bool
    about_the_world: bool
    impersonal: bool
    fact_or_method: bool
    contradicts: str | None = None


class Candidates(Reply, frozen=True):
    candidates: Annotated[list[Candidate], UP_TO_THREE]


class Use(Struct, frozen=True):
    method: Label
    quote: Line
    helped: bool


class Method(Struct, frozen=True):
    name: Label
    steps: Annotated[list[Line], ONE_TO_SIX]
    applicable_when: Line
    not_applicable_when: Line
    domain: Label
    quotes: Annotated[list[Line], UP_TO_THREE]


class Concept(Struct, frozen=True):
    name: Label
    aliases: Annotated[list[Label], UP_TO_THREE]
    domain: Label
    permanence: Permanence


class Practice(Reply, frozen=True):
    methods_used: Annotated[list[Use], UP_TO_THREE]
    new_methods: Annotated[list[Method], UP_TO_THREE]
    concepts: Annotated[list[Concept], UP_TO_SIX]


def entry_rules() -> Mapping[str, object]:
    """The blank `$entry`, for any prompt that asks for a wiki entry."""
    rules = (
        files("engine.memory.pages.wiki").joinpath("prompts/entry.md").read_text(encoding="utf-8")
    )
    return {"entry": rules.strip()}


@dataclass(frozen=True)
class WikiBrief(Brief[Candidates]):
    task = "candidates"
    shape = Candidates
    role = "archiver"

    record: Passages
    wiki: Passages

    def blanks(self) -> Mapping[str, object]:
        return entry_rules()

    def shared(self) -> Iterable[Passage]:
        return self.record

    def passages(self) -> Iterable[Passage]:
        return self.wiki

    def headline(self, reply: Candidates) -> str:
        return counted(len(reply.candidates), "wiki candidate") if reply.candidates else ""

    def markdown(self, reply: Candidates) -> str:
        return bullets(literal(each.entry.title) for each in reply.candidates)


@dataclass(frozen=True)
class PracticeBrief(Brief[Practice]):
    task = "practice"
    shape = Practice
    role = "archiver"

    record: Passages
    methods: Passages

    def shared(self) -> Iterable[Passage]:
        return self.record

    def passages(self) -> Iterable[Passage]:
        return self.methods

    def headline(self, reply: Practice) -> str:
        methods, concepts = len(reply.methods_used) + len(reply.new_methods), len(reply.concepts)
        items = some(
            (methods, counted(methods, "method")), (concepts, counted(concepts, "concept"))
        )
        return items and tr("Suggested: {items}", items=items)

    def markdown(self, reply: Practice) -> str:
        used = [each.method for each in reply.methods_used]
        named = [each.name for each in reply.new_methods] + [each.name for each in reply.concepts]
        return bullets(map(literal, used + named))
