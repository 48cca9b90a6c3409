"""Beliefs, staged facts and amendments, as the user reads, confirms and drops them."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import partial

from engine.memory.claims import BELIEFS, STAGED, STAGED_FOR, Belief, DropBelief, Fact, Sighting
from engine.memory.facts.amendments.proposing import withdraw
from engine.memory.facts.beliefs.capture import (
    OwnerMessage,
    heard,
    is_ripe,
    staged,
    target_of,
    unsaid,
)
from engine.memory.facts.beliefs.prompting import in_prompt
from engine.memory.statements import repeats
from engine.rules import amendments
from engine.rules.amendments import Amendment
from engine.rules.approvals.approval import Approval
from engine.rules.approvals.identity import Amend
from engine.runs.store import RunStore
from engine.runs.transcript import Message
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import series, term, tr
from engine.workspace.workspace import Workspace
from vault.amending import path_of
from vault.diff import unified
from vault.writer import Writer

PAST = ("dropped", "decayed", "promoted")


@dataclass(frozen=True, slots=True)
class BeliefRow:
    """Its fields are the JSON of `beliefs list`."""

    id: str
    kind: str  # belief or fact
    text: str
    type: str  # a belief's source, or a fact's type
    status: str
    confidence: float
    evidence: tuple[Sighting, ...]
    in_prompt: bool = False
    promotion_target: str | None = None
    decay_at: date | None = None
    amendment: str | None = None


def listed(workspace: Workspace) -> list[BeliefRow]:
    """Beliefs, the surest first, then facts, the latest first. It writes nothing.

    What has been said since the last reflection is among the facts already.
    """
    held, layout = BELIEFS.read(workspace), workspace.layout
    facts = staged(STAGED.read(workspace), _turns(workspace), workspace.today())
    told = in_prompt(held)

    def belief(it: Belief) -> BeliefRow:
        return BeliefRow(
            it.id, "belief", it.text, it.source, it.status, it.confidence, it.evidence, it in told
        )

    def fact(it: Fact) -> BeliefRow:
        status: str = it.status
        if status == "staged":
            status = "ripe" if is_ripe(it, facts) else "reversed" if unsaid(it, facts) else status
        return BeliefRow(
            *(it.id, "fact", it.text, it.type, status, it.confidence, it.evidence),
            promotion_target=path_of(layout, target_of(it)),
            decay_at=None if status == "confirmed" else it.decay_at,
            amendment=it.amendment or None,
        )

    return [
        *map(belief, sorted(held, key=lambda it: (it not in told, -it.confidence))),
        *map(fact, sorted(facts, key=lambda it: it.evidence[-1].run, reverse=True)),
    ]


def find(workspace: Workspace, id_: str) -> BeliefRow:
    if not (found := next((each for each in listed(workspace) if each.id == id_), None)):
        raise UsageError(
            tr("There is no belief or staged fact {id!r}.", id=id_),
            hint=tr("`lifeos-tui beliefs list --all` shows those that there are."),
        )
    return found


def confirm(workspace: Workspace, shown: BeliefRow) -> str:
    """A belief becomes the owner's own word, and is weighed afresh against the others."""
    said = tr("Confirmed: {text}", text=shown.text)
    writer = workspace.writer(label=said)
    if shown.kind == "fact":
        _refuse_if_applied(workspace, shown)
        _set_facts(workspace, writer, {shown.id}, "confirmed")
    else:
        fields = {"source": "explicit", "confidence": 1.0, "weighed": (), "lost_to": ()}
        BELIEFS.revise(workspace, writer, {shown.id}, status="confirmed", **fields)
    return said


def drop(workspace: Workspace, shown: BeliefRow) -> str:
    """One sentence can be both a belief and a fact. Both go, with what waits on either."""
    _refuse_if_applied(workspace, shown)
    twins = [it for it in listed(workspace) if it.id == shown.id or repeats(it.text, shown.text)]
    beliefs, facts = ({it.id for it in twins if it.kind == kind} for kind in ("belief", "fact"))

    def is_moot(edit: Approval) -> bool:
        if isinstance(edit, DropBelief):
            return not beliefs.isdisjoint((edit.belief, edit.rival))
        return isinstance(edit, Amend) and any(edit.amendment == it.amendment for it in twins)

    said = tr("Dropped: {text}", text=shown.text)
    with workspace.all_or_nothing(said) as writer:
        BELIEFS.revise(workspace, writer, beliefs, status="dropped")
        _set_facts(workspace, writer, facts, "dropped")
    withdraw(workspace, is_moot)
    return said


def of_shown(shown: BeliefRow) -> Iterator[Message]:
    yield Message("", shown.text, "user")
    facts = tr(
        "{type}, {status}, confidence {confidence:.2f}.",
        type=term(shown.type),
        status=term(shown.status),
        confidence=shown.confidence,
    )
    yield Message("", f"{facts} {_prospects(shown)}".strip(), "aside")
    yield from (Message(str(each.day), each.quote) for each in reversed(shown.evidence))


def _prospects(shown: BeliefRow) -> str:
    if shown.kind == "belief":
        return tr("Every turn is told this.") if shown.in_prompt else tr("No turn is told this.")
    if shown.status in ("ripe", "confirmed"):
        return tr("Reflection will propose it for {path}.", path=shown.promotion_target)
    if shown.amendment:
        return tr("See amendment {id}.", id=shown.amendment)
    if shown.status in PAST:
        return ""
    return tr("Unless you repeat or confirm it, it is forgotten after {day}.", day=shown.decay_at)


def _refuse_if_applied(workspace: Workspace, shown: BeliefRow) -> None:
    amendment = shown.amendment and amendments.known(workspace, shown.amendment)
    if amendment and amendment.state == "applied":
        raise UserError(
            tr("It is in {path} already.", path=amendment.path),
            hint=tr("To take it out, roll back amendment {id}.", id=amendment.id),
        )


def _set_facts(workspace: Workspace, writer: Writer, ids: set[str], status: str) -> None:
    """Some may have been said since the last reflection, and not be in the file yet."""
    STAGED.update(
        workspace, writer, partial(staged, turns=_turns(workspace), today=workspace.today())
    )
    STAGED.revise(workspace, writer, ids, status=status)


def _turns(workspace: Workspace) -> list[OwnerMessage]:
    return heard(workspace, RunStore(workspace.state).starts_since(workspace.now() - STAGED_FOR))


def can_roll_back(workspace: Workspace, amendment: Amendment) -> bool:
    return amendment.state == "applied" and workspace.tree.digest(amendment.path) == amendment.after


def of_amendment(workspace: Workspace, amendment: Amendment) -> Iterator[Message]:
    path = amendment.path
    yield Message(path, amendment.text, "user")
    lines = [
        f"{workspace.moment(each.time):%Y-%m-%d %H:%M}  {term(each.state)}  {each.reason}".strip()
        for each in amendment.moves
    ]
    if amendment.evidence:
        lines.append(tr("Evidence: {paths}", paths=series(amendment.evidence)))
    yield Message("", "\n".join(lines), "aside")
    if amendment.waits:
        yield Message(path, unified(*amendments.changes(workspace, amendment)[path]), "diff")
    elif can_roll_back(workspace, amendment):
        yield Message(path, unified(amendment.snapshot, workspace.tree.read(path)), "diff")
    elif amendment.state == "applied":
        said = tr("{path} has changed since, so this cannot be rolled back now.", path=path)
        yield Message("", said, "warning")
