"""A long sitting at the real console, with no pause for thought: what it holds must level off."""

import time

from engine.cabinet import sample
from engine.runs.store import RunStore
from engine.workspace.workspace import open_workspace
from tests.benchmarks.console import FLOOR
from tests.benchmarks.terminal import Terminal
from tests.support.harness import PATIENCE, command, today, write

SIZE = (80, 24)
ROUNDS, TURNS = 26, 10  # 520 messages: an hour of use, at a turn every 14 seconds
ESCAPE, SEARCH = "\x1b", "\x06"


def measure(folder, server):
    with Terminal(FLOOR, SIZE) as floor:
        floor.wait_for("eady")
        floor.rate(1)
        least = floor.megabytes()

    write(vault := folder / "vault", sample.vault_notes(today()))
    store = RunStore(open_workspace(vault).state)
    server.padding = 120
    server.answers["triage"] = lambda _: {"route": "answer"}
    with Terminal(command("--vault", vault, "--model", "openai:m"), SIZE) as console:
        console.wait_for("late")
        held = []
        for number in range(ROUNDS):
            live_through(console, store, number)
            held.append(holdings(console))
        ours = console.megabytes()

    basis = f"{ours:.0f} MB against {least:.0f} MB"
    yield f"console memory with {2 * ROUNDS * TURNS} messages / the floor's", ours / least, 3, basis
    # The first rounds pay for imports and fill caches, so the last quarter is held to the second.
    quarter = ROUNDS // 4
    for name, budget in (("MB", 1.1), ("descriptors", 1.1), ("threads", 1.1), ("processes", 1)):
        early, late = (
            max(each[name] for each in part)
            for part in (held[quarter : 2 * quarter], held[-quarter:])
        )
        basis = f"{late:.0f} against {early:.0f}"
        yield f"console and worker, {name}: last quarter / second", late / early, budget, basis


def live_through(console, store, number):
    def until(condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"round {number} is stuck"
            console.rate(0.05)

    def send(text):
        before = store.ids()
        console.type(f"{text}\r")
        until(
            lambda: store.ids() != before and all(it.status != "running" for it in store.recent(3))
        )
        console.rate(0.25)

    for turn in range(TURNS):
        send(f"What did I note about the oven and the lease, part {number}.{turn}?")
    console.type(f"/capture Ask the landlord about clause {number}\r")
    for keys in (SEARCH, "oven", ESCAPE, "/history\r", ESCAPE):
        console.rate(0.5)
        console.type(keys)
    console.rate(0.5)
    if number % 3 == 0:
        send(f"/decide Should shop {number} move north?")
        decision = store.recent(1)[0].id
        console.type("/go\r")
        until(lambda: store.run(decision).status == "completed")
        send("/close")


def holdings(console):
    family = [console.process, *console.process.children(recursive=True)]
    return {
        "MB": sum(each.memory_info().rss for each in family) / 1e6,
        "descriptors": sum(each.num_fds() for each in family),
        "threads": sum(each.num_threads() for each in family),
        "processes": len(family),
    }
