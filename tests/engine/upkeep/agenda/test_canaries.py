"""No private note and no secret reaches an MCP server or a collector, by any byte sent to them."""

import json
import shlex
from pathlib import Path

import pytest

from engine.rules.approvals.queue import Approvals
from engine.upkeep.kinds import Upkeep
from engine.worker import tracing
from engine.workspace.errors import UserError
from engine.workspace.settings import save_key
from tests.engine.upkeep.agenda.servers import PASSWORD, exported
from tests.engine.upkeep.agenda.test_services import SERVER, use, waiting
from tests.support.harness import KEY, InProcess, configure, note, write

HIDDEN = ("flagged-canary", "globbed-canary", "pass-canary", KEY)


@pytest.fixture
def runner(vault, server, web):
    server.overrides["triage"] = {"route": "answer"}
    save_key("mail-home", PASSWORD)
    tapped = ["sh", "-c", f"env >> received; tee -a received | {shlex.join(SERVER)}"]
    configure(
        f'private = ["diary"]\n[tracing]\nendpoint = "{web.url}"\ntext = true\n'
        f"[services.tasks]\ncommand = {json.dumps(tapped)}\ntimeout = 60\n"
        'read_only = ["find"]\nenv = {CALLS = "calls"}\n'
    )
    files = {
        "_meta/inbox/a.md": note("flour flagged-canary", title="flagged-canary", private="true"),
        "diary/globbed-canary.md": "flour globbed-canary",
        "wiki/flour.md": f"flour open-canary {PASSWORD} {KEY}",
    }
    write(vault, files)
    return InProcess(vault)


def received():
    return (Path.home() / "received").read_text()


def traced(web):
    return b"".join(body for *_, body in web.requests).decode(errors="replace")


@pytest.mark.slow
async def test_a_model_that_repeats_all_it_knows_gives_nothing_hidden_away(runner, server, web):
    server.tool_calls = [
        [("search_notes", {"query": "flour"}), ("read_note", {"path": "_meta/inbox/a.md"})]
    ]
    await runner.say("What of the flour?")
    known = "\n".join(it["content"] or "" for it in server.requests[-1].body["messages"][1:])

    server.tool_calls = [[use("find", known), use("find", PASSWORD), use("add", KEY)]]
    server.overrides["triage"] |= {"report": f"{known} {PASSWORD}"}
    await runner.say(f"Look it up with {PASSWORD}")
    await runner.settled(runner.start(Upkeep(("daily-briefing",))))
    await exported()
    assert (len(web.requests), waiting(runner.workspace)) == (3, [])
    for sent in (received(), traced(web)):
        assert "open-canary" in sent
        assert [word for word in HIDDEN if word in sent] == []


@pytest.mark.slow
async def test_a_note_that_no_tool_fetched_still_stops_them_once_it_is_private(
    runner, server, web, vault
):
    server.tool_calls = [[use("add", "owner-canary")]]
    server.overrides["triage"] |= {"report": "You are owner-canary"}
    run = await runner.say("Hi")
    await exported()
    assert "owner-canary" in server.requests[0].text
    assert not any(used.paths for used in run.tools)
    assert "owner-canary" in traced(web)

    write(vault, {"USER.md": note("owner-canary", private="true")})
    web.requests.clear()
    assert tracing.trace(runner.workspace, run.id)
    with pytest.raises(UserError, match="private note"):
        Approvals(runner.workspace).accept(*waiting(runner.workspace))
    assert "owner-canary" not in received() + traced(web)
