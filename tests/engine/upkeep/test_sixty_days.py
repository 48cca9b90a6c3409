"""Two months of use: a decision and a close every third day, and the upkeep whenever it is due."""

import os
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
import time_machine

from engine.upkeep.jobs.schedule import schedule
from engine.upkeep.kinds import Upkeep
from engine.upkeep.session import opening
from engine.workspace.library import check
from tests.support.harness import InProcess, configure, contents, note, write
from vault import records, soul
from vault.soul import snapshots

pytestmark = pytest.mark.slow

DAYS, EVERY = 60, 3
# In the future, so that whatever the real clock stamps on a file can be told apart, and restamped.
FIRST = datetime(2086, 3, 1, 9, tzinfo=UTC)
MINE = "### What SHOULD BE\nHome by six,  every day.\n"


def value(name, confidence, body=""):
    counts = {"evidence_count": 2, "challenges": 1, "last_validated": FIRST.date()}
    return note(body, dimension=name, confidence=confidence, **counts)


def restamp(root):
    for path in contents(root):
        if path.stat().st_mtime < FIRST.timestamp():
            os.utime(path, (datetime.now(UTC).timestamp(),) * 2)


async def test_sixty_days(tmp_path, server):
    root = tmp_path / "notes"
    configure('timezone = "UTC"\n')
    own = {
        "_meta/config.md": "",
        "projects/shop/index.md": note("A shop.", name="Shop", status="active"),
        "wiki/winter.md": note(
            "Slow.", confidence="likely", last_tended=FIRST.date(), review_by="2086-04-01"
        ),
    }
    values = value("family", 0.5, MINE) + value("thrift", 0.6) + value("travel", 0.6)
    write(root, own | {"SOUL.md": values})
    marks = {"family": "support", "thrift": "challenge"}
    server.overrides["advice"] = {
        "values": [{"value": name, "effect": effect} for name, effect in marks.items()],
        "patterns": ["Decides late at night."],
    }

    for day in range(DAYS + 1):
        with time_machine.travel(FIRST + timedelta(day)):
            restamp(root)
            runner = InProcess(root)
            workspace, runs = runner.workspace, []
            if day % EVERY == 0:
                opening.start(workspace, "shop", None, [])
                server.overrides["framing"] = {"subject": f"Choice {day}"}
                runs.append(await runner.decide(f"Choice {day}?"))
                restamp(root)
                runs += await runner.close_session()
            restamp(root)
            if due := tuple(each.job.name for each in schedule(workspace, {}) if each.due):
                runs.append(await runner.settled(runner.start(Upkeep(due))))
            restamp(root)
            assert [(run.status, run.end.reason) for run in runs] == [("completed", "")] * len(runs)
            assert not [each.job.name for each in schedule(workspace, {}) if each.due], day

    tree, sessions = workspace.tree, DAYS // EVERY + 1
    assert len(records.decisions(tree)) == len(records.sessions(tree)) == sessions
    assert len(list(root.glob("_meta/runtime/*/archiver-phase-*.json"))) == 4 * sessions
    assert (root / "wiki/winter.md").read_text() == own["wiki/winter.md"]
    assert tree.note("projects/shop/index.md").body == "A shop."

    held = {each.name: each for each in soul.dimensions(tree.note("SOUL.md"))}
    assert (held["family"].evidence_count, held["family"].tier) == (2 + sessions, "core")
    assert (held["thrift"].challenges, held["thrift"].tier) == (1 + sessions, "dormant")
    assert held["travel"].confidence == 0.6
    assert MINE in (root / "SOUL.md").read_text()
    assert (root / "user-patterns.md").read_text().count("Observation: Decides late") == 1

    family = [point.confidence for point in snapshots.history(tree) if point.name == "family"]
    assert len(family) == sessions
    assert max(abs(b - a) for a, b in pairwise(family)) <= 0.1 + 1e-9
    assert len(list(root.glob("_meta/snapshots/soul/*.md"))) <= 30 // EVERY + 1

    dreams = sorted(root.glob("_meta/journal/*-dream.md"))
    dormant = ["soul-dormant-30d" in path.read_text() for path in dreams]
    assert dormant == [day > 30 for day in range(0, DAYS + 1, EVERY)]

    decay = sorted(root.glob("_meta/eval-history/wiki-decay-*.md"))
    assert ["winter" in path.read_text() for path in decay] == [False, True]
    assert not [each for each in check(workspace) if each.level == "error"]
