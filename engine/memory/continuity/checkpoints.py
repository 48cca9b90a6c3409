"""Which turns the daily log has.

An entry is kept here before it is appended, and marked afterwards. Killed in between, it is
appended again word for word, which the writer ignores: nothing is lost, doubled or paid for twice.
"""

from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager

from msgspec import Struct

from engine.workspace.state_file import StateFile
from engine.workspace.text import later
from engine.workspace.workspace import Workspace

FORMAT = 1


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


_AGAIN = later("Delete that file, and its turns are summarised again.")
_FILES = StateFile("summaries/{}.json", Checkpoint, FORMAT, hint=_AGAIN)


class Checkpoints:
    def __init__(self, workspace: Workspace) -> None:
        self._state = workspace.state

    def of(self, runs: Collection[str]) -> list[Checkpoint]:
        """Those that cover any of `runs`, oldest first."""
        found = self._since(min(runs)) if runs else ()
        return [each for each in found if not set(each.runs).isdisjoint(runs)]

    def logged(self, runs: Collection[str]) -> set[str]:
        return {run for each in self.of(runs) if each.logged for run in each.runs}

    def save(self, checkpoint: Checkpoint) -> None:
        _FILES.write(self._state, checkpoint, max(checkpoint.runs))

    def lock(self) -> AbstractContextManager[None]:
        return _FILES.locked(self._state)

    def _since(self, run: str) -> Iterator[Checkpoint]:
        keys = (key for key in _FILES.keys(self._state) if key >= run)
        return filter(None, (_FILES.find(self._state, key) for key in keys))
