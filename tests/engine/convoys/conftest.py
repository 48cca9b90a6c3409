import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest

from engine.agents.providers.client import Slots
from engine.cabinet.runner import Runner
from engine.convoys.location import ConvoyLocation
from engine.convoys.mailbox import Mailbox
from engine.convoys.store import Convoys
from engine.runs.journal import Journal
from engine.worker.process import take
from engine.workspace.workspace import open_workspace
from tests.support.harness import configure, note, write


@pytest.fixture
def unattended(monkeypatch):
    """No worker is started but those that the test starts."""
    monkeypatch.setattr(ConvoyLocation, "summon", lambda _: None)


@pytest.fixture
def convoys(vault, unattended):
    with Convoys(open_workspace(vault)) as store:
        yield store


@pytest.fixture
def mailbox(convoys):
    return Mailbox(convoys.database, convoys.workspace)


@pytest.fixture
def cast(vault, server, unattended, monkeypatch):
    """A store with three personas, whose runs take a thread each in place of a process."""
    threads = []

    def hand_over(runner, journal):
        own, workspace = Journal(os.dup(journal.descriptor)), runner.workspace
        taking = take(own, workspace.tree.root, workspace.state, Slots())
        threads.append(thread := threading.Thread(target=asyncio.run, args=[taking]))
        thread.start()

    monkeypatch.setattr(Runner, "_hand_over", hand_over)
    configure("[providers.anthropic]")
    write(
        vault,
        {
            "_meta/agents/cfo/SOUL.md": note("cfo-soul", name="CFO", model="anthropic:thrifty"),
            "_meta/agents/cfo/MEMORY.md": "- cfo-memory\n",
            "_meta/agents/Head Baker/SOUL.md": "baker-soul\n",
            "_meta/agents/lawyer/SOUL.md": "lawyer-soul\n",
        },
    )
    with Convoys(open_workspace(vault, "openai:test-model")) as store:
        yield store
    for thread in threads:
        thread.join()


@pytest.fixture
def postgres():
    """A throwaway cluster, which the settings then name."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), shutil.which("pg_ctl")]
    if not found[0]:
        pytest.skip("Postgres is not installed: no pg_ctl in /usr/lib/postgresql or on the PATH")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:  # that user cannot enter pytest's own
        if user:
            shutil.chown(folder, user)

        def pg_ctl(*words):
            line = [found[0], "--silent", "-D", f"{folder}/data", *words]
            subprocess.run(line, user=user, cwd=folder, check=True)

        pg_ctl("initdb", "-o", "--no-sync --auth=trust --username=lifeos --encoding=UTF8")
        pg_ctl("start", "-l", f"{folder}/log", "-o", f"-F -h 127.0.0.1 -p {port} -k ''")
        try:
            configure(f'[convoys]\ndatabase = "postgresql://lifeos@127.0.0.1:{port}/postgres"')
            yield
        finally:
            pg_ctl("stop", "-m", "immediate")
