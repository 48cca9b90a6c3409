import pytest

from engine.runs.requests import Ask, Turn
from engine.workspace.errors import UsageError, UserError
from tests.support.harness import InProcess, contents


async def test_small_talk_is_answered_in_one_call_and_writes_nothing(runner, server, vault):
    server.overrides["triage"] = {"route": "answer", "report": "Good morning."}
    before = contents(vault)
    history = (Turn("earlier words", "an earlier answer"),)
    run = await runner.settled(runner.start(Ask(text="Hello", history=history)))

    assert (run.kind, run.status, run.steps["triage"].text) == (
        "chat",
        "completed",
        "Good morning.",
    )
    assert len(server.requests) == 1
    assert "an earlier answer" in server.requests[0].text
    assert contents(vault) == before


async def test_express_asks_three_domains_at_most_and_scores_nothing(runner, server):
    domains = ["finance", "finance", "infra", "growth", "people"]
    server.overrides["triage"] = {"route": "express", "domains": domains}
    run = await runner.settled(runner.start(Ask(text="How do pensions work?")))

    roles = sorted(request.role for request in server.requests)
    assert roles == ["finance", "growth", "infra", "router", "router"]
    assert (run.kind, run.status, run.scores, run.end.path) == ("express", "completed", {}, None)


@pytest.mark.parametrize(("one_more", "rounds"), [(False, 2), (True, 3)])
async def test_clarification_takes_two_or_three_rounds(runner, server, one_more, rounds):
    server.overrides["question"] = {"one_more": one_more}
    run = await runner.settled(runner.start(Ask(text="Leave?", clarify=True)))
    for number in range(rounds):
        assert run.status == "waiting"
        assert not server.asked("planner")
        await runner.settled(runner.resume(run.id, answer=f"answer-{number}"))

    assert run.status == "completed"
    assert len(server.asked("triage")) == 1
    for number in range(rounds):
        assert f"answer-{number}" in server.asked("finance")[0].text
        assert f"answer-{number}" in runner.saved(run)


async def test_the_user_can_cut_clarification_short_and_the_note_says_so(runner):
    run = await runner.settled(runner.start(Ask(text="Leave?", clarify=True)))
    await runner.settled(runner.resume(run.id))
    assert "cut short at your request" in runner.saved(run)


def test_without_a_model_nothing_answers(vault):
    runner = InProcess(vault, model=None)
    with pytest.raises(UserError, match="No model is set"):
        runner.start(Ask(text="Should I leave my job?"))
    assert runner.store.ids() == []


async def test_the_sample_script_answers_only_its_own_question(vault):
    runner = InProcess(vault, model=None)
    run = await runner.decide("My own question", sample=True)
    assert run.status == "failed"
    assert "No model is set" in run.end.reason


@pytest.mark.parametrize(
    ("ask", "complaint"),
    [
        (Ask(text=" \n"), "empty"),
        (Ask(text="x" * 100_001), "limit is 100,000"),
        (Ask(text="caf\udce9"), "not UTF-8"),
        (Ask(text="Go?", project="nope"), "no project 'nope'"),
    ],
)
def test_a_message_that_cannot_work_is_refused_at_once(runner, ask, complaint):
    with pytest.raises(UsageError, match=complaint):
        runner.start(ask)
