"""A message for the cabinet, as a run in the chat's conversation."""

from collections.abc import Iterator
from contextlib import suppress

from engine.cabinet.chat import conversations
from engine.cabinet.runner import Runner
from engine.integrations.channels.adapter import plain
from engine.integrations.channels.records import OutgoingReply
from engine.integrations.channels.services import Service
from engine.memory.continuity.turns import shareable
from engine.memory.facts.cards import cues
from engine.rules import ledger
from engine.runs.requests import Ask
from engine.runs.stages import SCORING
from engine.runs.state import Run
from engine.runs.transcript import outcome
from engine.runs.turns import answer_of, sources_of
from engine.workspace.errors import UsageError
from engine.workspace.text import paragraphs, tr
from engine.workspace.workspace import Workspace


def is_only_for_cards(workspace: Workspace, message: str) -> bool:
    """Heed "remember that…" and "that's wrong…", as the console does."""
    if not (cue := cues.cue_in(message)):
        return False
    if cue.kind == "remember":
        return bool(cues.heed(workspace, cue))
    with suppress(UsageError):  # it is no card, and still a message
        cues.heed(workspace, cue)
    return False


def begin(runner: Runner, ask: Ask, conversation: str | None, run_id: str) -> Run:
    earlier = conversations.runs_of(runner.store, conversation) if conversation else []
    ask = conversations.in_context(ask, earlier, runner.store, runner.workspace.theme)
    return runner.start(ask, conversation if earlier else None, run_id=run_id)


def reply_of(workspace: Workspace, run: Run, service: Service) -> OutgoingReply:
    theme = workspace.theme
    said = [plain(it.text) if it.markdown else it.text for it in outcome(run, theme)]
    if run.status == "completed" and not run.report:
        said.insert(0, plain(answer_of(run)))
    scores = "\n".join(
        tr("{label}: {value}", label=step.who(theme), value=f"{step.score}/10 {step.headline}")
        for step in run.steps_in(SCORING)
        if step.score
    )
    failures = "\n".join(
        tr("{label}: {value}", label=step.who(theme), value=f"{step.headline} {step.hint}")
        for step in run.steps.values()
        if step.status == "failed"
    )
    proposed = [it.told for it in run.tools if it.tool.startswith("propose_") and it.told]
    text = paragraphs(
        *said[:1],
        scores,
        failures,
        *said[1:],
        "\n".join([*proposed, service.command("approvals")]) if proposed else "",
        tr("You can resume it in the console.") if run.is_resumable else "",
    )
    sources = tuple(dict.fromkeys(_drawn_on(workspace, run)))
    return OutgoingReply(text or tr("The model gave an empty answer."), sources)


def _drawn_on(workspace: Workspace, run: Run) -> Iterator[str]:
    """Every note that it may be repeating. A reply can wait for days, and one be made private."""
    yield from sources_of(run)
    for turn in shareable(workspace, run.request.earlier_turns):
        yield from turn.sources
    for entry in ledger.entries(workspace, "turn"):
        if f"run:{run.id}" in entry.refs:
            for paths in entry.data["envelope"].values():
                yield from paths
