"""What the vault and one rclone remote last agreed on. It tells an edit from a deletion."""

import time

from msgspec import Struct, field

from engine.workspace.state_file import StateFile
from engine.workspace.workspace import Workspace
from vault.history import digest


class Agreed(Struct, frozen=True):
    digest: str
    there: str  # the remote file's stamp. If empty, it has to be fetched to be sure
    here: str = ""  # the vault's file's, which spares reading it again
    at: float = field(default_factory=time.time)


class _Ledger(Struct):
    format: int = 1
    files: dict[str, Agreed] = {}


_LEDGERS = StateFile("sync/rclone-{}.json", _Ledger)


def read(workspace: Workspace, target: str) -> dict[str, Agreed]:
    return _LEDGERS.read(workspace.state, _key(target)).files


def write(workspace: Workspace, target: str, files: dict[str, Agreed]) -> None:
    _LEDGERS.write(workspace.state, _Ledger(files=files), _key(target))


def has_met(workspace: Workspace, target: str) -> bool:
    return _key(target) in _LEDGERS.keys(workspace.state)


def forget_all(workspace: Workspace) -> None:
    for key in _LEDGERS.keys(workspace.state):
        _LEDGERS.write(workspace.state, _Ledger(), key)


def _key(target: str) -> str:
    return digest(target.encode())[:12]
