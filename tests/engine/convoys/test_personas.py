import shutil
from pathlib import Path

import pytest

from engine.cabinet.runner import Runner
from engine.convoys.agents.personas import personas
from engine.convoys.mail import Mail
from engine.convoys.mailbox import Mailbox
from engine.convoys.ready_plans import start_debate
from engine.convoys.room import Seats, say
from engine.workspace.errors import UserError
from tests import STORED_FORMATS
from tests.support.convoying import drain, statuses
from tests.support.harness import note, write

FORMAT_1 = STORED_FORMATS / "teams-1"
EVERYONE = ["cfo", "head-baker", "lawyer"]


def vote(choice, confidence):
    ballot = {"vote": choice, "confidence": confidence, "rationale": f"Because | {choice}"}
    return ballot | {"blocking_issue": "", "headline": "My view"}


def answering(store, text):
    """Those who spoke, once they have."""
    run = say(store, runner := Runner(store.workspace), text)
    list(runner.store.follower(run.id).until_it_stops())
    return [id_[1:] for id_, it in run.steps.items() if id_[0] == "@" and it.status == "done"]


@pytest.mark.slow
def test_each_persona_debates_from_its_own_mind_and_code_counts_the_votes(cast, server, vault):
    server.overrides["execution"] = {"headline": "Clerk", "report": "Carried by all."}
    server.overrides["persona:cfo"] = vote("against", 0.9)
    server.overrides["persona:head-baker"] = vote("for", 0.6)
    server.overrides["persona:lawyer"] = vote("perhaps", 1)
    id_ = start_debate(cast, "Open on Sundays?", EVERYONE, rounds=1)
    drain(cast)

    assert cast.read(id_).status == "completed"
    saved = (vault / cast.read(id_).tasks["outcome"].path).read_text()
    assert "**Undecided: 1 for, 1 against, 1 abstaining.**" in saved
    assert "| cfo | against | 90% | Because \\| against |" in saved
    proposal, talk, _ = cfo = server.asked("persona:cfo")
    assert {it.body["model"] for it in cfo} == {"thrifty"}
    assert all("cfo-soul" in it.text and "cfo-memory" in it.text for it in cfo)
    assert "head-baker-work" not in proposal.text
    assert "head-baker-work" in talk.text
    others = " ".join(it.text for it in server.requests if it.role != "persona:cfo")
    assert "cfo-soul" not in others
    assert "cfo-memory" not in others


def test_a_persona_that_cannot_be_reached_fails_the_debate(cast, server, vault):
    server.overrides["execution"] = server.overrides["persona:lawyer"] = vote("for", 1)
    server.faults["persona:cfo"] = 401
    id_ = start_debate(cast, "Open on Sundays?", ["cfo", "lawyer"], rounds=0)
    drain(cast)
    assert (cast.read(id_).status, statuses(cast, id_)["outcome"]) == ("failed", "cancelled")
    assert not list(vault.glob("_meta/notes/*"))


def test_the_room_gives_the_floor_by_name_then_pin_then_last_name_then_router(cast, server):
    server.overrides["router"] = {"speaker": "Lawyer", "interjectors": ["nobody", "cfo"]}
    assert answering(cast, "Is it wise?") == ["lawyer", "cfo"]
    assert "lawyer-work" in server.asked("persona:cfo")[0].text
    assert answering(cast, "@head-baker请问, mail me@cfo.example") == ["head-baker"]
    assert answering(cast, "And then?") == ["head-baker"]
    say(cast, None, "/pin CFO")
    assert answering(cast, "And now?") == ["cfo"]
    say(cast, None, "/remove lawyer")
    assert answering(cast, "/all Well?") == ["cfo", "head-baker"]
    assert len(server.asked("router")) == 1
    with pytest.raises(UserError, match="@lawyer is not in the room"):
        answering(cast, "@lawyer Hello")


def test_a_persona_alone_remembers_and_reads_its_mail_once(cast, server, vault):
    mailbox = Mailbox(cast.database, cast.workspace)
    mailbox.send(Mail(sender="user", body="mail-canary"), ["lawyer"])
    server.overrides["persona:lawyer"] = {"remember": "The lease ends in May"}
    answering(cast, "@lawyer Hello")
    server.overrides["persona:lawyer"] = {}
    assert say(cast, None, "/end") == "Saved as _meta/notes/room-lawyer-hello.md"
    answering(cast, "@all Hello again")
    first, second = server.asked("persona:lawyer")
    assert ("mail-canary" in first.text, "mail-canary" in second.text) == (True, False)
    assert "ends in May" in second.text
    assert "ends in May" not in server.asked("persona:cfo")[0].text


def test_a_personas_tools_do_not_reach_into_anothers_folder(cast, server, vault):
    write(vault, {"_meta/agents/lawyer/SOUL.md": note("x", tools="[read_note, search_notes]")})
    paths = ("_meta/agents/cfo/MEMORY.md", "_meta/agents/lawyer/../cfo/SOUL.md", "USER.md")
    calls = [("read_note", {"path": path}) for path in paths]
    server.tool_calls = [[*calls, ("search_notes", {"query": "cfo"})]]
    assert answering(cast, "@lawyer Look around") == ["lawyer"]
    given = server.requests[-1].text
    assert "owner-canary" in given
    assert "cfo-memory" not in given
    assert "cfo-soul" not in given


def test_a_private_or_broken_persona_is_never_sent(cast, server, vault):
    souls = {"cfo": note("x", private="true"), "lawyer": "---\nmodel: [local:a\n---\nx"}
    write(vault, {f"_meta/agents/{id_}/SOUL.md": text for id_, text in souls.items()})
    for id_ in souls:
        with pytest.raises(UserError, match=f"agents/{id_}/SOUL.md"):
            start_debate(cast, "Well?", [id_, "head-baker"])
    assert (cast.listed(), server.requests) == ([], [])


def test_an_identity_saved_on_windows_reads_the_same(cast, vault):
    saved = "\ufeff---\r\nName: Chef\r\nmodel: local:a\r\ntools: read_note\r\n---\r\nCooks.\r\n"
    write(vault, {"_meta/agents/chef/SOUL.md": saved})
    chef = personas(cast.workspace)["chef"]
    assert (chef.name, chef.models, chef.about) == ("Chef", ("local:a",), "Cooks.")


def test_a_released_room_is_read_and_a_newer_one_refused(cast):
    cast.workspace.state.mkdir(parents=True, exist_ok=True)
    file = Path(shutil.copy(FORMAT_1 / "room.json", cast.workspace.state))
    assert Seats(cast.workspace).standing == "In the room: @cfo (pinned), @head-baker."
    file.write_text('{"format": 2}')
    with pytest.raises(UserError, match="format 2"):
        Seats(cast.workspace).turns()
