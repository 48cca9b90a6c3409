"""Bringing in a Homie `orchestration.db`. It is only copied, and the copy is what gets opened."""

import shutil
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar, get_args

import msgspec
import sqlalchemy as sa
from msgspec import Struct

from engine.convoys.change import ConvoyChange
from engine.convoys.database import convoys, deliveries, imported, members, messages, teams
from engine.convoys.kinds import NAME_CHARS
from engine.convoys.mail import State
from engine.convoys.plan import TITLE_CHARS, PlanError, Planned, check_graph
from engine.convoys.store import Convoys
from engine.convoys.summary import FINAL, Status
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import one_line, paragraphs, tr
from vault.fields import as_word
from vault.history import digest

COPIES = 5  # tries at a copy during which Homie wrote nothing
PARTS = ("", "-wal", "-journal")

T = TypeVar("T")


class _Convoy(Struct):
    id: int
    title: str
    status: Status
    description: str | None = None
    created_at: float = 0


class _Subtask(Struct):
    id: int
    convoy_id: int
    title: str
    status: str
    seq: int = 0
    description: str | None = None
    assigned_agent_id: str | None = None
    error_message: str | None = None


class _Edge(Struct):
    from_subtask_id: int
    to_subtask_id: int


class _Message(Struct):
    id: int
    from_agent: str
    body: str
    message_type: str = "message"
    msg_type: str | None = None
    subject: str | None = None
    convoy_id: int | None = None
    created_at: float = 0


class _Delivery(Struct):
    message_id: int
    recipient_agent: str
    status: str


class _Team(Struct):
    id: int
    team_name: str
    lead_agent_id: str
    status: str
    convoy_id: int | None = None
    created_at: float = 0


class _Member(Struct):
    team_session_id: int
    agent_id: str
    status: str


@dataclass
class Imported:
    convoys: int = 0
    messages: int = 0
    teams: int = 0
    known: int = 0  # from an earlier import
    skipped: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return tr(
            "Imported convoys: {convoys}, messages: {messages}, teams: {teams}. "
            "Here already: {known}. Nothing was started.",
            convoys=self.convoys,
            messages=self.messages,
            teams=self.teams,
            known=self.known,
        )


def import_homie(store: Convoys, file: Path) -> Imported:
    """One transaction. Even a read-only connection would write beside the file, in its `-shm`."""
    with tempfile.TemporaryDirectory() as folder:
        _copy(file.resolve(), copy := Path(folder, "homie.db"))
        try:
            with closing(sqlite3.connect(copy)) as source, store.database.transaction() as target:
                return _Import(store, source, target).run()
        except (sqlite3.Error, msgspec.ValidationError) as error:
            raise _not_homie(file, error) from None


def _copy(file: Path, to: Path) -> None:
    def marks() -> dict[str, tuple[int, int]]:
        found = {}
        for part in PARTS:
            with suppress(FileNotFoundError):
                status = Path(f"{file}{part}").stat()
                found[part] = status.st_size, status.st_mtime_ns
        return found

    if not file.is_file():
        raise _not_homie(file, tr("there is no file {path}", path=file))
    for _ in range(COPIES):
        for stale in to.parent.iterdir():
            stale.unlink()
        with suppress(FileNotFoundError):  # Homie closed it meanwhile
            for part in (before := marks()):
                shutil.copyfile(f"{file}{part}", f"{to}{part}")
            if marks() == before:
                return
    raise UserError(tr("{path} keeps changing.", path=file), hint=tr("Stop Homie, and try again."))


class _Import:
    def __init__(self, store: Convoys, source: sqlite3.Connection, target: sa.Connection) -> None:
        self._store, self._source, self._target = store, source, target
        source.row_factory = sqlite3.Row
        source.text_factory = lambda data: data.decode(errors="replace")
        self._known = {row.key: row.id for row in target.execute(imported.select())}
        self._convoys: dict[int | None, int] = {}  # theirs to ours
        self._report = Imported()

    def run(self) -> Imported:
        steps = _by("convoy_id", self._rows("subtasks", _Subtask))
        edges = _by("to_subtask_id", self._rows("dependency_edges", _Edge))
        for convoy in self._rows("convoys", _Convoy):
            try:
                self._convoy(convoy, steps[convoy.id], edges)
            except PlanError as error:
                title = one_line(redact(convoy.title), TITLE_CHARS)
                self._report.skipped.append(
                    tr("Skipped “{title}”. {reason}", title=title, reason=error)
                )
        kept = set(self._target.scalars(sa.select(convoys.c.id)))
        self._convoys = {theirs: ours for theirs, ours in self._convoys.items() if ours in kept}
        copies = _by("message_id", self._rows("agent_deliveries", _Delivery, optional=True))
        for message in self._rows("agent_messages", _Message, optional=True):
            self._message(message, copies[message.id])
        crews = _by("team_session_id", self._rows("team_members", _Member, optional=True))
        for team in self._rows("team_sessions", _Team, optional=True):
            self._team(team, crews[team.id])
        return self._report

    def _convoy(self, it: _Convoy, steps: list[_Subtask], edges: dict[int, list[_Edge]]) -> None:
        """Its tasks become manual steps, and an active convoy comes in paused."""
        if known := self._earlier(key := _key("convoy", it.id, it.created_at, it.title)):
            self._convoys[it.id] = known
            return
        planned = [
            Planned(
                id=str(step.id),
                kind="manual",
                title=one_line(redact(step.title), TITLE_CHARS),
                text=redact(paragraphs(step.title, step.description)),
                after=tuple({str(edge.from_subtask_id): None for edge in edges[step.id]}),
                agent=_agent(step.assigned_agent_id) if step.assigned_agent_id else "",
            )
            for step in sorted(steps, key=lambda step: (step.seq, step.id))
        ]
        check_graph(planned)
        workspace = self._store.workspace
        self._convoys[it.id] = id_ = self._insert(
            convoys,
            key,
            title=one_line(redact(it.title), TITLE_CHARS),
            description=redact(it.description or ""),
            status="draft",
            locality=workspace.locality,
            theme=workspace.theme.id,
            created=it.created_at,
        )
        change = ConvoyChange(self._store.database, self._target, id_)
        change.add(planned, "user", {})
        ended = (step for step in steps if step.status in FINAL)
        change.restore(
            "paused" if it.status == "active" else it.status,
            {str(step.id): (step.status, redact(step.error_message or "")) for step in ended},
        )
        change.save()
        self._report.convoys += 1

    def _message(self, it: _Message, copies: list[_Delivery]) -> None:
        if self._earlier(key := _key("message", it.id, it.created_at, it.from_agent, it.body)):
            return
        id_ = self._insert(
            messages,
            key,
            sender=_agent(it.from_agent),
            type=redact(it.message_type),
            form=redact(it.msg_type or ""),
            subject=one_line(redact(it.subject or "")),
            body=redact(it.body),
            origin="model",
            locality=self._store.workspace.locality,
            convoy=self._convoys.get(it.convoy_id),
            sent=it.created_at,
        )
        for copy in copies:
            is_settled = copy.status in get_args(State) and copy.status != "claimed"
            values = {"recipient": _agent(copy.recipient_agent), "message": id_}
            status = copy.status if is_settled else "pending"
            self._target.execute(deliveries.insert().values(status=status, **values))
        self._report.messages += 1

    def _team(self, it: _Team, crew: list[_Member]) -> None:
        if self._earlier(key := _key("team", it.id, it.created_at, it.team_name)):
            return
        leader, is_over = _agent(it.lead_agent_id), it.status not in ("active", "idle")
        id_ = self._insert(
            teams,
            key,
            name=one_line(redact(it.team_name), TITLE_CHARS),
            leader=leader,
            status="closed" if is_over else "idle",
            folder=f"team-{it.id}",
            convoy=self._convoys.get(it.convoy_id),
            seen=it.created_at,
        )
        gone = {_agent(each.agent_id): each.status == "closed" for each in crew} | {leader: False}
        rows = [{"team": id_, "agent": name, "closed": is_over or gone[name]} for name in gone]
        self._target.execute(members.insert(), rows)
        self._report.teams += 1

    def _rows(self, table: str, shape: type[T], *, optional: bool = False) -> Iterator[T]:
        """Homie gained its mail and its teams later than its convoys."""
        if not optional or self._source.execute(f"pragma table_info({table})").fetchone():
            for row in self._source.execute(f"select * from {table} order by rowid"):
                yield msgspec.convert(dict(row), shape, strict=False)

    def _earlier(self, key: str) -> int | None:
        self._report.known += key in self._known
        return self._known.get(key)

    def _insert(self, table: sa.Table, key: str, /, **values: object) -> int:
        new = table.insert().values(values).returning(table.c.id)
        id_: int = self._target.execute(new).scalar_one()
        self._target.execute(imported.insert().values(key=key, id=id_))
        return id_


def _by(column: str, rows: Iterable[T]) -> defaultdict[int, list[T]]:
    grouped = defaultdict[int, list[T]](list)
    for row in rows:
        grouped[getattr(row, column)].append(row)
    return grouped


def _key(*facts: object) -> str:
    """From what never changes in a row, so that it holds when the file moves or grows."""
    return digest(msgspec.json.encode(facts))


def _agent(name: str) -> str:
    return as_word(name)[:NAME_CHARS].strip("-") or "unknown"


def _not_homie(file: Path, reason: object) -> UsageError:
    return UsageError(
        tr("{path} cannot be read as Homie's database: {reason}.", path=file, reason=reason),
        hint=tr("It is .claude/data/orchestration.db, where Homie is installed."),
    )
