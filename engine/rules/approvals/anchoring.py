"""A proposed anchor, which binds nobody until the user accepts it.

Every launch reads the queue, so the anchors' code is imported only when it is needed.
"""

from typing import TYPE_CHECKING

from msgspec import Struct

from engine.workspace.workspace import Workspace
from vault.writer import Writer

if TYPE_CHECKING:
    from engine.rules.anchors import Change


class AddAnchor(Struct, frozen=True, tag_field="edit", tag="anchor"):
    path: str
    text: str
    locality: str
    why: str
    refs: tuple[str, ...]  # the corrections that it answers

    def make(self, workspace: Workspace, writer: Writer) -> str:
        from engine.rules import anchors

        if change := self._change(workspace):
            anchors.make(workspace, change, why=self.why, refs=self.refs, writer=writer)
        return self.path

    def diff(self, workspace: Workspace) -> str:
        return change.diff if (change := self._change(workspace)) else ""

    def _change(self, workspace: Workspace) -> "Change | None":
        """None if it is there already, as after a kill halfway through accepting it."""
        from engine.rules.anchor import Anchor
        from engine.rules.anchors import putting, trusted

        if any((it.text, it.locality) == (self.text, self.locality) for it in trusted(workspace)):
            return None
        return putting(workspace, Anchor(text=self.text, locality=self.locality))
