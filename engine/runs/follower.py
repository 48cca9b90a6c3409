"""Watching a run by reading its journal: as it grows, or played again afterwards."""

import time
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from engine.runs.events import Event, RunStarted
from engine.runs.journal import check_header, decode
from engine.runs.state import Run
from engine.workspace.errors import UserError
from engine.workspace.text import tr
from vault.locks import is_held

POLL_INTERVAL = 0.05  # seconds


class Follower:
    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            header = file.readline()
        check_header(header, path)
        start = decode(header, path)
        if not isinstance(start, RunStarted):
            raise UserError(
                tr("The journal {path} has no beginning.", path=path), hint=tr("Delete that file.")
            )
        self.run = Run(start)
        self._offset = len(header)

    def poll(self) -> None:
        """Fold whatever is new, as quickly as can be."""
        for _ in self.read(skim=True):
            pass
        self._check_worker()

    def until_it_stops(self) -> Iterator[Event]:
        """Each new event, as it is folded, until the run has ended or is waiting for the user."""
        while True:
            yield from self.read()
            self._check_worker()
            if self.run.status != "running":
                return
            time.sleep(POLL_INTERVAL)

    def read(self, *, skim: bool = False) -> Iterator[Event]:
        """Fold each new event, and yield it.

        Most of a journal is streamed text, which the end of the run makes moot. `skim` skips that.
        """
        if self.path.stat().st_size == self._offset:
            return
        with self.path.open("rb") as file:
            file.seek(self._offset)
            data = file.read()
        moot_until = self._offset + data.rfind(b'\n{"kind":"run_finished"') if skim else 0
        # The worker may be halfway through a line. That part is read again next time.
        for line in data.split(b"\n")[:-1]:
            is_moot = self._offset < moot_until and line.startswith(b'{"kind":"text_streamed"')
            event = None if is_moot else decode(line, self.path)
            self._offset += len(line) + 1
            if event:
                self.run.apply(event)
                yield event

    def _check_worker(self) -> None:
        if self.run.status == "running" and not is_held(self.path):
            # It may have written its last event and let go since we read.
            with self.path.open("rb") as file:
                file.seek(self._offset)
                if b"\n" not in file.read():
                    self.run.stop("interrupted")


LONGEST_PAUSE = 1.0  # seconds; a run may have waited days for an answer


class Replay:
    def __init__(self, path: Path) -> None:
        follower = Follower(path)
        self.run = Run(follower.run.start)
        self._events = list(follower.read())
        self._played, self._owed = 0, 0.0

    @property
    def progress(self) -> tuple[int, int]:
        return self._played, len(self._events)

    @property
    def is_over(self) -> bool:
        return self._played == len(self._events)

    def advance(self, seconds: float) -> Iterator[Event]:
        """Fold, and yield, the events of the next `seconds` of the run."""
        self._owed += seconds
        while not self.is_over:
            event = self._events[self._played]
            before = self._events[self._played - 1] if self._played else self.run.start
            if (pause := min(LONGEST_PAUSE, event.at - before.at)) > self._owed:
                return
            self._played, self._owed = self._played + 1, self._owed - pause
            # On today's clock, which is what the scoreboard counts from.
            self.run.apply(replace(event, at=time.time()))
            yield event
        if self.run.status == "running":
            self.run.stop("interrupted")
