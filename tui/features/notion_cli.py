"""`notion`: connecting a vault. `sync` does the syncing."""

import sys

import click

from engine.upkeep.sync.notion import link
from engine.workspace.installation import require_extra
from engine.workspace.text import tr
from tui import output
from tui.features.secret_cli import read_secret
from tui.options import Options, json_option

group = click.Group("notion", help="Capture from your phone and read your records, in Notion.")


@group.command()
@click.argument("page", default="")
@click.option("--only", multiple=True, type=click.Choice(link.PARTS), help="A part to sync.")
@click.option("--token-stdin", is_flag=True, help="Read a new token from standard input.")
@click.pass_obj
def setup(options: Options, page: str, only: tuple[str, ...], token_stdin: bool) -> None:
    """Make the databases in the Notion page with this link, and sync with them from now on."""
    require_extra("notion")
    from engine.upkeep.sync.notion.setup import set_up

    workspace = options.workspace()
    asks = token_stdin or (sys.stdin.isatty() and not link.token())
    output.data(set_up(workspace, page, only, read_secret(tr("Notion token")) if asks else ""))


@group.command("status")
@json_option
@click.pass_obj
def show(options: Options, json: bool) -> None:
    """List the parts that sync with Notion."""
    places = link.LINK.read(options.workspace().state).places
    if json:
        output.as_json([{"part": part, "id": id_} for part, id_ in places.items()])
    elif places:
        output.columns((part, tr(about)) for part, about in link.PARTS.items() if part in places)
    else:
        output.data(tr("This vault is not connected to Notion."))


@group.command()
@click.pass_obj
def disconnect(options: Options) -> None:
    """Stop syncing with Notion. Nothing there is deleted."""
    output.data(link.disconnect(options.workspace()))
