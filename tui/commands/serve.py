"""`serve`."""

from dataclasses import replace

import click

from engine.integrations.api.token import take_token
from engine.workspace.installation import require_extra
from engine.workspace.text import tr
from tui import output
from tui.commands import Options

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
