"""Amendments to the identity files: their states, applying one, and rolling one back.

Each is a file in the state folder, which holds the words that the ledger may not quote.
"""

from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from engine.rules import ledger
from engine.workspace.errors import UsageError, UserError
from engine.workspace.state_file import StateFile
from engine.workspace.text import term, tr
from engine.workspace.workspace import Workspace
from vault import amending
from vault.document import Document
from vault.errors import ChangedError
from vault.history import digest
from vault.notes import Problem
from vault.writer import Writer

FORMAT = 1

State = Literal[
    "pending",
    "approved",
    "applied",
    "rejected",
    "policy_rejected",
    "skipped",
    "superseded",
    "rolled_back",
]


class StateChange(Struct, frozen=True):
    state: State
    time: float
    reason: str = ""


class Pruning(Struct, frozen=True):
    expected: str  # the digest of the file that it was worked out from
    kept: str  # all of the file afterwards
    archived: str


class Amendment(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    id: str
    path: str
    text: str  # the line to add, or what a pruning does
    source: str  # the job that proposed it
    confidence: float = 1.0
    evidence: tuple[str, ...] = ()
    pruning: Pruning | None = None
    moves: tuple[StateChange, ...] = ()
    snapshot: bytes | None = None  # None if there was no file
    before: str | None = None
    after: str | None = None

    @property
    def state(self) -> State:
        return self.moves[-1].state

    @property
    def waits(self) -> bool:
        """One that is approved but not applied met a failed write, and is still in the queue."""
        return self.state in ("pending", "approved")


_FILES = StateFile("amendments/{}.json", Amendment, FORMAT)


def changes(workspace: Workspace, amendment: Amendment) -> dict[str, tuple[bytes | None, bytes]]:
    """Each file as it is and as it would be, in the order to write them."""
    path, tree, conformed = amendment.path, workspace.tree, workspace.layout.conformed
    if pruning := amendment.pruning:
        archive = tree.read(amending.ARCHIVE)
        moved = f"\n{pruning.archived}\n".encode()
        grown = archive or f"# {tr('Pruned from MEMORY')}\n".encode()
        # The archive is first, so that a kill between the two doubles lines and loses none.
        return {
            amending.ARCHIVE: (archive, grown if moved in grown else grown + moved),
            path: (tree.read(path), pruning.kept.encode()),
        }
    before = tree.read(path)
    document = Document(path, before or f"# {Path(path).stem}\n".encode())
    if amending.marker(amendment.id) not in document.note.text:
        lines = amending.block(amendment.id, amendment.text, amendment.source, amendment.evidence)
        amending.add(document, [conformed(line) for line in lines])
    return {path: (before, bytes(document))}


def apply(workspace: Workspace, writer: Writer, amendment: Amendment) -> None:
    planned = changes(workspace, amendment)
    before, after = planned[amendment.path]
    if before != after:  # or it was written, and killed before it could say so
        if amendment.pruning and _digest(before) != amendment.pruning.expected:
            raise UserError(
                tr("{path} has changed since this pruning was worked out.", path=amendment.path),
                hint=tr("Run the job dream-consolidation again for a new one."),
            )
        saved = replace(amendment, snapshot=before, before=_digest(before), after=digest(after))
        amendment = move(workspace, saved, "approved", actor=ledger.USER)
        for path, (old, new) in planned.items():
            writer.restore(path, new, expected=_digest(old))
    if amendment.state != "applied":
        move(workspace, amendment, "applied", actor=ledger.USER)


def roll_back(workspace: Workspace, id_: str) -> str:
    amendment = find(workspace, id_)
    if amendment.state != "applied":
        raise UserError(
            tr(
                "Only an applied amendment can be rolled back, and this one is {state}.",
                state=term(amendment.state),
            ),
            hint=tr("One that is pending waits in the approvals queue."),
        )
    if workspace.tree.digest(amendment.path) != amendment.before:  # an undo may have come first
        writer = workspace.writer(label=tr("Roll back amendment {id}", id=id_))
        try:
            writer.restore(amendment.path, amendment.snapshot, expected=amendment.after)
        except ChangedError:
            raise UserError(
                tr(
                    "{path} has changed since this amendment, so it was left as it is.",
                    path=amendment.path,
                ),
                hint=tr("Roll back the later amendments first, or edit the file yourself."),
            ) from None
    move(workspace, amendment, "rolled_back", actor=ledger.USER)
    return tr("Rolled back. {path} is as it was before.", path=amendment.path)


def move(
    workspace: Workspace,
    amendment: Amendment,
    state: State,
    reason: str = "",
    *,
    actor: str = "",
) -> Amendment:
    """The ledger comes first: if it cannot be written, nothing changes state."""
    moves = (*amendment.moves, StateChange(state, workspace.now().timestamp(), reason))
    moved = replace(amendment, moves=moves)
    ledger.record(
        workspace,
        "amendment",
        tr("Amendment to {path}: {state}", path=moved.path, state=term(state)),
        actor=actor or moved.source,
        refs=(moved.id, moved.path),
        data={"state": state, "before": moved.before, "after": moved.after},
    )
    _FILES.write(workspace.state, moved, moved.id)
    return moved


def read(workspace: Workspace) -> tuple[list[Amendment], list[Problem]]:
    """The one that last moved comes first. Then any file that could not be read."""
    found, problems = _FILES.read_sound(workspace.state)
    return sorted(found, key=lambda each: -each.moves[-1].time), problems


def known(workspace: Workspace, id_: str) -> Amendment | None:
    return _FILES.find(workspace.state, id_) if id_.isalnum() else None


def find(workspace: Workspace, id_: str) -> Amendment:
    if not (amendment := known(workspace, id_)):
        raise UsageError(
            tr("There is no amendment {id!r}.", id=id_),
            hint=tr("`lifeos-tui amendments list` shows those that there are."),
        )
    return amendment


def _digest(data: bytes | None) -> str | None:
    return None if data is None else digest(data)
