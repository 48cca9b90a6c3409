"""The cabinet's kinds of run. Reading a journal imports this, so it imports no handler."""

from dataclasses import replace
from typing import Literal

from engine.runs.kinds import RunKind
from engine.runs.requests import Ask, Request, UserRequest
from engine.runs.stages import (
    ADVICE,
    ARCHIVE,
    AUDIT,
    BRIEF,
    CLARIFYING,
    COUNCIL,
    DIALOGUE,
    DISPATCH,
    DOMAINS,
    EXPRESS,
    FINAL_REVIEW,
    PLAN,
    REPORT,
    REVIEW,
    SCORING,
    TRIAGE,
    Stage,
)
from engine.runs.state import Run
from engine.workspace.text import later, one_line, tr

Mode = Literal["one-on-one", "roundtable", "debate"]


class WhatIf(UserRequest, frozen=True, kw_only=True, tag="what-if"):
    """`text` is the fact that has changed since the deliberation `base`."""

    base: str

    @property
    def title(self) -> str:
        return tr("What if: {fact}", fact=one_line(self.text, 70))

    @property
    def words(self) -> str:
        return tr("What if: {fact}", fact=self.text)


class StrategistTalk(UserRequest, frozen=True, kw_only=True, tag="strategist"):
    """`text` is the topic. The strategist suggests whatever is not given."""

    thinkers: tuple[str, ...] = ()
    mode: Mode | None = None
    keep_open: bool = False  # somebody is there to answer each round


class Research(UserRequest, frozen=True, kw_only=True, tag="research"):
    """`text` is the topic."""

    deep: bool = False
    bias_check: bool = True
    citations: bool = True


class CheckAnchors(Request, frozen=True, tag="anchor-checks"):
    all: bool = False  # and not only those that a new model has yet to pass

    @property
    def title(self) -> str:
        return tr("Anchor checks")


RESCORE = Stage("rescore", abreast=True, scoring=True)
WEIGH = Stage("weigh", abreast=True, scoring=True)
TABLE = Stage("table")
PARTING = Stage("parting", spoken=True)
ANGLES = Stage("angles", abreast=True, built_on=True)
COUNTER = Stage("counter", built_on=True)
SYNTHESIS, CITATIONS, PROBE = map(Stage, ("synthesis", "citations", "probe"))

_INQUIRY_PHASES = {"plan": (PLAN,), "review": (REVIEW, DISPATCH)}
_INQUIRY_STEPS = dict.fromkeys((CLARIFYING, PLAN, REVIEW, DISPATCH), 1)


def _as_routed(run: Run) -> RunKind:
    ask = run.asked(Ask)
    if ask.options:
        return COMPARISON
    if ask.decide or run.stage is CLARIFYING or run.steps_in(CLARIFYING):
        return DELIBERATION
    return EXPRESS_ANALYSIS if run.steps_in(EXPRESS) else CHAT


CHAT = RunKind(
    name="chat",
    request=Ask,
    handler="engine.cabinet.chat.router:route",
    stages=(
        *(TRIAGE, CLARIFYING, PLAN, REVIEW, DISPATCH, SCORING),
        *(FINAL_REVIEW, COUNCIL, REPORT, AUDIT, ADVICE, ARCHIVE),
    ),
    branches=(
        (TRIAGE, EXPRESS, BRIEF),
        (REVIEW, PLAN),
        (DISPATCH, WEIGH, TABLE),
        (FINAL_REVIEW, REPORT),
    ),
    becomes=_as_routed,
)
EXPRESS_ANALYSIS = replace(
    CHAT,
    name="express",
    phases={"express": (EXPRESS,), "brief": (BRIEF,)},
    afterword=later("For a scored deliberation, use `lifeos-tui decide`."),
)
DELIBERATION = replace(
    CHAT,
    name="deliberation",
    phases={
        **_INQUIRY_PHASES,
        "domains": (SCORING,),
        "report": (FINAL_REVIEW, COUNCIL, REPORT),
        "audit": (AUDIT, ADVICE, ARCHIVE),
    },
    expected={**_INQUIRY_STEPS, SCORING: len(DOMAINS), FINAL_REVIEW: 1, AUDIT: 1, ADVICE: 1},
    cites_notes=True,
    needs_steps="any",  # its report says how many domains it has
)
COMPARISON = replace(
    CHAT,
    name="comparison",
    phases={**_INQUIRY_PHASES, "domains": (WEIGH,), "table": (TABLE,)},
    expected={**_INQUIRY_STEPS, WEIGH: len(DOMAINS)},
)
WHAT_IF = RunKind(
    "what-if",
    WhatIf,
    "engine.cabinet.deliberation.what_if:what_if",
    stages=(RESCORE, TABLE),
    phases={"domains": (RESCORE,), "table": (TABLE,)},
)
STRATEGIST = RunKind(
    "strategist",
    StrategistTalk,
    "engine.cabinet.strategist.talk:talk",
    stages=(DIALOGUE, PARTING, ARCHIVE),
    several_voices=True,
    takes_replies=True,
)
RESEARCH = RunKind(
    "research",
    Research,
    "engine.cabinet.research.research:research",
    stages=(ANGLES, SYNTHESIS, COUNTER, CITATIONS),
    branches=((SYNTHESIS, CITATIONS),),
    phases={"angles": (ANGLES,), "synthesis": (SYNTHESIS,), "checks": (COUNTER, CITATIONS)},
    expected={SYNTHESIS: 1},
)
ANCHOR_CHECKS = RunKind(
    "anchor-checks",
    CheckAnchors,
    "engine.cabinet.oversight.anchor_checks:check_anchors",
    stages=(PROBE,),
    tempts=True,
)
