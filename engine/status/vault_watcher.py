"""Watching the vault, to know when the monitors must be read again."""

import threading
from collections.abc import Callable

from engine.workspace.workspace import Workspace
from vault.watch import HEARTBEAT_MS, changes


class VaultWatcher(threading.Thread):
    """Calls `report(changed)` on every heartbeat, from its own thread."""

    def __init__(self, workspace: Workspace, report: Callable[[bool], object]) -> None:
        super().__init__(name="vault-watcher", daemon=True)
        self._workspace, self._report = workspace, report
        self.watching = True
        self._stopping = threading.Event()

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._watch()
            except (OSError, RuntimeError):
                # The folder is gone, or the system is out of watches. Look every heartbeat instead.
                self.watching = False
                self._stopping.wait(HEARTBEAT_MS / 1000)
            self._report(True)

    def stop(self) -> None:
        self._stopping.set()
        if self.ident:
            self.join()

    def _watch(self) -> None:
        # None at first: whatever changed while the watch was being set up has to be caught too.
        seen_on = None
        for paths in changes(self._workspace.tree.root, self._stopping):
            self.watching = True
            today = self._workspace.today()
            self._report(bool(paths) or today != seen_on)
            seen_on = today
