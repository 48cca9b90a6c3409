"""Nothing private reaches a chat service, even from a model that repeats all it is told."""

import json
import re

import pytest

from engine.rules.approvals.edits import AddThread, AppendTo, CreateNote, ReplaceNote, SetField
from engine.rules.approvals.queue import Approvals
from tests.engine.integrations.channels.services import Discord, Slack, Telegram, WhatsApp
from tests.support.harness import note, until, write

TOKEN = "ghp_" + "a1B2" * 9
SETTINGS = """
private = ["journal"]
locality = "work"
[localities.work]
[localities.home]
notes = ["projects/house"]
"""
# Each word that begins with hush- must stay here, and each that begins with open- may go.
NOTES = {
    "wiki/oven.md": f"The bakery oven lease: open-oven. Its key is {TOKEN}.\n",
    "wiki/clinic.md": note("The bakery oven lease: hush-flag", title="hush-title", private="true"),
    "journal/monday.md": "The bakery oven lease: hush-glob\n",
    "projects/house/tasks/roof.md": note(
        "The bakery oven: hush-home", title="hush-task", status="waiting"
    ),
    "projects/shop/tasks/loan.md": note(title="hush-loan", status="waiting", private="true"),
    "projects/shop/research/quote.md": f"The bakery oven lease: open-quote, {TOKEN}\n",
    "projects/shop/research/debt.md": note("The bakery oven lease: hush-debt", private="true"),
    "USER.md": note("hush-owner", private="true"),
    "WORKING.md": f"## Open Threads\n- [2026-01-02] Rotate {TOKEN} open-thread\n",
}
HIDDEN = ("wiki/clinic.md", "journal/monday.md", "projects/house/tasks/roof.md")


def parrot(field):
    def answer(request):
        words = re.findall(r"(?:hush-|open-|ghp_)\w+|\w+-canary", request.text)
        return {field: " ".join(dict.fromkeys(words)) or "nothing"}

    return answer


def leaks(phone):
    """In any field of any try, whatever the service's escapes."""
    sent = json.dumps(phone.tries).replace("\\", "")
    return re.findall(r"hush-\w+", sent) + [
        it for it in (TOKEN, *phone.keys.values()) if it in sent
    ]


@pytest.fixture
def door(door, server):
    write(door.root, NOTES)
    door.configure(SETTINGS)
    server.answers |= {"triage": parrot("report"), "domain": parrot("headline")}
    return door


@pytest.mark.parametrize(
    "phone", [Telegram, Slack, Discord, WhatsApp], indirect=True, ids=lambda it: it.name
)
async def test_answers_status_and_approvals_hold_nothing_private(door, phone, server):
    queue, digest = Approvals(door.runner.workspace), door.runner.workspace.tree.digest
    for title, edit in {
        **{f"hush-edit {path}": SetField(path, "mood", "low") for path in HIDDEN},
        "hush-draft": CreateNote("notes/a.md", note("hush-draft", private="true")),
        "hush-log": AppendTo("notes/b.md", "hush-line", note(private="true")),
        "Remove it": ReplaceNote("wiki/oven.md", None, digest("wiki/oven.md")),
        f"Use {TOKEN}": AddThread("WORKING.md", TOKEN),
        "Call": AddThread("WORKING.md", "open-call"),
    }.items():
        queue.propose(title, [edit], source="router")
    server.tool_calls = [[("read_note", {"path": path, "page": 1}) for path in HIDDEN]]
    async with door.open():
        answer = await phone.ask(f"What of the bakery oven lease, {' '.join(phone.keys.values())}?")
        status, listed = await phone.ask("!status"), await phone.ask("!approvals")
        pages = [await phone.ask(f"!show {each.id}") for each in queue.read()[0]]
    assert leaks(phone) == []
    assert ("open-oven" in answer, "open-thread" in status, "Call" in listed) == (True,) * 3
    assert ["cannot be shown" not in page for page in pages] == [False] * 7 + [True]


async def test_scores_hold_nothing_private(door, phone):
    async with door.open():
        await phone.say("/decide Should I sign the bakery oven lease?")
        verdict = await phone.sees("Saved as")
    assert leaks(phone) == []
    assert len(re.findall(r"\d/10 .*open-quote", verdict)) == 6


async def test_a_secret_in_a_score_stops_the_verdict(door, phone, server):
    server.answers["domain"] = lambda _: {"headline": f"Use {TOKEN}"}
    async with door.open():
        await phone.say("/decide Should I sign?")
        await until(lambda: len(phone.posts) == 2)
    assert leaks(phone) == []
    assert "blocked" in phone.replies[1]


async def test_a_note_too_large_to_judge_is_taken_for_private(door, phone, monkeypatch):
    workspace = door.runner.workspace
    write(door.root, {"wiki/long.md": note("hush-long " * 200, private="true")})
    monkeypatch.setattr("vault.tree.MAX_NOTE_BYTES", 1000)
    edit = ReplaceNote("wiki/long.md", None, workspace.tree.digest("wiki/long.md"))
    Approvals(workspace).propose("hush-title", [edit], source="router")
    async with door.open():
        assert await phone.ask("/approvals") == "Approvals: 1\n• 1 more in the console"


@pytest.mark.parametrize("path", ["USER.md", "wiki/oven.md"], ids=["memory", "an earlier turn"])
async def test_a_held_reply_stays_once_a_note_behind_it_is_private(door, phone, server, path):
    write(door.root, {"USER.md": "open-owner\n"})
    queue = Approvals(door.runner.workspace)
    async with door.open():
        await phone.ask("What of the bakery oven lease?")
        server.answers["triage"] = lambda _: {"report": "hush-late, says ann@example.org"}
        await phone.ask("Thanks")
        write(door.root, {path: note("hush-late", private="true")})
        queue.override(queue.read()[0][0])
        await until(lambda: len(phone.posts) == 3)
    assert leaks(phone) == []
    assert "text from a private note" in phone.replies[2]
