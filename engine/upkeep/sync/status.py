"""How each target stands. Reading this uses no network and writes nothing."""

from contextlib import suppress

from msgspec.structs import asdict, replace

from engine.upkeep.sync import consent
from engine.upkeep.sync.marks import LastSync, read_marks
from engine.upkeep.sync.targets import targets
from engine.workspace.errors import UserError
from engine.workspace.workspace import Workspace


class TargetStatus(LastSync, frozen=True, kw_only=True):
    target: str
    ahead: int | None = None
    behind: int | None = None


def standings(workspace: Workspace) -> list[TargetStatus]:
    """One for each target, the primary first. With no target, there are none."""
    found = targets(workspace)
    marks = read_marks(workspace) if found else {}
    standing = []
    for target in found:
        ahead, behind = target.distance() or (None, None)
        mark = marks.get(target.name, LastSync())
        with suppress(UserError):  # its address cannot be told, which a sync then reports
            if not consent.is_given(workspace, target):
                mark = replace(mark, waiting=consent.awaited())
        standing.append(
            TargetStatus(target=target.name, ahead=ahead, behind=behind, **asdict(mark))
        )
    return standing
