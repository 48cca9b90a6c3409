"""Teams, and their notes."""

from contextlib import closing

from fastapi import APIRouter
from pydantic import BaseModel

from engine.convoys.agents.personas import ANYONE, USER
from engine.convoys.team_move import TeamMove, ticks
from engine.convoys.team_notes import TeamNotes
from engine.convoys.teams import Team
from engine.integrations.api.reach import Body, Caller, Id, Reach, Reference
from engine.rules.approvals.drafts import redact

router = APIRouter(prefix="/team", tags=["teams"])


class Members(Body):
    members: list[str] = []


class NewTeam(Members):
    name: str
    leader: str = USER
    convoy_id: Reference | None = None


class Work(Body):
    work: str
    to: str = ANYONE


class NewNote(Body):
    content: str
    overwrite: bool = False


class Assigned(BaseModel):
    convoy_id: int | None
    subtask_id: str


class TeamNote(BaseModel):
    path: str
    content: str


@router.post("", status_code=201)
def create_team(reach: Caller, body: NewTeam) -> Team:
    convoy = body.convoy_id and reach.convoy(body.convoy_id)
    return reach.team(reach.teams.create(body.name, body.leader, body.members, convoy))


@router.get("")
def list_teams(reach: Caller) -> list[Team]:
    return [team for team in reach.teams.listed() if team.convoy not in reach.hidden]


@router.get("/{team}")
def read_team(reach: Caller, team: Id) -> Team:
    return reach.team(team)


@router.delete("/{team}")
def close_team(reach: Caller, team: Id) -> Team:
    reach.teams.close(reach.team(team).id)
    return reach.team(team)


@router.post("/{team}/members")
def add_members(reach: Caller, team: Id, body: Members) -> Team:
    reach.teams.add(reach.team(team).id, body.members)
    return reach.team(team)


@router.post("/{team}/assign", status_code=201)
def assign(reach: Caller, team: Id, body: Work) -> Assigned:
    task = reach.teams.assign(reach.team(team).id, body.work, body.to, origin="api")
    return Assigned(convoy_id=reach.team(team).convoy, subtask_id=task)


@router.post("/{team}/shutdown")
def shut_down(reach: Caller, team: Id) -> Team:
    reach.teams.shut_down(reach.team(team).id)
    return reach.team(team)


@router.post("/{team}/ping")
def ping(reach: Caller, team: Id) -> Team:
    reach.teams.ping(reach.team(team).id)
    return reach.team(team)


@router.post("/{team}/tick")
def tick(reach: Caller, team: Id) -> TeamMove:
    """Make one move. If it is a persona's, the answer comes when its model has replied."""
    with closing(ticks(reach.teams, reach.team(team).id)) as moves:
        return next(moves)


@router.get("/{team}/memory")
def list_notes(reach: Caller, team: Id) -> list[str]:
    return [note.path.rpartition("/")[2] for note in _notes(reach, team).listed()]


@router.get("/{team}/memory/{name}")
def read_note(reach: Caller, team: Id, name: str) -> TeamNote:
    note = _notes(reach, team).read(name)
    return TeamNote(path=note.path, content=redact(note.body).strip())


@router.post("/{team}/memory/{name}", status_code=201)
def write_note(reach: Caller, team: Id, name: str, body: NewNote) -> TeamNote:
    path = _notes(reach, team).write(name, body.content, overwrite=body.overwrite)
    return TeamNote(path=path, content=body.content.strip())


@router.delete("/{team}/memory/{name}", status_code=204)
def delete_note(reach: Caller, team: Id, name: str) -> None:
    _notes(reach, team).delete(name)


def _notes(reach: Reach, team: int) -> TeamNotes:
    return TeamNotes(reach.workspace, reach.team(team), automatic=True)
