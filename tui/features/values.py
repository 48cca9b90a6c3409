"""SOUL, and the latest dream."""

import asyncio
from datetime import date
from typing import NamedTuple

from engine.memory.dream import journal
from engine.memory.soul import health
from engine.memory.soul.health import ValueStatus
from engine.runs.transcript import Message
from engine.status.views.values import of_dream, of_health, of_value
from engine.workspace.text import later, series, term, tr
from screens.pages.listing import Listing
from screens.widgets.render import Colour
from screens.widgets.rows import Row
from tui.app import Console
from tui.features.notes import offer
from tui.flows import flow
from vault.soul import SOUL


class _Value(NamedTuple):
    standing: ValueStatus
    course: list[tuple[date, float]]


def soul(app: Console) -> None:
    workspace = app.workspace
    if "soul" in workspace.layout.offers:
        offer(app, "soul", soul)
        return

    def rows() -> tuple[str, list[Row]]:
        now = health.read(workspace, today := workspace.today())
        courses = health.courses(workspace, now, today)
        if remarks := list(of_health(now)):
            app.call_from_thread(listing.call_after_refresh, listing.tell, remarks)
        return "SOUL", [_row(_Value(each, courses[each.dimension.name])) for each in now.standings]

    def preview(value: _Value) -> list[Message]:
        return list(of_value(*value))

    def edit(value: _Value | None) -> None:
        app.edit(SOUL, value.standing.dimension.place.fields.start + 1 if value else 1)

    if "soul" not in workspace.layout.keeps:
        app.decline(
            tr("This vault keeps no values of yours."), tr("Its SOUL.md is its assistant's.")
        )
        return
    acts = {"edit": edit, "open": lambda value: app.read("SOUL", preview(value))}
    empty = later("No values yet. They grow from your decisions, or you can write them.")
    listing = Listing(rows, preview, acts, empty=empty, rowless=["edit"])
    app.push_screen(listing)


@flow
async def dream(app: Console) -> None:
    if dreams := await asyncio.to_thread(journal.recent, app.workspace):
        app.read(dreams[0].title, list(of_dream(dreams[0])))
    else:
        app.decline(tr("There has been no dream yet."), tr("Closing a session brings one."))


def _row(value: _Value) -> Row:
    standing, flags = value.standing, value.standing.flags
    note = series((*map(term, flags), f"{term(standing.dimension.tier)} {standing.figure}"))
    colour: Colour = (
        "bad"
        if "conflict" in flags
        else "warn"
        if flags.keys() & {"dormant", "left-core"}
        else "muted"
    )
    return Row(standing.dimension.name, note, colour, value)
