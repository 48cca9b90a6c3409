"""`themes` and `keys`."""

import sys

import click

from engine.workspace import theming
from engine.workspace.settings import load_settings
from engine.workspace.text import term, tr
from keybindings import ACTIONS, Action, keys_of
from tui import output
from tui.keymap import use_keymap
from tui.options import json_option


@click.command()
@click.option("--export", metavar="ID", help="Print this theme's TOML, to start your own from.")
@json_option
def themes(export: str | None, json: bool) -> None:
    """List the themes. Exits 1 if one of your own is faulty."""
    if export is not None:
        output.data(theming.exported(theming.theme_named(export)).rstrip())
        return
    listed = theming.all_themes().values()
    rows = [{"id": each.id, "language": each.language, "name": each.name} for each in listed]
    if json:
        output.as_json(rows)
    else:
        output.columns((each.id, term(each.language), each.name) for each in listed)
    if faults := theming.theme_faults():
        output.aside("\n".join([*map(str, faults), faults[0].hint]))
        sys.exit(1)


@click.command()
@json_option
def keys(json: bool) -> None:
    """List the console's keys and commands."""
    use_keymap(load_settings())
    if json:
        output.as_json(
            [{"action": each.id, "keys": keys_of(each), "command": each.usage} for each in ACTIONS]
        )
    else:
        output.columns((term(each.scope), each.id, _ways(each), tr(each.help)) for each in ACTIONS)


def _ways(action: Action) -> str:
    usage = f"/{action.command} {tr(action.argument)}" if action.command else ""
    return " ".join([*keys_of(action), usage])


@click.command()
@click.pass_context
def commands(context: click.Context) -> None:
    """List every command."""
    root, formatter = context.find_root(), context.make_formatter()
    assert isinstance(root.command, click.Group)
    click.Group.format_commands(root.command, root, formatter)
    output.data(formatter.getvalue().rstrip())
