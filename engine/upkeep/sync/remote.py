"""A folder that rclone reaches."""

import os
import re
import secrets
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from engine.upkeep.sync import programs
from engine.upkeep.sync.programs import Finished
from engine.workspace.errors import UserError
from engine.workspace.text import tr

SILENCE = 3600  # seconds. It says nothing while it works, and times out a stall by itself
NOT_FOUND = 3  # its exit status for a missing folder

OURS = ".lifeos-tui"

_MANNERS = (
    *("--ask-password=false", "--contimeout=15s", "--timeout=60s"),
    *("--retries=1", "--low-level-retries=3", "--drive-skip-gdocs"),
)
_LOG_TIME = re.compile(r"^[\d/]+ [\d:]+ ")


class RemoteFile(Struct, frozen=True, rename="pascal"):
    path: str
    size: int
    mod_time: str

    @property
    def stamp(self) -> str:
        """It differs whenever the file does."""
        return f"{self.size} {self.milliseconds}"

    @property
    def milliseconds(self) -> int:
        return (
            round(datetime.fromisoformat(self.mod_time).timestamp() * 1000) if self.mod_time else 0
        )


@dataclass(frozen=True)
class Remote:
    address: str
    machine: str  # each has its own folder for uploads

    def files(self) -> dict[str, RemoteFile]:
        """The visible ones. A missing folder has none."""
        hidden = ("--exclude=.*", "--exclude=.*/**")
        done = self._attempt("lsjson", "-R", "--files-only", "--no-mimetype", *hidden, self.address)
        if done.code == NOT_FOUND:
            return {}
        _check("lsjson", done)
        listed = msgspec.json.decode(os.fsencode(done.out), type=list[RemoteFile])
        # Drive allows it, and there is no telling which of the two a copy would fetch.
        for path, count in Counter(each.path for each in listed).items():
            if count > 1:
                raise UserError(
                    tr("{target} has two files named {path}.", target=self.address, path=path),
                    hint=tr("Rename one, or run `rclone dedupe`."),
                )
        return {each.path: each for each in listed}

    def download(self, paths: Collection[str], folder: Path) -> None:
        self._on(paths, "copy", self.address, str(folder))

    def upload(self, paths: Collection[str], folder: Path) -> None:
        """To a hidden folder, so that an upload that breaks off spoils no file."""
        if paths:
            self.discard_upload()
            self._on(paths, "copy", "--ignore-times", str(folder), self._incoming)

    def publish(self, paths: Collection[str]) -> None:
        """Put all that was uploaded in place. What that replaces is kept."""
        if not paths:
            return None
        keeping, manners = self._replaced(), ("--ignore-times", "--backup-dir")
        done = self._attempt(
            "move", "--exclude=.*/**", *manners, keeping, self._incoming, self.address
        )
        if "overlap" not in done.err:
            return _check("move", done)
        # Some versions, such as Debian 12's, move nothing up out of a subfolder but name by name.
        for name, slash in {path.partition("/")[:2] for path in paths}:
            kept = f"{keeping}/{name}" if slash else keeping
            ends = (f"{self._incoming}/{name}", f"{self.address}/{name}")
            _check("moveto", self._attempt("moveto", *manners, kept, *ends))
        return None

    def withdraw(self, paths: Collection[str]) -> None:
        """From the upload."""
        self._on(paths, "delete", self._incoming)

    def discard_upload(self) -> None:
        self._attempt("purge", self._incoming)  # which fails if there is none

    def delete(self, paths: Collection[str]) -> None:
        self._on(paths, "move", self.address, self._replaced())

    def read(self, path: str) -> bytes:
        _check("cat", done := self._attempt("cat", f"{self.address}/{path}"))
        return os.fsencode(done.out)

    @property
    def _incoming(self) -> str:
        return f"{self.address}/{OURS}/incoming/{self.machine}"

    def _replaced(self) -> str:
        moment = f"{datetime.now(UTC):%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}"
        return f"{self.address}/{OURS}/replaced/{moment}"

    def _on(self, paths: Collection[str], command: str, *arguments: str) -> None:
        if paths:
            given = "".join(f"{path}\n" for path in paths).encode()
            _check(command, self._attempt(command, "--files-from-raw=-", *arguments, given=given))

    def _attempt(self, *arguments: str, given: bytes = b"") -> Finished:
        command = ["rclone", *arguments, *_MANNERS]
        return programs.run(command, cwd=Path("/"), silence=SILENCE, env={}, given=given)


def _check(command: str, done: Finished) -> None:
    if done.code:
        last = _LOG_TIME.sub("", done.err.strip().rpartition("\n")[2])
        said = last or tr("exit status {n}", n=done.code)
        raise UserError(
            tr("`{command}` failed: {said}", command=f"rclone {command}", said=said),
            hint=tr("The next sync tries again. `rclone config` sets a remote up, or signs in."),
        )
