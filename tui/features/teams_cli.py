"""`team` and its verbs."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict
from functools import wraps
from itertools import islice
from typing import Any

import click

from engine.convoys.agents.personas import ANYONE, USER, names_in
from engine.convoys.store import Convoys
from engine.convoys.team_move import ticks
from engine.convoys.team_notes import TeamNotes
from engine.convoys.teams import Team, Teams
from engine.status.views.teams import of_member, of_team
from engine.workspace.text import series
from tui import output
from tui.features.mailbox_cli import ID
from tui.options import Options, json_option

group = click.Group("team", help="Have personas and programs work through a convoy's steps.")


def on_team(verb: Callable[..., None]) -> Callable[..., None]:
    """Gives `verb` the teams and this one's id."""

    @click.argument("id_", metavar="ID", type=ID)
    @click.pass_obj
    @wraps(verb)
    def command(options: Options, /, **given: Any) -> None:
        with Convoys(options.workspace()) as store:
            verb(Teams(store), **given)

    return command


@group.command()
@click.argument("name")
@click.option("--leader", default=USER, metavar="NAME", help="Who sums up, if not you.")
@click.option("--members", multiple=True, metavar="NAMES", help="With commas between.")
@click.option("--convoy", metavar="ID", help="The convoy whose steps it takes.")
@json_option
@click.pass_obj
def create(
    options: Options,
    name: str,
    leader: str,
    members: tuple[str, ...],
    convoy: str | None,
    json: bool,
) -> None:
    """Make a team."""
    with Convoys(options.workspace()) as store:
        teams = Teams(store)
        id_ = teams.create(name, leader, names_in(*members), store.find(convoy) if convoy else None)
        _report(teams.read(id_), json=json)


@group.command("list")
@json_option
@click.pass_obj
def list_teams(options: Options, json: bool) -> None:
    """List the teams, newest first."""
    with Convoys(options.workspace()) as store:
        found = Teams(store).listed()
    if json:
        output.as_json(found)
    else:
        output.columns(map(_row, found))


@group.command()
@on_team
@json_option
def status(teams: Teams, id_: int, json: bool) -> None:
    """Show a team's members, steps and notes."""
    team = teams.read(id_)
    if json:
        notes = TeamNotes(teams.workspace, team).listed()
        output.as_json(asdict(team) | {"notes": [note.path for note in notes]})
    else:
        output.columns([_row(team)])
        output.data("\n\n".join(map(output.spoken, of_team(teams.store, team))))


@group.command()
@on_team
@click.option("--add", multiple=True, metavar="NAMES", help="With commas between.")
@json_option
def members(teams: Teams, id_: int, add: tuple[str, ...], json: bool) -> None:
    """List a team's members, or add some."""
    if add:
        teams.add(id_, names_in(*add))
    if json:
        output.as_json(teams.read(id_).members)
    else:
        output.data("\n".join(map(of_member, teams.read(id_).members)))


@group.command()
@on_team
@click.argument("work")
@click.option("--to", default=ANYONE, metavar="NAME", help="By default, whoever is free.")
def assign(teams: Teams, id_: int, work: str, to: str) -> None:
    """Give a team a task, and print its id. `team run` gets it done."""
    output.data(teams.assign(id_, work, to))


@group.command()
@on_team
@json_option
def tick(teams: Teams, id_: int, json: bool) -> None:
    """Make one move: take a report, answer mail, hand out a step, or sum up."""
    _move(teams, id_, 1, json=json)


@group.command()
@on_team
@json_option
def run(teams: Teams, id_: int, json: bool) -> None:
    """Make moves until the team must wait."""
    _move(teams, id_, None, json=json)


@group.command()
@on_team
@click.argument("name")
@click.argument("text", required=False)
@click.option("--overwrite", is_flag=True, help="Replace a note of that name.")
@click.option("--delete", is_flag=True, help="Delete it.")
def note(
    teams: Teams, id_: int, name: str, text: str | None, overwrite: bool, delete: bool
) -> None:
    """Print a team's note, or with TEXT write one."""
    notes = TeamNotes(teams.workspace, teams.read(id_))
    if delete:
        notes.delete(name)
    elif text is None:
        output.data(notes.read(name).body.strip())
    else:
        output.data(notes.write(name, text, overwrite=overwrite))


@group.command()
@on_team
@json_option
def ping(teams: Teams, id_: int, json: bool) -> None:
    """Record that a team is at work."""
    teams.ping(id_)
    _report(teams.read(id_), json=json)


@group.command()
@on_team
@json_option
def shutdown(teams: Teams, id_: int, json: bool) -> None:
    """Ask its members to leave. It closes when they have."""
    teams.shut_down(id_)
    _report(teams.read(id_), json=json)


@group.command()
@on_team
@json_option
def close(teams: Teams, id_: int, json: bool) -> None:
    """Close a team at once."""
    teams.close(id_)
    _report(teams.read(id_), json=json)


def _move(teams: Teams, id_: int, most: int | None, *, json: bool) -> None:
    with closing(ticks(teams, id_)) as moves:
        for move in islice(moves, most):
            if json:
                output.as_json(move)
            else:
                output.data(move.told)


def _row(team: Team) -> tuple[object, ...]:
    return team.id, team.standing, team.name, series(f"@{it.agent}" for it in team.members)


def _report(team: Team, *, json: bool) -> None:
    if json:
        output.as_json(team)
    else:
        output.columns([_row(team)])
