"""How each target's last sync ended."""

from msgspec import Struct

from engine.workspace.state_file import StateFile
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
    format: int = 1
    targets: dict[str, Mark] = {}


MARKS = StateFile("sync/standing.json", _Marks)


def read_marks(workspace: Workspace) -> dict[str, Mark]:
    return MARKS.read(workspace.state).targets


def write_mark(workspace: Workspace, target: str, mark: Mark) -> None:
    MARKS.write(workspace.state, _Marks(targets=read_marks(workspace) | {target: mark}))
