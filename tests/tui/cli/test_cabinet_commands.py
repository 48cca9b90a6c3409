import json

import pytest

from tests.support.harness import cli, json_lines

pytestmark = pytest.mark.slow


@pytest.fixture
def run(vault, server):
    return lambda *words: cli("--vault", vault, "--model", "openai:test-model", *words)


def test_a_decision_is_estimated_questioned_changed_inspected_and_replayed(run, server):
    assert json.loads(run("decide", "Leave?", "--estimate", "--json").stdout)["calls"] == [12, 35]
    assert run("what-if", "No rent").returncode == 1
    assert not server.requests

    assert run("models", "set", "finance", "anthropic:money").returncode == 0
    decided = json_lines(run("decide", "Should I leave my job?", "--json"))[-1]["run_id"]
    (exchange,) = json.loads(run("runs", "inspect", decided, "finance", "--json").stdout)
    assert exchange["sent"]["request"] == server.asked("finance")[0].body
    assert exchange["sent"]["model"] == "anthropic:money"

    server.scores["finance"] = 3
    assert "| CFO | 6 | 3 (-3) | finance-mover |" in run("what-if", "No savings").stdout
    asked = len(server.requests)
    assert "6.7 / 10" in run("runs", "replay", decided, "--speed", "1000").stdout
    assert len(server.requests) == asked


def test_a_conversation_goes_on_and_its_proposal_is_accepted(run, server, vault):
    server.overrides["triage"] = {"route": "answer"}
    server.tool_calls = [[("propose_task", {"title": "Call the bank", "due": ""})]]
    assert "Waiting for your approval" in run("ask", "First topic").stderr
    run("ask", "And then?", "--conversation", "last")
    assert "First topic" in server.requests[-1].text
    assert json.loads(run("conversations", "list", "--json").stdout)[0]["messages"] == 2

    (proposal,) = json.loads(run("approvals", "list", "--json").stdout)
    assert run("approvals", "accept", proposal["id"]).returncode == 0
    assert (vault / "_meta/tasks/call-the-bank.md").exists()
    assert run("approvals", "accept", proposal["id"]).returncode == 2
