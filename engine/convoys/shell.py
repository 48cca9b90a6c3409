"""Running a command so that it, and all that it starts, ends when its task or its worker does."""

import os
import re
import select
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from engine.convoys.attempt import PULSE, AttemptOutcome, TaskAttempt
from engine.convoys.store import RESULT_CHARS
from engine.rules.approvals.drafts import redact
from engine.workspace.text import tr

GRACE = 2  # seconds between asking a command to stop and killing it
GLIMPSE = 0.02  # seconds between looks at whether it has exited

# Standard input is a pipe that only the worker holds. However the worker dies, that closes, and the
# watcher kills the process group. Otherwise an orphan would run beside its own replacement.
_TETHER = """exec 3<&0 </dev/null
( (trap '' TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" 3<&-"""

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\a\x1b\n]*(?:\a|\x1b\\))")
_REDRAWN = re.compile(r"^.*\r(?=[^\r\n])", re.MULTILINE)  # as a progress bar does
_BLANKS = b" \t\r\n"
_WORD = bytes(byte for byte in range(256) if byte not in _BLANKS)


class _Tail:
    """The end of what a command has said. Half a key is not recognised, so words are never cut."""

    def __init__(self, pipe: int) -> None:
        self._pipe, self._data, self._is_cut, self.is_open = pipe, b"", False, True

    def listen(self, patience: float) -> bool:
        """False if there was nothing to read."""
        if not (self.is_open and select.select([self._pipe], [], [], patience)[0]):
            return False
        self._data += (chunk := os.read(self._pipe, RESULT_CHARS))
        self.is_open = bool(chunk)
        if len(self._data) > RESULT_CHARS:
            self._data, self._is_cut = self._data[-RESULT_CHARS:], True
        return self.is_open

    def text(self, *, is_whole: bool) -> str:
        data = self._data.lstrip(_WORD) if self._is_cut else self._data
        text = (data if is_whole else data.rstrip(_WORD)).decode(errors="replace")
        text = redact(_REDRAWN.sub("", _ESCAPES.sub("", text))).strip("\n").rstrip()
        return f"{tr('[earlier output dropped]')}\n{text.lstrip()}" if self._is_cut else text


def run_command(attempt: TaskAttempt, vault: Path) -> AttemptOutcome:
    task = attempt.task
    about = {"VAULT": vault, "CONVOY": task.convoy, "TASK": task.id, "ATTEMPT": task.attempts}
    with subprocess.Popen(
        ["/bin/sh", "-c", _TETHER, "sh", task.text],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        cwd=vault,
        env=os.environ | {f"LIFEOS_{name}": str(value) for name, value in about.items()},
        start_new_session=True,
    ) as shell:
        assert shell.stdout
        tail = _Tail(shell.stdout.fileno())
        try:
            while not (has_exited := _exits(shell, tail, PULSE)):
                if not attempt.goes_on(tail.text(is_whole=False)):
                    _signal(shell, signal.SIGTERM)
                    _exits(shell, tail, GRACE)
                    break
        finally:
            _signal(shell, signal.SIGKILL)
        deadline = time.monotonic() + PULSE  # a daemon that left the group may go on writing
        while tail.listen(0) and time.monotonic() < deadline:
            pass
    error = _fault(shell.returncode) if has_exited else tr("It was stopped.")
    return AttemptOutcome(tail.text(is_whole=has_exited), error)


def _exits(shell: "subprocess.Popen[bytes]", tail: _Tail, patience: float) -> bool:
    deadline = time.monotonic() + patience
    while shell.poll() is None and (left := deadline - time.monotonic()) > 0:
        if tail.is_open:
            tail.listen(GLIMPSE)
        else:
            with suppress(subprocess.TimeoutExpired):
                shell.wait(left)
    return shell.returncode is not None


def _signal(shell: "subprocess.Popen[bytes]", number: int) -> None:
    with suppress(ProcessLookupError, PermissionError):  # macOS refuses a group of zombies
        os.killpg(shell.pid, number)


def _fault(code: int) -> str:
    if code < 0:
        return tr("It was killed by signal {n}.", n=-code)
    return tr("It exited with status {n}.", n=code) if code else ""
