"""What the vault and one rclone remote last agreed on. It tells an edit from a deletion."""

import time
from pathlib import Path

from msgspec import Struct, field

from engine.upkeep.sync import records
from engine.workspace import state_file
from engine.workspace.workspace import Workspace
from vault.history import digest


class Agreed(Struct, frozen=True):
    digest: str
    there: str  # the remote file's stamp. If empty, it has to be fetched to be sure
    here: str = ""  # the vault's file's, which spares reading it again
    at: float = field(default_factory=time.time)


class _Ledger(Struct):
    format: int
    files: dict[str, Agreed] = {}


def read(workspace: Workspace, target: str) -> dict[str, Agreed]:
    ledger = records.load(_file(workspace, target), _Ledger)
    return ledger.files if ledger else {}


def write(workspace: Workspace, target: str, files: dict[str, Agreed]) -> None:
    state_file.save(_file(workspace, target), _Ledger(records.FORMAT, files))


def has_met(workspace: Workspace, target: str) -> bool:
    return _file(workspace, target).exists()


def forget_all(workspace: Workspace) -> None:
    for file in records.folder(workspace).glob("rclone-*.json"):
        state_file.save(file, _Ledger(records.FORMAT))


def _file(workspace: Workspace, target: str) -> Path:
    return records.folder(workspace) / f"rclone-{digest(target.encode())[:12]}.json"
