"""A sync with its account, as a session and the console ask for it."""

from contextlib import suppress
from dataclasses import dataclass

from engine.memory.closed_session import FAILED, Harvest
from engine.upkeep.sync import consent, questions
from engine.upkeep.sync.rounds import SyncOutcome, sync
from engine.upkeep.sync.targets import strays, targets
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.settings import settings_file
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.markdown import literal


class NoTargetError(UserError):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(
            f"{tr('This vault has nowhere to sync to.')} {strays(workspace)}".rstrip(),
            hint=tr(
                "Give it a git upstream, run `lifeos-tui notion setup`, or put {setting} under "
                "{table} in {file}.",
                setting='rclone = "REMOTE:FOLDER"',
                table=f'[sync."{workspace.tree.root}"]',
                file=settings_file(),
            ),
        )


@dataclass(frozen=True, slots=True)
class ReportLine:
    words: str
    failed: bool = False


def account(workspace: Workspace, outcomes: list[SyncOutcome]) -> list[ReportLine]:
    lines = []
    for outcome in outcomes:
        tally, failure = outcome.tally, outcome.failure
        counts = tr("{sent} sent, {received} received", sent=tally.sent, received=tally.received)
        if tally.sent or tally.received or not (failure or outcome.waiting):
            words = counts if tally.sent or tally.received else tr("up to date")
            lines.append(ReportLine(tr("{label}: {value}", label=outcome.target, value=words)))
        if failure:
            words = tr("{target} was not synced.", target=outcome.target)
            lines.append(ReportLine(f"{words} {failure.reason} {failure.hint}", failed=True))
        if outcome.waiting:
            words = tr("{target} was not synced.", target=outcome.target)
            lines.append(ReportLine(f"{words} {outcome.waiting}"))
        lines += map(ReportLine, dict.fromkeys(tally.notices))
    if outcomes and (waiting := len(questions.waiting(workspace))):
        lines.append(ReportLine(tr("Waiting for your choice in the approvals: {n}", n=waiting)))
    if outcomes and (stray := strays(workspace)):
        lines.append(ReportLine(stray))
    return list(dict.fromkeys(lines))


def harvest(workspace: Workspace) -> Harvest:
    """Syncs. A failure is one of its lines, because a session goes on without it."""
    lines = _attempt(workspace)
    return Harvest(tuple(f"{FAILED} " * each.failed + literal(each.words) for each in lines))


def _attempt(workspace: Workspace) -> list[ReportLine]:
    try:
        return account(workspace, sync(workspace))
    except EXPLAINED as error:
        return [ReportLine(" ".join(explain(error)), failed=True)]


def is_set_up(workspace: Workspace) -> bool:
    """Whether the user has agreed to any target."""
    with suppress(*EXPLAINED):  # its address cannot be told, which a sync would only repeat
        return any(consent.is_given(workspace, target) for target in targets(workspace))
    return False


def before_jobs(workspace: Workspace) -> list[ReportLine]:
    """Syncs, so that a job that another machine has run is no longer due."""
    return _attempt(workspace) if is_set_up(workspace) else []
