"""`channels run`, `list` and `key`."""

import asyncio
import signal
import sys
from contextlib import suppress

import click

from engine.cabinet.runner import Runner
from engine.integrations.channels.overview import described, overviews
from engine.integrations.channels.services import chosen
from engine.workspace.text import term, tr
from tui import output
from tui.options import Options, json_option

group = click.Group("channels", help="Reach the vault from Telegram, Slack, Discord or WhatsApp.")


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
