"""`mcp`."""

import click

from engine.workspace.installation import require_extra
from tui.commands import Options


@click.command()
@click.pass_obj
def mcp(options: Options) -> None:
    """Serve the vault to an MCP client, on standard input and output."""
    require_extra("mcp")
    options.workspace()  # a wrong vault is told at once, and not at the first call
    from engine.integrations.mcp.server import server

    server(options.workspace).run()
