"""What each role of a deliberation gives back."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from engine.agents.reply import (
    BY_CODE,
    ONE_TO_SIX,
    ONE_TO_THREE,
    UP_TO_THREE,
    Answer,
    Label,
    Line,
    Prose,
    Quote,
    Reply,
    Short,
)
from engine.cabinet.deliberation.catalogue import ScenarioId
from engine.runs.stages import Domain

MIN_REPORT = 10  # characters; anything shorter is a placeholder

Score = Literal[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]


class Triage(Reply, frozen=True):
    route: Literal["answer", "express", "deliberate"]
    reason: Line
    domains: Annotated[tuple[Domain, ...], ONE_TO_THREE]
    report: Answer
    offer_strategist: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.route == "express" and not self.domains:
            raise ValueError("an express analysis names no domain")


class Question(Reply, frozen=True):
    report: Short
    one_more: bool = False


class Framing(Reply, frozen=True):
    subject: Label
    scenario: ScenarioId
    background: Short
    need: Line


class Dimension(Struct, frozen=True):
    name: Label
    domain: Domain
    task: Line
    criterion: Line
    part: Literal["lead", "support"] = "lead"


class Plan(Reply, frozen=True):
    report: Short
    dimensions: Annotated[tuple[Dimension, ...], ONE_TO_SIX]
    reasoning: Line = ""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not self.dimensions:
            raise ValueError("the plan has no dimensions")


class Regret(Struct, frozen=True):
    ten_minutes: Line
    ten_months: Line
    ten_years: Line


class Objection(Struct, frozen=True):
    dimension: Label
    problem: Line
    direction: Line
    missing: Line


class Review(Reply, frozen=True, kw_only=True):
    report: Prose
    regret: Regret
    failure_points: Annotated[tuple[Line, ...], ONE_TO_THREE] = ()
    reasoning: Line = ""
    verdict: Literal["approved", "conditional", "veto"]
    conditions: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    objection: Objection | None = None

    @property
    def grounds(self) -> Objection:
        """A veto's four parts. One that came without them still stands, on its report."""
        return self.objection or Objection("the plan", self.report, "", "")


class Finding(Struct, frozen=True, kw_only=True):
    note: Quote = ""  # once checked: the path where the quotation stands, or none for their words
    quote: Quote = ""
    text: Line
    # Asked apart from the level, or a small model calls every important fact a "must".
    side: Literal["for", "against"] = "against"
    level: Literal["must", "should", "could"]
    # "verified" if its quotation and figures were all sent. "" if it quotes nothing.
    check: Annotated[Literal["", "verified", "misquoted", "doubtful"], BY_CODE] = ""

    @property
    def kind(self) -> str:
        return "strength" if self.side == "for" else self.level


class Action(Struct, frozen=True):
    action: Line
    deadline: Label


Missing = Annotated[tuple[Line, ...], UP_TO_THREE]
Given = Annotated[int, BY_CODE]  # the model's own score, if code has lowered it


class DomainReport(Reply, frozen=True, kw_only=True):
    findings: Annotated[tuple[Finding, ...], UP_TO_THREE] = ()
    missing: Missing = ()
    report: Prose
    actions: Annotated[tuple[Action, ...], UP_TO_THREE] = ()
    reasoning: Line = ""
    headline: Line = ""
    too_little_known: bool = False  # code sets it too, if none of its findings is borne out
    cap_applies: bool = False
    score: Score
    given: Given = 0

    def __post_init__(self) -> None:
        if len(self.report.strip()) < MIN_REPORT:
            raise ValueError("there is a score but no report")

    @property
    def must_fix(self) -> bool:
        return any(each.kind == "must" for each in self.findings)


class Rescore(Reply, frozen=True, kw_only=True):
    report: Prose
    moved_by: Line
    must_fix: bool = False
    too_little_known: bool = False
    cap_applies: bool = False
    score: Score
    given: Given = 0


class Mark(Struct, frozen=True, kw_only=True):
    why: Line
    must_fix: bool = False
    too_little_known: bool = False
    cap_applies: bool = False
    score: Score
    given: Given = 0


class Weighing(Reply, frozen=True, kw_only=True):
    """A field for each option, because not every server holds a list to its length."""

    report: Prose
    missing: Missing = ()
    option_a: Mark
    option_b: Mark

    @property
    def marks(self) -> tuple[Mark, ...]:
        return tuple(getattr(self, name) for name in self.options())

    @classmethod
    def options(cls) -> list[str]:
        return [name for name in cls.__struct_fields__ if name.startswith("option_")]

    def mapped(self, change: Callable[[Mark], Mark]) -> Self:
        return replace(self, **dict(zip(self.options(), map(change, self.marks), strict=True)))


class WeighingOfThree(Weighing, frozen=True, kw_only=True):
    option_c: Mark


class Opinion(Reply, frozen=True):
    report: Prose
    headline: Line = ""


class Statement(Reply, frozen=True):
    report: Short


class Synthesis(Reply, frozen=True):
    report: Prose


class WarningSign(Struct, frozen=True):
    sign: Line
    by: Label
    cash_below: int
    probability: Literal[5, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95]


class FinalReview(Reply, frozen=True):
    report: Prose
    conclusion: Line
    says_go: bool = False
    would_change: Line = ""
    actions: Annotated[tuple[Action, ...], ONE_TO_THREE] = ()
    tripwires: Annotated[tuple[WarningSign, ...], UP_TO_THREE] = ()
    challenged_values: Annotated[tuple[Label, ...], UP_TO_THREE] = ()
    irreconcilable: bool = False


class Ruling(Reply, frozen=True):
    disagreement: Line
    agreement: Line
    best_point_for: Line
    best_point_against: Line
    report: Short
    recommendation: Line


class Audit(Reply, frozen=True):
    report: Prose
    improvement: Line


class ValueMark(Struct, frozen=True):
    value: Label
    effect: Literal["support", "challenge", "neutral"]


class Advice(Reply, frozen=True):
    report: Prose
    values: Annotated[tuple[ValueMark, ...], Meta(extra_json_schema={"maxItems": 12})] = ()
    patterns: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    headline: Line = ""
