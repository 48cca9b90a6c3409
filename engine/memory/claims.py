"""Staged facts and beliefs as the vault keeps them: one JSON object a line.

They are not notes, so that search and recall never serve one that is unproven or was dropped.
"""

import hashlib
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Annotated, Generic, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from engine.rules.approvals.approval import Approval
from engine.workspace import state_file
from engine.workspace.errors import UserError
from engine.workspace.guards.provenance import words_in
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.document import Document
from vault.own_folder import META
from vault.writer import Writer

FORMAT = 1
FOLDER = f"{META}/beliefs"
CAPTURED_AT = 0.7  # confidence
REPEAT_BONUS = 0.1
STAGED_FOR = timedelta(days=30)

FactType = Literal["fact", "preference", "decision", "entity", "self_model"]


class Sighting(Struct, frozen=True):
    """One sentence of the owner's, word for word."""

    run: str
    day: date
    quote: str


class Claim(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    id: str
    text: str
    evidence: Annotated[tuple[Sighting, ...], Meta(min_length=1)]  # one a turn, oldest first

    @property
    def last_seen(self) -> date:
        return self.evidence[-1].day

    @property
    def origins(self) -> tuple[str, ...]:
        return tuple(words_in(each.run) for each in self.evidence)

    def was_seen_in(self, run: str) -> bool:
        return any(each.run == run for each in self.evidence)


class Fact(Claim, frozen=True, kw_only=True):
    type: FactType
    status: Literal["staged", "confirmed", "passed-over", "promoted", "dropped"] = "staged"
    amendment: str = ""  # the one that it was promoted in

    @property
    def confidence(self) -> float:
        earned = CAPTURED_AT + REPEAT_BONUS * (len(self.evidence) - 1)
        return 1.0 if self.status == "confirmed" else round(min(1.0, earned), 2)

    @property
    def decay_at(self) -> date:
        return self.last_seen + STAGED_FOR


class Belief(Claim, frozen=True, kw_only=True):
    source: Literal["explicit", "inferred"]
    confidence: Annotated[float, Meta(ge=0, le=1)]
    status: Literal["active", "confirmed", "decayed", "dropped"] = "active"
    faded: date | None = None  # the last day on which idleness cost it
    weighed: tuple[str, ...] = ()  # the beliefs that it has been judged against
    lost_to: tuple[str, ...] = ()

    @property
    def stands(self) -> bool:
        return self.status in ("active", "confirmed")


def unheard(workspace: Workspace, runs: Set[str]) -> set[str]:
    """Those in which the owner's words are private, because their decision or project is."""
    if not runs:
        return set()
    privacy = workspace.privacy
    privacy.inheritance.look()
    found = {run for run in runs if privacy.bars(privacy.inheritance.marks([words_in(run)]))}
    # A run that the record does not know is found by the id in its note.
    if unknown := {run for run in runs if words_in(run) not in workspace.provenance.notes}:
        notes = workspace.tree.notes(*workspace.layout.decision_folders())
        found |= {
            it.fields.text("run")
            for it in notes
            if it.fields.text("run") in unknown and privacy.hides(it)
        }
    return found


C = TypeVar("C", bound=Claim)


@dataclass(frozen=True)
class ClaimFile(Generic[C]):
    path: str
    shape: type[C]

    def read(self, workspace: Workspace) -> list[C]:
        document = Document(self.path, workspace.tree.read(self.path) or b"")
        return [claim for claim, _ in self._lines(document).values()]

    def public(self, workspace: Workspace) -> list[C]:
        """Without those that were heard in a run whose note is private."""
        claims = self.read(workspace)
        hidden = unheard(workspace, {it.run for claim in claims for it in claim.evidence})
        return [claim for claim in claims if hidden.isdisjoint(it.run for it in claim.evidence)]

    def update(
        self, workspace: Workspace, writer: Writer, change: Callable[[list[C]], Iterable[C]]
    ) -> list[C]:
        """`change` is given the file as it is under the lock. Unchanged lines keep their text."""

        def edit(document: Document) -> list[C]:
            old = dict(self._lines(document).values())
            new = list(change(list(old)))
            if new != list(old):
                document.remove(range(len(document)))
                document.insert(0, (old.get(claim) or line(claim) for claim in new))
            return new

        def line(claim: C) -> str:
            return workspace.layout.conformed(msgspec.json.encode(claim).decode())

        if not workspace.tree.has(self.path) and not list(change([])):
            return []
        return writer.edit(self.path, edit)

    def revise(self, workspace: Workspace, writer: Writer, ids: Set[str], **fields: object) -> None:
        def revised(claims: list[C]) -> Iterable[C]:
            return (msgspec.structs.replace(it, **fields) if it.id in ids else it for it in claims)

        self.update(workspace, writer, revised)

    def _lines(self, document: Document) -> dict[str, tuple[C, str]]:
        """A merge can leave two lines with one id, and then the later one counts."""
        found = {}
        for number, line in enumerate(document.read(range(len(document))), 1):
            if not line.strip():
                continue
            try:
                claim = state_file.decoded(line, self.shape, FORMAT, self.path)
            except (msgspec.DecodeError, RecursionError) as error:
                raise UserError(
                    tr(
                        "Line {line} of {path} cannot be read: {reason}.",
                        line=number,
                        path=self.path,
                        reason=error,
                    ),
                    hint=tr("Mend it in your editor, then try again."),
                ) from None
            found[claim.id] = claim, line
        return found


STAGED = ClaimFile(f"{FOLDER}/staged.jsonl", Fact)
BELIEFS = ClaimFile(f"{FOLDER}/beliefs.jsonl", Belief)


def id_for(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:8]


class DropBelief(Approval, frozen=True, tag="drop-belief"):
    """The earlier of two things that the owner said, which cannot both be true."""

    belief: str
    text: str
    rival: str
    rival_text: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        BELIEFS.revise(workspace, writer, {self.belief}, status="dropped")
        return self.path

    def diff(self, workspace: Workspace) -> str:
        return f"-{self.text}\n {self.rival_text}"
