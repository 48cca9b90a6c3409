"""The console through a real sshd, on a link with a 200 ms round trip and 256 kbit/s."""

import os
from statistics import median, quantiles
from unittest.mock import patch

from engine.cabinet import sample
from tests.benchmarks.terminal import Terminal
from tests.support.harness import KEY, cli, command, today, write
from tests.support.relay import slow
from tests.support.sshd import Sshd

KEYS = 30
ROUND_TRIP = 200  # ms
LINE = 32  # KB/s


def measure(folder, server):
    server.words_per_second = 100
    server.overrides["domain"] = {"report": " ".join(f"word{n % 97}" for n in range(4000))}
    with Sshd(folder / "sshd") as sshd, slow(sshd.port) as relay:
        sshd.install(OPENAI_BASE_URL=f"{server.url}/v1", OPENAI_API_KEY=KEY)
        with patch.dict(os.environ, PATH=f"{sshd.client(relay.port)}:{os.environ['PATH']}"):
            for size in ((80, 24), (160, 48)):
                write(sshd.home / str(size[0]), sample.vault_notes(today()))
                yield from _on(size, f"box:{size[0]}", relay)


def _on(size, vault, relay):
    name = "{}x{}".format(*size)
    with Terminal(command("--vault", vault, "--model", "openai:m"), size) as console:
        launch = console.wait_for("late") - console.began
        console.rate(3)
        idle = console.echoes(KEYS)
        console.type("/decide Leave?\r")
        console.wait_for("our answer")
        console.type("/go\r")
        console.wait_for("word9")
        before, drawn = relay.bytes_down, console.rate(8)
        sent = (relay.bytes_down - before) / 8000
        echoes = console.echoes(KEYS)
        cli("--vault", vault, "runs", "cancel", "last")

    basis = f"{median(echoes):.0f} ms, and {median(idle):.0f} ms idle; launch {launch:.1f} s"
    yield f"{name}: median key echo / the round trip", median(echoes) / ROUND_TRIP, 1.25, basis
    yield f"{name}: p95 key echo, ms", quantiles(echoes, n=20)[-1], 300, f"{KEYS} keys, streaming"
    yield f"{name}: on the wire when streaming, KB/s", sent, LINE / 2, f"{drawn:.1f} KB/s drawn"
