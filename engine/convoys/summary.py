"""Every convoy in a line, for the monitors.

The console and `status` read this at launch, so it asks the driver directly: SQLAlchemy and DBOS
would more than double their start.
"""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any, Literal

from engine.convoys.location import CONNECT_PATIENCE, FORMAT, LEASE, ConvoyLocation
from engine.workspace.errors import check_format
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace

Status = Literal["draft", "active", "paused", "completed", "failed", "cancelled"]
FINAL = ("completed", "failed", "cancelled")
RECENT = 20  # ended convoys that the monitors look back over


@dataclass(frozen=True, slots=True)
class Glance:
    """Compared by id alone, so that a cursor stays on its convoy as that moves on."""

    id: int
    title: str = field(compare=False)
    status: Status = field(compare=False)
    done: int = field(compare=False)
    total: int = field(compare=False)
    # The first task that is so, by its id.
    unapproved: str | None = field(compare=False)
    manual: str | None = field(compare=False)
    failed: str | None = field(compare=False)
    moving: bool = field(compare=False)  # some task is in a worker's hands, or queued for them
    attended: bool = field(compare=False)  # a worker is alive

    @property
    def is_open(self) -> bool:
        return self.status not in FINAL

    @property
    def is_stranded(self) -> bool:
        return self.moving and not self.attended

    @property
    def blocker(self) -> str:
        """What stands between it and completion, other than time."""
        if self.status in ("draft", "cancelled"):
            return ""
        if self.is_stranded:
            return tr("no worker")
        if self.unapproved:
            return tr("approve {task}", task=self.unapproved)
        if self.failed:
            return tr("{task} failed", task=self.failed)
        return tr("waits for {task}", task=self.manual) if self.manual else ""


def glances(workspace: Workspace, ended: int = RECENT) -> list[Glance]:
    """Newest first: every open convoy, and the latest that have ended. It creates nothing."""
    place = ConvoyLocation(workspace)
    if place.url:
        import psycopg

        try:
            with psycopg.connect(place.url, connect_timeout=CONNECT_PATIENCE) as server:
                return _listed(place, lambda sql: server.execute(sql).fetchall(), ended)
        except psycopg.errors.UndefinedTable:
            return []
        except psycopg.Error as error:
            raise place.unusable(error) from None
    if not place.file.exists():
        return []
    try:
        with closing(sqlite3.connect(place.file)) as file:
            if not file.execute("select 1 from sqlite_master where name = 'format'").fetchone():
                return []  # it is being made
            return _listed(place, lambda sql: file.execute(sql).fetchall(), ended)
    except sqlite3.Error as error:
        raise place.unusable(error) from None


def query(place: ConvoyLocation, which: str) -> str:
    """SQL for the glances of the convoys `c` that meet a condition."""
    home = _home(place)
    of_it = f"from {home}tasks where convoy = c.id"

    def first(condition: str) -> str:
        return f"(select id {of_it} and {condition} order by seq limit 1)"

    return f"""select id, title, status, done, total,
        {first("status = 'waiting' and kind <> 'manual'")},
        {first("status in ('waiting', 'running', 'stalled') and kind = 'manual'")},
        {first("status = 'failed'")},
        exists (select 1 {of_it} and ticket is not null),
        exists (select 1 from {home}workers where seen > {place.now} - {LEASE})
        from {home}convoys c where {which} order by c.id desc"""


def from_row(place: ConvoyLocation, row: Sequence[Any]) -> Glance:
    id_, title, status, done, total, unapproved, manual, failed, moving, heard_from = row
    attended = place.has_worker or bool(place.url and heard_from)
    return Glance(
        id_, title, status, done, total, unapproved, manual, failed, bool(moving), attended
    )


def _listed(place: ConvoyLocation, ask: Callable[[str], Sequence[Any]], ended: int) -> list[Glance]:
    home = _home(place)
    for (found,) in ask(f"select version from {home}format"):
        check_format(found, FORMAT, tr("The convoys' database"))
    latest = f"select id from {home}convoys where status in {FINAL} order by id desc limit {ended}"
    rows = ask(query(place, f"status not in {FINAL} or id in ({latest})"))
    return [from_row(place, row) for row in rows]


def _home(place: ConvoyLocation) -> str:
    return f'"{place.schema}".' if place.url else ""
