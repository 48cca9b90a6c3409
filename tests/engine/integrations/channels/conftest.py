import asyncio
import os
from contextlib import asynccontextmanager, suppress

import pytest
from discord.gateway import DiscordWebSocket
from discord.http import Route
from yarl import URL

from engine.integrations.channels.overview import overviews
from engine.integrations.channels.services import chosen
from engine.integrations.channels.serving import serve
from engine.workspace.settings import save_key
from engine.workspace.workspace import open_workspace
from tests.engine.integrations.channels.services import Telegram
from tests.support.harness import configure, until


class Door:
    """A channel that is set up against its stand-in, as `channels run` serves it."""

    def __init__(self, phone, runner):
        self.phone, self.runner, self.log = phone, runner, []
        self.root = runner.workspace.tree.root
        self.configure()
        for name, key in phone.keys.items():
            save_key(name, key)

    def configure(self, before="", allow=None):
        phone = self.phone
        allow = [phone.owner] if allow is None else allow
        table = f'[channels.{phone.name}]\nallow = {allow}\nbase_url = "{phone.url}"\n'
        configure(f"{before}\n{table}{phone.settings}")
        self.runner.workspace = open_workspace(self.root, self.runner.workspace.model)

    @property
    def standing(self):
        return next(it for it in overviews(self.runner.workspace) if it.name == self.phone.name)

    @property
    def captures(self):
        workspace = self.runner.workspace
        return [note.text for note in workspace.tree.notes(workspace.layout.captures)]

    def serve(self):
        return serve(self.runner, chosen(self.runner.workspace.settings), self.log.append)

    @asynccontextmanager
    async def open(self):
        serving = asyncio.create_task(self.serve())
        try:
            await until(lambda: serving.done() or self.standing.state == "listening")
            assert not serving.done(), (serving.result(), self.log)
            yield
        finally:
            serving.cancel()
            with suppress(asyncio.CancelledError):
                await serving

    async def idle(self):
        await until(lambda: not self.standing.pending)


@pytest.fixture
async def phone(request, monkeypatch):
    service = getattr(request, "param", Telegram)()
    await service.server.start_server()
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    # The adapter sets both. They are set here too, so that a fault in it reaches nothing real.
    monkeypatch.setattr(Route, "BASE", service.url)
    monkeypatch.setattr(DiscordWebSocket, "DEFAULT_GATEWAY", URL(service.url))
    for name in ("adapter.FIRST_BACKOFF", "slack.WATCH_INTERVAL", "delivery.HELD_INTERVAL"):
        monkeypatch.setattr(f"engine.integrations.channels.{name}", 0.01)
    yield service
    await service.server.close()


@pytest.fixture
def door(phone, runner, server):
    server.overrides["triage"] = {"route": "answer"}
    return Door(phone, runner)
