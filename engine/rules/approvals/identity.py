"""Proposed anchors and amendments, which bind nobody until the user accepts them."""

from engine.rules import amendments, anchors, ledger
from engine.rules.anchor import Anchor
from engine.rules.anchors import AnchorChange, putting, trusted
from engine.rules.approvals.approval import Approval
from engine.workspace.workspace import Workspace
from vault.diff import unified
from vault.writer import Writer


class Amend(Approval, frozen=True, tag="amendment"):
    """One that has passed the evidence gate and the replay."""

    amendment: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        amendments.apply(workspace, writer, amendments.find(workspace, self.amendment))
        return self.path

    def diff(self, workspace: Workspace) -> str:
        amendment = amendments.find(workspace, self.amendment)
        return unified(*amendments.changes(workspace, amendment)[self.path])

    def declined(self, workspace: Workspace) -> None:
        if (amendment := amendments.known(workspace, self.amendment)) and amendment.waits:
            amendments.move(workspace, amendment, "rejected", actor=ledger.USER)


class AddAnchor(Approval, frozen=True, tag="anchor"):
    text: str
    locality: str
    why: str
    refs: tuple[str, ...]  # the corrections that it answers

    def make(self, workspace: Workspace, writer: Writer) -> str:
        if change := self._change(workspace):
            anchors.make(workspace, change, why=self.why, refs=self.refs, writer=writer)
        return self.path

    def diff(self, workspace: Workspace) -> str:
        return change.diff if (change := self._change(workspace)) else ""

    def _change(self, workspace: Workspace) -> AnchorChange | None:
        """None if it is there already, as after a kill halfway through accepting it."""
        if any((it.text, it.locality) == (self.text, self.locality) for it in trusted(workspace)):
            return None
        return putting(workspace, Anchor(text=self.text, locality=self.locality))
