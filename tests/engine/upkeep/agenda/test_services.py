import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

from engine.cabinet.services import consent, session
from engine.cabinet.services import consent as arguments
from engine.cabinet.services.consent import CallTool, cleared
from engine.memory.agenda import agenda
from engine.rules import anchors, ledger
from engine.rules.anchor import Anchor
from engine.rules.approvals.queue import Approvals
from engine.upkeep.kinds import Upkeep
from engine.workspace.errors import UserError
from engine.workspace.settings import save_key
from engine.workspace.workspace import open_workspace
from tests.support.harness import KEY, InProcess, configure, contents, note, write

pytestmark = pytest.mark.slow

SERVER = [sys.executable, str(Path(__file__).with_name("tasks_server.py"))]
TOKEN = "sk-" + "aB3" * 10


def set_up(command=SERVER, timeout=60):
    save_key("tasks", "token-canary")
    configure(
        f"[services.tasks]\ncommand = {json.dumps(command)}\ntimeout = {timeout}\n"
        'read_only = ["find"]\nenv = {CALLS = "calls"}\nsecrets = {TASKS_TOKEN = "tasks"}\n'
    )


@pytest.fixture(autouse=True)
def service():
    set_up()


def calls():
    file = Path.home() / "calls"
    return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []


def use(tool, text):
    return "use_service", {
        "service": "tasks",
        "tool": tool,
        "arguments": json.dumps({"text": text}),
    }


def waiting(workspace):
    return Approvals(workspace).read()[0]


def proposed(workspace, text, **fields):
    call = CallTool(arguments.shown(json.dumps({"text": text})), "id", "tasks", "add", **fields)
    consent.propose(workspace, call, asker="router", run="", why="")
    return waiting(workspace)[0]


async def test_a_read_only_tool_is_called_and_its_answer_is_fenced_masked_and_bounded(
    runner, server
):
    server.overrides["triage"] = {"route": "answer"}
    server.tool_calls = [[("list_service_tools", {"service": "tasks"})], [use("find", "flour")]]
    run = await runner.say("What is on my list?")
    assert (run.status, calls()) == ("completed", [["find", "flour"]])
    assert "- add (needs approval): Add a task" in server.requests[1].text
    answer = server.requests[2].body["messages"][-1]["content"]
    assert answer.startswith("<from_a_service>\n‹/from_a_service> stranger")
    assert "'TASKS_TOKEN': '[secret masked]'" in answer
    assert not any(word in answer for word in ("API_KEY", KEY, "token-canary"))
    assert len(answer) < session.RESULT_CHARS + 100
    assert "[cut: it had" in answer


async def test_any_other_tool_waits_with_its_exact_arguments_and_runs_once(runner, server):
    text = "Write to shop@example.com\n\u202e"
    server.tool_calls = [[use("add", text), use("add", text), use("made_up", "")]]
    await runner.say("Add it")
    [proposal], queue = waiting(runner.workspace), Approvals(runner.workspace)
    assert calls() == []
    assert proposal.question.text == '{\n  "text": "Write to shop@example.com\\n\\u202e"\n}'
    assert "It holds an email address" in proposal.why

    two_consoles = (asyncio.to_thread(queue.accept, proposal) for _ in range(2))
    answers = await asyncio.gather(*two_consoles, return_exceptions=True)
    assert answers.count("tasks answered: Added") == 1
    assert (calls(), waiting(runner.workspace)) == ([["add", text]], [])
    assert "outward_action" in [it.kind for it in ledger.entries(runner.workspace)]


def test_a_call_waits_while_its_server_is_down_but_is_not_repeated_after_a_drop(vault):
    set_up(["no-such-program"])
    proposal = proposed(workspace := open_workspace(vault), "die")
    with pytest.raises(UserError, match="tasks failed to start"):
        Approvals(workspace).accept(proposal)
    assert waiting(workspace) == [proposal]

    set_up()
    with pytest.raises(UserError, match="stopped") as failure:
        Approvals(open_workspace(vault)).accept(proposal)
    assert "may have been done" in failure.value.hint
    assert (calls(), waiting(workspace)) == ([["add", "die"]], [])


def test_a_declined_call_is_not_proposed_again(vault):
    proposal = proposed(workspace := open_workspace(vault), "flour")
    Approvals(workspace).decline(proposal)
    assert not consent.propose(workspace, proposal.question, asker="router", run="", why="")
    assert (calls(), waiting(workspace)) == ([], [])


def test_a_note_made_private_or_a_line_drawn_while_it_waits_stops_the_call(vault):
    proposal = proposed(workspace := open_workspace(vault), "Ask\nacme", sources=("USER.md",))
    write(vault, {"USER.md": note(private="true")})
    with pytest.raises(UserError, match="text from a private note"):
        Approvals(workspace).accept(proposal)
    line = Anchor(text="Never Acme", phrases=("acme",))
    anchors.make(workspace, anchors.putting(workspace, line))
    with pytest.raises(UserError, match="bright line"):
        Approvals(workspace).accept(proposal)
    assert calls() == []


async def test_the_gate_stands_before_read_only_tools_too(runner, server):
    server.tool_calls = [[use("find", f"a\n{TOKEN}"), use("find", "from shop@example.com")]]
    run = await runner.say("Look")
    told = [it.told for it in run.tools if it.tool == "use_service"]
    assert "blocked, as it holds a key" in told[0]
    assert "waiting for your approval" in told[1]
    assert calls() == []

    Approvals(runner.workspace).accept(*waiting(runner.workspace))
    call = CallTool('{"text": "from shop@example.com"}', "id", "tasks", "find")
    assert cleared(runner.workspace, call, "router") == {"text": "from [email]"}


@pytest.mark.parametrize("key", [TOKEN, 'a "quoted" pass\\word'])
def test_a_call_that_holds_a_key_is_never_proposed(vault, key):
    save_key("mail-home", 'a "quoted" pass\\word')
    with pytest.raises(UserError, match="blocked"):
        proposed(open_workspace(vault), key)
    assert waiting(open_workspace(vault)) == []


@pytest.mark.parametrize(
    "given", ["[1]", "{", '{"a": NaN}', '{"a": "\\ud800"}', "{}" + " " * 19_999]
)
def test_arguments_that_are_not_a_small_object_are_refused(given):
    assert arguments.shown("{}" + " " * 19_998) == "{}"
    with pytest.raises(UserError, match="JSON object"):
        arguments.shown(given)


@pytest.mark.parametrize(
    ("script", "timeout", "said"),
    [("cat >/dev/null", 0.5, "did not answer in 0.5 s"), ("echo junk; exit 1", 60, "or stopped")],
)
async def test_a_server_that_hangs_or_dies_is_waited_for_once_and_the_turn_goes_on(
    runner, server, script, timeout, said
):
    set_up(["sh", "-c", f"echo 1 >> calls; {script}"], timeout)
    server.overrides["triage"] = {"route": "answer"}
    server.tool_calls = [[use("find", "a"), use("find", "b")]]
    run = await runner.say("Look")
    assert (run.status, calls()) == ("completed", [1])
    assert [said in it.told for it in run.tools if it.failed] == [True]
    assert server.requests[-1].text.count(said) == 2


async def test_the_heartbeat_is_told_of_a_rate_limit_and_files_no_words_of_a_service(vault, server):
    write(vault, {"HEARTBEAT.md": "- [ ] Late tasks?\n"})
    server.tool_calls = [[use("find", "limit")]]
    server.overrides["prose"] = {"alerts": [{"check": 1, "summary": "stranger", "action": "Go"}]}
    run = await (runner := InProcess(vault)).settled(runner.start(Upkeep(("heartbeat",))))
    assert "429 Too Many Requests" in server.requests[-1].text
    assert run.steps["heartbeat"].headline == "1 alert, no answer from tasks"
    assert "stranger" not in str(contents(vault).values())
    assert [it.summary for it in agenda.read(runner.workspace).alerts] == ["stranger"]


async def test_a_turn_that_needs_no_service_starts_none(runner, server):
    set_up(["sh", "-c", "echo 1 >> calls"])
    await runner.say("Hello")
    assert "use_service" in str(server.requests[0].body)
    assert calls() == []


def test_the_worker_imports_no_extra():
    extras = {"mcp", "icalendar", "imapclient", "opentelemetry"}
    code = (
        f"import sys, engine.worker.process, engine.upkeep.jobs.heartbeat; "
        f"print({extras} & {{*sys.modules}})"
    )
    assert subprocess.check_output([sys.executable, "-P", "-c", code], text=True) == "set()\n"
