"""The trail of the outbound gate, and a held text as a proposal."""

import hmac
import secrets
import time
from dataclasses import dataclass

from msgspec import Struct, field

from engine.rules.approvals.approval import Approval
from engine.workspace.guards.gate import Outcome
from engine.workspace.state_file import StateFile
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.atomic import write_private
from vault.diff import unified
from vault.writer import Writer

FORMAT = 1


class Passing(Struct, frozen=True, kw_only=True):
    """What became of one text bound for one destination. It never holds the text."""

    format: int = FORMAT
    destination: str
    categories: tuple[str, ...]
    outcome: Outcome
    at: float = field(default_factory=time.time)


_TRAIL = StateFile("outbound/{}.json", Passing, FORMAT)


@dataclass(frozen=True)
class Trail:
    workspace: Workspace

    def id_of(self, destination: str, text: str) -> str:
        """Salted, or a short text such as a phone number could be found by trying them all."""
        salt = _TRAIL.path(self.workspace.state).with_name("salt")
        with _TRAIL.locked(self.workspace.state):
            if not salt.exists():
                write_private(salt, secrets.token_bytes(32))
        message = f"{destination}\0{text}".encode(errors="surrogatepass")
        return hmac.digest(salt.read_bytes(), message, "sha256").hex()[:32]

    def outcome(self, id_: str) -> Outcome | None:
        passing = _TRAIL.find(self.workspace.state, id_)
        return passing.outcome if passing else None

    def keep(self, id_: str, passing: Passing) -> None:
        _TRAIL.write(self.workspace.state, passing, id_)

    def read(self) -> list[Passing]:
        """Newest first."""
        return sorted(_TRAIL.read_all(self.workspace.state), key=lambda each: -each.at)


class Release(Approval, frozen=True, tag="send"):
    """Lets a held text go, sanitized. It changes no note, and `path` is the destination."""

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
