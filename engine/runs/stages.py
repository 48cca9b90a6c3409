"""What a stage is, and those that the fold and the transcript know. A kind may declare more."""

from dataclasses import dataclass
from typing import Literal, get_args

Domain = Literal["people", "finance", "growth", "execution", "governance", "infra"]
DOMAINS: tuple[Domain, ...] = get_args(Domain)
RECALL = "recall"  # the tool whose uses hold a step's evidence
FRAMING, CLARIFY = "framing", "clarify"  # the steps that hold what every domain is shown, or asked
CLOSE_SYNC = "close-sync"  # the id of a close's last step


@dataclass(frozen=True, eq=False)
class Stage:
    name: str  # in the journal
    spoken: bool = False  # its text streams into the chat, and stays there whole
    abreast: bool = False  # its steps work side by side, and have the scoreboard
    scoring: bool = False  # its steps are domains that give a mark
    built_on: bool = False  # when one of its steps is done again, later stages are out of date
    stands_alone: bool = False  # one finished step makes a run incomplete, and not failed


START = Stage("start")
TRIAGE = Stage("triage", spoken=True)
EXPRESS = Stage("express", abreast=True, built_on=True)
BRIEF = Stage("brief", spoken=True)
CLARIFYING = Stage("clarify", spoken=True)
# These two take turns, so neither is built on the other.
PLAN, REVIEW = Stage("plan"), Stage("review")
DISPATCH = Stage("dispatch")
SCORING = Stage("domains", abreast=True, scoring=True, built_on=True)
FINAL_REVIEW = Stage("final-review", built_on=True)
COUNCIL = Stage("council", built_on=True)
REPORT, AUDIT, ADVICE, ARCHIVE = map(Stage, ("report", "audit", "advice", "archive"))
DIALOGUE = Stage("dialogue", spoken=True, built_on=True)
PROPOSE = Stage("propose", spoken=True)
UPKEEP = Stage("upkeep", stands_alone=True)


class IllegalStageError(RuntimeError):
    """A run tried to skip or repeat a stage."""
