"""What a sync asks the user, and the answers that wait for the next sync."""

from pathlib import Path

from engine.rules.approvals.approval import Approval
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.atomic import write_private
from vault.diff import unified
from vault.writer import Writer


class TakeVersion(Approval, frozen=True, tag="sync-version"):
    """Puts the version in `copy` in place, if neither file has changed since the question."""

    expected: str | None
    copy: str
    copy_expected: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        tree = workspace.tree
        # The second is how a kill between the two writes leaves it.
        current, known = tree.digest(self.path), (self.expected, self.copy_expected)
        if current not in known or tree.digest(self.copy) != self.copy_expected:
            raise UserError(
                tr("{path} or its other version has been edited since.", path=self.path),
                hint=tr("Sync again, to be asked about them as they are now."),
            )
        writer.restore(self.path, tree.read(self.copy), expected=current)
        writer.restore(self.copy, None, expected=self.copy_expected)
        return self.path

    def diff(self, workspace: Workspace) -> str:
        return unified(workspace.tree.read(self.path), workspace.tree.read(self.copy))


class SettleDeletion(Approval, frozen=True, tag="sync-deletion"):
    """An answer for the next sync to act on, since answering must not need the network.

    `path` may be several, a line each.
    """

    target: str
    token: str  # names this one deletion of this one version
    confirmed: bool

    def make(self, workspace: Workspace, writer: Writer) -> str:
        file = made_private(answers_folder(workspace)) / self.token
        write_private(file, b"delete" if self.confirmed else b"keep")
        return ""

    def diff(self, workspace: Workspace) -> str:
        return "\n".join(f"-{self.target}/{path}" for path in self.path.split("\n"))


class AgreeToTarget(Approval, frozen=True, tag="sync-target"):
    """The one yes that the remote `path` needs. `going` is what would be sent, a line a file."""

    token: str
    going: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        agree(workspace, self.token)
        return ""

    def diff(self, workspace: Workspace) -> str:
        return "\n".join(f"+{line}" for line in self.going.splitlines())


def agree(workspace: Workspace, token: str) -> None:
    write_private(made_private(answers_folder(workspace)) / token, b"yes")


def forget_answers(workspace: Workspace, beginning: str) -> None:
    """They have been acted on. The same thing happening again is another question."""
    for file in answers_folder(workspace).glob(f"{beginning}*"):
        file.unlink(missing_ok=True)


def answers_folder(workspace: Workspace) -> Path:
    return workspace.state / "sync" / "answers"


def answer(workspace: Workspace, token: str) -> bool | None:
    """Whether that was confirmed. None if it has not been settled."""
    file = answers_folder(workspace) / token
    return file.read_bytes() != b"keep" if file.exists() else None
