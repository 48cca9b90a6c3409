"""Memory's kinds of run. Reading a journal imports this, so it imports no handler."""

from typing import Literal

from engine.runs.kinds import RunKind
from engine.runs.requests import CarriedHandoff, Request, UserRequest
from engine.runs.stages import PROPOSE, Stage
from engine.workspace.text import tr

Period = Literal["day", "week", "month", "quarter", "year"]


class MakeSkill(UserRequest, frozen=True, kw_only=True, tag="skill"):
    """`text` says what it should do."""

    document: str = ""  # the absolute path of one that describes the method
    name: str = ""


class LearnSkill(Request, frozen=True, tag="learn-skill"):
    turn: str  # the run to draft it from

    @property
    def title(self) -> str:
        return tr("Draft a skill from the last turn")


class Summarise(Request, frozen=True, tag="summary"):
    runs: tuple[str, ...]  # oldest first
    automatic: bool = False

    @property
    def title(self) -> str:
        return tr("Summary for the daily log")

    @property
    def is_unasked(self) -> bool:
        return self.automatic


class HandOff(Request, frozen=True, tag="handoff"):
    runs: tuple[str, ...]  # oldest first
    previous: CarriedHandoff | None = None
    room: int | None = None  # tokens, if a turn has shown how many the model takes
    automatic: bool = False

    @property
    def title(self) -> str:
        return tr("Handoff")

    @property
    def is_unasked(self) -> bool:
        return self.automatic


class CodingSessionLog(Request, frozen=True, tag="coding"):
    """A coding agent's session, from byte `start` of its transcript to byte `end`."""

    session: str
    project: str
    transcript: str
    start: int
    end: int
    recalled: tuple[str, ...] = ()  # the notes that the hook has quoted to the agent

    @property
    def title(self) -> str:
        return tr("Coding session in {project}", project=self.project)

    @property
    def is_unasked(self) -> bool:
        return True


SKILL, CARRY = Stage("skill"), Stage("carry")

MAKE_SKILL = RunKind(
    "skill", MakeSkill, "engine.memory.skills.making:make_skill", stages=(SKILL, PROPOSE)
)
LEARN_SKILL = RunKind(
    "learn-skill", LearnSkill, "engine.memory.skills.making:learn_skill", stages=(SKILL, PROPOSE)
)
SUMMARY = RunKind(
    "summary", Summarise, "engine.memory.continuity.summaries:summarise", stages=(CARRY,)
)
HANDOFF = RunKind("handoff", HandOff, "engine.memory.continuity.handoff:hand_off", stages=(CARRY,))
CODING_LOG = RunKind(
    "coding",
    CodingSessionLog,
    "engine.memory.continuity.coding_log:log_coding_session",
    stages=(CARRY,),
)
