"""Teams: a leader and workers, who take on the manual steps of a convoy by mail."""

import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from typing import Literal

import sqlalchemy as sa

from engine.convoys.agents.personas import ANYONE, USER, address, personas
from engine.convoys.change import NotFoundError, Row, no_convoy
from engine.convoys.database import convoys, members, tasks, teams
from engine.convoys.mail import Mail, ShutdownRequest
from engine.convoys.mailbox import MAX_RECIPIENTS, Mailbox
from engine.convoys.model import Origin
from engine.convoys.plan import TITLE_CHARS, plan_from
from engine.convoys.store import Convoys
from engine.rules.approvals.drafts import redact
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import one_line, series, term, tr
from vault.markdown import slug

TeamStatus = Literal["active", "idle", "shutdown_requested", "closed"]
AT_WORK: tuple[TeamStatus, ...] = ("active", "idle")


@dataclass(frozen=True, slots=True)
class Member:
    agent: str
    role: Literal["leader", "worker"]
    status: Literal["active", "idle", "closed"]
    task: str | None


@dataclass(frozen=True, slots=True)
class Team:
    id: int
    name: str
    leader: str
    status: TeamStatus
    convoy: int | None
    folder: str  # of its notes, within the vault's folder of teams
    seen: float
    members: tuple[Member, ...]  # the leader first

    @property
    def standing(self) -> str:
        return term(self.status).replace("_", " ")

    @property
    def present(self) -> dict[str, Member]:
        return {each.agent: each for each in self.members if each.status != "closed"}


class Teams:
    def __init__(self, store: Convoys) -> None:
        self.store, self.workspace, self._database = store, store.workspace, store.database
        self.mailbox = Mailbox(store.database, store.workspace)

    def listed(self) -> list[Team]:
        """Newest first."""
        with self._database.transaction() as connection:
            rows = connection.execute(teams.select().order_by(teams.c.id.desc())).all()
            return [_team(connection, row) for row in rows]

    def read(self, id_: int) -> Team:
        with self._database.transaction() as connection:
            if not (row := connection.execute(teams.select().filter_by(id=id_)).first()):
                raise no_team(id_)
            return _team(connection, row)

    def create(
        self, name: str, leader: str, workers: Collection[str] = (), convoy: int | None = None
    ) -> int:
        if not (name := one_line(redact(name), TITLE_CHARS)):
            raise UsageError(tr("A team needs a name."), hint=tr("Say what it is for."))
        agents = _addresses([leader, *workers])
        values = {"name": name, "leader": agents[0], "status": "idle", "convoy": convoy}
        with self._database.transaction() as connection:
            if convoy and not connection.execute(convoys.select().filter_by(id=convoy)).first():
                raise no_convoy(convoy)
            new = teams.insert().values(folder="", seen=time.time(), **values)
            id_: int = connection.execute(new.returning(teams.c.id)).scalar_one()
            # With its name, because Homie's own `team-1` may be there.
            _set(connection, id_, folder=f"team-{id_}-{slug(name)}")
            connection.execute(members.insert(), [{"team": id_, "agent": it} for it in agents])
        return id_

    def add(self, id_: int, agents: Collection[str]) -> None:
        with self._changing(id_, *AT_WORK) as (connection, team):
            everyone = _addresses([*(it.agent for it in team.members), *agents])
            for agent in everyone[len(team.members) :]:
                connection.execute(members.insert().values(team=id_, agent=agent))

    def assign(self, id_: int, work: str, to: str = ANYONE, *, origin: Origin = "user") -> str:
        """A new step of its convoy, or of a new one if that has ended. Returns the step's id."""
        with self._changing(id_, *AT_WORK) as (_, team):
            if (agent := address(to)) not in (ANYONE, *team.present):
                raise UsageError(
                    tr("{name!r} is not in this team.", name=agent),
                    hint=tr("Choose from {known}.", known=series(team.present)),
                )
        convoy = self.store.read(team.convoy) if team.convoy else None
        convoy = convoy if convoy and not convoy.is_final else None
        ids = (f"task-{n}" for n in count(1))
        task = next(it for it in ids if not convoy or it not in convoy.tasks)
        plan = plan_from(
            {"task": [{"id": task, "manual": redact(work), "agent": agent}]}, team.name
        )
        if convoy:
            self.store.add(convoy.id, plan.tasks, origin=origin)
        else:
            self.store.resume(made := self.store.create(plan, origin=origin))
            with self._database.transaction() as connection:
                _set(connection, id_, convoy=made)
        self.ping(id_)
        return task

    def ping(self, id_: int, *, is_idle: bool = False) -> None:
        """It is never idle while a member has a step in hand."""
        with self._changing(id_, *AT_WORK, "shutdown_requested") as (connection, team):
            if team.status in AT_WORK:
                is_busy = not is_idle or any(each.task for each in team.members)
                _set(connection, id_, status="active" if is_busy else "idle")

    def shut_down(self, id_: int) -> None:
        """Personas leave at once. Other workers are asked to, and it closes when they have."""
        local = {USER, *personas(self.workspace)}
        with self._changing(id_) as (connection, team):
            if team.status not in AT_WORK:
                return
            _set(connection, id_, status="shutdown_requested")
            if outside := team.present.keys() - local - {team.leader}:
                mail = Mail.of(ShutdownRequest(), sender=team.leader, type="command")
                self.mailbox.post(connection, mail, sorted(outside))
            _dismiss(connection, team, local - {team.leader})

    def dismiss(self, id_: int, agent: str) -> None:
        with self._changing(id_) as (connection, team):
            _dismiss(connection, team, {agent})

    def close(self, id_: int) -> None:
        """Its convoy stays as it is, and its open steps are the user's again."""
        with self._changing(id_) as (connection, team):
            _dismiss(connection, team, team.present)

    @contextmanager
    def _changing(self, id_: int, *allowed: TeamStatus) -> Iterator[tuple[sa.Connection, Team]]:
        touch = teams.update().filter_by(id=id_).values(seen=time.time()).returning(teams)
        with self._database.transaction() as connection:
            if not (row := connection.execute(touch).first()):
                raise no_team(id_)
            if allowed and row.status not in allowed:
                raise UserError(
                    tr("Team {id} is {status}.", id=id_, status=_team(connection, row).standing),
                    hint=tr("See `lifeos-tui team list`."),
                )
            yield connection, _team(connection, row)


def in_hand(connection: sa.Connection, convoy: int | None) -> Mapping[str, str]:
    """The step that each agent is working on."""
    held = sa.select(tasks.c.agent, tasks.c.id).filter_by(
        convoy=convoy, kind="manual", status="running"
    )
    return {row.agent: row.id for row in connection.execute(held)}


def _team(connection: sa.Connection, row: Row) -> Team:
    held = in_hand(connection, row.convoy)

    def member(it: Row) -> Member:
        task = None if it.closed else held.get(it.agent)
        status: Literal["active", "idle"] = "active" if task else "idle"
        role: Literal["leader", "worker"] = "leader" if it.agent == row.leader else "worker"
        return Member(it.agent, role, "closed" if it.closed else status, task)

    found = map(member, connection.execute(members.select().filter_by(team=row.id)))
    return Team(**row._asdict(), members=tuple(sorted(found, key=lambda it: (it.role, it.agent))))


def _dismiss(connection: sa.Connection, team: Team, agents: Collection[str]) -> None:
    """The leader goes with the last worker."""
    leaving = members.update().filter_by(team=team.id).values(closed=True)
    if team.present.keys() - {*agents, team.leader}:
        leaving = leaving.where(members.c.agent.in_(list(agents)))
    else:
        _set(connection, team.id, status="closed")
    connection.execute(leaving)


def _set(connection: sa.Connection, id_: int, **values: object) -> None:
    connection.execute(teams.update().filter_by(id=id_).values(values))


def _addresses(names: Collection[str]) -> list[str]:
    agents = list(dict.fromkeys(map(address, names)))
    if ANYONE in agents or len(agents) > MAX_RECIPIENTS:
        raise UsageError(
            tr("A team has at most {n} members, and none is called `team`.", n=MAX_RECIPIENTS),
            hint=tr("Choose another."),
        )
    return agents


def no_team(id_: int) -> UsageError:
    return NotFoundError(
        tr("There is no team {id}.", id=id_), hint=tr("See `lifeos-tui team list`.")
    )
