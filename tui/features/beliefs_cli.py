"""`beliefs list`, `show`, `confirm` and `drop`."""

import click

from engine.status.views import beliefs
from engine.workspace.text import term
from tui import output
from tui.options import Options, json_option

group = click.Group("beliefs", help="List, confirm and drop beliefs and staged facts.")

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
