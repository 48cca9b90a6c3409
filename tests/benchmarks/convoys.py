"""A chain of commands on a real worker."""

import time
from itertools import pairwise
from statistics import median, quantiles

from engine.convoys.store import Convoys
from engine.workspace.workspace import open_workspace
from tests.support.convoying import chain, eventually, worker_on

SIZE = 10_000


def measure(folder, server):
    (small, _), (large, gaps) = (run(folder / str(n), n) for n in (SIZE // 10, SIZE))
    basis = f"median {median(gaps):.0f} ms, longest {max(gaps):.0f} ms"
    yield "a command's start to its dependant's, p95 ms", quantiles(gaps, n=20)[-1], 150, basis
    basis = f"{small:.1f} s and {large:.1f} s"
    yield f"{SIZE:,} tasks / {SIZE // 10:,}", large / small, 12, basis


def run(vault, size):
    """Seconds from creation to the end, and each gap in ms. The worker is already up."""
    vault.mkdir()
    with Convoys(open_workspace(vault)) as convoys, worker_on(vault):
        eventually(lambda: convoys.place.has_worker)
        finish(convoys, chain(1, command="true"))
        # Timed by the commands themselves, so that a gap holds all that we add.
        began, convoy = finish(convoys, chain(size, command="date +%s.%N >> starts"))
    starts = list(map(float, (vault / "starts").read_text().split()))
    assert (convoy.status, len(starts)) == ("completed", size)
    ended = max(task.ended for task in convoy.tasks.values())
    return ended - began, [1000 * (then - first) for first, then in pairwise(starts)]


def finish(convoys, plan):
    began = time.time()
    convoys.resume(id_ := convoys.create(plan))
    while convoys.has_work():
        time.sleep(0.2)
    return began, convoys.read(id_)
