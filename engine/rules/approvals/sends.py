"""The trail of the outbound gate, and a held text as a proposal."""

import hmac
import secrets
import time
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct, field

from engine.workspace import state_file
from engine.workspace.folders import made_private
from engine.workspace.guards.gate import Outcome
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.atomic import write_private
from vault.diff import unified
from vault.locks import locked
from vault.writer import Writer

FORMAT = 1
LOCK_WAIT = 40  # seconds


class Passing(Struct, frozen=True, kw_only=True):
    """What became of one text bound for one destination. It never holds the text."""

    format: int = FORMAT
    destination: str
    categories: tuple[str, ...]
    outcome: Outcome
    at: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Trail:
    workspace: Workspace

    def id_of(self, destination: str, text: str) -> str:
        """Salted, or a short text such as a phone number could be found by trying them all."""
        salt = made_private(self._folder) / "salt"
        with locked(self._folder / "lock", LOCK_WAIT):
            if not salt.exists():
                write_private(salt, secrets.token_bytes(32))
        message = f"{destination}\0{text}".encode(errors="surrogatepass")
        return hmac.digest(salt.read_bytes(), message, "sha256").hex()[:32]

    def outcome(self, id_: str) -> Outcome | None:
        return _load(self._file(id_)).outcome if self._file(id_).exists() else None

    def keep(self, id_: str, passing: Passing) -> None:
        state_file.save(self._file(id_), passing)

    def read(self) -> list[Passing]:
        """Newest first."""
        return sorted(map(_load, self._folder.glob("*.json")), key=lambda each: -each.at)

    @property
    def _folder(self) -> Path:
        return self.workspace.state / "outbound"

    def _file(self, id_: str) -> Path:
        return self._folder / f"{id_}.json"


class Release(Struct, frozen=True, tag_field="edit", tag="send"):
    """Lets a held text go, sanitized. It changes no note, and `path` is the destination."""

    path: str
    id: str
    categories: tuple[str, ...]
    text: str
    sanitized: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        self.answer(workspace, "sanitized")
        return self.path

    def diff(self, workspace: Workspace) -> str:
        return unified(f"{self.text}\n".encode(), f"{self.sanitized}\n".encode())

    def answer(self, workspace: Workspace, outcome: Outcome) -> str:
        passing = Passing(destination=self.path, categories=self.categories, outcome=outcome)
        Trail(workspace).keep(self.id, passing)
        if outcome == "skipped":
            return tr("Skipped. It will not go to {destination}.", destination=self.path)
        if outcome == "sanitized":
            return tr("It goes to {destination} sanitized, at the next try.", destination=self.path)
        return tr("It goes to {destination} as it is, at the next try.", destination=self.path)


def _load(file: Path) -> Passing:
    return state_file.load(file, Passing, FORMAT)
