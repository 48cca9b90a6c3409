"""How each target's last sync ended."""

from msgspec import Struct

from engine.workspace.state_file import StateFile
from engine.workspace.workspace import Workspace


class Failure(Struct, frozen=True):
    since: float  # the first of an unbroken series
    reason: str  # the latest
    hint: str


class LastSync(Struct, frozen=True, kw_only=True):
    last_success: float | None = None
    failure: Failure | None = None
    waiting: str = ""  # what for, and what to do


class _Marks(Struct):
    format: int = 1
    targets: dict[str, LastSync] = {}


MARKS = StateFile("sync/standing.json", _Marks)


def read_marks(workspace: Workspace) -> dict[str, LastSync]:
    return MARKS.read(workspace.state).targets


def write_mark(workspace: Workspace, target: str, mark: LastSync) -> None:
    MARKS.write(workspace.state, _Marks(targets=read_marks(workspace) | {target: mark}))
