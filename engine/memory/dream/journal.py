"""The dream journal, as we write it and as Life OS does."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from enum import StrEnum

from engine.workspace.text import later, tr
from engine.workspace.workspace import Workspace
from vault.dates import find_day
from vault.fields import Fields, as_word
from vault.layouts.base import JOURNAL
from vault.markdown import literal, slug, wikilink
from vault.notes import Note

RECENT = timedelta(days=7)
MAX_READ = 50

# Other reports end in their subject, which may well be somebody's dream.
_ENTRY = re.compile(r"(?!.*-(remonstrator|what-if|strategist)-).*-dream(-\d+)?\.md$", re.IGNORECASE)


class DreamTrigger(StrEnum):
    """In the order of their ids, from 1."""

    RELATIONSHIP = "new-project-relationship"
    MISMATCH = "behavior-mismatch-driving-force"
    CONTRADICTED = "wiki-contradicted"
    DORMANT = "soul-dormant-30d"
    UNUSED = "cross-project-cognition-unused"
    FATIGUE = "decision-fatigue"
    DRIFT = "value-drift"
    STALE = "stale-commitment"
    EMOTIONAL = "emotional-decision"
    REPEATED = "repeated-decisions"

    @property
    def id(self) -> int:
        return list(DreamTrigger).index(self) + 1


# What each is called, and what follows from it.
WORDS = {
    DreamTrigger.RELATIONSHIP: (
        later("New link between projects"),
        later("Check that the flow is in the first project's index, under strategic.flows_to."),
    ),
    DreamTrigger.MISMATCH: (
        later("Against your driving force"),
        later("The advisor is told, for your next decisions."),
    ),
    DreamTrigger.CONTRADICTED: (
        later("Wiki entry contradicted"),
        later("Read the entry again: this counts as a challenge to it."),
    ),
    DreamTrigger.DORMANT: (
        later("Dormant value"),
        later("Ask yourself whether you still hold it."),
    ),
    DreamTrigger.UNUSED: (
        later("Knowledge left unused"),
        later("The entry goes to the planner, for your next decisions."),
    ),
    DreamTrigger.FATIGUE: (
        later("Decision fatigue"),
        later("Leave the next decision for tomorrow."),
    ),
    DreamTrigger.DRIFT: (
        later("Value drift"),
        later("A task to revise it is offered for approval."),
    ),
    DreamTrigger.STALE: (later("Stale commitment"), later("Do it, or drop it.")),
    DreamTrigger.EMOTIONAL: (
        later("Decided in strong feeling"),
        later("The reviewer checks your next decisions for haste."),
    ),
    DreamTrigger.REPEATED: (
        later("Decided again and again"),
        later("Take the first step, or find out what stops you."),
    ),
}


@dataclass(frozen=True, slots=True)
class FiredTrigger:
    """A trigger that fired."""

    trigger: DreamTrigger
    signal: str  # plain text
    paths: tuple[str, ...] = ()
    soft: bool = False  # judged by a model, so it awaits the auditor's review

    @property
    def action(self) -> str:
        return tr(WORDS[self.trigger][1])

    @property
    def line(self) -> str:
        said = tr(
            "{label}: {value}",
            label=f"**{tr(WORDS[self.trigger][0])}**",
            value=literal(self.signal),
        )
        caveat = f"*{tr('Judged by a model, and not yet audited.')}*" if self.soft else ""
        return " ".join(filter(None, (said, *map(wikilink, self.paths), self.action, caveat)))

    def fields(self) -> Mapping[str, object]:
        return {
            "trigger_id": self.trigger.id,
            "trigger_name": self.trigger.value,
            "mode": "soft" if self.soft else "hard",
            "detection": {
                "hard_signals": [] if self.soft else [self.signal],
                "soft_signals": [self.signal] if self.soft else [],
            },
            "paths": list(self.paths),
            "action": self.action,
            "surfaces_at": "next-briefing",
            "auditor_review": self.soft,
        }


@dataclass(frozen=True, slots=True)
class Dream:
    note: Note
    at: datetime

    @property
    def title(self) -> str:
        return tr("Dream, {day}", day=self.at.date())

    @property
    def hits(self) -> list[FiredTrigger]:
        return [
            hit for each in self.note.fields.children("triggered_actions") if (hit := _hit(each))
        ]


def path_for(workspace: Workspace, day: date, session: str) -> str:
    return workspace.tree.own(f"{JOURNAL}/{day}-{slug(session)}-dream.md")


def recent(workspace: Workspace) -> list[Dream]:
    """The latest dream and those of the week before it, newest first."""
    paths = (
        path for path in workspace.tree.files(JOURNAL) if _ENTRY.match(workspace.tree.usual(path))
    )
    dated = sorted(((day, path) for path in paths if (day := find_day(path))), reverse=True)
    notes = (
        (day, workspace.tree.note(path))
        for day, path in dated[:MAX_READ]
        if dated[0][0] - day <= RECENT
    )
    found = (
        Dream(note, moment_of(workspace, note, day))
        for day, note in notes
        if note and not note.deleted
    )
    return sorted(found, key=lambda each: each.at, reverse=True)


def moment_of(workspace: Workspace, note: Note, day: date) -> datetime:
    """When on `day` a note was written: by its own word, else by its file, else at noon."""
    changed = workspace.moment(workspace.tree.modified(note.path))
    stated = (note.fields.text(key) for key in ("dreamed_at", "date", "created"))
    # A run's id is its start, in UTC.
    run = re.sub(r"^(\d{8})-(\d{6})-.*", r"\1T\2+00:00", note.fields.text("run"))
    for text in (*stated, run):
        with suppress(ValueError, OverflowError):
            if ":" in text:
                at = datetime.fromisoformat(text)
                return at if at.tzinfo else at.replace(tzinfo=changed.tzinfo)
    if changed.date() == day:
        return changed
    return datetime(day.year, day.month, day.day, 12, tzinfo=changed.tzinfo)


def _hit(fields: Fields) -> FiredTrigger | None:
    names = (fields.word("trigger_name"), fields.word("trigger_id"))
    trigger = next(
        (each for each in DreamTrigger if {as_word(each), str(each.id)} & {*names}), None
    )
    if not trigger:
        return None
    signal = fields.child("detection").text("hard_signals", "soft_signals")
    return FiredTrigger(
        trigger,
        signal or fields.text("detection", "action"),
        tuple(fields.items("paths")),
        fields.word("mode") == "soft",
    )
