"""The runs of convoys and personas. Reading a journal imports this, so it imports no handler."""

from msgspec import Struct

from engine.runs.kinds import RunKind
from engine.runs.requests import Request, UserRequest
from engine.runs.stages import DIALOGUE, PROPOSE, Stage
from engine.workspace.text import one_line


class Goal(UserRequest, frozen=True, kw_only=True, tag="goal"):
    """`text` is what a convoy should achieve."""


class TaskResult(Struct, frozen=True):
    task: str
    asked: str
    result: str
    path: str | None = None  # the note that the result was taken from
    agent: str = ""
    part: str = ""
    run: str = ""  # if a model gave the result


class Letter(Struct, frozen=True):
    """Mail, as a persona is given it."""

    delivery: int
    to: str
    text: str
    origins: tuple[str, ...] = ()


class PromptTask(Request, frozen=True, kw_only=True, tag="task"):
    """A convoy's prompt task. `source` is the note that the convoy was made from."""

    task: str
    text: str
    goal: str
    source: str | None = None
    findings: tuple[TaskResult, ...] = ()
    agent: str = ""  # the persona that does it
    part: str = ""  # what it is in a debate or a team, if it is not a plain task
    letters: tuple[Letter, ...] = ()
    origins: tuple[str, ...] = ()  # of `text`, if it is mail

    @property
    def title(self) -> str:
        return one_line(f"{self.task}: {self.text}", 80)


class RoomLine(Struct, frozen=True):
    by: str  # a persona's id, or nobody for the user
    text: str
    run: str = ""


class Room(UserRequest, frozen=True, kw_only=True, tag="room"):
    """A message to the personas. With no `speakers`, a model picks them from those `seated`."""

    seated: tuple[str, ...]
    speakers: tuple[str, ...] = ()
    history: tuple[RoomLine, ...] = ()
    letters: tuple[Letter, ...] = ()


DRAFT, ERRAND = Stage("draft"), Stage("errand")
_THEIR_MODELS = "engine.convoys.agents.personas:with_their_models"

GOAL = RunKind(
    "goal",
    Goal,
    "engine.convoys.agents.drafting:draft_convoy",
    stages=(DRAFT, PROPOSE),
    monitored=False,
)
TASK = RunKind(
    "task",
    PromptTask,
    "engine.convoys.agents.task:run_prompt_task",
    stages=(ERRAND,),
    adapts_workspace=_THEIR_MODELS,
)
ROOM = RunKind(
    "room",
    Room,
    "engine.convoys.agents.room:hold_room",
    stages=(DIALOGUE,),
    adapts_workspace=_THEIR_MODELS,
    monitored=False,
    in_conversations=False,
    several_voices=True,
)


NAME_CHARS = 60
