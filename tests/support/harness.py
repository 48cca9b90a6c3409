"""Vaults to test on, and ways to run things in them."""

import asyncio
import json
import os
import subprocess
import sys
from datetime import datetime, timedelta

from engine.agents.cabinet import Cabinet
from engine.agents.providers.client import Slots
from engine.cabinet.runner import Runner
from engine.runs.journal import Journal
from engine.runs.requests import Ask
from engine.runs.store import RunStore
from engine.upkeep.session.coverage import close_session
from engine.worker.process import take
from engine.workspace.settings import settings_file
from engine.workspace.workspace import open_workspace

KEY = "dummy-key-for-loopback"
PATIENCE = int(
    os.environ.get("TEST_PATIENCE", "60")
)  # seconds; only a failing test waits this long


def today():
    return datetime.now().astimezone().date()


def ago(days):
    return today() - timedelta(days)


def write(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def note(body="", **fields):
    return "---\n" + "".join(f"{key}: {value}\n" for key, value in fields.items()) + f"---\n{body}"


def contents(root):
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


def configure(text):
    write(settings_file().parent, {"config.toml": text})


async def until(condition):
    """Wait for another process or thread to bring `condition` about."""
    async with asyncio.timeout(PATIENCE):
        while not (value := condition()):
            await asyncio.sleep(0.02)
    return value


class InProcess(Runner):
    """The real runner, executing on the test's event loop in place of a worker process."""

    def __init__(self, vault, model="openai:test-model", theme=None):
        super().__init__(open_workspace(vault, model, theme))
        self._tasks = []
        self._slots = Slots()

    def _hand_over(self, journal):
        own, workspace = Journal(os.dup(journal.descriptor)), self.workspace
        taking = take(own, workspace.tree.root, workspace.state, self._slots)
        self._tasks.append(asyncio.create_task(taking))

    async def settled(self, run):
        await asyncio.wait_for(asyncio.gather(*self._tasks), PATIENCE)
        return self.store.run(run.id)

    async def decide(self, text="Should I leave my job?", **options):
        return await self.settled(self.start(Ask(text=text, decide=True, **options)))

    async def say(self, text, **options):
        return await self.settled(self.start(Ask(text=text, **options)))

    async def close_session(self):
        return [await self.settled(run) for run in close_session(self)]

    def events(self, run, kind):
        lines = self.store.path(run.id).read_bytes().splitlines()
        return [event for event in map(json.loads, lines) if event["kind"] == kind]

    def saved(self, run):
        return (self.workspace.tree.root / run.end.path).read_text()


def command(*arguments):
    return [sys.executable, "-P", "-m", "tui", *map(str, arguments)]


def cli(*arguments, **options):
    options = {"input": "", "timeout": 600} | options
    done = subprocess.run(command(*arguments), capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr
    return done


def json_lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def cabinet_of(workspace, recorder, client):
    """For a part of a run, tried outside the worker. It has nothing with which to resume others."""
    return Cabinet(workspace, recorder, client, RunStore(workspace.state), resume=None)
