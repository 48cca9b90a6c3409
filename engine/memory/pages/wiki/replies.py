"""What the archiver finds in a session."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from engine.agents.reply import ONE_TO_SIX, UP_TO_THREE, Label, Line, Reply, Short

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
