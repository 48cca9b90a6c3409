"""What a yes or a no in the approvals queue does."""

from engine.convoys.plan import parse_plan
from engine.convoys.store import Convoys
from engine.rules.approvals.convoys import Question, StartConvoy
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace


def answer(workspace: Workspace, question: Question, *, yes: bool) -> str:
    if isinstance(question, StartConvoy):
        workspace = workspace.within(question.locality)
    with Convoys(workspace) as convoys:
        if isinstance(question, StartConvoy):
            if not yes:
                return tr("The plan was dropped.")
            plan = parse_plan(question.text)
            id_ = convoys.create(plan, origin="model", key=f"run {question.run}")
            if convoys.read(id_).status == "draft":
                convoys.resume(id_)
            return tr("Convoy {id} has started: {title}", id=id_, title=plan.title)
        if not convoys.answer(question.convoy, question.task, question.text, yes=yes):
            return tr("That command was no longer waiting, so nothing was done.")
        if yes:
            return tr("Task {task} may run.", task=question.task)
        return tr("Task {task} will not run, and counts as failed.", task=question.task)
