"""What a model judged, as the monthly report's frontmatter keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from vault.layouts.base import REPORTS
from vault.notes import Note
from vault.tree import Tree

JOB = "strategic-consistency"
FRESH_DAYS = 35


@dataclass(frozen=True, slots=True)
class StrategyJudgement:
    day: date
    # Reasons, by line and project: a project that changes its line has another force to serve.
    drifting: Mapping[tuple[str, str], str] = field(default_factory=dict)
    neglected: Mapping[str, str] = field(default_factory=dict)  # by line
    report: Note | None = None

    def fields(self) -> dict[str, object]:
        return {
            "judged": self.day,
            "direction_drift": [
                {"line": line, "project": project, "reason": reason}
                for (line, project), reason in self.drifting.items()
            ],
            "neglected_forces": [
                {"line": line, "reason": reason} for line, reason in self.neglected.items()
            ],
        }

    def without_reasons(self) -> "StrategyJudgement":
        """A reason can name any project, even one that has been made private since."""
        drifting, neglected = dict.fromkeys(self.drifting, ""), dict.fromkeys(self.neglected, "")
        return StrategyJudgement(self.day, drifting, neglected)


def latest_judgement(tree: Tree, today: date) -> StrategyJudgement | None:
    """None unless it is still fresh."""
    paths = [path for path in tree.files(REPORTS) if path.startswith(f"{REPORTS}/{JOB}-")]
    for note in filter(None, map(tree.note, reversed(paths))):
        fields = note.fields
        if (day := fields.day("judged")) and -1 <= (today - day).days <= FRESH_DAYS:
            drifting = {
                (each.text("line"), each.text("project")): each.text("reason")
                for each in fields.children("direction_drift")
            }
            forces = fields.children("neglected_forces")
            neglected = {each.text("line"): each.text("reason") for each in forces}
            return StrategyJudgement(day, drifting, neglected, note)
    return None
