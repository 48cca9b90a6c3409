"""The briefing and the close in a large vault, each beside a refresh that finds nothing changed."""

import asyncio
import time
from statistics import median

from engine.cabinet import sample
from engine.status.views.greeting import briefed
from engine.workspace.workspace import open_workspace
from tests.benchmarks.deliberation import in_flight
from tests.benchmarks.index import SMALL, compared, generated, medians, seconds
from tests.support.harness import InProcess, today, write


def measure(folder, server):
    write(folder / "vault", sample.vault_notes(today()))
    workspace = open_workspace(generated(folder / "vault", SMALL))
    workspace.index.refresh()

    def brief():
        briefed(open_workspace(folder / "vault"), since=time.time() - 86_400)

    rounds = [(seconds(brief), seconds(workspace.index.refresh)) for _ in range(7)]
    briefing, refresh = medians(rounds)
    yield compared(f"{SMALL:,} notes: briefing / idle refresh", briefing, refresh, 3)

    closes = [asyncio.run(closed(folder / "vault", server)) for _ in range(5)]
    ratio = median((took - refresh) / model for took, model in closes)
    took, model = medians(closes)
    basis = f"{took:.2f} s, {model:.2f} s in flight"
    yield f"{SMALL:,} notes: close less one refresh / model time", ratio, None, basis

    one, ten = (asyncio.run(round_trips(folder / "vault", server, count)) for count in (1, 10))
    yield "a close's round trips, ten conversations / one", ten / one, 1, f"{ten} against {one}"


async def round_trips(vault, server, conversations):
    """The longest chain of requests in which each began after the one before had ended."""
    runner = InProcess(vault)
    server.words_per_second = None
    for number in range(conversations):
        await runner.say(f"Question {number}")
    server.words_per_second = 100
    server.requests.clear()
    await runner.close_session()
    trips, free = 0, 0
    for request in sorted(server.requests, key=lambda it: it.end):
        if request.start >= free:
            trips, free = trips + 1, request.end
    return trips


async def closed(vault, server):
    """From the request to the last event, with the SDK loaded, as in a console's worker."""
    runner = InProcess(vault)
    server.words_per_second = None
    await runner.decide()
    server.words_per_second, server.padding = 100, 150
    server.requests.clear()
    began = time.perf_counter()
    (close,) = await runner.close_session()
    took = time.perf_counter() - began
    assert close.status == "completed", close.end
    return took, in_flight(server.requests)
