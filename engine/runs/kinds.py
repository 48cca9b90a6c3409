"""A kind of run, as its feature declares it: the request, the stages and the code to run."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Literal

from engine.runs.requests import REQUESTS, Request
from engine.runs.stages import START, Stage

if TYPE_CHECKING:
    from engine.runs.state import Run

KINDS: dict[str, "RunKind"] = {}  # by name, as they are declared
_BY_REQUEST: dict[type[Request], "RunKind"] = {}


@dataclass(frozen=True, eq=False)
class RunKind:
    """Declaring one registers it. Functions are named as `module:function`, for the worker."""

    name: str  # as `runs list` shows it
    request: type[Request]
    handler: str  # async, given the cabinet and the request
    stages: tuple[Stage, ...]  # in order: each leads to the next
    _: KW_ONLY
    branches: tuple[tuple[Stage, ...], ...] = ()  # other ways on, each from one of `stages`
    # The scoreboard's headings, each with the stages that it covers.
    phases: Mapping[str, tuple[Stage, ...]] = field(default_factory=dict)
    expected: Mapping[Stage, int] = field(default_factory=dict)  # steps, for the progress bar
    total: Callable[["Run"], int] | None = None  # in place of `expected`
    # Where kinds share a request, the first one declared says which a run has turned out to be.
    becomes: Callable[["Run"], "RunKind"] | None = None
    adapts_workspace: str = ""  # given the workspace, it returns the one to run in
    # For a kind that files a record: which steps of each stage must be done, or it is a violation.
    needs_steps: Literal["all", "any"] | None = None
    author: str = ""  # the role that such a violation names
    cites_notes: bool = False  # [[links]] in its report are drawn as links
    monitored: bool = True  # listed in the Convoys pane, if it has several steps
    on_the_board: bool = False  # the scoreboard may show it, though the user did not say it
    in_conversations: bool = True  # what the user says in it is a turn of the chat
    several_voices: bool = False  # so each speech is printed with its speaker
    takes_replies: bool = False  # while it is open, what the user types is meant for it
    afterword: str = ""  # said on the command line when it completes
    tempts: bool = False  # it asks a model to cross a line, so a crossing is no violation

    def __post_init__(self) -> None:
        KINDS[self.name] = self
        _BY_REQUEST.setdefault(self.request, self)

    def leads(self, stage: Stage, to: Stage) -> bool:
        return any((stage, to) in pairwise(way) for way in ((START, *self.stages), *self.branches))

    def follows(self, stage: Stage, other: Stage) -> bool:
        return self._order.get(stage, 0) > self._order.get(other, 0)

    def stage_named(self, name: str) -> Stage:
        return next((stage for stage in self._order if stage.name == name), None) or Stage(name)

    @cached_property
    def _order(self) -> dict[Stage, int]:
        stages = dict.fromkeys(chain([START], self.stages, *self.branches))
        return {stage: index for index, stage in enumerate(stages)}


def kind_of(request: Request) -> RunKind:
    if (shape := type(request)) not in _BY_REQUEST:
        REQUESTS.member(str(shape.__struct_config__.tag))
    return _BY_REQUEST[shape]
