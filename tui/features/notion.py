"""Connecting to Notion."""

import asyncio
from functools import partial
from importlib import import_module

from engine.upkeep.sync.notion import link
from engine.workspace.installation import require_extra
from engine.workspace.text import later, tr
from screens.dialogs.forms import AskForText, Pick, Secret, Ticks
from tui.app import Console
from tui.flows import flow


@flow
async def notion(app: Console, page: str = "") -> None:
    workspace = app.workspace
    linked, choice = link.LINK.read(workspace.state).places, "setup"
    if linked and not page:
        choices = [
            (tr("Choose what syncs"), "setup"),
            (tr("Give a new token"), "token"),
            (tr("Disconnect"), "disconnect"),
        ]
        if not (choice := await app.answer_to(Pick("Notion", choices)) or ""):
            return
    if choice == "disconnect":
        app.change(partial(link.disconnect, workspace))
        return
    require_extra("notion")
    await asyncio.to_thread(
        import_module, "engine.upkeep.sync.notion.setup"
    )  # it is slow to import
    from engine.upkeep.sync.notion.setup import configured, set_up

    token, parts = "", list(linked)
    if choice == "token" or not link.token():
        lead = tr("Make an internal integration at notion.so/my-integrations, and copy its secret.")
        if not (token := await app.answer_to(Secret(tr("Notion token"), lead, "ntn_…")) or ""):
            return
    if choice == "setup":
        placed = linked or configured(workspace)
        rows = [(tr(about), it, it in (placed or link.PARTS)) for it, about in link.PARTS.items()]
        lead = tr("Private notes never go. Everything else passes the outbound gate.")
        ticks = Ticks(tr("Sync with Notion"), lead, rows, yes=later("connect"))
        if not (parts := await app.answer_to(ticks) or []):
            return
        if not (page or set(parts) <= placed.keys()):
            lead = tr("Share a page with your integration, and give its link.")
            asking = AskForText(tr("Notion page"), lead, "https://www.notion.so/…")
            if not (page := await app.answer_to(asking) or ""):
                return
    app.say(tr("Connecting to Notion…"))
    app.change(partial(set_up, workspace, page, parts, token))
