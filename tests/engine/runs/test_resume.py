import asyncio

import pytest

from engine.runs.requests import Ask
from engine.runs.stages import DISPATCH, DOMAINS
from engine.runs.store import RunStore
from engine.workspace.errors import UsageError, UserError
from tests.support.harness import InProcess, until


def asked_since(server, count):
    return sorted(request.role for request in server.requests[count:])


async def test_resume_asks_only_the_failed_domains_and_what_follows(runner, server, vault):
    server.faults = {"finance": "refusal", "infra": "length"}
    run = await runner.decide()
    path, before = run.end.path, len(server.requests)
    assert "4 of 6" in runner.saved(run)

    server.faults = {}
    await runner.settled(runner.resume(run.id))
    assert asked_since(server, before) == ["advisor", "auditor", "finance", "infra", "reviewer"]
    assert (run.status, run.end.path, run.end.scored) == ("completed", path, 6)
    assert "of 6" not in runner.saved(run)
    assert "Incomplete" not in runner.saved(run)


async def test_a_domain_that_fails_again_costs_nothing_further(runner, server):
    server.faults = {"finance": "refusal"}
    run = await runner.decide()
    before = len(server.requests)
    await runner.settled(runner.resume(run.id))
    assert asked_since(server, before) == ["finance"]
    assert run.status == "incomplete"


async def test_one_domain_can_be_retried_alone(runner, server):
    server.faults = {"infra": "refusal"}
    run = await runner.decide()
    before, server.faults, server.scores["finance"] = len(server.requests), {}, 8
    await runner.settled(runner.resume(run.id, only=["finance"]))

    assert asked_since(server, before) == ["advisor", "auditor", "finance", "reviewer"]
    assert (run.scores["finance"], run.end.scored) == (8, 5)
    with pytest.raises(UsageError, match="did not ask 'legal'"):
        runner.resume(run.id, only=["legal"])


async def test_a_note_edited_by_its_owner_is_never_overwritten(runner, server, vault):
    server.faults = {"finance": "refusal"}
    run = await runner.decide()
    edited = vault / run.end.path
    edited.write_text("My own thoughts.")

    server.faults = {}
    await runner.settled(runner.resume(run.id))
    assert edited.read_text() == "My own thoughts."
    assert "finance-work" in runner.saved(run)


async def test_cancelling_keeps_what_has_finished(runner, server):
    release = server.hold("finance")
    run = runner.start(Ask(text="Move?", decide=True))
    await until(lambda: len(runner.store.run(run.id).scores) == 5)
    with pytest.raises(UserError, match="still going"):
        await asyncio.to_thread(runner.resume, run.id)

    runner.cancel(run.id)
    await runner.settled(run)
    assert (run.status, run.steps["finance"].status, run.end.composite) == (
        "cancelled",
        "stopped",
        None,
    )

    before = len(server.requests)
    release.set()
    await runner.settled(runner.resume(run.id))
    assert asked_since(server, before) == ["advisor", "auditor", "finance", "reviewer"]


@pytest.mark.slow
async def test_a_journal_cut_at_any_step_resumes_to_the_same_result(runner, server, vault):
    server.vetoes, server.scores["governance"] = 1, 2
    whole = await runner.decide()
    journal = runner.store.path(whole.id)
    data = journal.read_bytes()
    calls = len(server.requests)
    marker = b'{"kind":"step_queued"'
    cuts = [index + 9 for index in range(len(data)) if data.startswith(marker, index)]

    for cut in cuts[3::3]:
        journal.write_bytes(data[:cut])  # in mid-line, as a crash would leave it
        fresh, before = InProcess(vault), len(server.requests)
        run = fresh.store.run(whole.id)
        finished = run.done - len(run.finished(DISPATCH))  # code writes the orders
        assert run.status == "interrupted"

        await fresh.settled(fresh.resume(run.id))
        assert (run.status, run.end.composite, set(run.scores)) == ("completed", 4.0, set(DOMAINS))
        assert len(server.requests) - before == calls - finished


async def test_a_journal_from_a_later_release_or_a_damaged_one_is_reported(runner):
    later, damaged, sound = [await runner.decide() for _ in range(3)]
    path = runner.store.path(later.id)
    path.write_bytes(path.read_bytes().replace(b'"format":1', b'"format":2'))
    runner.store.path(damaged.id).write_bytes(b"\0\0\n")

    store = RunStore(runner.workspace.state)
    assert [run.id for run in store.recent()] == [sound.id]
    assert "Upgrade lifeos-tui" in store.problems[later.id].reason
    assert "is damaged" in store.problems[damaged.id].reason
