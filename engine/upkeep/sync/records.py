"""Sync's own records, in the state folder."""

from pathlib import Path
from typing import TypeVar

from engine.workspace import state_file
from engine.workspace.workspace import Workspace

FORMAT = 1

T = TypeVar("T")


def folder(workspace: Workspace) -> Path:
    return workspace.state / "sync"


def load(file: Path, shape: type[T], hint: str = "") -> T | None:
    return state_file.load(file, shape, FORMAT, hint) if file.exists() else None
