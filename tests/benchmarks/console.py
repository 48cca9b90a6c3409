"""Key echo and terminal output, while six domains stream at 100 words a second each."""

import sys
from pathlib import Path
from statistics import median, quantiles

from engine.cabinet import sample
from tests.benchmarks.terminal import Terminal
from tests.support.harness import cli, command, today, write

FLOOR = [sys.executable, str(Path(__file__).with_name("floor.py"))]
KEYS = 100


def measure(folder, server):
    server.words_per_second = 100
    server.overrides["domain"] = {"report": " ".join(f"word{n % 97}" for n in range(4000))}
    for size in ((80, 24), (160, 48)):
        name, vault = "{}x{}".format(*size), folder / f"vault-{size[0]}"
        write(vault, sample.vault_notes(today()))
        with Terminal(FLOOR, size) as floor:
            floor.wait_for("eady")
            floor.rate(1)
            idle_echo = median(floor.echoes(KEYS))

        with Terminal(command("--vault", vault, "--model", "openai:m"), size) as console:
            console.wait_for("late")
            console.rate(3)
            idle = console.rate(5)
            console.type("/decide Leave?\r")
            console.wait_for("our answer")
            console.type("/go\r")
            console.wait_for("word9")
            streaming, echoes = console.rate(8), console.echoes(KEYS)
            assert not any(each.end for each in server.asked("domain")[-6:]), "the streams ended"
            cli("--vault", vault, "runs", "cancel", "last")

        basis = f"{median(echoes):.1f} ms against {idle_echo:.1f} ms"
        yield (
            f"{name}: median key echo / the floor's idle echo",
            median(echoes) / idle_echo,
            2,
            basis,
        )
        yield f"{name}: p95 key echo, ms", quantiles(echoes, n=20)[-1], 50, f"{KEYS} keys"
        yield f"{name}: output when idle, KB/s", idle, 0, "5 s"
        if size == (80, 24):
            yield f"{name}: output when streaming, KB/s", streaming, 30, "8 s"
