"""How one project of a line is doing."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import islice
from typing import Literal, NamedTuple

from engine.workspace.text import counted, tr
from vault.dates import find_day
from vault.notes import Note
from vault.projects import Project
from vault.strategy import Line
from vault.tree import Tree, is_note

DECAY_DAYS = 14
STALL_DAYS = 28
PILE = 3  # open tasks

_OPEN = ("todo", "to-do", "in-progress", "waiting")

# The last is no archetype: it says that there is nothing to judge by.
Archetype = Literal[
    "uncontrolled stall",
    "direction drift",
    "momentum decay",
    "controlled wait",
    "steady progress",
    "dormant",
    "undated",
]


class Patience(NamedTuple):
    """Idle days."""

    warn: int
    alert: int | None


CRITICAL, INSURANCE = "critical-path", "insurance"
ROLES = {
    CRITICAL: Patience(7, 14),
    "enabler": Patience(14, 30),
    "accelerator": Patience(30, 60),
    INSURANCE: Patience(60, None),
}


@dataclass(frozen=True, slots=True)
class LineMember:
    project: Project
    idle: int | None  # days
    archetype: Archetype
    why: str

    @property
    def role(self) -> str:
        return role_of(self.project)

    @property
    def alarm(self) -> Literal["alert", "warn", ""]:
        if self.idle is None or self.archetype == "controlled wait":
            return ""
        warn, alert = _patience(self.project)
        return "alert" if alert and self.idle >= alert else "warn" if self.idle >= warn else ""


def role_of(project: Project) -> str:
    return project.strategic.word("role")


def on_hold(project: Project) -> bool:
    return project.status in ("on-hold", "onhold", "paused")


def idle_days(tree: Tree, project: Project, today: date) -> int | None:
    """Work done outside a session sets no `last_activity`, so dated file names count too."""
    paths = (*tree.files(f"{project.folder}/decisions"), *tree.files(f"{project.folder}/journal"))
    named = (find_day(path.rpartition("/")[2]) for path in paths)
    worked = [project.strategic.day("last_activity"), *named]
    for days in (worked, [project.note.fields.day("last_modified", "created")]):
        # Another time zone can be a day ahead. A later date is a plan or a slip.
        if past := [day for day in days if day and day <= today + timedelta(days=1)]:
            return max(0, (today - max(past)).days)
    return None


def open_tasks(tree: Tree, project: Project) -> Iterator[Note]:
    """Each is read only when it is reached."""
    files = tree.walk(f"{project.folder}/tasks")
    notes = filter(None, (tree.note(path, entry) for path, entry in files if is_note(path)))
    return (it for it in notes if not it.deleted and it.fields.word("status") in _OPEN)


def assess(tree: Tree, project: Project, line: Line, today: date, drift: str | None) -> LineMember:
    """The first archetype that fits. `drift` is a model's reason, if one found it drifting."""
    idle, role = idle_days(tree, project, today), role_of(project)
    reason, warn = project.strategic.text("status_reason"), _patience(project).warn
    days = counted(idle or 0, "day")

    def found(archetype: Archetype, why: str) -> LineMember:
        return LineMember(project, idle, archetype, why)

    if role == INSURANCE and (idle or 0) >= warn:
        return found("dormant", tr("insurance, idle for {days}", days=days))
    if on_hold(project):
        until = min(filter(None, (project.note.fields.day("deadline"), line.window)), default=None)
        if not reason:
            return found("uncontrolled stall", tr("on hold, with no reason given"))
        if until and until < today:
            return found("uncontrolled stall", tr("still on hold after {day}", day=until))
        return found("controlled wait", tr("on hold: {reason}", reason=reason))
    # A role that may rest for longer than this has not stalled while it does.
    if (idle or 0) >= max(STALL_DAYS, warn) and not reason:
        return found("uncontrolled stall", tr("idle for {days}, with no reason given", days=days))
    if drift is not None:
        return found("direction drift", drift or tr("judged to work against the driving force"))
    if idle is None:
        return found("undated", tr("no date shows when it was last worked on"))
    if idle >= max(DECAY_DAYS, warn):
        return found("momentum decay", tr("idle for {days}", days=days))
    if idle >= DECAY_DAYS and _piling_up(open_tasks(tree, project), today):
        return found("momentum decay", tr("idle for {days}, and tasks are piling up", days=days))
    worked = tr("last worked on {days} ago", days=days) if idle else tr("worked on today")
    return found("steady progress", worked)


def _piling_up(tasks: Iterator[Note], today: date) -> bool:
    first = list(islice(tasks, PILE))
    return len(first) == PILE or any((it.fields.day("due_date") or today) < today for it in first)


def _patience(project: Project) -> Patience:
    return ROLES.get(role_of(project), ROLES["enabler"])
