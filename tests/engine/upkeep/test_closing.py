import asyncio
import json
import re
import shutil
from contextlib import suppress

import pytest

from engine.runs.requests import Ask
from engine.status import changes
from engine.upkeep.kinds import Upkeep
from engine.upkeep.session.coverage import close_session
from tests.support.harness import InProcess, contents, note, write
from vault import soul
from vault.writer import Writer


@pytest.fixture(autouse=True)
def advisor(server):
    values = [{"value": "secondary-canary", "effect": "support"}]
    server.overrides["advice"] = {"values": values, "patterns": ["Decides late at night."]}


def held(runner):
    return soul.named(runner.workspace.tree.note("SOUL.md"), "secondary-canary")


def trails(vault):
    return sorted(int(path.stem[-1]) for path in vault.glob("_meta/runtime/*/archiver-phase-*"))


async def test_a_close_leaves_a_summary_a_trail_and_a_checklist_of_real_values(runner, vault):
    decided = await runner.decide()
    (close,) = await runner.close_session()

    summary = runner.workspace.tree.note(close.end.path)
    assert (close.status, trails(vault)) == ("completed", [1, 2, 3, 4])
    assert summary.fields.number("overall_score") == decided.end.composite
    assert summary.fields.items("soul_dimensions_touched") == ["secondary-canary"]
    for line in ("Runs covered: 1", "secondary-canary 0.4 → 0.5", "Patterns: 1 new", "DREAM: "):
        assert line in summary.body
    assert len(list(vault.glob("_meta/journal/*-dream.md"))) == 1


async def test_each_run_is_covered_once_and_an_unfinished_one_waits(runner, server):
    assert await runner.close_session() == []
    first = await runner.decide()
    server.faults = {"finance": "refusal"}
    second = await runner.decide("Should I move?")
    assert [run.request.runs for run in await runner.close_session()] == [(first.id,)]
    assert await runner.close_session() == []

    server.faults = {}
    await runner.settled(runner.resume(second.id))
    assert [run.request.runs for run in await runner.close_session()] == [(second.id,)]
    assert held(runner).evidence_count == 2


async def test_two_consoles_close_at_once(runner, server, vault):
    other = InProcess(vault)
    await runner.decide()
    release = server.hold("archiver")
    (ours,) = close_session(runner)
    await other.decide("Should I move?")
    joined, theirs = close_session(other)
    assert joined.id == ours.id
    await asyncio.to_thread(server.wait_for, "practice", 2)
    release.set()

    done = [await runner.settled(ours), await other.settled(theirs)]
    assert [run.status for run in done] == ["completed"] * 2
    assert len({run.end.path for run in done}) == held(runner).evidence_count == 2
    assert (vault / "user-patterns.md").read_text().count("Observation: Decides late") == 1


@pytest.mark.parametrize("again", ["close", "job"])
async def test_a_part_that_fails_is_no_success_and_is_taken_up_again(runner, server, vault, again):
    await runner.decide()
    server.faults = {"practice": "refusal"}
    (close,) = await runner.close_session()
    assert (close.status, trails(vault)) == ("incomplete", [1, 3])
    assert "not examined" in runner.saved(close)

    server.faults, before = {}, len(server.requests)
    if again == "close":
        await runner.close_session()
    else:
        job = await runner.settled(runner.start(Upkeep(("archiver-recovery",))))
        assert "1 finished" in job.steps["archiver-recovery"].headline
    assert (runner.store.run(close.id).status, trails(vault)) == ("completed", [1, 2, 3, 4])
    assert [request.kind for request in server.requests[before:]] == ["practice"]
    assert "not examined" not in runner.saved(close)
    assert held(runner).evidence_count == 1


async def test_recovery_stays_due_while_a_close_still_fails(runner, server):
    await runner.decide()
    server.faults = {"practice": "refusal"}
    await runner.close_session()
    job = await runner.settled(runner.start(Upkeep(("archiver-recovery",))))
    assert job.status == "failed"


@pytest.mark.slow
async def test_a_close_killed_at_any_write_ends_as_one_that_was_not(
    runner, vault, tmp_path, monkeypatch
):
    state, put, moments = runner.workspace.state, Writer._put, []

    def copy_if_there(source, target):
        with suppress(FileNotFoundError):  # another step's temporary file
            shutil.copy2(source, target)

    def photographed(self, path, before, after, **more):
        put(
            self, path, before, after, **more
        )  # under the writer's lock, so the copy is of one moment
        if after != before:
            moments.append(moment := tmp_path / f"moment-{len(moments)}")
            shutil.copytree(vault, moment / "vault")
            shutil.copytree(state, moment / "state", copy_function=copy_if_there)

    def result():
        files = {str(path.relative_to(vault)): data for path, data in contents(vault).items()}
        timed = rb'"ended_at": "[^"]*"|scope_files: \d+|\d+ changed notes?'
        return {path: re.sub(timed, b"", data) for path, data in files.items()}

    await runner.decide()
    with monkeypatch.context() as patched:
        patched.setattr(Writer, "_put", photographed)
        await runner.close_session()
    whole = result()

    assert len(moments) > 8
    for moment in moments:
        for name, folder in (("vault", vault), ("state", state)):
            shutil.rmtree(folder)
            shutil.copytree(moment / name, folder)
        assert [run.status for run in await InProcess(vault).close_session()] == ["completed"]
        assert result() == whole


async def test_a_close_is_undone_whole(runner, vault):
    await runner.decide()
    before = contents(vault)
    await runner.close_session()
    changes.undo(runner.workspace, changes.find(runner.workspace, None))
    assert contents(vault) == before


async def test_a_decision_made_private_since_stays_out_of_the_close(runner, server, vault):
    server.overrides["framing"] = {"subject": "hidden-canary"}
    run = await runner.settled(runner.start(Ask(text="hidden-canary?", decide=True)))
    write(vault, {run.end.path: note("hidden-canary", private="true")})
    before = len(server.requests)
    (close,) = await runner.close_session()

    assert "Left out as private: 1" in runner.saved(close)
    assert "hidden-canary" not in json.dumps([each.body for each in server.requests[before:]])
    written = [close.end.path, "_meta/STATUS.md", "SOUL.md"]
    written += vault.glob("_meta/runtime/*/*.json")
    assert not [path for path in written if "hidden-canary" in (vault / path).read_text()]
