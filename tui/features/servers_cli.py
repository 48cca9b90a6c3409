"""`mcp`, `serve` and `web`."""

import shlex
import sys
from contextlib import suppress
from dataclasses import replace

import click

from engine.integrations.api.token import take_token
from engine.workspace.installation import require_extra
from engine.workspace.text import tr
from engine.workspace.workspace import NoVaultError
from tui import output
from tui.options import Options


@click.command()
@click.pass_obj
def mcp(options: Options) -> None:
    """Serve the vault to an MCP client, on standard input and output."""
    require_extra("mcp")
    options.workspace()  # a wrong vault is told at once, and not at the first call
    from engine.integrations.mcp.server import server

    server(options.workspace).run()


PORT = 4322


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=PORT, help="With 0, any that is free."
)
@click.option("--show-token", is_flag=True, help="Print the bearer token, and serve nothing.")
@click.pass_obj
def serve(options: Options, port: int, show_token: bool) -> None:
    """Offer convoys, mail and teams over HTTP, on this machine only."""
    (workspace := options.workspace()).tree.check()
    token = take_token(workspace)
    if show_token:
        output.data(token)
        return
    require_extra("api")
    from engine.integrations.api import server

    def ready(address: str) -> None:
        output.data(address)
        output.aside(tr("It is ready. `lifeos-tui serve --show-token` prints its token."))

    # By its folder: the default vault may be changed while this runs.
    server.serve(replace(options, vault=workspace.tree.root).workspace, token, port, ready)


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
