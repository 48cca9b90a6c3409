"""Where a vault's convoy database is, and whether this machine has a worker on it."""

import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.locks import acquire, is_held

FORMAT = 1
LEASE = 30  # seconds of silence after which a worker is taken for dead
CONNECT_PATIENCE = 5  # seconds
SCHEMA_BYTES = 63  # Postgres cuts a longer name


class DatabaseError(UserError):
    """It cannot be reached or read, whatever was asked of it."""


@dataclass(frozen=True)
class ConvoyLocation:
    workspace: Workspace

    @property
    def url(self) -> str | None:
        """Of Postgres. With none, the database is `file`."""
        return self.workspace.settings.convoys.database

    @property
    def schema(self) -> str:
        """Vaults share a Postgres database. Copies of one know each other by the folder's name."""
        name = "".join(filter(str.isalnum, self.workspace.roots[0].name.lower()))
        return f"lifeos_{name}".encode()[:SCHEMA_BYTES].decode(errors="ignore")

    @property
    def now(self) -> str:
        """The database's clock, in SQL. Machines' own clocks disagree."""
        return "extract(epoch from now())" if self.url else "(julianday('now') - 2440587.5) * 86400"

    @property
    def folder(self) -> Path:
        return self.workspace.state / "convoys"

    @property
    def file(self) -> Path:
        return self.folder / "convoys.sqlite"

    @property
    def log(self) -> Path:
        return self.folder / "worker.log"

    @property
    def has_worker(self) -> bool:
        return self._seat.exists() and is_held(self._seat)

    def take_seat(self, patience: float) -> int:
        """A locked descriptor, or TimeoutError. A vault has one worker on each machine."""
        made_private(self.folder)
        seat = os.open(self._seat, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            acquire(seat, patience)
        except TimeoutError:
            os.close(seat)
            raise
        return seat

    def summon(self) -> None:
        """Start a worker unless there is one. It outlives us, and leaves when the work is done."""
        if self.has_worker:
            return
        with suppress(TimeoutError), open(self.take_seat(0.2), "rb") as seat:  # noqa: PTH123
            # -P, and a neutral directory: the user may well be in a folder that holds a `vault/`.
            command = [sys.executable, "-P", "-m", "engine.convoys.worker"]
            with self.log.open("ab") as log:
                subprocess.Popen(
                    [*command, self.workspace.tree.root, self.workspace.state],
                    stdin=seat,  # the lock goes with it, so that no second one is started
                    stdout=log,
                    stderr=log,
                    cwd="/",
                    start_new_session=True,
                )

    def unusable(self, error: BaseException) -> UserError:
        reason = one_line(str(error), 200)
        if self.url:
            return DatabaseError(
                tr("The convoys' Postgres database cannot be used: {reason}", reason=reason),
                hint=tr("Check the server, and convoys.database in config.toml."),
            )
        return DatabaseError(
            tr("{path} cannot be used: {reason}", path=self.file, reason=reason),
            hint=tr("Check the free space. If it is damaged, move it away to begin afresh."),
        )

    @property
    def _seat(self) -> Path:
        return self.folder / "worker.lock"
