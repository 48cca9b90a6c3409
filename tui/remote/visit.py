"""On the far machine: a console that takes up where the one before the lost link left off.

Runs are in their journals. This is for what only the old console knew, such as half a message.
"""

import os
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from engine.workspace.folders import made_private, state_folder
from engine.workspace.state_file import StateFile
from engine.workspace.theming import theme_named
from engine.workspace.workspace import Workspace
from vault.locks import is_held, locked

if TYPE_CHECKING:
    from tui.app import Console

FORMAT = 1
HANDOVER_WAIT = 10  # seconds
KEPT_FOR = 7 * 24 * 3600  # seconds, if nobody comes back


class Left(Struct, frozen=True, kw_only=True):
    format: int
    draft: str = ""
    theme: str | None = None
    model: str | None = None
    roles: dict[str, tuple[str, ...]] = {}
    locality: str = ""

    def onto(self, workspace: Workspace) -> Workspace:
        """The launch's own model or locality could send notes where they must not go."""
        theme = theme_named(self.theme)
        return replace(
            workspace, theme=theme, model=self.model, roles=self.roles, locality=self.locality
        )


_LEFT = StateFile("{}", Left, FORMAT, if_damaged="reset")


class Visit:
    """One launch on the user's machine, through all of its connections."""

    def __init__(self, token: str) -> None:
        folder, name = made_private(state_folder() / "visits"), Path(token).name
        self._lock, self._file = folder / f"{name}.pid", folder / f"{name}.json"

    @contextmanager
    def taken_over(self) -> Iterator[Left | None]:
        # A server notices a silent link only after hours, and until then the old console runs on.
        with suppress(FileNotFoundError, ProcessLookupError, ValueError):
            if is_held(self._lock):
                os.kill(int(self._lock.read_text()), signal.SIGHUP)
        with locked(self._lock, HANDOVER_WAIT):
            self._lock.write_text(str(os.getpid()))
            left = self._left()
            self._sweep()
            yield left
            self._file.unlink(missing_ok=True)
            self._lock.unlink()

    def run(self, app: "Console", left: Left | None) -> None:
        async def take_up(_: object) -> None:
            if left and app.view.is_running:
                app.view.composer.put(left.draft)
            signal.signal(signal.SIGHUP, lambda *_: self._leave(app))

        app.run(auto_pilot=take_up)

    def _leave(self, app: "Console") -> None:
        try:
            workspace = app.workspace
            left = Left(
                format=FORMAT,
                draft=app.view.composer.text,
                theme=workspace.theme.id,
                model=workspace.model,
                roles=dict(workspace.roles),
                locality=workspace.locality,
            )
            _LEFT.write(self._file.parent, left, self._file.name)
        finally:
            # As SIGHUP itself would. An orderly exit writes to the dead terminal, and can hang.
            os._exit(1)

    def _left(self) -> Left | None:
        return _LEFT.find(self._file.parent, self._file.name)

    def _sweep(self) -> None:
        for file in self._file.parent.iterdir():
            with suppress(FileNotFoundError):  # another console is sweeping too
                if time.time() - file.stat().st_mtime > KEPT_FOR and not is_held(file):
                    file.unlink()
