"""`agenda`: what is in the calendars, and the unread mail."""

import sys

import click

from engine.memory.agenda.agenda import DAYS, Agenda, read, tally
from engine.status.views.agenda import check_watching, entries, fetch_now
from engine.workspace.text import term
from engine.workspace.workspace import Workspace
from tui import output
from tui.options import Options, json_option


@click.command()
@click.option("--fetch", is_flag=True, help="Fetch them first.")
@click.option("--days", type=click.IntRange(1, DAYS), default=7, help="How far to look ahead.")
@json_option
@click.pass_obj
def agenda(options: Options, fetch: bool, days: int, json: bool) -> None:
    check_watching(workspace := options.workspace())
    if fetch:
        fetch_now(workspace)
    found = read(workspace, days)
    listed = list(entries(workspace, found))
    if json:
        output.as_json(_as_json(workspace, found))
    else:
        output.columns((term(it.kind), it.when, it.line) for it in listed if it.kind != "caveat")
        output.aside(tally(found))
    for caveat in (it.line for it in listed if it.kind == "caveat"):
        output.aside(caveat)
    sys.exit(1 if any(it.state in ("failing", "never") for it in found.standings) else 0)


def _as_json(workspace: Workspace, found: Agenda) -> dict[str, object]:
    return {
        "events": [
            {"id": it.id, "source": source.id, "title": it.title, "place": it.place}
            | {"start": it.start, "end": it.end, "all_day": it.all_day}
            for source, it in found.events
        ],
        "mail": [
            {"id": it.id, "source": source.id, "from": it.sender, "subject": it.subject}
            | {"opening": it.opening, "time": workspace.moment(it.at)}
            for source, it in found.letters
        ],
        "alerts": [
            {"time": workspace.moment(it.at), "summary": it.summary, "action": it.action}
            for it in found.alerts
        ],
        "sources": [
            {"source": it.source.id, "state": it.state, "fetched": it.as_of}
            | {"failure": it.fetched.failure, "left_out": it.fetched.left_out}
            for it in found.standings
        ],
    }
