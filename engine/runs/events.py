"""Events: frozen facts in the past tense. Their JSON is the journal and the `--json` output.

Stored journals and other people's scripts both read these, so a field is never renamed or removed.
"""

import re
import time
from sys import intern
from typing import Any, Literal

from msgspec import Struct, field
from msgspec.structs import force_setattr

from engine.runs.stages import Domain, Stage

FORMAT = 1

Outcome = Literal["completed", "incomplete", "failed", "cancelled"]
Mode = Literal["one-on-one", "roundtable", "debate"]
Period = Literal["day", "week", "month", "quarter", "year"]


class Turn(Struct, frozen=True):
    said: str
    answered: str
    sources: tuple[str, ...] = ()  # the notes that the answer drew on
    locality: str = ""
    at: float = 0
    run: str = ""

    def __post_init__(self) -> None:
        # Each later run of a conversation repeats this turn, and a console holds them all.
        for name in ("said", "answered"):
            force_setattr(self, name, intern(getattr(self, name)))


class Carried(Struct, frozen=True):
    """A handoff, as its own conversation goes on from it."""

    text: str
    sources: tuple[str, ...] = ()
    locality: str = ""
    run: str = ""  # that wrote it


class Said(Struct, frozen=True, kw_only=True):
    """A request in the user's own words, which takes a model."""

    text: str


class Ask(Said, frozen=True, kw_only=True, tag="ask"):
    """A message for the cabinet."""

    context: str = ""
    project: str | None = None
    decide: bool = False  # go to a full deliberation without triage
    council: bool = False  # convene the council even if the scores agree
    clarify: bool = False  # somebody is there to answer questions
    sample: bool = False
    history: tuple[Turn, ...] = ()
    quick: bool = False  # an express analysis, whatever triage would say
    options: tuple[str, ...] = ()  # to be compared
    about: str | None = None  # the saved report that it may be asking about
    relayed: bool = False  # a program or a model wrote it, so nothing is learned about the user
    pasted: bool = False  # some of it was, and may be anybody's words
    handoff: Carried | None = None  # what stands for the turns before `history`
    left_out: int = 0  # turns that are in neither, for want of room


class WhatIf(Said, frozen=True, kw_only=True, tag="what-if"):
    """`text` is the fact that has changed since the deliberation `base`."""

    base: str


class Counsel(Said, frozen=True, kw_only=True, tag="strategist"):
    """`text` is the topic. The strategist suggests whatever is not given."""

    thinkers: tuple[str, ...] = ()
    mode: Mode | None = None
    keep_open: bool = False  # somebody is there to answer each round


class Research(Said, frozen=True, kw_only=True, tag="research"):
    """`text` is the topic."""

    deep: bool = False
    bias_check: bool = True
    citations: bool = True


class MakeSkill(Said, frozen=True, kw_only=True, tag="skill"):
    """`text` says what it should do."""

    document: str = ""  # the absolute path of one that describes the method
    name: str = ""


class LearnSkill(Struct, frozen=True, tag="learn-skill"):
    turn: str  # the run to draft it from


class Goal(Said, frozen=True, kw_only=True, tag="goal"):
    """`text` is what a convoy should achieve."""


class Finding(Struct, frozen=True):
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


class Errand(Struct, frozen=True, kw_only=True, tag="task"):
    """A convoy's prompt task. `source` is the note that the convoy was made from."""

    task: str
    text: str
    goal: str
    source: str | None = None
    findings: tuple[Finding, ...] = ()
    agent: str = ""  # the persona that does it
    part: str = ""  # what it is in a debate or a team, if it is not a plain task
    letters: tuple[Letter, ...] = ()
    origins: tuple[str, ...] = ()  # of `text`, if it is mail


class Heard(Struct, frozen=True):
    by: str  # a persona's id, or nobody for the user
    text: str
    run: str = ""


class Room(Said, frozen=True, kw_only=True, tag="room"):
    """A message to the personas. With no `speakers`, a model picks them from those `seated`."""

    seated: tuple[str, ...]
    speakers: tuple[str, ...] = ()
    history: tuple[Heard, ...] = ()
    letters: tuple[Letter, ...] = ()


class Upkeep(Struct, frozen=True, tag="upkeep"):
    jobs: tuple[str, ...]


class ProcessInbox(Struct, frozen=True, tag="inbox"):
    pass


class CheckAnchors(Struct, frozen=True, tag="anchor-checks"):
    all: bool = False  # and not only those that a new model has yet to pass


class Close(Struct, frozen=True, tag="close"):
    session: str
    runs: tuple[str, ...]  # oldest first


class Summarise(Struct, frozen=True, tag="summary"):
    runs: tuple[str, ...]  # oldest first
    automatic: bool = False


class HandOff(Struct, frozen=True, tag="handoff"):
    runs: tuple[str, ...]  # oldest first
    previous: Carried | None = None
    room: int | None = None  # tokens, if a turn has shown how many the model takes
    automatic: bool = False


class Debrief(Struct, frozen=True, tag="coding"):
    """A coding agent's session, from byte `start` of its transcript to byte `end`."""

    session: str
    project: str
    transcript: str
    start: int
    end: int
    recalled: tuple[str, ...] = ()  # the notes that the hook has quoted to the agent


class LookBack(Struct, frozen=True, tag="review"):
    period: Period


Request = (
    Ask
    | WhatIf
    | Counsel
    | Research
    | MakeSkill
    | LearnSkill
    | Upkeep
    | ProcessInbox
    | Close
    | LookBack
    | Summarise
    | HandOff
    | Debrief
    | CheckAnchors
    | Goal
    | Errand
    | Room
)
Models = dict[str, tuple[str, ...]]


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


class _Event(Struct, frozen=True, kw_only=True, tag_field="kind", tag=_snake_case):
    at: float = field(default_factory=time.time)


class RunStarted(_Event, frozen=True, kw_only=True):
    format: int = FORMAT
    run_id: str
    request: Request
    model: str | None
    theme: str
    roles: Models = {}  # chosen in the console, over those of the settings
    conversation: str = "earlier"  # the id of its first run
    locality: str = ""


class RunResumed(_Event, frozen=True, kw_only=True):
    model: str | None
    only: tuple[Domain, ...] = ()  # ask these again, and no other domain
    roles: Models = {}


class StageEntered(_Event, frozen=True, kw_only=True):
    stage: Stage


class StepQueued(_Event, frozen=True, kw_only=True):
    """A step is one agent's turn or one job."""

    step: str
    role: str
    name: str = ""  # shown in place of the role's title


class StepStarted(_Event, frozen=True, kw_only=True):
    step: str


class TextStreamed(_Event, frozen=True, kw_only=True):
    """More of a step's text. It is unchecked, and is replaced when the step ends."""

    step: str
    text: str


class StepProgressed(_Event, frozen=True, kw_only=True):
    step: str
    done: int
    total: int


class StepRetrying(_Event, frozen=True, kw_only=True):
    step: str
    reason: str
    wait: float


class TokensSpent(_Event, frozen=True, kw_only=True):
    """One request. None means that the provider did not say, or that no price is known."""

    step: str
    role: str
    model: str
    input: int | None
    output: int | None
    cost: float | None
    cached: int = 0  # of the input
    room: int | None = None  # for input, in that model


class CostEstimated(_Event, frozen=True, kw_only=True):
    calls: tuple[int, int]
    low: float | None
    high: float | None
    words: str
    notes: dict[str, tuple[str, ...]] = {}  # from `--estimate`: what each domain would be shown


class ModelFellBack(_Event, frozen=True, kw_only=True):
    step: str
    model: str
    to: str
    reason: str


class ToolUsed(_Event, frozen=True, kw_only=True):
    step: str
    tool: str
    told: str = ""  # in a line, for the user
    paths: tuple[str, ...] = ()  # the notes that the model was shown
    extracts: tuple[str, ...] = ()  # of each of them, where a resumed run must be shown the same
    failed: bool = False


class StepFinished(_Event, frozen=True, kw_only=True):
    step: str
    headline: str
    text: str  # Markdown, for a person
    reply: Any = None  # as the model gave it, for a resumed run
    path: str | None = None


class StepFailed(_Event, frozen=True, kw_only=True):
    step: str
    reason: str
    hint: str


class QuestionAsked(_Event, frozen=True, kw_only=True):
    """The run stops here, holding nothing, until the user answers."""

    step: str
    question: str


class QuestionAnswered(_Event, frozen=True, kw_only=True):
    answer: str  # empty when the user chose to go on without more questions


class PlanVetoed(_Event, frozen=True, kw_only=True):
    round: int
    problem: str
    direction: str


class DomainScored(_Event, frozen=True, kw_only=True):
    """One domain finished its report. Others may still be working."""

    domain: Domain
    score: int
    report: str


class DomainFailed(_Event, frozen=True, kw_only=True):
    domain: Domain
    reason: str


class CouncilConvened(_Event, frozen=True, kw_only=True):
    reason: str
    domains: tuple[Domain, ...]


class ReportSaved(_Event, frozen=True, kw_only=True):
    path: str
    digest: str
    composite: float | None
    rating: str  # the composite, or why there is none, in words
    summary: str  # Markdown
    role: str = "report"  # under whose title the summary is shown
    verdict: str = ""  # Markdown: a page, where the summary is only its first lines


class RunFinished(_Event, frozen=True, kw_only=True):
    run_id: str
    status: Outcome
    composite: float | None = None
    scored: int = 0
    of: int = 0
    path: str | None = None
    reason: str = ""
    hint: str = ""


Event = (
    RunStarted
    | RunResumed
    | StageEntered
    | StepQueued
    | StepStarted
    | TextStreamed
    | StepProgressed
    | StepRetrying
    | TokensSpent
    | CostEstimated
    | ModelFellBack
    | ToolUsed
    | StepFinished
    | StepFailed
    | QuestionAsked
    | QuestionAnswered
    | PlanVetoed
    | DomainScored
    | DomainFailed
    | CouncilConvened
    | ReportSaved
    | RunFinished
)
