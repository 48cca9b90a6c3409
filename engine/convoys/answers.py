"""What a convoy asks before it acts, and what a yes or a no then does."""

from typing import TYPE_CHECKING

from engine.convoys.plan import parse_plan
from engine.rules.approvals.approval import Consent
from engine.workspace.text import tr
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
