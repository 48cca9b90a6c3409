from typing import Annotated, Literal

from msgspec import Meta, Struct

from engine.agents.reply import UP_TO_THREE, Label, Line, Reply

MAX_STEPS = 12


class Result(Reply, frozen=True):
    report: str
    headline: Line


class Work(Reply, frozen=True):
    report: str
    stuck: bool
    needs: str = ""  # from a person, before it could be done


class Speech(Reply, frozen=True):
    report: str
    remember: str = ""


class Floor(Reply, frozen=True):
    speaker: str
    interjectors: Annotated[tuple[str, ...], Meta(extra_json_schema={"maxItems": 2})] = ()


class Vote(Struct, frozen=True, kw_only=True):
    vote: Literal["for", "against", "abstain"]
    confidence: Annotated[float, Meta(ge=0, le=1)] = 0
    rationale: str = ""
    blocking_issue: str = ""


class Ballot(Reply, frozen=True):
    report: str
    rationale: Line
    blocking_issue: str
    vote: Literal["for", "against", "abstain"]
    confidence: Annotated[float, Meta(ge=0, le=1)]


class Outcome(Reply, frozen=True):
    report: str
    decisions: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    accepted_bets: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    rejected_bets: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    owner_actions: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    open_questions: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    strongest_objection: str = ""


class Step(Struct, frozen=True):
    name: Label
    kind: Literal["prompt", "job", "command", "manual"]
    text: str
    after: tuple[int, ...]

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise ValueError("a step's text is empty")


class Draft(Reply, frozen=True):
    title: Label
    steps: Annotated[tuple[Step, ...], Meta(min_length=1, max_length=MAX_STEPS)]
