"""A persona's brief holds its own identity, memory and mail, and of others only what they said."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import msgspec

from engine.agents.brief import Brief, Passages
from engine.agents.reply import Reply
from engine.convoys.agents import replies
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import paragraphs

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


class ErrandBrief(_TaskBrief[replies.Result]):
    task, shape = "errand", replies.Result


class PartBrief(_TaskBrief[replies.Result]):
    task, shape = "part", replies.Result


class WorkBrief(_TaskBrief[replies.Work]):
    task, shape = "work", replies.Work


class PersonaSpeechBrief(_TaskBrief[replies.Speech]):
    task, shape = "speech", replies.Speech


class FloorBrief(_TaskBrief[replies.Floor]):
    task, shape = "floor", replies.Floor

    def markdown(self, reply: replies.Floor) -> str:
        return ""


class BallotBrief(_TaskBrief[replies.Ballot]):
    task, shape = "ballot", replies.Ballot

    def markdown(self, reply: replies.Ballot) -> str:
        """The vote goes last, as data: a result is text, and the tally reads it from there."""
        vote = msgspec.convert(reply, replies.Vote, from_attributes=True)
        return paragraphs(
            super().markdown(reply), f"```\n{msgspec.json.encode(vote).decode()}\n```"
        )


class OutcomeBrief(_TaskBrief[replies.Outcome]):
    task, shape = "outcome", replies.Outcome


@dataclass(frozen=True)
class PlanDraftBrief(Brief[replies.Draft]):
    task, shape, role = "draft", replies.Draft, "dispatcher"
    goal: str
    jobs: Passages

    def blanks(self) -> Mapping[str, object]:
        return {"most": replies.MAX_STEPS}

    def passages(self) -> Iterable[Passage]:
        return (*self.jobs, Passage("goal", self.goal, essential=True))

    def headline(self, reply: replies.Draft) -> str:
        return reply.title
