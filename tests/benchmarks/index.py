"""Indexing, refreshing and launching on generated vaults, each beside its bare floor."""

import os
import random
import sqlite3
import time
from contextlib import closing
from itertools import accumulate
from pathlib import Path
from statistics import mean, median

from engine.workspace.workspace import open_workspace
from tests.benchmarks.console import FLOOR
from tests.benchmarks.terminal import Terminal
from tests.support.harness import ago, command, note, write

SIZE = (80, 24)
SMALL, LARGE = 10_000, 100_000


def measure(folder, server):
    small, large = (open_workspace(generated(folder / str(n), n)).index for n in (SMALL, LARGE))

    def cold(index):
        return seconds(lambda: index.refresh(rebuild=True))

    def bare(index):
        return seconds(lambda: bare_fts(index.tree.root, folder / "bare.sqlite"))

    # A shared machine has slow spells, which one long run cannot miss. So the short runs stand on
    # both sides of it, and are averaged: their median would leave the slow spells out.
    rounds = [(bare(small), cold(small)) for _ in range(3)]
    large_cold = cold(large)
    rounds += [(cold(small), bare(small))[::-1] for _ in range(3)]
    small_bare, small_cold = map(mean, zip(*rounds, strict=True))
    yield compared(f"{SMALL:,} notes: cold index / bare FTS5", small_cold, small_bare, 4)
    yield compared(f"cold index, {LARGE:,} notes / {SMALL:,}", large_cold, small_cold, 12)

    for count, index in ((SMALL, small), (LARGE, large)):
        rounds = [(seconds(index.refresh), seconds(bare_stat, index.tree.root)) for _ in range(7)]
        yield compared(f"{count:,} notes: idle refresh / bare stat walk", *medians(rounds), 3)

    with_tasks(small.tree.root)
    small.refresh()
    console = command("--vault", small.tree.root, "--model", "openai:m")
    rounds = [(launch(console, "more overdue"), launch(FLOOR, "eady")) for _ in range(7)]
    yield compared(f"{SMALL:,} notes, 20,000 tasks: launch / the floor's", *medians(rounds), 2)


def compared(what, ours, floor, budget):
    return what, ours / floor, budget, f"{ours:.3f} s against {floor:.3f} s"


def medians(rounds):
    return map(median, zip(*rounds, strict=True))


def seconds(work, *arguments):
    os.sync()  # or this run pays for writing out the last one
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def launch(arguments, sign):
    with Terminal(arguments, SIZE) as terminal:
        return terminal.wait_for(sign) - terminal.began


def generated(root, count, known=()):
    """Notes of about 2 kB, with six fields and five links. A tenth have Han; 200 are tasks."""
    chance = random.Random(count)
    words = [
        "".join(chance.choices("etaoinshrdlucmfw", k=chance.randint(2, 9))) for _ in range(20_000)
    ]
    for rank, word in zip(chance.sample(range(100, len(words)), len(known)), known, strict=True):
        words[rank] = word
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))

    def prose(length):
        return " ".join(chance.choices(words, cum_weights=weights, k=length))

    for number in range(count):
        parts = [
            f"## {prose(3)}\n\n{prose(50)} [[note {chance.randrange(count)}]]\n\n- **{prose(4)}**\n"
            for _ in range(5)
        ]
        if known and number % 5 == 0:
            parts.append(f"{prose(4)} at {prose(1).title()}: £{chance.randrange(30_000):,}.\n")
        if number % 10 == 0:
            parts.append("".join(chr(0x4E00 + chance.randrange(2000)) for _ in range(150)))
        text = note(
            "\n".join(parts),
            title=prose(4),
            tags=f"[{prose(1)}, {prose(1)}]",
            aliases=f"[{prose(2)}]",
            created=ago(number % 900),
            status=chance.choice(["todo", "done", "waiting"]),
            source=prose(2),
        )
        place = f"projects/p{number % 10}/tasks" if number < 200 else f"notes/{number // 100}"
        write(root, {f"{place}/note {number}.md": text})
    write(root, {f"_meta/eval-history/wiki-decay-{ago(40)}.md": ""})
    os.sync()
    time.sleep(2)  # a file this new would be read again on each refresh
    return root


def with_tasks(root):
    """Two open ones in each note. Half have a date, from a year ago to three years ahead."""
    chance = random.Random(0)
    for number, file in enumerate(sorted(root.rglob("note *.md"))):
        due = ago(chance.randint(-1095, 365))
        with file.open("a") as out:
            out.write(f"\n- [ ] Task {number} 📅 {due}\n- [ ] Another for {number} #home\n")
    os.sync()
    time.sleep(2)


def bare_fts(root, file):
    file.unlink(missing_ok=True)
    paths = (Path(folder, name) for folder, _, names in os.walk(root) for name in names)
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("CREATE VIRTUAL TABLE notes USING fts5(path, body)")
        rows = ((str(path), path.read_text(encoding="utf-8")) for path in paths)
        database.executemany("INSERT INTO notes VALUES (?, ?)", rows)


def bare_stat(folder):
    for entry in os.scandir(folder):
        if entry.is_dir():
            bare_stat(entry.path)
        else:
            entry.stat()
