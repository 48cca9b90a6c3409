"""Whether a job of launchd's may read the vault. What the terminal may read says nothing of it."""

import os
import shlex
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from engine.upkeep.scheduling.schedulers import Launchd
from engine.workspace.errors import UserError
from engine.workspace.text import one_line, printable, tr

PATIENCE = 30  # seconds. macOS may hold the job while it asks the user
POLL_INTERVAL = 0.05

_READ = """
import os, sys
try:
    notes = [it for it in os.scandir(sys.argv[1]) if it.name.endswith(".md") and it.is_file()]
    for note in notes[:1]:
        open(note, "rb").read(1)
    print("readable")
except OSError as error:
    print(error.strerror)
"""


def check_access(launchd: Launchd, vault: Path) -> None:
    if (answer := _tried(launchd, vault)) != "readable":
        raise UserError(
            tr(
                "A job started by launchd could not read {path}: {reason}.",
                path=vault,
                reason=one_line(printable(answer), 300) or tr("no answer"),
            ),
            hint=tr(
                "macOS guards Documents, Desktop, Downloads, iCloud Drive and other volumes. "
                "Answer its prompt, or add {python} to Full Disk Access in System Settings > "
                "Privacy & Security, or move the vault. "
                "Then run `lifeos-tui schedule install` again.",
                python=Path(sys.executable).resolve(),
            ),
        )


def _tried(launchd: Launchd, vault: Path) -> str:
    """macOS grants access to a program, so this goes through the schedule's shell and Python."""
    with TemporaryDirectory(dir=launchd.script.parent) as folder:
        script, answer = Path(folder, "probe.sh"), Path(folder, "answer")
        command = shlex.join([sys.executable, "-P", "-c", _READ, str(vault)])
        script.write_bytes(os.fsencode(f"exec {command} >{shlex.quote(str(answer))} 2>&1\n"))
        answer.touch()
        with launchd.running_once(script):
            deadline = time.monotonic() + PATIENCE
            while not answer.read_bytes().endswith(b"\n") and time.monotonic() < deadline:
                time.sleep(POLL_INTERVAL)
        return answer.read_text(errors="replace").strip()
