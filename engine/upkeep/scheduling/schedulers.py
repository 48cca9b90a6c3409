"""systemd, launchd and cron. Each is given one command: the shell, and our script for the vault."""

import hashlib
import os
import plistlib
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from engine.upkeep.scheduling import MINUTES, Kind
from engine.workspace.errors import UserError
from engine.workspace.folders import APP, config_folder, state_folder
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.atomic import write_private

PATIENCE = 30  # seconds
SHELL = "/bin/sh"


@dataclass(frozen=True)
class Scheduler:
    name: str
    script: Path

    def is_active(self) -> bool:
        raise NotImplementedError

    def install(self) -> bool:
        """Whether anything had to change."""
        raise NotImplementedError

    def remove(self) -> None:
        raise NotImplementedError


class Systemd(Scheduler):
    def is_active(self) -> bool:
        asked = ("is-enabled", "is-active")
        return all(_succeeds("systemctl", "--user", it, self._timer.name) for it in asked)

    def install(self) -> bool:
        escaped = re.sub(r'[\\"\0-\x1f]', lambda it: f"\\x{ord(it[0]):02x}", str(self.script))
        script = escaped.replace("%", "%%").replace("$", "$$")
        unit = f"[Unit]\nDescription={APP} upkeep and sync\n\n"
        service = f'{unit}[Service]\nType=oneshot\nExecStart={SHELL} "{script}"\nNice=10\n'
        timer = (
            f"{unit}[Timer]\nOnCalendar=*:0/{MINUTES}\nPersistent=true\n\n"
            "[Install]\nWantedBy=timers.target\n"
        )
        changed = put(self._service, os.fsencode(service)) | put(self._timer, timer.encode())
        if not changed and self.is_active():
            return False
        _must("systemctl", "--user", "daemon-reload")
        _must("systemctl", "--user", "enable", "--now", self._timer.name)
        return True

    def remove(self) -> None:
        stop = ("systemctl", "--user", "disable", "--now", self._timer.name)
        if not _succeeds(*stop) and _succeeds("systemctl", "--user", "is-active", self._timer.name):
            _must(*stop)  # it says why
        self._timer.unlink(missing_ok=True)
        self._service.unlink(missing_ok=True)
        _succeeds("systemctl", "--user", "daemon-reload")

    @property
    def _timer(self) -> Path:
        return config_folder().parent / "systemd" / "user" / f"{self.name}.timer"

    @property
    def _service(self) -> Path:
        return self._timer.with_suffix(".service")


class Launchd(Scheduler):
    def is_active(self) -> bool:
        return self._agent.exists() and self._is_loaded

    def install(self) -> bool:
        agent = {
            "Label": self.name,
            "ProgramArguments": [SHELL, str(self.script)],
            # Unlike StartInterval, this makes up on waking for a run that was slept through.
            "StartCalendarInterval": [{"Minute": it} for it in range(0, 60, MINUTES)],
            "ProcessType": "Background",
        }
        if not put(self._agent, plistlib.dumps(agent)) and self._is_loaded:
            return False
        self._unload()
        _must("launchctl", "bootstrap", self._domain, str(self._agent))
        return True

    def remove(self) -> None:
        self._unload()
        self._agent.unlink(missing_ok=True)

    @contextmanager
    def running_once(self, script: Path) -> Iterator[None]:
        """As a job of its own, whose file is beside `script` so that no login loads it again."""
        job, file = Launchd(f"{self.name}-probe", script), script.with_suffix(".plist")
        agent = {"Label": job.name, "ProgramArguments": [SHELL, str(script)], "RunAtLoad": True}
        put(file, plistlib.dumps(agent))
        job._unload()  # one that a kill left behind
        _must("launchctl", "bootstrap", self._domain, str(file))
        try:
            yield
        finally:
            job._unload()

    def _unload(self) -> None:
        if self._is_loaded:
            _must("launchctl", "bootout", f"{self._domain}/{self.name}")

    @property
    def _is_loaded(self) -> bool:
        return _succeeds("launchctl", "print", f"{self._domain}/{self.name}")

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    @property
    def _agent(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"


class Cron(Scheduler):
    def is_active(self) -> bool:
        try:
            return any(self._is_ours(it) and it.lstrip()[:1] != b"#" for it in self._lines())
        except UserError:
            return False

    def install(self) -> bool:
        if "\n" in str(self.script):
            raise UserError(
                tr("cron cannot run a path that has a line break in it."),
                hint=tr("Set XDG_STATE_HOME to another folder."),
            )
        # To cron a bare % ends the command, and versions differ on two backslashes in a row.
        escapes = {"'": "'\\''", "%": "'\\%'", "\\": "\\''"}
        script = str(self.script).translate(str.maketrans(escapes))
        ours = os.fsencode(f"*/{MINUTES} * * * * {SHELL} '{script}' # {self.name}")
        lines = self._lines()
        if list(filter(self._is_ours, lines)) == [ours]:
            return False
        self._save([*(line for line in lines if not self._is_ours(line)), ours])
        return True

    def remove(self) -> None:
        lines = self._lines()
        if (others := [line for line in lines if not self._is_ours(line)]) != lines:
            self._save(others)

    def _is_ours(self, line: bytes) -> bool:
        return line.rstrip().endswith(f"# {self.name}".encode())

    def _lines(self) -> list[bytes]:
        """A table that could not be read is never taken for an empty one, and written over."""
        done = _run("crontab", "-l")
        if done.returncode and not re.search(rb"no crontab|No such file", done.stderr):
            raise _failure(done)
        return done.stdout.removesuffix(b"\n").split(b"\n") if done.stdout else []

    def _save(self, lines: list[bytes]) -> None:
        _must("crontab", "-", given=b"".join(line + b"\n" for line in lines))


def scheduler_for(workspace: Workspace, kind: Kind) -> Scheduler:
    # Named by a hash, so that nothing in a vault's path has to survive a scheduler's syntax.
    name = f"{APP}-{hashlib.sha256(bytes(workspace.roots[0])).hexdigest()[:12]}"
    shape = {"systemd": Systemd, "launchd": Launchd, "cron": Cron}[kind]
    return shape(name, state_folder() / "schedules" / f"{name}.sh")


def usual_kind() -> Kind:
    """WSL and containers often have systemctl, and no systemd for it to talk to."""
    if sys.platform == "darwin":
        return "launchd"
    return "systemd" if _succeeds("systemctl", "--user", "show-environment") else "cron"


def put(file: Path, data: bytes) -> bool:
    """Whether it had to be written."""
    if differs := not file.exists() or file.read_bytes() != data:
        write_private(file, data)
    return differs


def _run(*command: str, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    english = os.environ | {"LC_ALL": "C"}
    try:
        return subprocess.run(
            command, input=given, capture_output=True, timeout=PATIENCE, env=english, check=False
        )
    except FileNotFoundError:
        return subprocess.CompletedProcess(command, 127, b"", tr("not installed").encode())
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, b"", tr("no answer").encode())


def _succeeds(*command: str) -> bool:
    return not _run(*command).returncode


def _must(*command: str, given: bytes = b"") -> None:
    if (done := _run(*command, given=given)).returncode:
        raise _failure(done)


def _failure(done: subprocess.CompletedProcess[bytes]) -> UserError:
    reason = one_line(done.stderr.decode(errors="replace"), 300) or done.returncode
    return UserError(
        tr("`{command}` failed: {reason}", command=" ".join(done.args[:3]), reason=reason),
        hint=tr("Mend that, or choose another with `lifeos-tui schedule install --with`."),
    )
