"""Proposals, one file each in the state folder, so that they survive a restart."""

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import msgspec
from msgspec import Struct, field
from msgspec.structs import force_setattr, replace

from engine.rules.approvals import count_waiting, tray
from engine.rules.approvals.approval import APPROVALS, CONSENTS, Approval, Consent
from engine.rules.approvals.edits import make_all
from engine.rules.approvals.sends import Release
from engine.workspace.errors import UsageError, UserError
from engine.workspace.folders import made_private
from engine.workspace.guards.gate import Outcome
from engine.workspace.guards.provenance import ORIGIN
from engine.workspace.state_file import StateFile
from engine.workspace.text import one_line, series, tr
from engine.workspace.workspace import Workspace
from vault.notes import Problem

FORMAT = 1

if TYPE_CHECKING:
    _AnyApproval = Approval
    _AnyConsent = Consent
else:
    _AnyApproval = _AnyConsent = Any  # decoded as plain JSON, and then by their tags


class Proposal(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    id: str
    title: str
    source: str  # the role or job that proposed it
    why: str = ""
    edits: tuple[_AnyApproval, ...]
    deferral: tuple[
        _AnyApproval, ...
    ] = ()  # made instead, if the user would sooner edit it in the inbox
    question: _AnyConsent | None = None  # asked in place of edits
    refusal: tuple[_AnyApproval, ...] = ()  # made if it is declined
    origin: str = ""  # the work that proposed it, from which what it writes inherits
    at: float = field(default_factory=time.time)
    outcome: Literal["", "accepted", "declined", "deferred"] = ""  # once it is settled

    def __post_init__(self) -> None:
        for name in ("edits", "deferral", "refusal"):
            force_setattr(self, name, tuple(map(APPROVALS.restore, getattr(self, name))))
        if self.question is not None:
            force_setattr(self, "question", CONSENTS.restore(self.question))

    @property
    def held(self) -> Release | None:
        """The text that the outbound gate holds, if that is what this asks about."""
        return next((each for each in self.edits if isinstance(each, Release)), None)


_WAITING = StateFile("{}.json", Proposal, FORMAT)


def id_for(key: object) -> str:
    return hashlib.sha256(msgspec.json.encode(key)).hexdigest()[:8]


@dataclass(frozen=True)
class Approvals:
    workspace: Workspace

    def __len__(self) -> int:
        return count_waiting(self.workspace)

    def from_source(self, source: str) -> list[Proposal]:
        return [each for each in self.read()[0] if each.source == source]

    def propose(
        self,
        title: str,
        edits: Sequence[Approval],
        *,
        source: str,
        why: str = "",
        key: str = "",
        deferral: Sequence[Approval] = (),
        question: Consent | None = None,
        refusal: Sequence[Approval] = (),
    ) -> bool:
        """False if it has been settled before, either way: nobody is asked the same thing twice.

        `key` says what makes it the same thing, and is by default its edits. A waiting proposal
        with that key is brought up to date.
        """
        id_ = id_for(key or edits)
        proposal = Proposal(
            id=id_,
            title=one_line(title, 200),
            source=source,
            why=why,
            edits=tuple(edits),
            deferral=tuple(deferral),
            question=question,
            refusal=tuple(refusal),
            origin=ORIGIN.get(),
        )
        with _WAITING.locked(self._folder):
            if is_new := not self._settled(id_).exists():
                _WAITING.write(self._folder, proposal, id_)
        return is_new

    def read(self) -> tuple[list[Proposal], list[Problem]]:
        """What waits, oldest first, and any file that could not be read."""
        waiting, problems = _WAITING.read_sound(self._folder)
        return sorted(waiting, key=lambda each: each.at), problems

    def find(self, id_: str) -> Proposal:
        proposal = _WAITING.find(self._folder, id_) if id_.isalnum() else None
        if not proposal:
            raise UsageError(
                tr("No proposal {id!r} is waiting.", id=id_),
                hint=tr("`lifeos-tui approvals list` shows those that are."),
            )
        return proposal

    def look_up(self, id_: str) -> Proposal | None:
        """Whether it waits or has been settled. None if it was withdrawn."""
        places = (self._folder, self._settled(id_).parent)
        return next(filter(None, (_WAITING.find(it, id_) for it in places)), None)

    def accept(self, shown: Proposal) -> str:
        """Make the change as it was shown. If that fails, it stays in the queue."""
        if shown.held:
            return self._release(shown, "sanitized")
        if shown.question:
            return self._answer(shown, shown.question, yes=True)
        with _WAITING.locked(self._folder):
            if self.find(shown.id).edits != shown.edits:
                raise UserError(
                    tr("This proposal has changed since it was shown."), hint=tr("Read it again.")
                )
            paths = make_all(self.workspace, shown.edits, label=shown.title, origin=shown.origin)
            self._settle(shown, "accepted")
        if not any(paths):
            return tr("Accepted: {title}", title=shown.title)
        return tr("Accepted, and written to {paths}.", paths=series(dict.fromkeys(paths)))

    def defer(self, shown: Proposal) -> str:
        with _WAITING.locked(self._folder):
            if not (deferral := self.find(shown.id).deferral):
                raise UsageError(
                    tr("Only a draft can be deferred to the inbox."),
                    hint=tr("Accept this, decline it, or leave it waiting."),
                )
            paths = make_all(self.workspace, deferral, label=shown.title, origin=shown.origin)
            self._settle(shown, "deferred")
        return tr("Deferred to {paths}, where you can edit it.", paths=series(paths))

    def override(self, shown: Proposal) -> str:
        return self._release(shown, "overridden")

    def _release(self, shown: Proposal, outcome: Outcome) -> str:
        """The gate's trail remembers the answer, so that no copy of the text is kept."""
        with _WAITING.locked(self._folder):
            if not (held := self.find(shown.id).held):
                raise UsageError(
                    tr("Only a text that the gate holds can be overridden."),
                    hint=tr("Accept this, decline it, or leave it waiting."),
                )
            said = held.answer(self.workspace, outcome)
            self._file(shown.id).unlink()
        return said

    def _answer(self, shown: Proposal, question: Consent, *, yes: bool) -> str:
        """Outside the lock: an answer may ask further questions."""
        self.find(shown.id)
        words = question.answer(self.workspace, yes=yes)
        self.withdraw(shown)
        return words

    def decline(self, shown: Proposal) -> str:
        if shown.held:
            return self._release(shown, "skipped")
        if shown.question:
            return self._answer(shown, shown.question, yes=False)
        with _WAITING.locked(self._folder):
            for edit in self.find(shown.id).edits:
                edit.declined(self.workspace)
            make_all(self.workspace, self.find(shown.id).refusal, label=shown.title)
            self._settle(shown, "declined")
        return tr("Declined: {title}", title=shown.title)

    def withdraw(self, *proposals: Proposal) -> None:
        """They no longer apply. Unlike settled ones, they may be proposed again."""
        with _WAITING.locked(self._folder):
            for proposal in proposals:
                self._file(proposal.id).unlink(missing_ok=True)

    @property
    def _folder(self) -> Path:
        return tray(self.workspace)

    def _file(self, id_: str) -> Path:
        return _WAITING.path(self._folder, id_)

    def _settled(self, id_: str) -> Path:
        return self._folder / "settled" / f"{id_}.json"

    def _settle(self, proposal: Proposal, outcome: str) -> None:
        settled = made_private(self._settled(proposal.id).parent)
        self._file(proposal.id).replace(self._settled(proposal.id))
        _WAITING.write(settled, replace(proposal, outcome=outcome), proposal.id)
