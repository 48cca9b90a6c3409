"""How each target's last sync ended."""

from pathlib import Path

from msgspec import Struct

from engine.upkeep.sync import records
from engine.workspace import state_file
from engine.workspace.workspace import Workspace


class Failure(Struct, frozen=True):
    since: float  # the first of an unbroken series
    reason: str  # the latest
    hint: str


class Mark(Struct, frozen=True, kw_only=True):
    last_success: float | None = None
    failure: Failure | None = None
    waiting: str = ""  # what for, and what to do


class _Marks(Struct):
    format: int
    targets: dict[str, Mark] = {}


def read_marks(workspace: Workspace) -> dict[str, Mark]:
    marks = records.load(marks_file(workspace), _Marks)
    return marks.targets if marks else {}


def write_mark(workspace: Workspace, target: str, mark: Mark) -> None:
    state_file.save(
        marks_file(workspace), _Marks(records.FORMAT, read_marks(workspace) | {target: mark})
    )


def marks_file(workspace: Workspace) -> Path:
    return records.folder(workspace) / "standing.json"
