"""`personas` and its verbs, and `room`."""

import sys
from typing import NoReturn

import click

from engine.cabinet.runner import Runner
from engine.convoys import ready_plans
from engine.convoys.agents.personas import (
    Persona,
    create_persona,
    names_in,
    persona_named,
    personas,
)
from engine.convoys.agents.votes import verdict, votes_in
from engine.convoys.letters import mark_read
from engine.convoys.mailbox import Mailbox
from engine.convoys.room import Debating, Seats, say
from engine.convoys.store import Convoys
from engine.runs.state import Run
from engine.runs.transcript import transcript
from engine.status.views.teams import model_of, of_persona
from engine.workspace.text import tr
from tui import output
from tui.features.convoys_cli import awaited
from tui.follow import watch
from tui.options import Options, json_option

group = click.Group("personas")


@group.command("list")
@json_option
@click.pass_obj
def list_personas(options: Options, json: bool) -> None:
    """List the personas."""
    found = personas(workspace := options.workspace()).values()
    if json:
        output.as_json(list(map(_as_json, found)))
    else:
        output.columns((it.id, model_of(workspace, it), it.about) for it in found)


@group.command()
@click.argument("name")
@click.argument("identity")
@click.option("--model", default="", metavar="PROVIDER:NAME", help="A model of its own.")
@click.pass_obj
def add(options: Options, name: str, identity: str, model: str) -> None:
    """Make a persona. IDENTITY says who it is."""
    output.data(create_persona(options.workspace(), name, identity, model).soul.path)


@group.command()
@click.argument("name")
@click.pass_obj
def show(options: Options, name: str) -> None:
    """Print a persona's identity and memory."""
    persona = persona_named(workspace := options.workspace(), name)
    output.data("\n\n".join(output.spoken(it).strip() for it in of_persona(workspace, persona)))


@group.command()
@click.argument("question")
@click.option("--with", "names", multiple=True, metavar="NAMES", help="By default, the room.")
@click.option(
    "--rounds",
    type=click.IntRange(0, ready_plans.MAX_ROUNDS),
    default=ready_plans.ROUNDS,
    help="How often they answer each other.",
)
@json_option
@click.pass_obj
def debate(
    options: Options, question: str, names: tuple[str, ...], rounds: int, json: bool
) -> None:
    """Hold a debate, and wait for the vote. It goes on if you stop waiting."""
    with Convoys(options.workspace()) as store:
        speakers = names_in(*names) or Seats(store.workspace).seated
        _conclude(store, ready_plans.start_debate(store, question, speakers, rounds), json=json)


@click.command()
@click.argument("message", required=False)
@json_option
@click.pass_obj
def room(options: Options, message: str | None, json: bool) -> None:
    """With no message, it prints what has been said. /help lists its commands."""
    workspace = options.workspace()
    if message is None:
        _read_back(Seats(workspace), options, json=json)
        return
    with Convoys(workspace) as store:
        match say(store, runner := Runner(workspace), message):
            case Run() as run:
                is_whole = watch(runner, run, json=json)
                mark_read(Mailbox(store.database, workspace), run)
                sys.exit(0 if is_whole else 1)
            case Debating(convoy=id_):
                _conclude(store, id_, json=json)
            case words if json:
                output.as_json({"told": words})
            case words:
                output.data(words)


def _read_back(seats: Seats, options: Options, *, json: bool) -> None:
    if json:
        output.as_json({"seated": seats.seated, "said": seats.said()})
        return
    output.aside(seats.standing)
    theme = options.workspace().theme
    for message in (each for run in seats.turns() for each in transcript(run, theme)):
        output.data(f"{output.spoken(message)}\n")


def _conclude(store: Convoys, id_: int, *, json: bool) -> NoReturn:
    convoy = awaited(store, id_)
    is_whole, path = convoy.status == "completed", convoy.tasks[ready_plans.OUTCOME].path
    if json:
        cast = [it.id for it in convoy.tasks.values() if it.status == "completed"]
        votes = votes_in(store.findings(id_, cast))
        facts = {"id": str(id_), "status": convoy.status, "votes": votes, "path": path}
        output.as_json(facts | {"verdict": verdict(votes) if is_whole else None})
    elif is_whole:
        output.data(store.output(id_, ready_plans.OUTCOME))
        output.aside(tr("Saved as {path}", path=path))
    sys.exit(0 if is_whole else 1)


def _as_json(persona: Persona) -> dict[str, object]:
    facts = {name: getattr(persona, name) for name in ("id", "name", "about", "models", "tools")}
    return facts | {"path": persona.soul.path}
