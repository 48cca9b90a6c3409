"""Importing large bank statements."""

import random
import time
from datetime import date, timedelta

from tests.support.harness import cli, write
from tests.support.money import table


def measure(folder, server):
    def timed(*arguments):
        began = time.perf_counter()
        done = cli("--vault", folder / "notes", "budget", *arguments)
        assert done.returncode == 0, done.stderr
        return time.perf_counter() - began

    seconds = {}
    for count in (10_000, 100_000):
        folder, chance = folder / str(count), random.Random(count)
        entries = (
            (
                date(2016, 1, 1) + timedelta(n * 3650 // count),
                f"Shop {chance.random():.4f}",
                -chance.randrange(1, 9999) / 100,
            )
            for n in range(count)
        )
        write(
            folder,
            {
                "notes/Home.md": "Hello.",
                "s.csv": table(((day, who, str(it)) for day, who, it in entries), 10**7),
            },
        )
        importing = ("import", folder / "s.csv", "--account", "bank", "--currency", "EUR", "--yes")
        seconds[count] = timed(*importing), timed(*importing), timed("--json")
    for what, few, many in zip(("import", "import again", "read"), *seconds.values(), strict=True):
        yield (
            f"{what}: 100,000 transactions, over 10,000",
            many / few,
            12,
            f"{many:.1f} s and {few:.1f} s",
        )
