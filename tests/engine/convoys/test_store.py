import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from engine.convoys.change import changing
from engine.convoys.store import Convoys
from engine.convoys.summary import glances
from engine.rules.approvals.queue import Approvals
from engine.status import monitors
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from tests import STORED_FORMATS
from tests.support.convoying import chain, drain, manual, plan, started, statuses, tickets
from tests.support.harness import write

FORMAT_1 = STORED_FORMATS / "convoys-1"


def test_a_failure_cancels_its_branch_and_a_retry_restores_it(convoys):
    id_ = started(
        convoys,
        a=manual(),
        b=manual("a"),
        c=manual("b", "x"),
        x=manual(),
        y=manual("x"),
        z=manual(),
    )
    convoys.fail(id_, "a", "no answer")
    convoys.fail(id_, "x")
    convoy = convoys.read(id_)
    assert [task.cause for task in convoy.tasks.values()] == [None, "a", "a", None, "x", None]
    convoys.complete(id_, "z")
    assert (convoys.read(id_).status, convoys.listed()[0].blocker) == ("failed", "a failed")

    convoys.retry(id_, "b")
    assert list(statuses(convoys, id_).values())[:3] == ["waiting", "pending", "cancelled"]
    assert convoys.read(id_).tasks["c"].cause == "x"
    convoys.retry(id_)
    for task in "abxyc":
        assert convoys.complete(id_, task)
    assert convoys.read(id_).status == "completed"


def test_a_convoy_fails_at_once_when_over_half_has(convoys):
    id_ = started(convoys, a=manual(), b=manual(), c=manual(), d=manual())
    convoys.fail(id_, "a")
    convoys.fail(id_, "b")
    assert convoys.read(id_).status == "active"
    convoys.fail(id_, "c")
    assert (convoys.read(id_).status, statuses(convoys, id_)["d"]) == ("failed", "cancelled")


def test_a_draft_or_paused_convoy_starts_nothing(convoys, vault):
    id_ = convoys.create(plan(a="echo a >> log", m=manual(), b={"command": "true", "after": "m"}))
    assert not tickets(convoys)
    convoys.resume(id_)
    convoys.pause(id_)
    convoys.complete(id_, "m")
    assert not tickets(convoys)
    convoys.resume(id_)
    convoys.resume(id_)
    drain(convoys)
    assert (convoys.read(id_).status, (vault / "log").read_text()) == ("completed", "a\n")
    with pytest.raises(UserError, match="is completed"):
        convoys.pause(id_)
    convoys.delete(id_)
    assert not convoys.listed()
    assert not convoys.database.client.list_workflows()


def test_tasks_added_later_count_what_has_happened(convoys):
    id_ = started(convoys, done=manual(), bad=manual(), open=manual())
    before = convoys.read(id_)
    convoys.complete(id_, "done")
    convoys.fail(id_, "bad")
    convoys.add(id_, plan(x=manual("done"), y=manual("bad"), z=manual("open", "x")).tasks)
    assert list(statuses(convoys, id_).values())[3:] == ["waiting", "cancelled", "pending"]
    assert convoys.read(id_, before).tasks == convoys.read(id_).tasks


def test_a_callback_acts_exactly_once(convoys):
    id_ = started(convoys, a=manual(), b=manual("a"), c=manual("a", "b"), work="true")
    with pytest.raises(UserError, match="prerequisites"):
        convoys.callback(id_, "b", "completed", "early")
    with pytest.raises(UserError, match="not a manual step"):
        convoys.callback(id_, "work", "completed", "forged")
    convoys.callback(id_, "a", "started", "begun")
    assert statuses(convoys, id_)["a"] == "running"

    with ThreadPoolExecutor(6) as pool:
        receipts = pool.map(lambda _: convoys.callback(id_, "a", "completed", "k", "yes"), range(6))
    assert sorted(receipts) == ["already_processed"] * 5 + ["processed"]
    assert (convoys.output(id_, "a"), statuses(convoys, id_)["c"]) == ("yes", "pending")
    assert not convoys.fail(id_, "a")
    assert convoys.callback(id_, "b", "completed", "early") == "processed"


@pytest.mark.slow
def test_a_chain_of_a_thousand_completes_and_cancels(convoys):
    id_ = convoys.create(chain(1000, manual=True))
    convoys.fail(id_, "t0")
    assert list(statuses(convoys, id_).values()).count("cancelled") == 999
    convoys.retry(id_)
    with changing(convoys.database, id_) as change:
        for n in range(1000):
            task = change.task(f"t{n}")
            assert task.status == "waiting"
            change.complete(task, "")
    assert convoys.read(id_).status == "completed"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("origin", "command", "why"),
    [
        ("user", "rm USER.md", "rm deletes files"),
        ("model", "mkdir made", "a model proposed it"),
        ("api", "mkdir made", "through the API"),
    ],
)
def test_a_command_waits_for_a_yes(convoys, vault, origin, command, why):
    queue, before = Approvals(convoys.workspace), sorted(vault.iterdir())
    id_ = started(convoys, origin, a=command)
    convoys.resume(id_)
    drain(convoys)
    (proposal,), _ = queue.read()
    assert (proposal.question.text, why in proposal.why) == (command, True)
    assert (sorted(vault.iterdir()), convoys.listed()[0].blocker) == (before, "approve a")

    queue.decline(proposal)
    assert (convoys.read(id_).status, len(queue)) == ("failed", 0)
    convoys.retry(id_)
    assert not convoys.answer(id_, "a", "another command", yes=True)
    assert not tickets(convoys)
    queue.accept(queue.read()[0][0])
    drain(convoys)
    assert (convoys.read(id_).status, len(queue)) == ("completed", 0)
    assert sorted(vault.iterdir()) != before


def test_cancelling_withdraws_what_it_asked(convoys):
    id_ = started(convoys, a=manual(), b={"command": "rm x", "after": "a"})
    assert len(Approvals(convoys.workspace)) == 1
    convoys.cancel(id_)
    assert len(Approvals(convoys.workspace)) == 0
    assert set(statuses(convoys, id_).values()) == {"cancelled"}


def test_the_monitors_create_nothing_and_outlast_a_damaged_database(convoys):
    assert monitors.read_convoys(convoys.workspace) == ([], [])
    assert not convoys.place.folder.exists()
    write(convoys.place.folder, {convoys.place.file.name: "not a database " * 20})
    assert "cannot be used" in monitors.read_convoys(convoys.workspace)[1][0].reason
    with pytest.raises(UserError, match="cannot be used"):
        convoys.create(plan(a="true"))


def test_format_1_opens_and_a_later_one_is_refused(convoys):
    def run(script):
        with closing(sqlite3.connect(convoys.place.file)) as database:
            database.executescript(script)

    made_private(convoys.place.folder)
    run((FORMAT_1 / "convoys.sql").read_text())
    write(convoys.workspace.state, {"approvals/asked.json": (FORMAT_1 / "asked.json").read_text()})
    assert (convoys.output(1, "a"), convoys.listed()[0].blocker) == ("signed", "approve b")
    assert Approvals(convoys.workspace).read()[0][0].question.task == "b"
    assert convoys.callback(1, "a", "completed", "k") == "already_processed"
    assert convoys.complete(1, "b")

    run("update format set version = 2")
    for read in (glances, lambda workspace: Convoys(workspace).read(1)):
        with pytest.raises(UserError, match="format 2"):
            read(convoys.workspace)
