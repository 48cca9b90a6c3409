"""What looking for private text costs the API."""

import time
from statistics import median

from fastapi.testclient import TestClient

from engine.convoys.store import Convoys
from engine.integrations.api.server import application
from engine.workspace.workspace import open_workspace
from tests.support.convoying import chain
from tests.support.harness import note, write

TOKEN = "a-token-for-this-benchmark"
SAMPLES = 7


def measure(folder, server):
    for size in (1_000, 10_000):
        vault = folder / str(size)
        notes = (note(f"Entry {n} of many.\n" * 20, private=n % 100 == 0) for n in range(size))
        write(vault, {f"notes/{n}.md": text for n, text in enumerate(notes)})
        for path, spent in timed(vault):
            yield f"{size:,} notes: GET {path}, ms", spent, None, f"median of {SAMPLES}"


def timed(vault):
    with Convoys(open_workspace(vault)) as store:
        store.create(chain(20, manual="Do it"))
        app = application(lambda: open_workspace(vault), store.database, TOKEN)
        client = TestClient(app, headers={"Authorization": f"Bearer {TOKEN}"})
        for path in ("/api/convoy/1/status", "/api/convoy/1"):
            times = []
            for _ in range(SAMPLES):
                began = time.perf_counter()
                client.get(path).raise_for_status()
                times.append(time.perf_counter() - began)
            yield path, median(times) * 1000
