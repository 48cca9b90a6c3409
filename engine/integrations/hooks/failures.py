"""What went wrong in a hook whose output nobody saw, kept until somebody has been told."""

import time
from pathlib import Path

from engine.workspace.folders import made_private, state_folder
from engine.workspace.text import one_line

SHOWN = 3  # the latest


def keep(event: str, words: str) -> None:
    made_private(state_folder())
    with _file().open("a", encoding="utf-8", errors="replace") as file:
        file.write(one_line(f"{time.strftime('%Y-%m-%d %H:%M')} {event}: {words}") + "\n")


def waiting() -> list[str]:
    try:
        return _file().read_text(encoding="utf-8", errors="replace").splitlines()[-SHOWN:]
    except FileNotFoundError:
        return []


def take() -> list[str]:
    if found := waiting():
        _file().unlink(missing_ok=True)
    return found


def _file() -> Path:
    """Not in a vault's own folder: that there is no such vault is one of the failures."""
    return state_folder() / "hook-failures.log"
