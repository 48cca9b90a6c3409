"""A vault's runs on disk."""

import secrets
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TypeVar

from engine.runs.events import RunStarted
from engine.runs.exchanges import ExchangeLog
from engine.runs.follower import Follower
from engine.runs.journal import Journal
from engine.runs.requests import Request, of_type
from engine.runs.stages import UPKEEP
from engine.runs.state import Run, Step
from engine.workspace.errors import UsageError, UserError
from engine.workspace.folders import made_private
from engine.workspace.text import later, tr
from vault.notes import Problem


def failure_marks(state: Path) -> Path:
    """A file for each job that has failed and not succeeded since. It holds that run's id."""
    return state / "failed-jobs"


RECENT = 60  # runs that the monitors look back over
TICK = timedelta(milliseconds=1)

T = TypeVar("T")


class RunStore:
    """Keeps one follower per run, so asking again costs only what has been written since."""

    def __init__(self, state: Path) -> None:
        self.folder = state / "runs"
        self.problems: dict[str, Problem] = {}
        self._followers: dict[str, Follower] = {}
        self._last_named = datetime.fromtimestamp(0, UTC)

    def new_id(self) -> str:
        """Ids sort by time, to the millisecond, and those of one store in the order given."""
        now = self._last_named = max(datetime.now(UTC), self._last_named + TICK)
        return f"{now:%Y%m%d-%H%M%S}-{now.microsecond // 1000:03}{secrets.token_hex(1)}"

    def path(self, run_id: str) -> Path:
        return self.folder / f"{run_id}.jsonl"

    def cancel_mark(self, run_id: str) -> Path:
        return self.folder / f"{run_id}.cancel"

    def exchanges(self, run_id: str) -> ExchangeLog:
        return ExchangeLog(self.folder / f"{run_id}.exchanges")

    def create(self, start: RunStarted) -> Journal:
        """The journal takes its name only once it is locked and has its first line."""
        draft = made_private(self.folder) / f"{start.run_id}.new"
        journal = Journal.claim(draft)
        journal.append([start])
        draft.rename(self.path(start.run_id))
        return journal

    def ids(self, listing: Iterable[str] | None = None) -> list[str]:
        """Newest first. A loop brings its own `listing` of the folder."""
        names = (it.name for it in self.folder.glob("*.jsonl")) if listing is None else listing
        return sorted((it[:-6] for it in names if it.endswith(".jsonl")), reverse=True)

    def find(self, text: str) -> str:
        """The run that `text` names: its id, the end of its id, or `last`."""
        ids = self.ids()
        found = (
            ids[:1] if text == "last" else [each for each in ids if text and each.endswith(text)]
        )
        if text == "last" and not found:
            raise UsageError(tr("Nothing has run yet."), hint=tr("Ask something first."))
        if len(found) != 1:
            phrase = (
                later("There is more than one run {id!r}.")
                if found
                else later("There is no run {id!r}.")
            )
            raise UsageError(tr(phrase, id=text), hint=tr("See `lifeos-tui runs list`."))
        return found[0]

    def follower(self, run_id: str) -> Follower:
        if run_id not in self._followers:
            self._followers[run_id] = Follower(self.path(run_id))
        return self._followers[run_id]

    def run(self, run_id: str) -> Run:
        follower = self.follower(run_id)
        follower.poll()
        return follower.run

    def recent(self, limit: int | None = RECENT, ids: list[str] | None = None) -> list[Run]:
        """Newest first. A journal that cannot be read is listed in `problems` instead."""
        self.problems = {}
        return self.read((self.ids() if ids is None else ids)[:limit])

    def starts(self, limit: int | None = None) -> list[RunStarted]:
        """Newest first. Only the first line of each journal is read."""
        return self._each(self.ids()[:limit], lambda run_id: self.follower(run_id).run.start)

    def starts_since(self, moment: datetime) -> list[RunStarted]:
        first = f"{moment.astimezone(UTC):%Y%m%d}"
        return self.starts(sum(run_id >= first for run_id in self.ids()))

    def read_type(self, shape: type[Request], starts: Iterable[RunStarted]) -> list[Run]:
        return self.read(start.run_id for start, _ in of_type(shape, starts))

    def read(self, ids: Iterable[str]) -> list[Run]:
        return self._each(ids, self.run)

    def failures(self, recent: list[Run] | None = None) -> dict[str, Step]:
        """Each job whose latest attempt failed, however long ago that was."""
        recent = self.recent() if recent is None else recent
        return failed_jobs([*recent, *self.marked_as_failed(recent)])

    def marked_as_failed(self, but: list[Run]) -> list[Run]:
        marked = {mark.read_text() for mark in failure_marks(self.folder.parent).glob("[!.]*")}
        return self.read(marked - {run.id for run in but})

    def _each(self, ids: Iterable[str], read: Callable[[str], T]) -> list[T]:
        found = []
        for run_id in ids:
            try:
                found.append(read(run_id))
            except FileNotFoundError:
                continue
            except UserError as error:
                self.problems[run_id] = Problem(tr("run {id}", id=run_id), f"{error} {error.hint}")
        return found


def failed_jobs(runs: list[Run]) -> dict[str, Step]:
    """Each job whose latest attempt failed."""
    attempts = (step for run in runs for step in run.steps_in(UPKEEP) if step.ended)
    latest = {step.id: step for step in sorted(attempts, key=lambda step: step.ended)}
    return {name: step for name, step in latest.items() if step.status == "failed"}
