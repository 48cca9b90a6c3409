"""Which runs a close covers. Each is covered once, however many consoles close at the same time."""

from datetime import timedelta

from engine.cabinet.runner import Runner
from engine.memory.closed_session import PLATFORM
from engine.runs.requests import of_type
from engine.runs.state import Run
from engine.upkeep.kinds import Close
from engine.upkeep.session import marks
from engine.workspace.folders import made_private
from engine.workspace.workspace import Workspace
from vault.locks import locked
from vault.records import SESSIONS

LOOK_BACK = timedelta(days=90)
LOCK_WAIT = 30  # seconds


def close_session(runner: Runner, conversation: str | None = None) -> list[Run]:
    """Take up any close that did not finish, and start one for what is new. Returns them all.

    A run that is not complete is left for a later close, since it may yet be resumed.
    """
    workspace, store = runner.workspace, runner.store
    with locked(made_private(workspace.state) / "close-lock", LOCK_WAIT):
        starts = store.starts_since(workspace.now() - LOOK_BACK)
        closes = [close for _, close in of_type(Close, starts)]
        going = [run for run in store.read_type(Close, starts) if run.status != "completed"]
        for run in going:
            if run.is_resumable:
                runner.resume(run.id)
        covered = {run_id for each in closes for run_id in each.runs}
        said = (each for each in reversed(starts) if each.request.is_own)
        fresh = store.read(each.run_id for each in said if each.run_id not in covered)
        if ids := tuple(run.id for run in fresh if run.status == "completed" and not run.is_sample):
            session = _session_id(workspace, {each.session for each in closes})
            going.append(runner.start(Close(session, ids), conversation))
    marks.bind(workspace, None)
    return going


def _session_id(workspace: Workspace, taken: set[str]) -> str:
    name = first = f"{PLATFORM}-{workspace.now():%Y%m%d-%H%M}"
    number = 1
    while name in taken or workspace.tree.has(f"{SESSIONS}/{name}.md"):
        number += 1
        name = f"{first}-{number}"
    return name
