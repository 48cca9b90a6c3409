"""A deliberation for a client. It is the worker's, so it outlives the connection."""

from datetime import timedelta

from engine.cabinet.runner import Runner
from engine.integrations.outside_model import released
from engine.runs.requests import Ask
from engine.runs.stages import SCORING
from engine.runs.state import Run
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import paragraphs, term, tr
from engine.workspace.workspace import Workspace
from vault.locks import locked
from vault.markdown import unescaped

SAME_CALL = timedelta(hours=1)
LOCK_WAIT = 30  # seconds


def begin(runner: Runner, question: str, context: str) -> Run:
    """A client that timed out asks again. That is the same run, and is not paid for twice."""
    workspace, store = runner.workspace, runner.store
    since, wanted = workspace.now() - SAME_CALL, (question, context, workspace.locality)
    with locked(made_private(workspace.state) / "mcp-lock", LOCK_WAIT):
        same = store.read(
            it.run_id
            for it in store.starts_since(since)
            if isinstance(ask := it.request, Ask)
            and ask.relayed
            and it.at >= since.timestamp()
            and (ask.text, ask.context, it.locality) == wanted
        )
        # One that the owner cancelled is theirs to take up again.
        run = next((it for it in same if it.status != "cancelled"), None)
        if not run:
            run = runner.start(Ask(text=question, context=context, decide=True, relayed=True))
        elif run.is_resumable:
            runner.resume(run.id)
    runner.close()
    return store.run(run.id)


def result(workspace: Workspace, run: Run) -> str:
    """Raises unless it completed, so that no client takes part of one for the whole."""
    if run.status != "completed" or not run.report:
        causes = [step.headline for step in run.steps.values() if step.status == "failed"]
        raise UserError(
            tr(
                "Run {id} is {status}, with {done} of {total} steps done. {reason}",
                id=run.id,
                status=term(run.status),
                done=run.done,
                total=run.total,
                reason=next(iter(causes), tr("`lifeos-tui runs show` tells its owner why.")),
            ),
            hint=tr("Ask again in the same words, and it goes on from the finished steps."),
        )
    scores = (f"- {it.role}: {it.score}/10 {it.headline}" for it in run.finished(SCORING))
    text = paragraphs(
        unescaped(run.report.verdict or run.report.summary),
        "\n".join(scores),
        f"The whole report: {run.report.path}",
    )
    shown = released(workspace, [Passage("report", text, run.report.path)])
    return shown[0].text if shown else f"Run {run.id} completed. Its report is for its owner alone."
