"""Real worker processes, on DBOS."""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest

from engine.convoys.database import workers
from engine.convoys.location import LEASE
from engine.convoys.store import Convoys
from engine.workspace.workspace import open_workspace
from tests import ROOT
from tests.support.convoying import eventually, is_alive, manual, started, statuses, worker_on
from tests.support.harness import cli, write

pytestmark = pytest.mark.slow

LOGGED = "echo $LIFEOS_TASK >> log"
GATED = f"{LOGGED}; echo $$; until test -e go; do sleep 0.05; done"


def logged(vault):
    return (vault / "log").read_text().split() if (vault / "log").exists() else []


def finished(convoys, id_):
    return {task for task, status in statuses(convoys, id_).items() if status == "completed"}


def sockets(pid):
    return [it for it in Path(f"/proc/{pid}/fd").iterdir() if it.is_socket()]


def test_killed_at_random_nothing_finished_is_repeated_and_nothing_is_lost(convoys, vault):
    dice = random.Random(seed := random.randrange(10**6))
    print("seed", seed)
    after = {
        f"t{n}": [f"t{m}" for m in dice.sample(range(max(0, n - 5), n), min(n, 2))]
        for n in range(40)
    }
    id_ = started(
        convoys, **{it: {"command": LOGGED, "after": after[it], "repeatable": True} for it in after}
    )
    for target in (*sorted(dice.sample(range(1, 35), 3)), None):
        done, before = finished(convoys, id_), len(logged(vault))
        with worker_on(vault):
            if target:
                eventually(lambda: len(logged(vault)) >= target)  # noqa: B023
            else:
                eventually(lambda: convoys.read(id_).is_final)
        assert done.isdisjoint(logged(vault)[before:])
    order = logged(vault)
    assert (convoys.read(id_).status, set(order)) == ("completed", set(after))
    assert all(order.index(first) < order.index(then) for then in after for first in after[then])


def test_a_convoy_survives_a_crash_and_an_upgrade(convoys, vault, tmp_path):
    id_ = started(
        convoys,
        first=LOGGED,
        again={"command": GATED, "after": "first", "repeatable": True},
        once={"command": GATED, "after": "first"},
        late=manual("again", timeout=0.1),
        last={"command": LOGGED, "after": "again"},
    )
    with worker_on(vault) as old:
        shells = [eventually(lambda it=it: convoys.output(id_, it)) for it in ("again", "once")]
        if sys.platform == "linux":  # it has no admin port, and talks to nobody
            assert len(sockets(old.pid)) == 2  # the pair by which asyncio wakes itself
    eventually(lambda: not any(map(is_alive, shells)))
    convoy = convoys.read(id_)
    assert (convoy.glance.blocker, convoy.status_of(convoy.tasks["once"])) == (
        "no worker",
        "stalled",
    )

    shutil.copytree(ROOT / "engine", tmp_path / "new" / "engine")
    source = tmp_path / "new/engine/convoys/worker.py"
    call = "            step(convoy, task, ticket)"
    source.write_text(source.read_text().replace(call, f"{call}; Path({f'{vault}/new'!r}).touch()"))
    (vault / "go").touch()
    with worker_on(vault, env=os.environ | {"PYTHONPATH": f"{tmp_path / 'new'}:{ROOT}"}):
        eventually(lambda: convoys.read(id_).is_final)
    errors = {it.id: it.error for it in convoys.read(id_).tasks.values() if it.status == "failed"}
    assert errors == {
        "once": "It was interrupted, and may have done its work. Retry it if not.",
        "late": "It timed out after 0.1 s.",
    }
    assert Counter(logged(vault)) == {"first": 1, "again": 2, "once": 1, "last": 1}
    assert (vault / "new").exists()


@pytest.mark.usefixtures("postgres", "unattended")
def test_three_workers_on_postgres_finish_a_convoy_while_one_is_killed(vault, tmp_path):
    with ExitStack() as stack:
        convoys = stack.enter_context(Convoys(open_workspace(vault)))
        assert convoys.listed() == []
        machines = {}
        for name in "abc":
            env = os.environ | {"XDG_STATE_HOME": str(tmp_path / name)}
            machines[name] = stack.enter_context(worker_on(vault, env=env, stderr=subprocess.PIPE))
        by_id = {it.stderr.readline().split()[1].decode(): it for it in machines.values()}

        wide = {
            f"t{n}": {"command": GATED, "repeatable": True} for n in range(20)
        }  # more than two workers can hold
        last = {"command": LOGGED, "after": list(wide)}
        id_ = started(convoys, **wide, last=last, bad=manual(), lost=manual("bad"))
        convoys.fail(id_, "bad")
        eventually(lambda: len(logged(vault)) == len(wide))
        holders = {it.id: it.worker for it in convoys.read(id_).tasks.values() if it.id in wide}
        assert set(holders.values()) == set(by_id)

        by_id[victim := holders["t0"]].send_signal(signal.SIGKILL)
        by_id[victim].wait()
        with convoys.database.transaction() as connection:  # sooner than wait out its lease
            connection.execute(
                workers.update().filter_by(id=victim).values(seen=workers.c.seen - LEASE)
            )
        (vault / "go").touch()
        eventually(lambda: "last" in finished(convoys, id_))
        assert Counter(logged(vault)) == {
            "last": 1,
            **{task: 1 + (holder == victim) for task, holder in holders.items()},
        }

        convoys.retry(id_)
        assert convoys.callback(id_, "bad", "completed", "key") == "processed"
        assert convoys.listed()[0].blocker == "waits for lost"
        convoys.complete(id_, "lost")
        assert convoys.read(id_).status == "completed"
        (tmp_path / "other").mkdir()
        assert Convoys(open_workspace(tmp_path / "other")).listed() == []


PLAN = """title = "Every kind"
[[task]]
id = "facts"
command = "rm USER.md; echo flour-canary"
[[task]]
id = "brief"
job = "daily-briefing"
after = ["facts"]
[[task]]
id = "sum"
prompt = "Sum up"
after = ["facts", "brief"]
"""


def test_the_command_line_runs_a_plan_and_a_killed_worker_pays_for_nothing_twice(vault, server):
    def lifeos(*words, **options):
        return cli("--vault", vault, "--model", "openai:test-model", *words, **options)

    write(Path.cwd(), {"plan.toml": PLAN})
    server.answers["execution"] = lambda _: {"report": "So " * 40, "headline": "A summary of it"}
    id_ = json.loads(lifeos("convoy", "create", "--file", "plan.toml", "--json").stdout)["id"]
    with Convoys(open_workspace(vault)) as convoys:
        release = server.hold("execution")
        with worker_on(vault):
            eventually(lambda: convoys.place.has_worker)
            refused = lifeos("convoy", "run", id_)
            assert (refused.returncode, "--yes" in refused.stderr) == (1, True)
            convoys.answer(int(id_), "facts", "rm USER.md; echo flour-canary", yes=True)
            assert eventually(lambda: convoys.output(int(id_), "sum")).startswith("So")
        release.set()
        done = lifeos("convoy", "run", id_, "--json")
    shown = json.loads(done.stdout)
    assert (done.returncode, shown["status"]) == (0, "completed")
    assert [task["status"] for task in shown["tasks"]] == ["completed"] * 3
    (request,) = server.requests
    assert "flour-canary" in request.text
    assert "daily-briefing" in request.text

    status = lifeos("status", "--json", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert json.loads(status.stdout)["convoys"][0].items() >= {"id": id_, "done": 3}.items()
    assert "engine.convoys.summary" in status.stderr
    assert not any(name in status.stderr for name in ("dbos", "sqlalchemy", "psycopg"))
