"""How far the two jobs have got. It is kept beside the journals, which are this machine's alone."""

from datetime import date

import msgspec
from msgspec import Struct

from engine.workspace.state_file import StateFile
from engine.workspace.workspace import Workspace

FORMAT = 1


class ReflectionProgress(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    noticed: str = ""  # the last run that beliefs were drawn from
    distilled: date = date.min  # the last daily log that was read
    merged: float = 0  # when a model last went through MEMORY


# Without it the work is done again, which adds nothing twice.
PROGRESS = StateFile("reflection.json", ReflectionProgress, FORMAT, if_damaged="reset")


def read(workspace: Workspace) -> ReflectionProgress:
    return PROGRESS.read(workspace.state)


def mark(workspace: Workspace, **fields: object) -> None:
    with PROGRESS.locked(workspace.state):
        PROGRESS.write(workspace.state, msgspec.structs.replace(read(workspace), **fields))
