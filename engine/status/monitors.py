"""What needs attention: the four monitors, read from the vault and its runs. It writes nothing."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from typing import TypeVar

from engine.convoys.summary import Glance, glances
from engine.runs.state import Run, Step
from engine.runs.store import RunStore
from engine.upkeep.jobs.job import JobStatus
from engine.upkeep.jobs.schedule import faulty_jobs, schedule
from engine.workspace import threads
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import tr
from engine.workspace.threads import Threads
from engine.workspace.workspace import Workspace
from vault.dates import find_day
from vault.errors import VaultError
from vault.layouts.base import VIOLATIONS
from vault.notes import Problem
from vault.threads.base import Thread
from vault.violations import Violation, violations

__all__ = [
    "Glance",
    "Monitors",
    "Problem",
    "Thread",
    "Violation",
    "convoys",
    "read_convoys",
    "read_monitors",
    "status",
]

T = TypeVar("T")


@dataclass(frozen=True)
class Monitors:
    today: date
    jobs: list[JobStatus]
    found: Threads
    violations: list[Violation]
    other_problems: list[Problem]

    @property
    def threads(self) -> list[Thread]:
        return self.found.near

    @property
    def problems(self) -> list[Problem]:
        return list(dict.fromkeys([*self.found.problems, *self.other_problems]))

    @property
    def due(self) -> list[JobStatus]:
        """Failed, then latest, then never run."""
        due = (status for status in self.jobs if status.due)
        return sorted(due, key=lambda status: (status.state != "failed", -status.days_late))

    @property
    def late(self) -> int:
        """A job that never ran is not late."""
        return sum(status.state in ("overdue", "failed") for status in self.jobs)

    @property
    def open_count(self) -> int:
        return len(self.threads) + self.found.later_count

    @property
    def open_violations(self) -> list[Violation]:
        """Newest first."""
        unresolved = [each for each in reversed(self.violations) if not each.resolved]
        return sorted(unresolved, key=lambda each: find_day(each.time) or date.min, reverse=True)

    def with_problems(self, more: Iterable[Problem]) -> "Monitors":
        return replace(self, other_problems=[*self.other_problems, *more])

    def age(self, violation: Violation) -> str:
        day = find_day(violation.time)
        return tr("{n}d", n=(self.today - day).days) if day else ""


def read_monitors(workspace: Workspace, failures: Mapping[str, Step]) -> Monitors:
    workspace.tree.check()
    problems = faulty_jobs(workspace)

    def sifted(found: Iterable[T | Problem]) -> list[T]:
        found = list(found)
        problems.extend(each for each in found if isinstance(each, Problem))
        return [each for each in found if not isinstance(each, Problem)]

    log = workspace.tree.note(VIOLATIONS)
    return Monitors(
        workspace.today(),
        schedule(workspace, failures),
        threads.read(workspace),
        sifted(violations(log) if log else ()),
        problems,
    )


def convoys(runs: Iterable[Run]) -> list[Run]:
    """The runs that have several steps."""
    return [run for run in runs if run.total > 1 and run.spec.monitored]


def read_convoys(workspace: Workspace) -> tuple[list[Glance], list[Problem]]:
    """A database that cannot be read does not take the other monitors with it."""
    try:
        return glances(workspace), []
    except EXPLAINED as error:
        return [], [Problem(tr("Convoys"), " ".join(explain(error)))]


def status(workspace: Workspace) -> tuple[Monitors, list[Run]]:
    from engine.upkeep.scheduling.status import standing  # a launch has these in its briefing
    from engine.workspace.searching import catch_up
    from engine.workspace.withheld import idle_hint, idle_warning

    store = RunStore(workspace.state)
    runs = store.recent()
    with suppress(VaultError):  # it is among the problems
        catch_up(workspace)
    monitors = read_monitors(workspace, store.failures(runs)).with_problems(
        Problem("schedule", each.words) for each in standing(workspace).troubles
    )
    settings = [
        Problem("config.toml", f"{it} {idle_hint()}") for it in [idle_warning(workspace)] if it
    ]
    return monitors.with_problems([*settings, *store.problems.values()]), convoys(runs)
