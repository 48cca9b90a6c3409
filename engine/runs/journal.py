"""A run's journal: one event a line, append-only. Whoever holds its lock is executing the run."""

import os
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Self

import msgspec

from engine.runs.events import FORMAT, Event, RunFinished, StepFinished
from engine.workspace import state_file
from engine.workspace.errors import UserError
from engine.workspace.text import tr
from vault.locks import acquire

# Followers hold the lock for an instant to test it, and a worker lets go just after its last event.
CLAIM_PATIENCE = 1.0  # seconds

_decoder = msgspec.json.Decoder(Event)
_encoder = msgspec.json.Encoder()


def decode(line: bytes, path: Path) -> Event:
    try:
        event: Event = _decoder.decode(line)
    except state_file.DAMAGE:
        raise UserError(
            tr("The journal {path} is damaged.", path=path),
            hint=tr("Delete that file to forget the run. Notes that it saved are not affected."),
        ) from None
    return event


def check_header(line: bytes, path: Path) -> None:
    """A later format is named as such, before its events are mistaken for damage."""
    try:
        state_file.check(line, FORMAT, path)
    except state_file.DAMAGE:
        decode(line, path)


class Journal:
    """An open, locked journal. The lock belongs to the descriptor, and travels with it."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._flush: Callable[[], object] = lambda: os.fsync(descriptor)

    @classmethod
    def claim(cls, path: Path) -> Self:
        journal = cls(os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT, 0o600))
        try:
            acquire(journal.descriptor, CLAIM_PATIENCE)
        except TimeoutError:
            journal.close()
            raise UserError(
                tr("Run {id} is still going.", id=path.stem),
                hint=tr("Wait for it to end, or cancel it."),
            ) from None
        # A crash can leave half a line, which would swallow the next event.
        os.ftruncate(journal.descriptor, journal.read().rfind(b"\n") + 1)
        return journal

    def read(self) -> bytes:
        return os.pread(self.descriptor, os.fstat(self.descriptor).st_size, 0)

    def append(self, events: Sequence[Event]) -> None:
        data, size = _encoder.encode_lines(events), os.fstat(self.descriptor).st_size
        try:
            while data:
                data = data[os.write(self.descriptor, data) :]
        except OSError:
            os.ftruncate(self.descriptor, size)  # a full disk must not leave half a line
            raise
        # Only what was paid for is worth waiting on the disk.
        if any(isinstance(event, StepFinished | RunFinished) for event in events):
            self._flush()

    @asynccontextmanager
    async def on_a_loop(self) -> AsyncIterator[None]:
        """Meanwhile a thread waits for the disk, since the loop carries every run's streams."""
        import asyncio  # a command that only reads journals has no loop

        import aiofiles.os

        async def flush() -> None:
            await aiofiles.os.wrap(os.fsync)(self.descriptor)

        flushes: list[asyncio.Future[None]] = []
        before, self._flush = self._flush, lambda: flushes.append(asyncio.create_task(flush()))
        try:
            yield
        finally:
            self._flush = before
            await asyncio.gather(*flushes)

    def close(self) -> None:
        os.close(self.descriptor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
