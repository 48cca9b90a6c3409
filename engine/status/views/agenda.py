"""The agenda as rows, for the console and the command line alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from engine.memory.agenda.agenda import Agenda, addressed, read, titled
from engine.memory.agenda.store import sources
from engine.workspace.errors import UserError
from engine.workspace.text import paragraphs, tr
from engine.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class AgendaRow:
    kind: Literal["caveat", "alert", "event", "mail"]
    when: str
    line: str
    more: str = ""


def entries(workspace: Workspace, agenda: Agenda) -> Iterator[AgendaRow]:
    yield from (AgendaRow("caveat", "", it.caveat) for it in agenda.standings if it.caveat)
    for alert in agenda.alerts:
        yield AgendaRow(
            "alert", agenda.stamp(workspace.moment(alert.at)), alert.summary, alert.action
        )
    for source, event in agenda.events:
        yield AgendaRow("event", agenda.when(event), titled(event), source.id)
    for source, letter in agenda.letters:
        when = agenda.stamp(workspace.moment(letter.at))
        yield AgendaRow("mail", when, addressed(letter), paragraphs(letter.opening, source.id))


def check_watching(workspace: Workspace) -> None:
    """An empty agenda must not pass for a free day."""
    if not (sources(workspace) or read(workspace).alerts):
        raise UserError(
            tr("No calendar or mailbox is watched."),
            hint=tr("Add one to config.toml, as docs/integrations.md shows."),
        )


def fetch_now(workspace: Workspace) -> None:
    # Only now, for the HTTP client that it loads.
    from engine.upkeep.agenda.fetching import fetch_all

    fetch_all(workspace)
