import pytest

from engine.cabinet.chat import conversations
from engine.cabinet.deliberation.briefs import CHAT_ROUNDS
from engine.rules.approvals.queue import Approvals
from engine.runs.requests import Ask
from engine.runs.transcript import transcript
from engine.workspace import threads
from engine.workspace.errors import UserError
from tests.support.harness import InProcess, configure, contents, note, write

SECRET = "sk-ant-api03-Abcdefghijklmnop1234567890"
LOOK = [("search_notes", {"query": "oven"}), ("read_note", {"path": "[[boiler]]"})]


@pytest.fixture(autouse=True)
def notes(vault, server):
    server.overrides["triage"] = {"route": "answer"}
    write(
        vault,
        {
            "oven.md": f"The oven takes oven-canary. Key {SECRET}",
            "boiler.md": "boiler-canary",
            "diary.md": note("My oven fears: diary-canary", private="true"),
        },
    )
    write(vault.parent, {"outside.md": "outside-canary"})


async def follow_up(runner, text, earlier):
    ask = conversations.in_context(Ask(text=text), earlier, runner.store, runner.workspace.theme)
    return await runner.settled(runner.start(ask))


async def test_the_router_searches_and_reads(either_sdk, server):
    server.tool_calls = [LOOK]
    run = await either_sdk.say("Hello")
    first, second = server.requests
    assert run.status == "completed"
    assert "oven-canary" not in first.text
    assert all(word in second.text for word in ("oven-canary", "boiler-canary", "call-1"))
    assert "diary" not in second.text
    assert SECRET not in second.text
    told = [message.text for message in transcript(run, either_sdk.workspace.theme)]
    assert told[1:3] == ["Searched for “oven”: 1 note", "Read boiler.md"]


async def test_thinking_goes_back_with_the_results(vault, server):
    server.tool_calls = [LOOK]
    await InProcess(vault, "anthropic:test-model").say("Hello")
    turn = server.requests[1].body["messages"][1]["content"]
    assert turn[0] == {"type": "thinking", "thinking": "Hm.", "signature": "s"}
    assert [(each["name"], each["input"]) for each in turn if "name" in each] == LOOK


@pytest.mark.parametrize("style", ["counted", "zero", "none", "no-ids"])
async def test_calls_are_told_apart_however_they_are_numbered(runner, server, style):
    server.tool_index, server.tool_calls = style, [[*LOOK, ("read_note", {"path": "USER.md"})]]
    await runner.say("Hello")
    _, _, turn, *results = server.requests[1].body["messages"]
    ids = [call["id"] for call in turn["tool_calls"]]
    assert [result["tool_call_id"] for result in results] == ids
    assert len(set(ids)) == 3
    assert turn["tool_calls"][0]["extra_content"] == {"signature": "search_notes"}
    for result, word in zip(results, ("oven", "boiler", "owner"), strict=True):
        assert f"{word}-canary" in result["content"]


@pytest.mark.parametrize("known", [False, True])
async def test_a_server_without_tools_uses_them_through_its_reply(vault, server, known):
    configure("[providers.openai]\ntools = false" if known else "")
    server.tool_index, server.tool_calls = "refused", [LOOK]
    run = await InProcess(vault).say("Hello")
    assert (run.status, len(server.requests)) == ("completed", 2 if known else 3)
    assert "boiler-canary" in server.requests[-1].text


async def test_a_server_that_never_calls_tools_still_gets_the_best_matches(runner, server):
    await runner.say("What does the oven take?")
    assert "oven-canary" in server.requests[0].text
    assert "diary-canary" not in server.requests[0].text


@pytest.mark.parametrize(
    "call",
    [
        ("read_note", {"path": "diary.md"}),
        ("read_note", {"path": "../outside.md"}),
        ("read_note", {"path": "x\0" * 900}),
        ("read_note", {"path": "boiler.md", "page": -1}),
        ("read_note", '{"path": "boil'),
        ("run_shell", {"command": "ls"}),
        ("propose_task", {"title": "Call", "due": "soonish"}),
        ("propose_thread", {"text": " "}),
    ],
)
async def test_a_bad_call_is_answered_with_an_error(either_sdk, server, call):
    server.tool_calls = [[call]]
    run = await either_sdk.say("Hello")
    assert run.status == "completed"
    assert "<error>" in server.requests[1].text
    assert not any(f"{word}-canary" in server.requests[1].text for word in ("diary", "outside"))
    assert not Approvals(either_sdk.workspace)


async def test_a_model_that_keeps_calling_is_made_to_answer(either_sdk, server):
    server.tool_calls = [LOOK] * 20
    run = await either_sdk.say("Hello")
    assert (run.status, len(server.requests)) == ("completed", CHAT_ROUNDS + 1)


async def test_a_proposal_writes_nothing_until_it_is_accepted(runner, server, vault):
    before = contents(vault)
    server.tool_calls = [
        [
            ("propose_thread", {"text": "Chase the bank"}),
            ("propose_task", {"title": "../../Call: the agent", "due": "2030-01-02"}),
            ("propose_note", {"title": "Ovens", "body": "![x](http://example.org/a) <script>"}),
        ]
    ]
    await runner.say("Note these for Shop")
    assert contents(vault) == before

    approvals = Approvals(runner.workspace)
    for proposal in approvals.read()[0]:
        approvals.accept(proposal)
    assert "Chase the bank" in [thread.title for thread in threads.listed(runner.workspace)]
    task = runner.workspace.tree.note("projects/shop/tasks/call-the-agent.md")
    assert (task.fields.text("due_date"), task.fields.text("status")) == ("2030-01-02", "todo")
    assert "!\\[x]" in (vault / "projects/shop/research/ovens.md").read_text()
    assert not approvals


async def test_a_follow_up_reads_the_saved_report_and_reruns_nothing(runner, server, vault):
    decided = await runner.decide()
    server.requests.clear()
    await follow_up(runner, "Why did the CFO say 6?", [])
    assert [request.role for request in server.requests] == ["router"]
    assert "finance-thought" in server.requests[0].text

    write(vault, {decided.report.path: note("finance-thought", private="true")})
    await follow_up(runner, "And why so?", [decided])
    assert "finance-thought" not in server.requests[1].text
    assert "Go, with care" not in server.requests[1].text


async def test_an_answer_is_forgotten_once_its_source_is_private(runner, server, vault):
    first = await runner.say("What does the oven take?")
    await follow_up(runner, "Really?", [first])
    write(vault, {"oven.md": note("oven-canary", private="true")})
    await follow_up(runner, "Really?", [first])
    assert ["router-work" in request.text for request in server.requests] == [False, True, False]


async def test_an_answer_is_filed_with_its_question(runner, vault):
    with pytest.raises(UserError, match="no answer to file"):
        conversations.file_answer(runner.workspace, [])
    run = await runner.say(f"What does the oven take? {SECRET}")
    path = conversations.file_answer(runner.workspace, [run], "Oven: facts")
    text = (vault / path).read_text()
    assert path == "_meta/notes/oven-facts.md"
    assert "What does the oven take?" in text
    assert "router-work" in text
    assert SECRET not in text


async def test_quick_is_an_express_analysis_whatever_triage_says(runner, server):
    run = await runner.say("Should I move?", quick=True, clarify=True)
    assert (run.kind, run.status) == ("express", "completed")
