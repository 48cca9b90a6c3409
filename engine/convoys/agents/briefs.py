"""Briefs and replies for tasks and personas.

A persona sees only its own identity, memory and mail.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from engine.agents.brief import Brief, Passages
from engine.agents.reply import UP_TO_THREE, Label, Line, Reply
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import paragraphs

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


R = TypeVar("R", bound=Reply)

_IN_CHARACTER = (
    "You are the persona described under `persona`. Keep to its outlook and its voice. "
    "`your_memory` and `your_mail` are yours alone, so use what bears on this."
)
# What a persona or a clerk is to do, by the task's part.
AIMS = {
    "agenda": "Turn their question into one motion that can be voted for or against, and open with "
    "it. Then list the two to four points on which it turns. Take no side.",
    "proposal": "You are in a debate on the motion in the agenda. Say what you would do, and why.",
    "cross-talk": "You are in a debate. Answer the others by name: dispute their weakest claim, "
    "and concede what you should. Add to what you said before, without repeating it.",
    "review": "Attack the positions in this debate, most of all where they agree. Name what would "
    "have to be true for each to work, and what nobody has examined. Take no side.",
    "letter": "Answer the message under `task`, which was mailed to you.",
    "summary": "Your team's work has ended. From the results given, tell them what it came to, "
    "and what was not done.",
}


@dataclass(frozen=True, slots=True)
class Mind:
    """Who answers. By default it is nobody in particular."""

    role: str = "execution"
    name: str = ""
    own: Passages = ()


@dataclass(frozen=True)
class _TaskBrief(Brief[R]):
    mind: Mind
    material: Passages
    caveat: str = ""  # for the user, under the result
    aim: str = ""

    @property
    def role(self) -> str:
        return self.mind.role

    @property
    def name(self) -> str:
        return self.mind.name

    def blanks(self) -> Mapping[str, object]:
        return {"who": f"{_IN_CHARACTER} " if self.name else "", "aim": self.aim}

    def passages(self) -> Iterable[Passage]:
        return (*self.mind.own, *self.material)

    def markdown(self, reply: R) -> str:
        return paragraphs(super().markdown(reply), self.caveat)


class ErrandBrief(_TaskBrief[Result]):
    task, shape = "errand", Result


class PartBrief(_TaskBrief[Result]):
    task, shape = "part", Result


class WorkBrief(_TaskBrief[Work]):
    task, shape = "work", Work


class PersonaSpeechBrief(_TaskBrief[Speech]):
    task, shape = "speech", Speech


class FloorBrief(_TaskBrief[Floor]):
    task, shape = "floor", Floor

    def markdown(self, reply: Floor) -> str:
        return ""


class BallotBrief(_TaskBrief[Ballot]):
    task, shape = "ballot", Ballot

    def markdown(self, reply: Ballot) -> str:
        """The vote goes last, as data: a result is text, and the tally reads it from there."""
        vote = msgspec.convert(reply, Vote, from_attributes=True)
        return paragraphs(
            super().markdown(reply), f"```\n{msgspec.json.encode(vote).decode()}\n```"
        )


class OutcomeBrief(_TaskBrief[Outcome]):
    task, shape = "outcome", Outcome


@dataclass(frozen=True)
class PlanDraftBrief(Brief[Draft]):
    task, shape, role = "draft", Draft, "dispatcher"
    goal: str
    jobs: Passages

    def blanks(self) -> Mapping[str, object]:
        return {"most": MAX_STEPS}

    def passages(self) -> Iterable[Passage]:
        return (*self.jobs, Passage("goal", self.goal, essential=True))

    def headline(self, reply: Draft) -> str:
        return reply.title
