"""A closed session as SOUL, the wiki and DREAM are given it, and what each reports back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from engine.agents.brief import Passages
from vault.notes import Note

Effect = Literal["support", "challenge", "neutral"]

PLATFORM = "lifeos-tui"  # our name among the programs that share a Life OS vault
FAILED = "⚠"  # opens a line of a checklist that tells of a failure
_FAILURE = re.compile(rf"[\s-]*{FAILED}")


@dataclass(frozen=True, slots=True)
class Judged:
    """A decision, with what the advisor saw in it."""

    note: Note
    values: Mapping[str, Effect]  # by the name that the model wrote
    patterns: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class ClosedSession:
    """The runs since the last close. It is the same each time that its close is resumed."""

    id: str
    closed: datetime
    projects: tuple[str, ...]
    record: Passages  # what was said and concluded, without anything private
    decisions: tuple[Judged, ...]  # oldest first, and none of them private


@dataclass(frozen=True, slots=True)
class Harvest:
    """What one part of a close has left in the vault, however many attempts it took."""

    checklist: tuple[str, ...]  # lines of Markdown, with real values
    fields: Mapping[str, list[str]] = field(default_factory=dict)  # for the session's summary

    @property
    def failures(self) -> list[str]:
        lines = (line for entry in self.checklist for line in entry.split("\n"))
        return [line.partition(FAILED)[2].strip() for line in lines if _FAILURE.match(line)]


@dataclass(frozen=True, slots=True)
class Part:
    """A section of the briefing. With no lines, it is left out."""

    heading: str
    lines: tuple[str, ...]  # Markdown, the most pressing first
    quoting: tuple[Note, ...] = ()
