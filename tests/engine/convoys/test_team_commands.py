import json

import pytest
from click.testing import CliRunner

from engine.convoys.location import ConvoyLocation
from tests.support.convoying import drain
from tui.cli import lifeos


@pytest.fixture
def typed(cast, vault, monkeypatch):
    """What a command prints. It runs in this process, to which the personas' runs are confined."""
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*words):
        line = ["--vault", str(vault), "--model", "openai:test-model", *map(str, words)]
        done = CliRunner().invoke(lifeos, line, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout) if "--json" in words else done.stdout

    return run


def test_mail_is_sent_claimed_and_acked(typed):
    typed("mailbox", "send", "--to", "scout, cook", "--body", "[b]Go[/b]", "--type", "command")
    (mail,) = typed("mailbox", "claim", "scout", "--json")
    assert "[b]Go[/b]" in typed("mailbox", "show", mail["id"])
    claim = ("--agent", "scout", "--claim-token", mail["claim_token"])
    assert typed("mailbox", "ack", mail["id"], *claim) == "acked\n"
    assert typed("mailbox", "inbox", "scout", "--json") == []
    assert "user > cook" in typed("mailbox", "inbox", "cook")


def test_a_team_is_made_given_work_and_closed(typed, server):
    server.overrides["persona:night-owl"] = {"stuck": False}
    typed("personas", "add", "Night Owl", "Works late.")
    typed("team", "create", "Nights", "--members", "@night-owl")
    typed("team", "note", 1, "hours", "Ten to six")
    assert typed("team", "assign", 1, "Plan the shifts") == "task-1\n"
    assert typed("team", "tick", 1, "--json")["move"] == "assign"
    assert "night-owl finished task-1." in typed("team", "run", 1)
    assert "Ten to six" in typed("team", "status", 1)
    assert "night-owl-work" in typed("mailbox", "inbox", "--json")[0]["body"]
    assert typed("team", "shutdown", 1, "--json")["status"] == "closed"


@pytest.mark.slow
def test_the_room_answers_and_a_debate_gives_its_votes(typed, cast, server, monkeypatch):
    assert "lawyer-work" in typed("room", "@lawyer Hello")
    assert [it["by"] for it in typed("room", "--json")["said"]] == ["", "lawyer"]
    assert typed("conversations", "list", "--json") == []

    ballot = {"vote": "for", "confidence": 1, "rationale": "Trade", "blocking_issue": ""}
    for role in ("execution", "persona:cfo", "persona:lawyer"):
        server.overrides[role] = ballot | {"headline": "My view"}
    monkeypatch.setattr(ConvoyLocation, "summon", lambda _: drain(cast))
    held = typed("personas", "debate", "Open?", "--with", "cfo,lawyer", "--rounds", 0, "--json")
    assert held["verdict"] == "Carried: 2 for, 0 against, 0 abstaining."
    assert held["votes"]["cfo"] == ballot
