"""How far the two jobs have got. It is kept beside the journals, which are this machine's alone."""

from datetime import date
from pathlib import Path

import msgspec
from msgspec import Struct

from engine.workspace import state_file
from engine.workspace.folders import made_private
from engine.workspace.workspace import Workspace
from vault.locks import locked

FORMAT = 1
LOCK_WAIT = 10  # seconds


class Progress(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    noticed: str = ""  # the last run that beliefs were drawn from
    distilled: date = date.min  # the last daily log that was read
    merged: float = 0  # when a model last went through MEMORY


def read(workspace: Workspace) -> Progress:
    """Without it the work is done again, which adds nothing twice."""
    try:
        return state_file.decoded(_file(workspace).read_bytes(), Progress, FORMAT, _file(workspace))
    except (FileNotFoundError, *state_file.DAMAGE):
        return Progress()


def mark(workspace: Workspace, **fields: object) -> None:
    with locked(made_private(workspace.state) / "reflection.lock", LOCK_WAIT):
        progress = msgspec.structs.replace(read(workspace), **fields)
        state_file.save(_file(workspace), progress)


def _file(workspace: Workspace) -> Path:
    return workspace.state / "reflection.json"
