"""The agenda and the unread mail."""

import asyncio
from dataclasses import replace

from engine.memory.agenda.agenda import read, tally
from engine.runs.transcript import Message
from engine.status.views.agenda import AgendaRow, check_watching, entries, fetch_now
from engine.workspace.settings import load_settings
from engine.workspace.text import later, term, tr
from engine.workspace.workspace import Workspace
from screens.pages.listing import Acts, Listing
from screens.widgets.rows import Row
from tui.app import Console
from tui.flows import flow


def agenda(app: Console) -> None:
    # Read again, so that a calendar added since the launch counts.
    check_watching(workspace := replace(app.workspace, settings=load_settings()))

    def rows() -> tuple[str, list[Row]]:
        found = read(workspace)
        title = tr("{label}: {value}", label=tr("Agenda"), value=tally(found))
        return title, list(map(_row, entries(workspace, found)))

    acts: Acts = {
        "open": lambda entry: app.read(tr("Agenda"), _in_full(entry)),
        "fetch_now": lambda _: _fetch(app, workspace, listing),
    }
    empty = later("Nothing is coming up, and no mail is unread.")
    listing = Listing(rows, _in_full, acts, empty=empty, rowless=["fetch_now"])
    app.push_screen(listing)


@flow
async def _fetch(app: Console, workspace: Workspace, listing: Listing) -> None:
    app.say(tr("Fetching…"))
    await asyncio.to_thread(fetch_now, workspace)
    if listing.is_attached:
        listing.reload()
        listing.tell(())


def _row(entry: AgendaRow) -> Row:
    note = entry.when if entry.kind == "event" else term(entry.kind)
    return Row(entry.line, note, "warn" if entry.kind in ("caveat", "alert") else "muted", entry)


def _in_full(entry: AgendaRow) -> list[Message]:
    texts = (entry.line, entry.when, entry.more)
    return [Message("", text, "verbatim") for text in texts if text]
