"""Putting in the history what commands change in the vault, so that it can be undone.

A command does not go through the writer. So a copy of the vault's files is kept up in the state
folder, and compared with them when a command ends. Commands that overlap share one comparison.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from msgspec import Struct

from engine.convoys.location import ConvoyLocation
from engine.workspace.folders import made_private
from engine.workspace.state_file import StateFile
from vault.history import digest
from vault.notes import MAX_NOTE_BYTES

FORMAT = 1


class _File(Struct, frozen=True, array_like=True):
    stamp: tuple[int, int, int]
    digest: str  # empty, for one that is too large to keep or cannot be read


class _Copy(Struct):
    format: int = FORMAT
    files: dict[str, _File] = {}


class _Running(Struct):
    """On disk while a command runs, so that the next worker can finish the comparison."""

    run: str
    label: str
    since: float
    format: int = FORMAT


_COPY = StateFile("files.json", _Copy, FORMAT)
_RUNNING = StateFile("running.json", _Running, FORMAT)


class Effects:
    def __init__(self, place: ConvoyLocation) -> None:
        self._workspace, self._folder = place.workspace, place.folder / "before"
        self._mark = _RUNNING.path(self._folder)
        self._lock, self._running = threading.Lock(), 0
        self._files = _COPY.read(self._folder).files

    def recover(self) -> None:
        """What a command had changed when its worker died."""
        with self._lock:
            if self._mark.exists() and not self._running:
                self._compare(_RUNNING.find(self._folder))
                self._mark.unlink(missing_ok=True)

    @contextmanager
    def watched(self, run: str, label: str) -> Iterator[None]:
        running = _Running(run, label, time.time())
        with self._lock:
            if not self._running:
                self._compare(None)
                _RUNNING.write(self._folder, running)
            self._running += 1
        try:
            yield
        finally:
            with self._lock:
                self._running -= 1
                self._compare(running)
                if not self._running:
                    self._mark.unlink(missing_ok=True)

    def _compare(self, running: _Running | None) -> None:
        before, after = self._files, dict(self._survey())
        if after == before:
            return
        versions = ((it, _version(before, it), _version(after, it)) for it in before | after)
        changed = [each for each in versions if each[1] != each[2] and "" not in each[1:]]
        if running and changed:
            self._record(running, changed)
        _COPY.write(self._folder, _Copy(files=after))
        self._files = after
        for name in {it.digest for it in before.values()} - {
            "",
            *(it.digest for it in after.values()),
        }:
            (self._folder / name).unlink(missing_ok=True)

    def _record(self, running: _Running, changed: list[tuple[str, str | None, str | None]]) -> None:
        """But not what a job, a sync or the console has written meanwhile."""
        history = self._workspace.history
        changes = (change for entry in history.entries() for change in entry.changes)
        known = {(it.path, it.after) for it in changes if it.at >= running.since}
        writer = self._workspace.writer(label=running.label, run=running.run)
        for path, *versions in changed:
            if (path, versions[1]) not in known:
                old, new = ((self._folder / it).read_bytes() if it else None for it in versions)
                writer.record(path, old, new)

    def _survey(self) -> Iterator[tuple[str, _File]]:
        for path, entry in self._workspace.tree.walk("", lambda *_: None):
            with suppress(FileNotFoundError):
                if entry.is_file(follow_symlinks=False) and path.isprintable():
                    status, known = entry.stat(), self._files.get(path)
                    stamp = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
                    is_same = known and known.stamp == stamp
                    yield (
                        path,
                        known if known and is_same else _File(stamp, self._keep(path, stamp[0])),
                    )

    def _keep(self, path: str, size: int) -> str:
        with suppress(PermissionError):
            if size <= MAX_NOTE_BYTES:
                data = (self._workspace.tree.root / path).read_bytes()
                (made_private(self._folder) / digest(data)).write_bytes(data)
                return digest(data)
        return ""


def _version(files: dict[str, _File], path: str) -> str | None:
    return files[path].digest if path in files else None
