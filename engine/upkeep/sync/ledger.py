"""What the vault and one rclone remote last agreed on, and telling its remote from another's."""

import time
from collections.abc import Mapping

from msgspec import Struct, field

from engine.upkeep.sync.remote import Remote, RemoteFile
from engine.workspace.errors import UserError
from engine.workspace.relocation import WHEREABOUTS
from engine.workspace.state_file import StateFile
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.guest_note import GUEST_MARK
from vault.history import digest
from vault.lists import SYNC_LOG
from vault.marker import MARKER, parse_marker, read_marker
from vault.own_folder import MARK_NAME, META
from vault.tree import is_note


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
    return _LEDGERS.path(workspace.state, _key(target)).exists()


def forget_all(workspace: Workspace) -> None:
    for key in _LEDGERS.keys(workspace.state):
        _LEDGERS.write(workspace.state, _Ledger(), key)


def _key(target: str) -> str:
    return digest(target.encode())[:12]


def check_same_vault(
    workspace: Workspace,
    remote: Remote,
    listed: Mapping[str, RemoteFile],
    agreed: Mapping[str, Agreed],
) -> None:
    if not _is_ours(workspace, remote, listed, agreed):
        raise UserError(
            tr("{target} holds another vault, so nothing was synced.", target=remote.address),
            hint=tr(
                "Give this vault a folder of its own there. If the two are one vault, copy {path} "
                "from there into this one.",
                path=MARKER,
            ),
        )


def _is_ours(
    workspace: Workspace,
    remote: Remote,
    listed: Mapping[str, RemoteFile],
    agreed: Mapping[str, Agreed],
) -> bool:
    ours = read_marker(workspace.tree).ids or WHEREABOUTS.read(workspace.state).ids
    marks = (it.rpartition("/")[0] for it in listed if it.partition("/")[2] == MARK_NAME)
    markers = (folder + MARKER.removeprefix(META) for folder in (META, *sorted(marks)))
    marker = next(filter(listed.__contains__, markers), workspace.tree.own(MARKER))
    if marker not in listed and has_met(workspace, remote.address):
        return True
    if agreed and marker not in agreed:
        return True  # they have met before, even if each has since been given an id of its own
    if marker in agreed and agreed[marker].there == listed[marker].stamp:
        return True
    theirs = parse_marker(remote.read(marker)).ids if marker in listed else ()
    if ours and theirs:
        return not set(ours).isdisjoint(theirs)
    files = (path for path, _ in workspace.tree.walk())
    notes = set(filter(is_note, files)) - {*map(workspace.tree.own, (MARKER, GUEST_MARK, SYNC_LOG))}
    if theirs:  # a folder with no id joins a vault only if it would bring no note of its own
        return notes <= listed.keys()
    return not (notes and any(map(is_note, listed))) or not notes.isdisjoint(listed)
