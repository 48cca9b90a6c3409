"""The proposal table, which is the inbox's part of the approvals queue."""

from collections.abc import Iterable, Sequence

from engine.rules.approvals.edits import SettleItem
from engine.rules.approvals.queue import Approvals, Proposal
from engine.runs.state import Run
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import counted, tr
from engine.workspace.workspace import Workspace
from vault.markdown import table

SOURCE = "inbox"
STEP = "table"


def rows(workspace: Workspace) -> list[Proposal]:
    return Approvals(workspace).from_source(SOURCE)


def shown_by(workspace: Workspace, run: Run) -> list[Proposal]:
    """The rows of that run's table that still wait. A run that was stopped early has none."""
    step = run.steps.get(STEP)
    ids = step.reply["proposals"] if step and step.status == "done" else ()
    return [each for each in rows(workspace) if each.id in ids]


def items_of(proposal: Proposal) -> list[SettleItem]:
    return [edit for edit in proposal.edits if isinstance(edit, SettleItem)]


def drawn(proposals: Iterable[Proposal]) -> str:
    cells = ((each.title, each.why) for each in proposals)
    return table((tr("Proposal"), tr("Why")), cells)


def accept_all(workspace: Workspace, shown: Sequence[Proposal]) -> tuple[str, list[str]]:
    """What was done, and what failed. A row that fails is taken back whole, and stays waiting."""
    failures = []
    for proposal in shown:
        try:
            Approvals(workspace).accept(proposal)
        except EXPLAINED as error:
            failures.append(
                tr("{label}: {value}", label=proposal.title, value=" ".join(explain(error)))
            )
    done = len(shown) - len(failures)
    return tr("Accepted {n} of {all}.", n=done, all=counted(len(shown), "proposal")), failures
