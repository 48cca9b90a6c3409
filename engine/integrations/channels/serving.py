"""Keeping channels connected. One that fails does not stop the others."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import ExitStack
from importlib import import_module

from engine.agents.providers.endpoint import checked_key
from engine.cabinet.runner import Runner
from engine.integrations.channels.adapter import Adapter, backoff, cause_of, wait_after
from engine.integrations.channels.channel import Channel, Report
from engine.integrations.channels.ingress import Ingress
from engine.integrations.channels.records import Records
from engine.integrations.channels.services import Service
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.settings import load_keys
from engine.workspace.text import tr

# Their logs hold URLs with tokens in them, and the text of messages.
_LIBRARIES = ("aiohttp", "discord", "httpcore", "httpx", "slack_sdk", "telegram")


async def serve(runner: Runner, services: Sequence[Service], report: Report) -> None:
    """Until it is cancelled. It returns only once every channel has failed."""
    workspace = runner.workspace
    workspace.tree.check()
    for name in _LIBRARIES:
        logger = logging.getLogger(name)
        logger.handlers, logger.propagate = [logging.NullHandler()], False
    with ExitStack() as stack:
        channels = []
        for service in services:
            service.check(workspace.settings)
            stack.enter_context(Records(workspace.state, service).claimed())
            keys = [checked_key(load_keys()[name]) for name in service.keys]
            module = import_module(f"engine.integrations.channels.{service.name}")
            adapter: Adapter = module.Bot(service.settings_in(workspace.settings), *keys)
            channels.append(Channel(workspace, service, adapter, report))
        async with asyncio.TaskGroup() as tasks:
            for channel in channels:
                tasks.create_task(_serve(channel, runner))


async def _serve(channel: Channel, runner: Runner) -> None:
    channel.enter("connecting")
    if not channel.allowed():
        channel.report(tr("The allow-list is empty, so nobody is heard."))
    try:
        async with asyncio.TaskGroup() as tasks:
            await _stay_connected(channel, Ingress(channel, runner, tasks))
    except ExceptionGroup as errors:
        error = errors.exceptions[0]
        reason = " ".join(explain(error)) if isinstance(error, EXPLAINED) else repr(error)
        channel.report(reason)
        channel.enter("failed", reason)


async def _stay_connected(channel: Channel, ingress: Ingress) -> None:
    waits = backoff()
    while True:
        try:
            await channel.adapter.listen(ingress)
            raise ConnectionError(tr("the connection was closed"))
        except UserError:
            raise
        except Exception as error:
            if channel.is_up.is_set():
                waits = backoff()
            ingress.dropped(cause_of(error))
            await asyncio.sleep(wait_after(error, waits))
