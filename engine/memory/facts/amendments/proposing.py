"""The one way to an identity file: the gate, the replay, then the approvals queue."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
from operator import eq

import msgspec

from engine.memory.facts.amendments import gate, replay
from engine.memory.facts.amendments import replay as golden
from engine.rules import amendments
from engine.rules.amendments import Amendment
from engine.rules.approvals.approval import Approval
from engine.rules.approvals.drafts import redact
from engine.rules.approvals.identity import Amend
from engine.rules.approvals.queue import Approvals
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace


async def propose(
    workspace: Workspace, draft: Amendment, judge: gate.Judge, asked: Sequence[str]
) -> Amendment:
    """`asked` holds the owner's recent messages. No byte of the vault changes here.

    If a check cannot be made, the amendment is skipped and the error raised. Whatever the owner
    has settled is not put to them again.
    """
    earlier = amendments.known(workspace, draft.id)
    if earlier and earlier.state not in ("skipped", "policy_rejected"):
        return _queued(workspace, earlier) if earlier.waits else earlier
    # Kept without its secret, which the gate still knows by the mask.
    text, moves = redact(draft.text), earlier.moves if earlier else ()
    draft = msgspec.structs.replace(draft, text=text, moves=moves)
    try:
        # A pruning makes no claim: it only moves the file's own lines.
        judged = "" if draft.pruning else await gate.check(workspace, draft, judge)
        replayed = await asyncio.to_thread(_replay, workspace, draft, asked)
    except gate.DeniedError as denial:
        return amendments.move(workspace, draft, "policy_rejected", str(denial))
    except EXPLAINED as error:
        amendments.move(workspace, draft, "skipped", " ".join(explain(error)))
        raise
    passed = amendments.move(workspace, draft, "pending", f"{judged} {replayed}".strip())
    return _queued(workspace, passed)


def supersede_prunings(workspace: Workspace, path: str) -> None:
    """Take back those that were worked out from another version of the file."""
    now = workspace.tree.digest(path)
    for each in amendments.read(workspace)[0]:
        if each.state == "pending" and each.pruning and each.pruning.expected != now:
            amendments.move(workspace, each, "superseded", tr("The file has changed since."))
            withdraw(workspace, partial(eq, Amend(each.path, each.id)))


def withdraw(workspace: Workspace, is_moot: Callable[[Approval], bool]) -> None:
    queue = Approvals(workspace)
    for proposal in queue.read()[0]:
        if any(map(is_moot, proposal.edits)):
            queue.decline(proposal)


def _replay(workspace: Workspace, draft: Amendment, asked: Sequence[str]) -> str:
    files = {path: new for path, (_, new) in amendments.changes(workspace, draft).items()}
    return replay.check(workspace, golden.queries(workspace, asked), draft.path, files)


def _queued(workspace: Workspace, amendment: Amendment) -> Amendment:
    Approvals(workspace).propose(
        tr("Amend {path}: {text}", path=amendment.path, text=amendment.text),
        [Amend(amendment.path, amendment.id)],
        source=amendment.source,
        why=amendment.moves[-1].reason,
    )
    return amendment
