"""Which turns the daily log has.

An entry is kept here before it is appended, and marked afterwards. Killed in between, it is
appended again word for word, which the writer ignores: nothing is lost, doubled or paid for twice.
"""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager

from msgspec import Struct

from engine.workspace import state_file
from engine.workspace.folders import made_private
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.locks import locked

FORMAT = 1
LOCK_WAIT = 30  # seconds


class Checkpoint(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    runs: tuple[str, ...]  # oldest first
    at: float  # of the last of them
    conversation: str
    project: str = ""
    private: bool = False
    localities: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    text: str = ""  # Markdown; nothing, if no model could be shown any of the turns
    todos: tuple[str, ...] = ()
    logged: bool = False
    path: str = ""


class Checkpoints:
    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.state / "summaries"

    def of(self, runs: Collection[str]) -> list[Checkpoint]:
        """Those that cover any of `runs`, oldest first."""
        found = self._since(min(runs)) if runs else ()
        return [each for each in found if not set(each.runs).isdisjoint(runs)]

    def logged(self, runs: Collection[str]) -> set[str]:
        return {run for each in self.of(runs) if each.logged for run in each.runs}

    def save(self, checkpoint: Checkpoint) -> None:
        state_file.save(self._folder / f"{max(checkpoint.runs)}.json", checkpoint)

    def lock(self) -> AbstractContextManager[None]:
        return locked(made_private(self._folder) / "lock", LOCK_WAIT)

    def _since(self, run: str) -> Iterator[Checkpoint]:
        for path in sorted(it for it in self._folder.glob("*.json") if it.stem >= run):
            hint = tr("Delete that file, and its turns are summarised again.")
            yield state_file.load(path, Checkpoint, FORMAT, hint)
