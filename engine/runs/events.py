"""Events: frozen facts in the past tense. Their JSON is the journal and the `--json` output.

Stored journals and other people's scripts both read these, so a field is never renamed or removed.
"""

import re
import time
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct, field
from msgspec.structs import force_setattr

from engine.runs.requests import REQUESTS, Request
from engine.runs.stages import Domain

FORMAT = 1

if TYPE_CHECKING:
    _AnyRequest = Request
else:
    _AnyRequest = Any  # decoded as plain JSON, and then by its tag

Outcome = Literal["completed", "incomplete", "failed", "cancelled"]


Models = dict[str, tuple[str, ...]]


def _snake_case(name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower()


class _Event(Struct, frozen=True, kw_only=True, tag_field="kind", tag=_snake_case):
    at: float = field(default_factory=time.time)


class RunStarted(_Event, frozen=True, kw_only=True):
    format: int = FORMAT
    run_id: str
    request: _AnyRequest
    model: str | None
    theme: str
    roles: Models = {}  # chosen in the console, over those of the settings
    conversation: str = "earlier"  # the id of its first run
    locality: str = ""

    def __post_init__(self) -> None:
        force_setattr(self, "request", REQUESTS.restore(self.request))


class RunResumed(_Event, frozen=True, kw_only=True):
    model: str | None
    only: tuple[Domain, ...] = ()  # ask these again, and no other domain
    roles: Models = {}


class StageEntered(_Event, frozen=True, kw_only=True):
    stage: str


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


class ModelThought(_Event, frozen=True, kw_only=True):
    """What a model that speaks to the user showed of its thinking."""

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
    proposal: str = ""  # the id of the one that it made
    files: tuple[str, ...] = ()  # that it attached, from the vault's root or the disk's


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
    | ModelThought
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
