"""An owner who says things, and the models of reflection."""

import time
from datetime import UTC, datetime
from itertools import count

from engine.rules.approvals.queue import Approvals
from engine.runs.events import RunStarted
from engine.runs.requests import Ask
from engine.runs.store import RunStore
from engine.upkeep.kinds import Upkeep

_numbers = count()
SOUND = {"reasoning": "They said so.", "correctness": 9, "fidelity": 9}


def say(workspace, *texts, days_ago=0, kind=Ask, **options):
    """Leave the journal that a turn would."""
    at = time.time() - days_ago * 86_400
    for text in texts:
        run = f"{datetime.fromtimestamp(at, UTC):%Y%m%d-%H%M%S}-{next(_numbers):05}"
        request = kind(text=text, **options)
        start = RunStarted(at=at, run_id=run, request=request, model=None, theme="en-csuite")
        RunStore(workspace.state).create(start).close()


async def run_job(runner, name="reflection"):
    return (await runner.settled(runner.start(Upkeep((name,))))).steps[name]


def lesson(text, target="USER", confidence=90, **cites):
    return {"text": text, "target": target, "confidence": confidence, **cites}


def noticed(quote, belief=""):
    """With no `belief`, the owner said it outright."""
    return {"quote": quote, "stated": not belief, "belief": belief or "A rewording."}


def waiting(workspace):
    return Approvals(workspace).read()[0]
