"""`web`."""

import shlex
import sys
from contextlib import suppress

import click

from engine.workspace.installation import require_extra
from engine.workspace.text import tr
from engine.workspace.workspace import NoVaultError
from tui import output
from tui.commands import Options


@click.command()
@click.option("--port", type=click.IntRange(1024, 65535), help="By default, any that is free.")
@click.pass_obj
def web(options: Options, port: int | None) -> None:
    """Serve the console to a browser on this machine."""
    require_extra("web")
    with suppress(NoVaultError):  # the console sets one up. Any other fault is told here
        options.workspace()
    from tui.web import Site

    given = [f"--{name}={value}" for name, value in vars(options).items() if value]
    site = Site(shlex.join(["exec", sys.executable, "-P", "-m", "tui", *given]), port or 0)
    output.data(site.url)
    output.aside(tr("Whoever has this address can use your console. Ctrl+C stops it."))
    site.serve()
