"""Syncing on a key."""

import asyncio

from engine.runs.transcript import Message
from engine.upkeep.sync.report import NoTargetError, account
from engine.upkeep.sync.rounds import sync as sync_all
from engine.upkeep.sync.targets import targets
from engine.workspace.errors import UsageError
from engine.workspace.text import tr
from keybindings import way_to
from tui.app import Console
from tui.flows import flow


@flow
async def sync(app: Console, how: str = "") -> None:
    if how not in ("", "afresh"):
        raise UsageError(
            tr("/sync takes only the word afresh."),
            hint=tr("{key} brings your text back.", key=way_to("older")),
        )
    if not await synced(app, afresh=bool(how)):
        raise NoTargetError(app.workspace)


@flow
async def sync_if_set_up(app: Console) -> None:
    await synced(app)


async def synced(app: Console, *, afresh: bool = False) -> bool:
    """False if there is no target."""
    workspace = app.workspace
    if not await asyncio.to_thread(targets, workspace):
        return False
    app.say(tr("Syncing…"))
    lines = await asyncio.to_thread(lambda: account(workspace, sync_all(workspace, afresh=afresh)))
    app.tell(*(Message("", each.words, "error" if each.failed else "aside") for each in lines))
    app.reread()
    return True
