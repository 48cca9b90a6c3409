"""The decisions in a vault. The notes are the truth, whoever wrote them."""

import os
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

from engine.cabinet.decisions.shapes import role_named, score_in, scores_in
from engine.runs.stages import DOMAINS, Domain
from engine.runs.state import Run
from engine.runs.store import RunStore
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import counted, later, one_line, term, tr
from engine.workspace.workspace import Workspace
from vault import records
from vault.links import folded
from vault.notes import Note
from vault.threads.decisions import decided_on, is_skipped, outcome_of, review_date


@dataclass(frozen=True)
class Decision:
    workspace: Workspace
    note: Note

    @property
    def path(self) -> str:
        return self.note.path

    @property
    def title(self) -> str:
        return one_line(self.note.title)

    @property
    def day(self) -> date | None:
        return decided_on(self.note)

    @property
    def run_id(self) -> str:
        return self.note.fields.text("run")

    @property
    def outcome(self) -> str:
        return outcome_of(self.note)

    @property
    def review(self) -> date | None:
        """When its outcome is to be asked for, if it still is."""
        return None if self.outcome or is_skipped(self.note) else review_date(self.note)

    @property
    def is_due(self) -> bool:
        return bool(self.review and self.review <= self.workspace.today())

    @property
    def score(self) -> float | None:
        return score_in(self.note.fields.text("score", "overall_score"))

    @property
    def mark(self) -> str:
        return f"{self.score:.1f}" if self.score else "-"

    @cached_property
    def scores(self) -> dict[Domain, float]:
        if self.note.fields.raw("options"):
            return {}  # a comparison does not say which option was taken
        stated = self.note.fields.child("scores").pairs()
        marks = {role_named(name): score_in(" ".join(values)) for name, values in stated}
        if found := {it: mark for it in DOMAINS if (mark := marks.get(it))}:
            return found
        return scores_in(self.note.body) or ({**run.scores} if (run := self.run()) else {})

    @property
    def standing(self) -> str:
        """Its outcome, or when that will be asked for."""
        if self.note.problem:
            return tr("unreadable")
        if self.outcome:
            return term(one_line(self.outcome, 20))
        if self.is_due:
            return tr("review due")
        if self.review:
            return tr("review {day}", day=self.review)
        return term("skipped") if is_skipped(self.note) else tr("no outcome")

    def run(self) -> Run | None:
        """The deliberation behind it, if its journal is on this machine."""
        if not self.run_id.replace("-", "").isalnum() or len(self.run_id) > 100:
            return None
        return next(iter(RunStore(self.workspace.state).read([self.run_id])), None)


def listed(workspace: Workspace) -> list[Decision]:
    """Newest first. Run ids sort by time, which orders those of one day."""
    workspace.tree.check()
    found = (
        Decision(workspace, note)
        for folder in workspace.layout.decision_folders()
        for note in records.entries(workspace.tree, folder)
    )
    return sorted(found, key=lambda it: (it.day or date.min, it.run_id, it.note.stem), reverse=True)


def at(workspace: Workspace, path: str) -> Decision:
    """The decision as it is now."""
    if note := workspace.tree.note(path):
        return Decision(workspace, note)
    raise UserError(tr("{path} is no longer there.", path=path), hint=tr("Look at the list again."))


def find(workspace: Workspace, name: str) -> Decision:
    """By its number in the list, `last`, its path or the end of that, or its run's id."""
    decisions = listed(workspace)
    if not decisions:
        raise UserError(
            tr("This vault has no decisions yet."),
            hint=tr("`lifeos-tui decide QUESTION` and /decide make one."),
        )
    numbered = {str(number): each for number, each in enumerate(decisions, start=1)}
    if decision := numbered.get("1" if name == "last" else name):
        return decision
    found = _named(workspace, decisions, name)
    if len(found) == 1:
        return found[0]
    phrase = (
        later("More than one decision is called {name!r}, of {decisions} listed.")
        if found
        else later("There is no decision {name!r}, of {decisions} listed.")
    )
    raise UsageError(
        tr(phrase, name=name, decisions=counted(len(decisions), "decision")),
        hint=tr("`lifeos-tui decisions list` shows their numbers."),
    )


def _named(workspace: Workspace, decisions: list[Decision], name: str) -> list[Decision]:
    root, real = workspace.tree.root, Path(os.path.realpath(name))
    if name and (here := [it for it in decisions if root / it.path == real]):
        return here
    ending = f"/{folded(name).removesuffix('.md')}.md"
    return [
        each
        for each in decisions
        # A short number that is past the end of the list must not match the end of some id.
        if f"/{folded(each.path)}".endswith(ending) or (name[4:] and each.run_id.endswith(name))
    ]
