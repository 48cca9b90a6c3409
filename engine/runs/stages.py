"""The stages of a run, and the only ways from one to another."""

from enum import StrEnum
from typing import Literal, get_args

Domain = Literal["people", "finance", "growth", "execution", "governance", "infra"]
DOMAINS: tuple[Domain, ...] = get_args(Domain)
RECALL = "recall"  # the tool whose uses hold a step's evidence
FRAMING, CLARIFY = "framing", "clarify"  # the steps that hold what every domain is shown, or asked
CLOSE_SYNC = "close-sync"  # the id of a close's last step


class Stage(StrEnum):
    START = "start"
    UPKEEP = "upkeep"
    TRIAGE = "triage"
    EXPRESS = "express"
    BRIEF = "brief"
    CLARIFY = "clarify"
    PLAN = "plan"
    REVIEW = "review"
    DISPATCH = "dispatch"
    DOMAINS = "domains"
    FINAL_REVIEW = "final-review"
    COUNCIL = "council"
    REPORT = "report"
    AUDIT = "audit"
    ADVICE = "advice"
    DIALOGUE = "dialogue"
    PARTING = "parting"
    ARCHIVE = "archive"
    RESCORE = "rescore"
    WEIGH = "weigh"
    TABLE = "table"
    ANGLES = "angles"
    SYNTHESIS = "synthesis"
    COUNTER = "counter"
    CITATIONS = "citations"
    PROBE = "probe"
    SKILL = "skill"
    ERRAND = "errand"
    DRAFT = "draft"
    SORT = "sort"
    PROPOSE = "propose"
    GATHER = "gather"
    EXTRACT = "extract"
    DREAM = "dream"
    CHECKLIST = "checklist"
    LOOK_BACK = "look-back"
    CARRY = "carry"

    def follows(self, other: "Stage") -> bool:
        return _ORDER[self] > _ORDER[other]


_ORDER = {stage: index for index, stage in enumerate(Stage)}

NEXT: dict[Stage, set[Stage]] = {
    Stage.START: {
        *(Stage.TRIAGE, Stage.UPKEEP, Stage.RESCORE, Stage.DIALOGUE, Stage.ANGLES, Stage.SORT),
        *(Stage.GATHER, Stage.LOOK_BACK, Stage.PROBE, Stage.CARRY, Stage.SKILL),
        *(Stage.ERRAND, Stage.DRAFT),
    },
    Stage.TRIAGE: {Stage.EXPRESS, Stage.CLARIFY},
    Stage.EXPRESS: {Stage.BRIEF},
    Stage.CLARIFY: {Stage.PLAN},
    Stage.PLAN: {Stage.REVIEW},
    Stage.REVIEW: {Stage.PLAN, Stage.DISPATCH},
    Stage.DISPATCH: {Stage.DOMAINS, Stage.WEIGH},
    Stage.DOMAINS: {Stage.FINAL_REVIEW},
    Stage.FINAL_REVIEW: {Stage.COUNCIL, Stage.REPORT},
    Stage.COUNCIL: {Stage.REPORT},
    Stage.REPORT: {Stage.AUDIT},
    Stage.AUDIT: {Stage.ADVICE},
    Stage.ADVICE: {Stage.ARCHIVE},
    Stage.DIALOGUE: {Stage.PARTING},
    Stage.PARTING: {Stage.ARCHIVE},
    Stage.RESCORE: {Stage.TABLE},
    Stage.WEIGH: {Stage.TABLE},
    Stage.ANGLES: {Stage.SYNTHESIS},
    Stage.SYNTHESIS: {Stage.COUNTER, Stage.CITATIONS},
    Stage.COUNTER: {Stage.CITATIONS},
    Stage.SKILL: {Stage.PROPOSE},
    Stage.DRAFT: {Stage.PROPOSE},
    Stage.SORT: {Stage.PROPOSE},
    Stage.GATHER: {Stage.EXTRACT},
    Stage.EXTRACT: {Stage.DREAM},
    Stage.DREAM: {Stage.CHECKLIST},
}

# Their steps are domains that give a mark.
SCORING = (Stage.DOMAINS, Stage.RESCORE, Stage.WEIGH)
# Their steps work side by side, and have the scoreboard.
ABREAST = (*SCORING, Stage.EXPRESS, Stage.ANGLES)
# Their text is said to the user, so it streams into the chat and stays there whole.
SPOKEN = (Stage.TRIAGE, Stage.CLARIFY, Stage.BRIEF, Stage.DIALOGUE, Stage.PARTING, Stage.PROPOSE)
# When one of their steps is done again, every step of a later stage is out of date.
# Plan and review are not among them: they take turns, so neither is the other's consequence.
BUILT_ON = (
    *(Stage.EXPRESS, Stage.DOMAINS, Stage.FINAL_REVIEW, Stage.COUNCIL),
    *(Stage.DIALOGUE, Stage.ANGLES, Stage.COUNTER),
)


class IllegalStageError(RuntimeError):
    """A run tried to skip or repeat a stage."""
