"""The two things remembered between visits. Losing them loses no work."""

from engine.workspace.folders import made_private
from engine.workspace.workspace import Workspace
from vault.atomic import write_private


def last_seen(workspace: Workspace) -> float | None:
    mark = workspace.state / "last-seen"
    return mark.stat().st_mtime if mark.exists() else None


def mark_seen(workspace: Workspace) -> None:
    (made_private(workspace.state) / "last-seen").touch()


def bound_project(workspace: Workspace) -> str | None:
    """The one that `session start` bound, until the session closes."""
    mark = workspace.state / "project"
    name = mark.read_text(encoding="utf-8") if mark.exists() else None
    return name if name and any(each.id == name for each in workspace.projects()) else None


def bind(workspace: Workspace, project: str | None) -> None:
    write_private(made_private(workspace.state) / "project", (project or "").encode())
