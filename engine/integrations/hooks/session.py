"""Handing a coding agent's session to the worker, and telling when that came to nothing."""

import os
from datetime import timedelta
from pathlib import Path

from engine.cabinet.runner import Runner
from engine.integrations.hooks import told
from engine.integrations.hooks.reach import ProjectScope
from engine.memory.kinds import CodingSessionLog
from engine.runs.state import Run
from engine.runs.store import RECENT, RunStore
from engine.workspace.folders import made_private
from engine.workspace.settings import HOSTED, key_address, load_keys
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.locks import locked

LOOK_BACK = timedelta(days=30)  # by default, Claude Code deletes a transcript idle for so long
LOCK_WAIT = 1  # seconds
TOLD = 3  # of the latest runs


def drop_the_agents_server(workspace: Workspace) -> None:
    """A hook has Claude Code's own variables. They count only if we know of no other way there."""
    hosted, own = HOSTED["anthropic"], workspace.settings.providers.get("anthropic")
    has_key = "anthropic" in load_keys()
    # A key that came with a gateway's address is the gateway's.
    if has_key or (own and own.base_url and hosted.url_variable in os.environ):
        os.environ.pop(hosted.key_variable, None)
        os.environ[hosted.url_variable] = (has_key and key_address("anthropic")) or ""


def hand_over(runner: Runner, session: str, transcript: Path, folder: Path) -> Run | None:
    """Give the worker whatever the transcript has gained since it was last handed over."""
    workspace, store = runner.workspace, runner.store
    # A session in which nothing was said has no transcript.
    if not (workspace.settings.auto_summaries and transcript.is_file()):
        return None
    if not workspace.models_for("router"):
        return None
    with locked(made_private(workspace.state) / "debrief-lock", LOCK_WAIT):
        requests = (it.request for it in store.starts_since(workspace.now() - LOOK_BACK))
        earlier = [
            it for it in requests if isinstance(it, CodingSessionLog) and it.session == session
        ]
        start, end = max((it.end for it in earlier), default=0), transcript.stat().st_size
        if end <= start:
            return None
        recalled = sorted(told.notes(session).union(*(it.recalled for it in earlier)))
        project, file = ProjectScope.of(workspace, folder).project, str(transcript.absolute())
        return runner.start(CodingSessionLog(session, project, file, start, end, tuple(recalled)))


def unlogged(workspace: Workspace) -> list[str]:
    """The worker fails when nobody is watching, so the next sessions are told."""
    store = RunStore(workspace.state)
    ours = store.read(
        it.run_id for it in store.starts(RECENT) if isinstance(it.request, CodingSessionLog)
    )
    return [
        tr(
            "A coding session was not logged. {reason} `lifeos-tui runs resume {id}` tries again.",
            reason=run.end.reason if run.end else tr("The worker stopped before the run ended."),
            id=run.id,
        )
        for run in ours[:TOLD]
        if run.is_resumable and run.status != "cancelled"
    ]
