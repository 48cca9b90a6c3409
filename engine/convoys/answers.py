"""Which commands wait for a yes, what a convoy asks, and what each answer does."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from engine.convoys.change import Row
from engine.convoys.model import Origin
from engine.convoys.plan import Planned, parse_plan
from engine.convoys.summary import FINAL
from engine.rules.approvals.approval import Consent
from engine.rules.approvals.queue import Approvals, Proposal
from engine.workspace.guards.commands import destructive
from engine.workspace.text import later, tr
from engine.workspace.workspace import Workspace

if TYPE_CHECKING:
    from engine.convoys.store import Convoys


class RunCommand(Consent, frozen=True, tag="command"):
    convoy: int
    task: str

    def answer(self, workspace: Workspace, *, yes: bool) -> str:
        with _convoys(workspace) as convoys:
            if not convoys.answer(self.convoy, self.task, self.text, yes=yes):
                return tr("That command was no longer waiting, so nothing was done.")
        if yes:
            return tr("Task {task} may run.", task=self.task)
        return tr("Task {task} will not run, and counts as failed.", task=self.task)


class StartConvoy(Consent, frozen=True, tag="convoy"):
    """`text` is a plan that a model drafted in the run `run`."""

    run: str
    locality: str = ""

    def answer(self, workspace: Workspace, *, yes: bool) -> str:
        if not yes:
            return tr("The plan was dropped.")
        plan = parse_plan(self.text)
        with _convoys(workspace.within(self.locality)) as convoys:
            id_ = convoys.create(plan, origin="model", key=f"run {self.run}")
            if convoys.read(id_).status == "draft":
                convoys.resume(id_)
        return tr("Convoy {id} has started: {title}", id=id_, title=plan.title)


def _convoys(workspace: Workspace) -> "Convoys":
    from engine.convoys.store import Convoys  # listing the queue must not load the database

    return Convoys(workspace)


_STRANGERS = {"model": later("a model proposed it"), "api": later("it came through the API")}


def holds(planned: Sequence[Planned], origin: Origin) -> dict[str, str]:
    """Why each task that needs a yes does."""
    stranger = tr(_STRANGERS[origin]) if origin != "user" else ""
    commands = (task for task in planned if task.kind == "command")
    reasons = {task.id: filter(None, (stranger, destructive(task.text))) for task in commands}
    return {id_: why for id_, each in reasons.items() if (why := "; ".join(each))}


def waiting(workspace: Workspace, convoy: int) -> Iterator[tuple[Proposal, RunCommand]]:
    for proposal in Approvals(workspace).read()[0]:
        if isinstance(asked := proposal.question, RunCommand) and asked.convoy == convoy:
            yield proposal, asked


def ask(workspace: Workspace, convoy: Row, held: Sequence[Row]) -> None:
    """Asked ahead of need, so that a convoy can be approved and then left to itself."""
    queue = Approvals(workspace)
    wanted = {RunCommand(it.text, convoy.id, it.id): it for it in held if it.status not in FINAL}
    for proposal, asked in waiting(workspace, convoy.id):
        if not wanted.pop(asked, None):
            queue.withdraw(proposal)
    for question, task in wanted.items():
        queue.propose(
            tr("Run {task}, in “{title}”", task=task.id, title=convoy.title),
            (),
            source="dispatcher",
            why=tr("This command needs your yes: {reason}.", reason=task.hold),
            key=f"convoy {convoy.id} {convoy.created} {task.id}",
            question=question,
        )
