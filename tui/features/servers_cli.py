"""Ways in for other programs: `mcp`, `serve`, `web` and `channels`."""

import asyncio
import shlex
import signal
import sys
from contextlib import suppress
from dataclasses import replace

import click

from engine.cabinet.runner import Runner
from engine.integrations.api.token import take_token
from engine.integrations.channels.overview import described, overviews
from engine.integrations.channels.services import chosen
from engine.workspace.installation import require_extra
from engine.workspace.text import term, tr
from engine.workspace.workspace import NoVaultError
from tui import output
from tui.options import Options, json_option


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


group = click.Group("channels", help="They are Telegram, Slack, Discord and WhatsApp.")


@group.command()
@click.argument("names", metavar="[NAME…]", nargs=-1)
@click.pass_obj
def run(options: Options, names: tuple[str, ...]) -> None:
    """Answer these channels, or all that are set up, until stopped."""
    from engine.integrations.channels.serving import serve

    runner = Runner(options.workspace())
    services = chosen(runner.workspace.settings, names)

    def report(words: str) -> None:
        output.aside(f"{runner.workspace.now():%Y-%m-%d %H:%M:%S} {words}")

    async def until_stopped() -> None:
        serving = asyncio.create_task(serve(runner, services, report))
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
        await serving

    with suppress(asyncio.CancelledError):
        asyncio.run(until_stopped())
        sys.exit(1)


@group.command("list")
@json_option
@click.pass_obj
def list_channels(options: Options, json: bool) -> None:
    """Say how each channel stands."""
    found = overviews(options.workspace())
    if json:
        output.as_json(found)
        return
    for each in found:
        output.data(tr("{label}: {value}", label=each.title, value=term(each.state)))
        for line in (line for message in described(each) for line in message.text.split("\n")):
            output.data(f"  {line}")
