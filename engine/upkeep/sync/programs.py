"""Running git and rclone so that neither can wait on a person."""

import os
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from engine.workspace.errors import UserError
from engine.workspace.text import tr

POLL, GRACE = 0.25, 5  # seconds

# By these, a program with no terminal would still find a window or a terminal to ask in.
_WAYS_TO_ASK = ("DISPLAY", "WAYLAND_DISPLAY", "GPG_TTY")
# Set inside a git hook, they would aim git at that repository and not at the vault's.
_ANOTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")


class Finished(NamedTuple):
    code: int
    out: str
    err: str


def run(
    command: Sequence[str], *, cwd: Path, silence: float, env: Mapping[str, str], given: bytes = b""
) -> Finished:
    """It is stopped once it has printed nothing for `silence` seconds."""
    dropped = (*_WAYS_TO_ASK, *_ANOTHER_REPOSITORY)
    inherited = {name: value for name, value in os.environ.items() if name not in dropped}
    # Files, not pipes: ssh can leave a process holding them, and if we are killed, a write to a
    # broken pipe would take git down with us, halfway through a step.
    with TemporaryFile() as stdin, TemporaryFile() as out, TemporaryFile() as err:
        stdin.write(given)
        stdin.seek(0)
        try:
            process = subprocess.Popen(
                command,
                cwd=cwd,
                env={**inherited, "SSH_ASKPASS_REQUIRE": "never", **env},
                stdin=stdin,
                stdout=out,
                stderr=err,
                start_new_session=True,  # which has no terminal to prompt on
            )
        except FileNotFoundError:
            raise UserError(
                tr("{program} is not installed.", program=command[0]),
                hint=tr("Install it, or put it on the PATH."),
            ) from None
        try:
            finished = _outlasts(process, (out, err), silence)
        finally:
            _stop(process)
        if not finished:
            raise UserError(
                tr(
                    "`{command}` was stopped after {n} seconds of silence.",
                    command=" ".join(command[:2]),
                    n=silence,
                ),
                hint=tr("Check the network, and that it runs in a terminal without asking."),
            )
        out.seek(0)
        err.seek(0)
        said = err.read().decode(errors="replace")
        return Finished(process.returncode, os.fsdecode(out.read()), said)


def _outlasts(
    process: subprocess.Popen[bytes], outputs: Sequence[IO[bytes]], silence: float
) -> bool:
    printed, deadline = 0, time.monotonic() + silence
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            process.wait(POLL)
            return True
        if (size := sum(os.fstat(file.fileno()).st_size for file in outputs)) > printed:
            printed, deadline = size, time.monotonic() + silence
    return False


def _stop(process: subprocess.Popen[bytes]) -> None:
    """Gently at first, which lets git remove its lock files."""
    for manner in (signal.SIGTERM, signal.SIGKILL):
        if process.poll() is None:
            os.killpg(process.pid, manner)
            with suppress(subprocess.TimeoutExpired):
                process.wait(GRACE)
