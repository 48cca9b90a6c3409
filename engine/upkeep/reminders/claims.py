"""Which machine sends a notice. Each keeps its own file in the vault, and reads the others'."""

import time
from collections.abc import Collection
from typing import Literal

import msgspec
from msgspec import Struct

from engine.upkeep.reminders import TOO_LATE
from engine.upkeep.sync.report import before_jobs, is_set_up
from engine.upkeep.sync.sharing import machine
from engine.workspace.errors import UserError, check_format
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.conflicts import original_of
from vault.own_folder import META

FOLDER = f"{META}/reminders"
FORMAT = 1
ABANDONED = 3600  # seconds, after which a claim is that of a machine that has gone to sleep
SETTLE = 10  # seconds, for a file to reach another machine


class _Record(Struct, frozen=True):
    """When each notice was claimed or sent, by a digest of it."""

    format: int = FORMAT
    claimed: dict[str, int] = {}
    sent: dict[str, int] = {}


class Claims:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._path = workspace, f"{FOLDER}/{machine(workspace.state)}.json"

    def win(self, keys: Collection[str]) -> set[str]:
        """Those that this machine is to send. Schedules tick together, so it says so first."""
        if not (free := self._unsent(keys) - self._rivals().keys()):
            return set()
        self.mark(free, "claimed")
        self._exchange()
        mine, rivals = (self._read(self._path).claimed, self._path), self._rivals()
        won = {it for it in free if it not in rivals or (mine[0][it], mine[1]) < rivals[it]}
        self.mark(free - won, None)
        if won & rivals.keys():  # the other may not have seen our claim, and be sending now
            time.sleep(SETTLE)
            self.publish()
        return self._unsent(won)

    def mark(self, keys: Collection[str], state: Literal["claimed", "sent"] | None) -> None:
        if not keys:
            return
        workspace, before = self._workspace, self._read(self._path)
        now = int(workspace.now().timestamp())

        def kept(name: str) -> dict[str, int]:
            recent = (
                it
                for it in getattr(before, name).items()
                if it[1] > now - 2 * TOO_LATE.total_seconds()
            )
            return {key: at for key, at in recent if key not in keys} | dict.fromkeys(
                keys if name == state else (), now
            )

        data = msgspec.json.encode(_Record(claimed=kept("claimed"), sent=kept("sent")))
        writer = workspace.writer(label=tr("Reminders")).for_good()
        writer.restore(self._path, data + b"\n", expected=workspace.tree.digest(self._path))

    def publish(self) -> None:
        before_jobs(self._workspace)

    def _exchange(self) -> None:
        if is_set_up(self._workspace):
            self.publish()
        elif self._others():  # some other program carries the vault about
            time.sleep(SETTLE)

    def _unsent(self, keys: Collection[str]) -> set[str]:
        return set(keys).difference(*(self._read(it).sent for it in (self._path, *self._others())))

    def _rivals(self) -> dict[str, tuple[int, str]]:
        """The earliest live claim of another machine on each notice."""
        oldest = self._workspace.now().timestamp() - ABANDONED
        found = (
            (at, path, key)
            for path in self._others()
            for key, at in self._read(path).claimed.items()
        )
        return {key: (at, path) for at, path, key in sorted(found, reverse=True) if at > oldest}

    def _others(self) -> list[str]:
        tree = self._workspace.tree
        paths = (
            tree.usual(it)
            for it in tree.files(FOLDER)
            if it.endswith(".json") and not original_of(it)
        )
        return [it for it in paths if it != self._path]

    def _read(self, path: str) -> _Record:
        try:
            record = msgspec.json.decode(self._workspace.tree.read(path) or b"{}", type=_Record)
        except msgspec.DecodeError:
            raise UserError(
                tr("{path} is damaged.", path=self._workspace.tree.own(path)),
                hint=tr("Delete it. A reminder of the last week may then come again."),
            ) from None
        check_format(record.format, FORMAT, path)
        return record
