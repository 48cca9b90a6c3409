"""Gathering six domains' evidence, beside one recall, in vaults of two sizes."""

import random
from statistics import median

from engine.agents.providers.connect import Limits
from engine.cabinet.deliberation.catalogue import standing_searches
from engine.cabinet.deliberation.gathering import gather, room_for
from engine.memory.recall import recall
from engine.runs.stages import DOMAINS
from engine.workspace.workspace import open_workspace
from tests.benchmarks.index import LARGE, SMALL, compared, generated, seconds

QUESTIONS = 9


def measure(folder, server):
    """The vaults' vocabulary has every English word of the standing searches, at random ranks."""
    stakes, own = standing_searches()
    known = sorted(
        {it for it in (*stakes, *(it for each in own.values() for it in each)) if it.isascii()}
    )
    times = {
        count: timed(open_workspace(generated(folder / str(count), count, known)))
        for count in (SMALL, LARGE)
    }
    yield compared(f"{SMALL:,} notes: evidence / one recall", *times[SMALL], 30)
    yield compared(f"evidence, {LARGE:,} notes / {SMALL:,}", times[LARGE][0], times[SMALL][0], 10)


def timed(workspace):
    workspace.index.refresh()
    chance, rooms = random.Random(0), dict.fromkeys(DOMAINS, room_for(Limits()))
    rounds = []
    for hit in chance.sample(workspace.index.recent(SMALL), QUESTIONS):
        question = " ".join(workspace.tree.note(hit.path).body.split()[4:16])
        one = seconds(lambda asked: recall(workspace, asked, catch_up=False), question)
        rounds.append((seconds(gather, workspace, question, rooms, ()), one))
    return tuple(map(median, zip(*rounds, strict=True)))
