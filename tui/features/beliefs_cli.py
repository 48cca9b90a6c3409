"""`beliefs` and `amendments`, with their verbs."""

import sys

import click

from engine.rules import amendments
from engine.status.views import beliefs
from engine.status.views.beliefs import can_roll_back, of_amendment
from engine.workspace.text import term
from tui import output
from tui.options import Options, json_option

group = click.Group("beliefs")

ids_argument = click.argument("ids", metavar="ID…", nargs=-1, required=True)


@group.command("list")
@click.option("--all", "all_", is_flag=True, help="Include the dropped, decayed and promoted.")
@json_option
@click.pass_obj
def list_beliefs(options: Options, all_: bool, json: bool) -> None:
    """List beliefs, then staged facts."""
    everything = beliefs.listed(options.workspace())
    shown = [each for each in everything if all_ or each.status not in beliefs.PAST]
    if json:
        output.as_json(shown)
    else:
        output.columns(
            (it.id, term(it.type), term(it.status), f"{it.confidence:.2f}", it.text) for it in shown
        )


@group.command()
@ids_argument
@click.pass_obj
def show(options: Options, ids: tuple[str, ...]) -> None:
    """Print one with its evidence."""
    workspace = options.workspace()
    for shown in [beliefs.find(workspace, each) for each in ids]:
        output.data("\n".join(map(output.spoken, beliefs.of_shown(shown))))


@group.command()
@ids_argument
@click.pass_obj
def confirm(options: Options, ids: tuple[str, ...]) -> None:
    """Say that it is true."""
    workspace = options.workspace()
    for shown in [beliefs.find(workspace, each) for each in ids]:
        output.data(beliefs.confirm(workspace, shown))


@group.command()
@ids_argument
@click.pass_obj
def drop(options: Options, ids: tuple[str, ...]) -> None:
    """Say that it is wrong, or not to be kept."""
    workspace = options.workspace()
    for shown in [beliefs.find(workspace, each) for each in ids]:
        output.data(beliefs.drop(workspace, shown))


amendments_group = click.Group("amendments")

id_argument = click.argument("id_", metavar="ID")


@amendments_group.command("list")
@json_option
@click.pass_obj
def list_amendments(options: Options, json: bool) -> None:
    """List every amendment, the latest first."""
    workspace = options.workspace()
    found, problems = amendments.read(workspace)
    if json:
        output.as_json(
            [
                {"id": it.id, "path": it.path, "state": it.state, "text": it.text}
                | {"source": it.source, "evidence": it.evidence, "history": it.moves}
                | {"can_roll_back": can_roll_back(workspace, it)}
                for it in found
            ]
        )
    else:
        output.columns((each.id, term(each.state), each.path, each.text) for each in found)
    for problem in problems:
        output.aside(problem.reason)
    sys.exit(1 if problems else 0)


@amendments_group.command("show")
@id_argument
@click.pass_obj
def amendments_show(options: Options, id_: str) -> None:
    """Print its history and its diff."""
    workspace = options.workspace()
    messages = of_amendment(workspace, amendments.find(workspace, id_))
    output.data("\n\n".join(map(output.spoken, messages)))


@amendments_group.command()
@id_argument
@click.pass_obj
def rollback(options: Options, id_: str) -> None:
    """Put its file back, if that has not changed since."""
    output.data(amendments.roll_back(options.workspace(), id_))
