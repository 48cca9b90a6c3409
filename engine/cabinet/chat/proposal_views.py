"""A conversation's waiting proposals, as the diffs that its chat shows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from engine.rules.approvals import tray
from engine.runs.state import Run
from engine.runs.transcript import Message
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace

if TYPE_CHECKING:
    from engine.rules.approvals.queue import Approvals


class ProposalViews:
    """The chat is redrawn five times a second, so a diff is made in a thread, and kept."""

    def __init__(self) -> None:
        self._settled: set[str] = set()
        self.diffs: dict[str, list[Message]] = {}
        self.settling: set[str] = set()  # so that a second key goes to the next

    def waiting(self, workspace: Workspace, ids: Iterable[str]) -> list[str]:
        unsure = [it for it in dict.fromkeys(ids) if it not in self._settled]
        self._settled.update(it for it in unsure if not (tray(workspace) / f"{it}.json").exists())
        return [it for it in unsure if it not in self._settled]

    def messages(self, ids: Sequence[str], way_to: Callable[[str], str]) -> Iterator[Message]:
        for id_ in reversed(ids):  # the one that a key settles is the one in view
            yield from self.diffs.get(id_, ())
        if self.diffs.keys() & ids:
            keys = {
                "yes": way_to("accept_first") or "/accept",
                "no": way_to("decline_first") or "/decline",
            }
            words = tr("Nothing is written yet. {yes} accepts, and {no} declines.", **keys)
            if ids[1:]:
                words = tr(
                    "{n} changes wait. {yes} accepts this one, {no} declines it, {all} takes all.",
                    n=len(ids),
                    all=way_to("accept_every") or "/accept all",
                    **keys,
                )
            yield Message("", words, "warning")

    def withdraw(self, workspace: Workspace, run: Run) -> None:
        if ids := [used.proposal for used in run.tools if used.proposal]:
            queue = _queue(workspace)
            queue.withdraw(*filter(None, map(queue.look_up, ids)))


def diffs_of(workspace: Workspace, ids: Sequence[str]) -> dict[str, list[Message]]:
    return {it: list(_described(workspace, it)) for it in ids}


def _queue(workspace: Workspace) -> "Approvals":
    from engine.rules.approvals.queue import Approvals  # not at launch

    return Approvals(workspace)


def _described(workspace: Workspace, id_: str) -> Iterator[Message]:
    title = id_
    try:
        if proposal := _queue(workspace).look_up(id_):
            title = proposal.title
            for edit in proposal.edits:
                heading = title if edit.path in title else f"{title} · {edit.path}"
                yield Message(heading, edit.diff(workspace), "diff")
    except EXPLAINED as error:
        yield Message(title, " ".join(explain(error)), "error")
