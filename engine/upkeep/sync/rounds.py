"""One sync: every target in turn. One that is down stops no other, and is tried again next time."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

from msgspec.structs import replace

from engine.upkeep.sync import consent, ledger, questions, sharing
from engine.upkeep.sync.backend import Backend, SyncTally, UnsettledError, WaitingError
from engine.upkeep.sync.marks import Failure, LastSync, read_marks, write_mark
from engine.upkeep.sync.targets import targets
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.folders import made_private
from engine.workspace.guards.provenance import origin
from engine.workspace.guards.secrets import mask
from engine.workspace.text import one_line, printable, tr
from engine.workspace.workspace import Workspace
from vault.lists import SYNC_LOG
from vault.locks import locked
from vault.markdown import literal

LOCK_WAIT = 60  # seconds
REASON_CHARS = 500


@dataclass
class SyncOutcome:
    target: str
    tally: SyncTally = field(default_factory=SyncTally)
    failure: Failure | None = None
    waiting: str = ""  # why it was not synced, if that is for the user to say


Turn = tuple[Backend, SyncOutcome]


def sync(workspace: Workspace, *, afresh: bool = False, yes: bool = False) -> list[SyncOutcome]:
    """One outcome for each target. It blocks, never prompts, and is safe to run unattended.

    `yes` agrees to each target as it now is.
    """
    workspace.tree.check()
    if not (turns := [(target, SyncOutcome(target.name)) for target in targets(workspace)]):
        sharing.share(workspace)  # some other program may carry the vault about
        return []
    with ExitStack() as stack:
        stack.enter_context(origin(""))  # what arrives owes nothing to the run that asked for it
        try:
            stack.enter_context(locked(made_private(workspace.state / "sync") / "lock", LOCK_WAIT))
        except TimeoutError:
            raise UserError(
                tr("Another sync of this vault is running."),
                hint=tr("Try again when it has finished."),
            ) from None
        if afresh:
            ledger.forget_all(workspace)
        try:
            _go_round(workspace, _agreed(workspace, turns, yes))
            if not any(outcome.failure for _, outcome in turns):
                sharing.share(workspace)
        except UnsettledError as error:
            # Not logged: even that line could get in the way of the user's rebase.
            for _, outcome in turns:
                _mark_failure(workspace, outcome, error)
        else:
            questions.ask_about_conflicts(workspace)
    return [outcome for _, outcome in turns]


def _agreed(workspace: Workspace, turns: list[Turn], yes: bool) -> list[Turn]:
    agreed, unagreed = [], []
    for target, outcome in turns:
        with _marked(workspace, outcome):
            if not consent.is_given(workspace, target):
                going = consent.ask(workspace, target)
                if not yes:
                    unagreed.append(target)
                    outcome.waiting = f"{consent.awaited()} {going}"
                    continue
                consent.give(workspace, target)
                outcome.tally.notices.append(going)
            agreed.append((target, outcome))
    consent.withdraw_stale(workspace, unagreed)
    return agreed


def _go_round(workspace: Workspace, turns: list[Turn]) -> None:
    for turn in turns:
        _exchange(workspace, *turn)
    # What a later target brought in has not reached the earlier ones yet.
    last = max((place for place, (_, it) in enumerate(turns) if it.tally.received), default=0)
    for target, outcome in turns[:last]:
        if not (outcome.failure or outcome.waiting):
            _exchange(workspace, target, outcome)


def _exchange(workspace: Workspace, target: Backend, outcome: SyncOutcome) -> None:
    with _marked(workspace, outcome):
        target.exchange(outcome.tally)
        write_mark(workspace, target.name, LastSync(last_success=workspace.now().timestamp()))


@contextmanager
def _marked(workspace: Workspace, outcome: SyncOutcome) -> Iterator[None]:
    before = read_marks(workspace).get(outcome.target, LastSync())
    try:
        yield
    except UnsettledError:
        raise
    except WaitingError as error:
        outcome.waiting = " ".join(explain(error))
        write_mark(
            workspace, outcome.target, replace(before, failure=None, waiting=outcome.waiting)
        )
    except EXPLAINED as error:
        reason = _mark_failure(workspace, outcome, error).reason
        if not before.failure or _gist(before.failure.reason) != _gist(reason):
            _log(workspace, outcome.target, reason)


def _mark_failure(workspace: Workspace, outcome: SyncOutcome, error: BaseException) -> Failure:
    before, (reason, hint) = read_marks(workspace).get(outcome.target, LastSync()), explain(error)
    reason = one_line(printable(mask(reason)), REASON_CHARS)  # an address can hold a password
    if not reason.endswith((".", "。", "…")):
        reason = tr("{sentence}.", sentence=reason)
    since = before.failure.since if before.failure else workspace.now().timestamp()
    outcome.failure = Failure(since, reason, hint)
    write_mark(workspace, outcome.target, replace(before, failure=outcome.failure, waiting=""))
    return outcome.failure


def _gist(reason: str) -> str:
    """The same outage is told with other ports and timings each time."""
    return re.sub(r"\d+", "", reason)


def _log(workspace: Workspace, target: str, reason: str) -> None:
    """Only news of a failure is logged. A line for a success would itself need syncing."""
    line = f"- {workspace.now():%Y-%m-%d %H:%M} {literal(target)}: {literal(reason)}\n"
    with suppress(*EXPLAINED):  # the failure may be that the vault cannot be written
        if not any(workspace.tree.walk()):
            return  # it would make a vault of a folder that is to become a copy of one
        writer = workspace.writer(label=tr("Sync"), by="unasked")
        heading = f"# {tr('Sync log')}\n"
        # A reason can name a private note.
        writer.edit(SYNC_LOG, lambda log: log.set_field("private", "true"), template=heading)
        writer.append(SYNC_LOG, line)
