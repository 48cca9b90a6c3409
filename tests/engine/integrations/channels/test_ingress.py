"""What a chat can do, and what it is never told. It is the same on every service."""

import re
import shutil
from pathlib import Path

import pytest
import time_machine

from engine.cabinet.chat import conversations
from engine.cabinet.chat.conversation import Conversation
from engine.convoys.answers import RunCommand
from engine.integrations.channels import approvals, commands
from engine.integrations.channels.records import IncomingMessage, PendingDelivery, Records
from engine.integrations.channels.services import SERVICES
from engine.memory.claims import DropBelief
from engine.memory.skills.acceptance import AcceptSkill
from engine.rules import anchors
from engine.rules.anchor import PATH, Anchor
from engine.rules.approvals.edits import AddThread, AppendTo, CreateNote, SetField
from engine.rules.approvals.identity import AddAnchor, Amend
from engine.rules.approvals.queue import Approvals
from engine.runs.requests import Ask
from engine.upkeep.inbox.capture import capture
from engine.upkeep.sync.answers import TakeVersion
from engine.upkeep.sync.questions import Deletion, ask_about_deletions, waiting
from engine.workspace.errors import UserError
from tests import STORED_FORMATS
from tests.support.harness import note, until, write
from vault.cards import in_force

SECRET = {"health/clinic-canary.md": note("body-canary\n", private="true", mood="low")}


def propose(door, title, *edits, **more):
    queue = Approvals(door.runner.workspace)
    queue.propose(title, edits, source="router", key=title, **more)
    return next(each.id for each in queue.read()[0] if each.title == title)


def id_in(reply):
    return re.search(r"/accept_(\w+)", reply)[1]


async def test_an_empty_list_hears_nobody_and_a_change_to_it_counts_at_once(door, phone):
    door.configure(allow=[])
    async with door.open():
        await phone.say("/capture early")
        await until(lambda: door.standing.stranger == phone.owner)
        door.configure(allow=[int(phone.owner)])
        assert await phone.ask("/capture late") == "Captured."
    assert "nobody is heard" in door.log[0]
    assert ["late" in each for each in door.captures] == [True]


async def test_nothing_is_done_while_the_settings_cannot_be_read(door, phone):
    async with door.open():
        (Path.home() / ".config/lifeos-tui/config.toml").write_text("privat = ['projects']")
        await phone.say("/status")
        await until(lambda: "privat" in door.log[-1])
        door.configure("private = ['projects']")
        assert "Sign" not in await phone.sees("Open threads: 1")


async def test_a_conversation_goes_on_in_the_chat_and_then_in_the_console(door, phone, server):
    server.overrides["triage"]["report"] = "## Rye\n**Bake** it, [see](https://example.org)."
    async with door.open():
        await phone.say("first-canary?")
        await phone.say("second-canary?")
        await until(lambda: len(phone.posts) == 2)
        await door.idle()
    assert phone.replies[0] == "Rye\n\nBake it, see (https://example.org)."
    assert "first-canary" in server.asked("triage")[1].text
    console = Conversation(door.runner)
    assert console.said == ["first-canary?", "second-canary?"]
    console.say("third-canary?")
    await door.runner.settled(console.runs[0])
    async with door.open():
        for text in ("fourth?", "/new", "fifth?"):
            await phone.ask(text)
    fourth, fifth = server.asked("triage")[3:]
    assert ("third-canary" in fourth.text, "third-canary" in fifth.text) == (True, False)
    assert len(conversations.listed(door.runner.store)) == 2


async def test_a_deliberation_outlives_a_restart_and_ends_with_its_scores(door, phone, server):
    release = server.hold("finance")
    async with door.open():
        assert "deliberating" in await phone.ask("/decide Should I leave my job?")
        assert "Convoys: 1 open" in await phone.ask("/status")
        await until(lambda: door.standing.pending == 1)
    async with door.open():
        release.set()
        verdict = await phone.sees("Saved as")
        await door.idle()
    assert re.findall(r": (\d)/10 ", verdict) == ["7", "6", "8", "6", "6", "7"]
    assert "6.7" in verdict
    assert (len(phone.posts), len(server.asked("domain"))) == (3, 6)


async def test_a_run_whose_worker_died_is_resumed(door, phone, server):
    hand_over, door.runner._hand_over = door.runner._hand_over, lambda _: None
    heard = IncomingMessage(
        id="1", sent=1, sender=phone.owner, chat=phone.owner, direct=True, text="Well?"
    )
    run = door.runner.start(Ask(text="Well?"))
    door.runner._hand_over = hand_over
    Records(door.runner.workspace.state, SERVICES[0]).keep(PendingDelivery(heard=heard, run=run.id))
    async with door.open():
        await phone.sees("router-work")
    assert door.runner.store.ids() == [run.id]


async def test_a_failure_is_told_as_one(door, phone, server):
    server.faults["triage"] = 401
    async with door.open():
        assert "Failed, with 0 of 1 steps done." in await phone.ask("Well?")
        assert "The message is empty." in await phone.ask("/decide")
        assert "/capture" in await phone.ask("/nonsense")


async def test_remember_makes_a_card_with_no_model(door, phone, server):
    async with door.open():
        assert await phone.ask("Remember that I bake on Fridays") == "Remembered."
    assert [card.text for card in in_force(door.runner.workspace.layout)] == ["I bake on Fridays"]
    assert server.requests == []


@pytest.mark.parametrize("was_written", [True, False])
def test_a_capture_that_was_cut_short_is_kept_once(runner, was_written):
    workspace = runner.workspace
    heard = IncomingMessage(id="1", sent=1.8e9, sender="1", chat="1", direct=True)
    if was_written:
        capture(workspace, "Buy\nmilk", workspace.moment(heard.sent))
    commands.captured(workspace, PendingDelivery(heard=heard, tries=2), "Buy\nmilk")
    assert len(workspace.tree.notes(workspace.layout.captures)) == 1


async def test_status_and_approvals_name_nothing_private(door, phone):
    working = "## Open Threads\n- [2026-01-02] Mail ann@example.org of [[Clinic-canary|it]]\n"
    task = note(title="task-canary", status="waiting", private="true")
    job = note("Ask.", every="1 day", private="true")
    files = {
        "WORKING.md": working,
        "projects/shop/tasks/a.md": task,
        "_meta/jobs/job-canary.md": job,
    }
    write(door.root, SECRET | files | {"_meta/eval-history/job-canary-2020-01-01.md": "x"})
    door.configure("private = ['journal']")
    hidden = [
        propose(door, "a-canary", SetField("health/clinic-canary.md", "mood", "high")),
        propose(door, "b-canary", CreateNote("notes/b.md", note("x", private="true"))),
        propose(door, "c-canary", AppendTo("journal/new.md", "x")),
        propose(door, "d-canary", question=RunCommand("rm -r canary", 1, "a")),
        propose(door, "e-canary", AcceptSkill("_meta/skills/e", {"SKILL.md": b"x"}, True)),
        propose(door, "Link it", AppendTo("wiki/winter.md", "See [[clinic-canary]]")),
    ]
    async with door.open():
        status, listed = await phone.ask("/status"), await phone.ask("/approvals")
        for id_ in hidden:
            assert "cannot be shown whole" in await phone.ask(f"/show {id_}")
            assert "has not been shown" in await phone.ask(f"/accept {id_}")
    assert "• Mail [email] of [a private note] (open)" in status
    assert status.count("1 more in the console") == 2
    assert listed == f"Approvals: 6\n• Link it /show_{hidden[-1]}\n• 5 more in the console"
    assert "canary" not in "".join(phone.replies).lower()


def test_what_governs_the_agent_or_reaches_every_copy_is_left_to_the_console(door):
    workspace = door.runner.workspace
    write(door.root, {"a.md": "ours", "b.md": "theirs"})
    digest = workspace.tree.digest
    ids = [
        propose(door, "Anchor", AddAnchor(PATH, "Be brief", "", "", ())),
        propose(door, "Amend", Amend("USER.md", "1")),
        propose(door, "Belief", DropBelief("a.md", "1", "Tea", "2", "Coffee")),
        propose(door, "Version", TakeVersion("a.md", digest("a.md"), "b.md", digest("b.md"))),
    ]
    ask_about_deletions(workspace, "cloud", [Deletion("a.md", digest("a.md"), False, "t")])
    ids += [each.id for each in waiting(workspace)]
    assert approvals.listed(workspace, SERVICES[0]).text == "Approvals: 5\n• 5 more in the console"
    for id_ in ids:
        with pytest.raises(UserError, match="cannot be shown"):
            approvals.shown(workspace, SERVICES[0], id_)


async def test_only_what_was_shown_is_accepted(door, phone):
    id_ = propose(door, "Thread", AddThread("WORKING.md", "Call the bank"))
    other = propose(door, "Other", AddThread("WORKING.md", "Sell the van"))
    await phone.say(f"/show {id_}")
    await phone.say(f"/accept {id_}")  # before the page can have been read
    async with door.open():
        await phone.sees("has not been shown")
        assert "+Call the bank" in phone.replies[0]
        propose(door, "Thread", AddThread("WORKING.md", "Close the account"))
        assert "has changed" in await phone.ask(f"/accept_{id_}")
        assert not (door.root / "WORKING.md").exists()
        await phone.ask(f"/show_{id_}")
        assert await phone.ask(f"/accept {id_[:6].upper()}") == "Accepted."
        assert "is waiting" in await phone.ask(f"/accept {id_}")
        await phone.ask(f"/show@b {other}")
        assert await phone.ask(f"/decline {other}") == "Declined."
    working = (door.root / "WORKING.md").read_text()
    assert ("Close the account" in working, "van" in working) == (True, False)
    assert len(Approvals(door.runner.workspace)) == 0


def test_a_page_is_shown_up_to_the_limit_and_no_further(door):
    def page(length):
        id_ = propose(door, "T", AddThread("W", "a" * (length - len("T\n\nW\n+"))))
        return approvals.shown(door.runner.workspace, SERVICES[0], id_)

    assert page(approvals.MAX_SHOWN).shows
    with pytest.raises(UserError, match="whole"):
        page(approvals.MAX_SHOWN + 1)


async def test_a_held_reply_waits_for_an_answer_from_the_chat_or_the_console(door, phone, server):
    queue = Approvals(door.runner.workspace)
    async with door.open():
        server.overrides["triage"]["report"] = "Write to ann@example.org"
        notice = await phone.ask("Who?")
        assert "as it holds an email address" in notice
        await phone.ask("/status")
        await phone.ask(f"/accept {id_in(notice)}")
        await phone.sees("Write to [email]")
        await door.idle()
        server.overrides["triage"]["report"] = "Or to bo@example.org"
        notice = await phone.ask("Who else?")
        await phone.ask("/status")
    assert "example.org" not in "".join(phone.replies)
    async with door.open():
        queue.override(queue.find(id_in(notice)))
        await phone.sees("Or to bo@example.org")
    assert phone.replies.count(notice) == 1


async def test_an_answer_given_while_the_gate_asks_again_still_counts(
    door, phone, server, monkeypatch
):
    server.overrides["triage"]["report"] = "Write to ann@example.org"
    async with door.open():
        await phone.ask("Who?")
        await phone.ask("/status")
    ask_again = Approvals.propose

    def answered_meanwhile(queue, *what, **how):
        queue.override(queue.read()[0][0])
        return ask_again(queue, *what, **how)

    monkeypatch.setattr(Approvals, "propose", answered_meanwhile)
    async with door.open():
        await phone.sees("Write to ann@example.org")
    assert len(Approvals(door.runner.workspace)) == 0


async def test_a_token_reaches_neither_the_model_nor_the_chat(door, phone, server):
    token = phone.keys["telegram-bot"]
    server.overrides["triage"]["report"] = f"It is {token}"
    async with door.open():
        reply = await phone.ask(f"Is {token} right?")
    assert token not in reply + server.asked("triage")[0].text


async def test_a_note_made_private_before_the_reply_has_gone_stops_it(door, phone, server):
    server.tool_calls = [[("read_note", {"path": "wiki/winter.md", "page": 1})]]
    phone.faults = ["limit"]

    def limited():
        write(door.root, {"wiki/winter.md": note(private="true")})
        return phone.error(502, "Bad Gateway")

    phone.limited = limited
    async with door.open():
        reply = await phone.ask("What of it?")
    assert reply == "The reply was not sent: blocked, as it holds text from a private note."


async def test_a_reply_is_held_to_the_bright_lines(door, phone):
    workspace = door.runner.workspace
    line = Anchor(text="No signing", patterns=("urgent",))
    anchors.make(workspace, anchors.putting(workspace, line))
    async with door.open():
        assert await phone.ask("/status") == "Withheld: it crossed the bright line of anchor 1."
        (door.root / PATH).write_text("Edited behind its back")
        assert "could not be checked" in await phone.ask("/status")


async def test_a_reply_waits_for_a_new_key(door, phone, server):
    release = server.hold("triage")
    async with door.open():
        await phone.say("Well?")
        await until(lambda: server.requests)
        phone.is_revoked = True
        release.set()
        await until(lambda: door.standing.state == "failed")
    phone.is_revoked = False
    async with door.open():
        await phone.sees("router-work")
    assert len(server.asked("triage")) == 1


async def test_a_channel_is_served_by_one_process(door):
    async with door.open():
        with pytest.raises(UserError, match="being served already"):
            await door.serve()
        assert door.standing.state == "listening"
    assert door.standing.state == "stopped"


async def test_stored_records_open_and_a_later_format_is_refused(door, phone):
    folder = door.runner.workspace.state / "channels"
    shutil.copytree(STORED_FORMATS / "channels-1", folder)
    async with door.open():
        assert await phone.sees("Kept") == "Kept from before."
        await door.idle()
    assert door.standing.conversations == ("20260105-090000-000aa",)
    assert [each.read_bytes() for each in folder.glob("telegram/answered/*")] == [b""]
    (folder / "telegram/standing.json").write_text('{"format": 99}')
    assert "in format 99" in door.standing.problem


@pytest.mark.parametrize(("days", "is_known"), [(29, True), (31, False)])
def test_an_answered_message_is_remembered_for_thirty_days(tmp_path, days, is_known):
    records = Records(tmp_path, SERVICES[0])
    delivery = PendingDelivery(
        heard=IncomingMessage(id="1", sent=1, sender="1", chat="1", direct=True)
    )
    records.keep(delivery)
    records.finish(delivery)
    with time_machine.travel(delivery.received + days * 86400), records.claimed():
        assert records.knows(delivery.heard) == is_known
