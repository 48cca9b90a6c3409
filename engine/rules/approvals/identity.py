"""Edits to what the agent takes its owner to be.

Every launch reads the queue, so the work behind these is imported only when it is done.
"""

from msgspec import Struct

from engine.workspace.workspace import Workspace
from vault.diff import unified
from vault.writer import Writer


class Amend(Struct, frozen=True, tag_field="edit", tag="amendment"):
    """One that has passed the evidence gate and the replay."""

    path: str
    amendment: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        from engine.rules import amendments

        amendments.apply(workspace, writer, amendments.find(workspace, self.amendment))
        return self.path

    def diff(self, workspace: Workspace) -> str:
        from engine.rules import amendments

        amendment = amendments.find(workspace, self.amendment)
        return unified(*amendments.changes(workspace, amendment)[self.path])

    def declined(self, workspace: Workspace) -> None:
        from engine.rules import amendments, ledger

        if (amendment := amendments.known(workspace, self.amendment)) and amendment.waits:
            amendments.move(workspace, amendment, "rejected", actor=ledger.USER)


class DropBelief(Struct, frozen=True, tag_field="edit", tag="drop-belief"):
    """The earlier of two things that the owner said, which cannot both be true."""

    path: str
    belief: str
    text: str
    rival: str
    rival_text: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        from engine.memory.claims import BELIEFS

        BELIEFS.revise(workspace, writer, {self.belief}, status="dropped")
        return self.path

    def diff(self, workspace: Workspace) -> str:
        return f"-{self.text}\n {self.rival_text}"
