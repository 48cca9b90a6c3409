from engine.cabinet.decisions import decision
from engine.convoys.kinds import Goal, PromptTask, TaskResult
from engine.convoys.ready_plans import convoy_of
from engine.rules.approvals.queue import Approvals
from tests.support.convoying import tickets
from tests.support.harness import configure, note, write

DIARY = "The biopsy-canary came back clear on Tuesday.\nPIN-canary 4711\n今日は病院で検査を受けた\n"


async def test_private_text_reaches_no_prompt_through_a_result(runner, server, vault):
    configure('private = ["money"]')
    write(
        vault,
        {
            "diary.md": note(DIARY, private="true"),
            "money/bank.csv": "iban-canary,12\n",
            "report.md": note("reworded", private="true"),
        },
    )
    results = {
        "whole": ("cat d*", DIARY),
        "numbered": ("cat -n d*", "     5\tPIN-canary 4711"),
        "fragment": ("cut", "BIOPSY-CANARY"),
        "japanese": ("grep", "病院で検査 ja-canary"),
        "encoded": ("base64 diary.md", "encoded-canary"),
        "table": ("cat m*/*", "iban-canary,12"),
    }
    findings = (
        *(TaskResult(id_, *said) for id_, said in results.items()),
        TaskResult("job", "daily-briefing", "job-canary", "report.md"),
        TaskResult("public", "date", "Flour is dearer on Tuesday"),
    )
    server.answers["execution"] = lambda _: {"report": "Summed up.", "headline": "A summary of it"}
    errand = PromptTask(task="sum", text="Sum up", goal="Test", findings=findings)
    run = await runner.settled(runner.start(errand))
    (request,) = server.requests
    assert "canary" not in request.text.lower()
    assert "Flour is dearer" in request.text
    assert "whole, numbered, fragment, japanese, encoded, table, job." in run.steps["errand"].text


async def test_a_drafted_plan_starts_only_when_accepted(runner, server, convoys):
    steps = [
        {"name": "Look up", "kind": "command", "text": "date", "after": [1, 9]},
        {"name": "Look up", "kind": "job", "text": "no-such-job", "after": [1]},
    ]
    server.answers["dispatcher"] = lambda _: {"title": "See Kyoto", "steps": steps}
    run = await runner.settled(runner.start(Goal(text='Plan a "trip"')))
    queue = Approvals(convoys.workspace)
    assert (run.status, convoys.listed()) == ("completed", [])

    (proposal,), _ = queue.read()
    assert queue.accept(proposal) == "Convoy 1 has started: See Kyoto"
    proposal.question.answer(convoys.workspace, yes=True)  # as after a crash
    assert len(convoys.listed()) == 1
    made = [(it.id, it.kind, it.after) for it in convoys.read(1).tasks.values()]
    assert made == [("look-up", "command", ()), ("look-up-2", "manual", ("look-up",))]
    assert [each.question.text for each in queue.read()[0]] == ["date"]
    assert not tickets(convoys)


async def test_a_decision_has_one_convoy_of_its_action_items(runner, convoys):
    made = decision.at(runner.workspace, (await runner.decide()).end.path)
    id_ = convoy_of(made, convoys)
    convoy = convoys.read(id_)
    assert (convoy.source, {it.kind for it in convoy.tasks.values()}) == (made.path, {"manual"})
    assert convoy_of(made, convoys) == id_
    convoys.cancel(id_)
    assert convoy_of(made, convoys) != id_
