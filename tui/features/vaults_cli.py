"""`vaults add`, `list`, `default` and `remove`."""

import click

from engine.workspace import locations
from engine.workspace.settings import load_settings
from engine.workspace.text import tr
from engine.workspace.workspace import is_address
from tui import output
from tui.options import json_option

group = click.Group("vaults", help="Save vaults by name, here or on other machines.")


@group.command()
@click.argument("name")
@click.argument("place", metavar="PATH|[USER@]HOST:PATH")
@click.option("--default", is_flag=True, help="Also make it the default vault.")
def add(name: str, place: str, default: bool) -> None:
    """Save a vault, so that `--vault NAME` opens it."""
    output.data(tr("{name} now names {place}.", name=name, place=locations.save(name, place)))
    if default:
        locations.make_default(name)
        output.aside(tr("It is now the default vault."))


@group.command("list")
@json_option
def list_vaults(json: bool) -> None:
    """List the saved vaults."""
    settings = load_settings()
    saved = [(*each, settings.vault in each) for each in settings.vaults.items()]
    if json:
        output.as_json(
            [
                {"name": name, "place": place, "remote": is_address(place), "default": default}
                for name, place, default in saved
            ]
        )
    elif saved:
        output.columns(("*" if default else " ", name, place) for name, place, default in saved)
    else:
        output.aside(tr("No vault is saved. `lifeos-tui vaults add` saves one."))


@group.command("default")
@click.argument("name")
def make_default(name: str) -> None:
    """Open this saved vault when no other is asked for."""
    locations.make_default(name)
    output.data(tr("The default vault is now {name}.", name=name))


@group.command()
@click.argument("name")
def remove(name: str) -> None:
    """Forget a name. The vault itself is not touched."""
    was_default = locations.forget(name)
    output.data(tr("Forgot the name {name}. Its notes were not touched.", name=name))
    if was_default:
        output.aside(tr("There is no default vault now."))
