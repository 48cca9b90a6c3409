"""The recall hook as a whole process, through the very command that is installed."""

import json
import random
import resource
import shlex
import subprocess
import sys
import time
from statistics import median, quantiles

from engine.integrations.hooks.install import command
from engine.workspace.workspace import open_workspace
from tests.benchmarks.index import SMALL, generated
from vault.index.refresh import SETTLING_NS

PROMPTS = 40
BUDGET = 250  # ms
# The budget is no ratio, so this shows how fast the machine was at the time.
BARE = shlex.join([sys.executable, "-P", "-c", "pass"])


def measure(folder, server):
    workspace = open_workspace(generated(folder / "vault", SMALL))
    time.sleep(SETTLING_NS / 10**9)
    workspace.index.refresh()
    hook = command({"vault": workspace.tree.root, "whole-vault": True})
    chance, rounds = random.Random(0), []
    for hit in chance.sample(workspace.index.recent(SMALL), PROMPTS + 1):
        words = workspace.tree.note(hit.path).body.split()[4 : 4 + chance.randint(6, 30)]
        # A session of its own, since one is told no passage twice.
        event = {"hook_event_name": "UserPromptSubmit", "session_id": hit.path}
        floor, _ = timed(BARE, "")
        spent, answer = timed(hook, json.dumps(event | {"prompt": " ".join(words)}))
        assert json.loads(answer).keys() == {"hookSpecificOutput"}, answer
        rounds.append((spent, floor))
        time.sleep(0.5)  # nobody prompts again while the last one's indexing is going on
    for clock in ("CPU", "wall"):
        # The first round fills the caches of bytecode and of patterns.
        times, floors = ([each[clock] for each in it] for it in zip(*rounds[1:], strict=True))
        what = f"{SMALL:,} notes: recall hook, p95 in ms of {clock} time"
        basis = f"median {median(times):.0f} ms, and {median(floors):.0f} ms for a bare Python"
        yield what, quantiles(times, n=20)[-1], BUDGET, basis


def timed(line, given):
    def clocks():
        cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        return {"CPU": cpu, "wall": time.perf_counter()}

    began = clocks()
    done = subprocess.run(line, shell=True, input=given, capture_output=True, text=True, check=True)
    return {name: 1000 * (now - began[name]) for name, now in clocks().items()}, done.stdout
