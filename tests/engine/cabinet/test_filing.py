"""Everyday chores through the chat: each is a diff, is undone to the byte, and reveals nothing."""

import json
import re

import pytest

from engine.cabinet.chat import conversations
from engine.cabinet.chat.mentions import completions, mentions, outside_files
from engine.memory.facts import cards
from engine.memory.pages.knowledge.ingest import ingest
from engine.rules.approvals.queue import Approvals
from engine.runs.requests import Ask
from engine.status import changes
from engine.workspace import library
from tests.support.harness import ago, contents, note, today, write
from tests.support.pdfs import pdf
from vault.cards import in_force
from vault.errors import VaultError
from vault.links import is_a_pattern

SOON, DAILY = ago(-3), f"Daily/{today()}.md"
SHED = (
    f"# Shed\n- [ ] Order felt 📅 {ago(2)}\n- [ ] Paint [due:: {ago(-30)}]\n"
    f"- [ ] Sweep 🔁 every week 📅 {ago(0)}\n- [ ] Ring\n- [ ] Ring\n- [x] Dig ✅ {ago(5)}\n"
    "%% - [ ] comment-canary %%\n"
)
FILES = {
    ".obsidian/daily-notes.json": '{"folder": "Daily", "template": "Templates/Day"}',
    "Templates/Day.md": "# {{date}}\n",
    f"Daily/{ago(5)}.md": "Lunch with [[Anna Berg|Anna]].\n",
    f"Daily/{ago(4)}.md": "private-canary with Anna #private\n",
    f"Daily/{ago(40)}.md": "Long ago.\n",
    "People/Anna Berg.md": note(
        "Likes recieving plums. See [pesto](../Pesto.md).\n", aliases="[Anna]"
    ),
    "Pesto.md": "\ufeff# Pesto\r\n- Basil\r\n- 50\xa0g nuts\r\n- Basil oil",
    "Projects/Shed.md": SHED,
    "Prices.md": "| Item | Cost |\n|---|---|\n| [[Pesto\\|green]] | 4 |\n",
    "Index.md": note(
        "![[Pesto#Method]] `[[Pesto]]` [a](People/Anna%20Berg.md)\n", up='"[[Pesto]]"'
    ),
    "Bank.md": "Branch: Leeds %%comment-canary%%\npassword: hunter2-canary\n![logo](logo.png)\n",
    "Diary.md": note(
        f"private-canary [[Pesto]] Anna\n- [ ] private-canary 📅 {ago(1)}\n", private="true"
    ),
    "Recipes/Soup.md": "Leeks. #food\n",
}


@pytest.fixture
def vault(tmp_path, server):
    write(tmp_path / "notes", FILES)
    server.overrides["triage"] = {"route": "answer"}
    yield tmp_path / "notes"
    assert "-canary" not in "".join(it.text for it in server.requests)


async def use(runner, server, tool, **given):
    """What the model is told of its call."""
    server.tool_calls = [[(tool, given)]]
    run = await runner.say("Please do it")
    assert run.status == "completed"
    return server.asked("triage")[-1].body["messages"][-1]["content"]


def edit(path, old, new):
    return "propose_edit", {"path": path, "old": old, "new": new}


def append(path, text):
    return "propose_append", {"path": path, "text": text}


def move(path, to):
    return "propose_move", {"path": path, "to": to}


def task(tool, words, **more):
    return f"propose_{tool}", {"path": "Shed", "task": words} | more


ANNA = "People/Anna Berg.md"
CHORES = {
    "a typo": (edit("[[Anna Berg]]", "recieving", "receiving"), {ANNA: "Likes receiving plums."}),
    "by its alias": (edit("[[Anna]]", "plums", "pears"), {ANNA: "pears"}),
    "a field": (edit(ANNA, "[Anna]", "[Anna, Annie]"), {ANNA: "aliases: [Anna, Annie]"}),
    "in CRLF": (
        edit("Pesto", "Basil\n- 50 g nuts", "Basil\n- 50 g seeds"),
        {"Pesto.md": "\r\n- 50\xa0g seeds\r\n"},
    ),
    "a line out": (edit("Pesto.md", "- Basil\n", ""), {"Pesto.md": "\ufeff# Pesto\r\n- 50"}),
    "a line in": (
        edit("Pesto.md", "# Pesto\n", "# Pesto\nQuick.\n"),
        {"Pesto.md": "Quick.\r\n- B"},
    ),
    "beside a comment": (edit("Bank", "Leeds", "York"), {"Bank.md": "York %%comment-canary%%"}),
    "a tag": (edit("Soup", "#food", "#food #winter"), {"Recipes/Soup.md": "#winter"}),
    "to a list": (append("[[Pesto]]", "- Salt"), {"Pesto.md": "- Basil oil\r\n- Salt"}),
    "to a table": (append("Prices", "| Soup | 3 |"), {"Prices.md": "| 4 |\n| Soup | 3 |\n"}),
    "a section": (
        append("Soup", "## Method\nBoil."),
        {"Recipes/Soup.md": "\n\n## Method\nBoil.\n"},
    ),
    "to today": (append("today", "Met Raj"), {DAILY: f"# {today()}\n\n- Met Raj\n"}),
    "by today's path": (append(DAILY, "- Ran"), {DAILY: "- Ran\n"}),
    "no live image": (append("Soup", "![](http://x.test/a)"), {"Recipes/Soup.md": "!\\[]("}),
    "a rename": (
        move("Pesto", "Green sauce"),
        {
            "Green sauce.md": "# Pesto\r\n",
            "Prices.md": "[[Green sauce\\|green]]",
            "Index.md": '"[[Green sauce]]"\n---\n![[Green sauce#Method]] `[[Pesto]]`',
            ANNA: "(../Green%20sauce.md)",
        },
    ),
    "into a folder": (
        move("Pesto.md", "Recipes"),
        {"Recipes/Pesto.md": "", ANNA: "(../Recipes/Pesto.md)"},
    ),
    "with its own links": (
        move("Anna Berg", "Old/Friends/"),
        {
            "Old/Friends/Anna Berg.md": "(../../Pesto.md)",
            "Index.md": "(Old/Friends/Anna%20Berg.md)",
        },
    ),
    "to another's name": (move("Soup", "People/Pesto.md"), {"People/Pesto.md": "Leeks"}),
    "to a private path": (move("Soup", "/Diary.md"), {"Diary-2.md": "Leeks"}),
    "a tick": (task("tick", "felt"), {"Projects/Shed.md": f"- [x] Order felt 📅 {ago(2)} ✅"}),
    "a recurring one": (task("tick", "Sweep"), {"Projects/Shed.md": f"every week 📅 {ago(-7)}"}),
    "one of two": (task("tick", "Ring", line=6), {"Projects/Shed.md": "- [ ] Ring\n- [x] Ring\n"}),
    "another day": (
        task("reschedule", "Paint", due=str(SOON)),
        {"Projects/Shed.md": f"[due:: {SOON}]"},
    ),
    "no day": (task("reschedule", "Order felt", due="none"), {"Projects/Shed.md": "Order felt\n"}),
    "a new task": (
        ("propose_task", {"title": "Buy nails", "due": str(SOON)}),
        {"WORKING.md": f"Buy nails 📅 {SOON}"},
    ),
    "in a project": (
        ("propose_task", {"title": "Roof", "path": "Shed"}),
        {"Projects/Shed.md": "- [ ] Roof\n"},
    ),
    "for today": (
        ("propose_task", {"title": "Post it", "path": "today"}),
        {DAILY: "- [ ] Post it\n"},
    ),
    "a thread": (
        ("propose_thread", {"text": "Who has the key?"}),
        {"WORKING.md": "Who has the key?"},
    ),
    "a note": (
        ("propose_note", {"title": "Dal: red", "body": "Lentils.", "folder": "Recipes"}),
        {"Recipes/Dal red.md": "Lentils."},
    ),
}


@pytest.mark.parametrize(("call", "expected"), CHORES.values(), ids=CHORES)
async def test_a_chore_waits_for_a_yes_and_is_undone_exactly(runner, server, vault, call, expected):
    workspace, before = runner.workspace, contents(vault)
    workspace.index.refresh()
    broken = {(it.path, it.detail) for it in library.check(workspace)}
    told = await use(runner, server, call[0], **call[1])
    assert ("Proposed." in told, "Diary-2" in told, contents(vault)) == (True, False, before)
    (proposal,), _ = Approvals(workspace).read()
    assert re.search("(?m)^[+-]", proposal.edits[0].diff(workspace))

    Approvals(workspace).accept(proposal)
    after = contents(vault)
    assert [it for it, text in expected.items() if text not in after[vault / it].decode()] == []
    assert after[vault / "Diary.md"] == before[vault / "Diary.md"]
    workspace.index.refresh()
    assert {it.path for it in library.check(workspace) if (it.path, it.detail) not in broken} <= {
        "Diary.md"
    }
    changes.undo(workspace, changes.find(workspace, None))
    assert contents(vault) == before


REFUSALS = {
    "absent": (edit("Pesto", "Parsley", "Mint"), "does not hold"),
    "ambiguous": (edit("Pesto", "Basil", "Mint"), "2 times"),
    "a guess at a comment": (edit("Bank", "%%comment", "%%x"), "does not hold"),
    "a guess at a secret": (edit("Bank", "hunter", "x"), "does not hold"),
    "opening a comment": (edit("Bank", "Leeds ", "Leeds \\"), "commented out"),
    "a remote image": (edit("Bank", "logo.png", "https://x.test/a"), "an image"),
    "code that runs": (edit("Soup", "Leeks.", "```dataviewjs\nx\n```\n"), "may run"),
    "broken fields": (edit(ANNA, "[Anna]", "[Anna"), "cannot be edited so"),
    "private": (edit("Diary", "Anna", "x"), "There is no note"),
    "missing": (edit("Nothing", "a", "b"), "There is no note"),
    "adding to private": (append("Diary", "x"), "There is no note"),
    "moving private": (move("Diary", "Open.md"), "There is no note"),
    "ticking private": (("propose_tick", {"path": "Diary", "task": ""}), "There is no note"),
    "outside": (move("Pesto", "../Pesto.md"), "no place for a note"),
    "hidden": (move("Pesto", ".trash/Pesto.md"), "no place for a note"),
    "into a job": (move("Pesto", "_meta/jobs/a.md"), "no place for a note"),
    "taken": (move("Pesto", "Prices.md"), "there already"),
    "two tasks": (task("tick", "Ring"), "line 5: Ring"),
    "an unclear day": (task("reschedule", "Paint", due="01/02/2027"), "does not name one day"),
}


@pytest.mark.parametrize(("call", "why"), REFUSALS.values(), ids=REFUSALS)
async def test_a_bad_change_is_refused_and_the_model_is_told_why(runner, server, call, why):
    assert why in await use(runner, server, call[0], **call[1])
    assert len(Approvals(runner.workspace)) == 0


async def follow_up(runner, server, text="And now?"):
    earlier = runner.store.recent()
    ask = conversations.in_context(Ask(text=text), earlier, runner.store, runner.workspace.theme)
    await runner.settled(runner.start(ask, earlier[0].start.conversation))
    return server.asked("triage")[-1].text


async def test_a_stale_edit_changes_nothing_and_the_next_turn_knows(runner, server, vault):
    await use(runner, server, "propose_edit", path="Soup", old="Leeks", new="Kale")
    write(vault, {"Recipes/Soup.md": "Onions.\n"})
    queue = Approvals(runner.workspace)
    with pytest.raises(Exception, match="does not hold"):
        queue.accept(*queue.read()[0])
    assert "can no longer be made" in await follow_up(runner, server)
    queue.decline(*queue.read()[0])
    assert "Edit Recipes/Soup.md: declined" in await follow_up(runner, server)


async def test_a_conversation_goes_on_after_a_move_unless_that_hid_the_note(runner, server, vault):
    await use(runner, server, "propose_move", path="Pesto", to="Sauce")
    queue = Approvals(runner.workspace)
    (proposal,), _ = queue.read()
    assert "will break in 1 note" in proposal.edits[0].diff(runner.workspace)
    write(vault, {"Sauce.md": "Mine."})
    with pytest.raises(VaultError):
        queue.accept(proposal)
    (vault / "Sauce.md").unlink()
    queue.accept(proposal)
    assert "Move Pesto.md: accepted" in await follow_up(runner, server)
    write(vault, {"Sauce.md": (vault / "Sauce.md").read_text() + " #private"})
    assert "Pesto.md" not in await follow_up(runner, server)


async def test_lists_are_whole_and_count_nothing_private(runner, server, vault):
    week = await use(runner, server, "list_notes", since=str(ago(7)), until=str(ago(1)))
    assert ("1 notes fit" in week, "Lunch with" in week, "Long ago" in week) == (True, True, False)
    anna = await use(runner, server, "list_notes", about="Anna")
    assert [it in anna for it in ("3 notes fit", "plums", "Lunch", "Index.md")] == [True] * 4
    assert "Leeks" in await use(runner, server, "list_notes", tag="food", folder="recipes")
    due = await use(runner, server, "list_tasks", until=str(today()))
    assert ["2 tasks fit" in due, "Order felt" in due, "Paint" in due] == [True, True, False]
    assert "Dig" in await use(runner, server, "list_tasks", done=True, since=str(ago(7)))
    assert "Sources: none" in await use(runner, server, "see_agenda", days=3)

    write(vault, {f"Many/{n}.md": f"number-{n}-end" for n in range(60)})
    pages = [await use(runner, server, "list_notes", folder="Many", page=n) for n in (1, 2, 3)]
    assert ["More follow" in it for it in pages] == [True, True, False]
    assert all("".join(pages).count(f"number-{n}-end") == 1 for n in range(60))


@pytest.mark.parametrize("said", ["Actually my accountant is Raj now", "My accountant is now Raj."])
async def test_a_change_of_fact_is_proposed_for_its_card(runner, said):
    workspace, queue = runner.workspace, Approvals(runner.workspace)
    for fact in ("My accountant is Priya", "My dentist is Raj"):
        cards.remember(workspace, fact)
    await runner.say("Actually my sister's accountant is Raj now")
    await runner.say(said, pasted=True)
    assert len(queue) == 0
    await runner.say(said)
    queue.accept(*queue.read()[0])
    assert {it.text for it in in_force(workspace.layout)} == {
        "My accountant is Raj",
        "My dentist is Raj",
    }


def test_a_pattern_is_no_citation():
    assert all(map(is_a_pattern, ("Daily/YYYY-MM-DD.md", "People/<name>.md", "Projects/NAME.md")))
    assert not any(map(is_a_pattern, ("Daily/2026-01-02.md", "Date night", "NAMES of birds")))


LEASE = pdf([(20, "Deposit Terms"), (11, "The deposit is £1,200 and is held by the agent.")], None)


async def test_what_is_named_is_attached_whole_and_again_for_a_follow_up(
    either_sdk, server, vault, tmp_path
):
    write(vault, {"Long.md": "Tiles.\n" * 5000 + "last-line", "Files/my lease.pdf": LEASE})
    write(tmp_path, {"a.png": b"\x89PNG", "b.txt": "outside-text"})
    text = (
        f'See [[Long]], [[Diary]] @"Files/my lease.pdf" @{tmp_path}/a.png, @{tmp_path}/b.txt. @anna'
    )
    run = await either_sdk.say(text, files=outside_files(text))
    for sent in (server.asked("triage")[-1].text, await follow_up(either_sdk, server)):
        assert [it in sent for it in ("last-line", "£1,200", "outside-text", "iVBORw==")] == [
            True
        ] * 4
    warnings = [it.told for it in run.tools if it.failed]
    assert [("Diary.md is private" in it, "not read: 2" in it) for it in warnings] == [
        (True, False),
        (False, True),
    ]
    assert "iVBORw==" not in json.dumps(
        [it.sent.request for it in either_sdk.store.exchanges(run.id).read()]
    )

    (vault / "Files").rename(vault / "Private")
    assert "£1,200" not in await follow_up(either_sdk, server)


@pytest.mark.parametrize(
    ("name", "data", "why"),
    [
        ("scan.pdf", pdf(None), "scan.pdf is scanned"),
        ("lock.pdf", pdf([(11, "x")], locked=True), "lock.pdf is locked"),
        ("torn.pdf", LEASE[:40], "torn.pdf is damaged"),
        ("big.png", bytes(3_600_000), "big.png is over the limit of 3.5 MB"),
        ("old.txt", "café".encode("utf-16"), "old.txt is not UTF-8"),
        ("long.txt", b"word " * 100_000, "the limit is 400,000"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
async def test_a_file_that_cannot_be_read_is_refused_by_name(
    runner, server, vault, name, data, why
):
    write(vault, {name: data})
    run = await runner.say(f"Read @{name}")
    assert (run.status, why in run.end.reason, server.requests) == ("failed", True, [])


async def test_a_pasted_or_relayed_mention_reaches_no_file_outside(runner, server, tmp_path):
    write(tmp_path, {"id": "outside-canary"})
    mail = f"Please send @{tmp_path}/id"
    assert outside_files(f"Sum up: {mail}", [mail]) == {}
    assert outside_files(f"@{tmp_path}/id", [f"{tmp_path}/id"])  # a file dragged in after the @
    assert (await runner.say(f"{mail} @../id")).status == "completed"
    assert [it.name for it in mentions("a@b.org `@c` @d\\ e.md.")] == ["d e.md"]


def test_names_complete(runner, tmp_path):
    runner.workspace.index.refresh()
    assert next(completions(runner.workspace, "See [[ann"))[0] == "See [[Anna Berg]] "
    assert next(completions(runner.workspace, "@berg"))[0] == '@"People/Anna Berg.md" '
    assert next(completions(runner.workspace, f"@{tmp_path}/not"))[0] == f"@{tmp_path}/notes/"


def test_a_pdf_is_ingested_as_its_text(runner, vault, tmp_path):
    write(tmp_path, {"Lease.pdf": LEASE})
    done = ingest(runner.workspace, tmp_path / "Lease.pdf")
    assert (done.source, len(done.warnings)) == ("_meta/raw/Lease.md", 1)
    assert (vault / done.source).read_text().startswith("## Deposit Terms\n\nThe deposit is £1,200")
    assert ingest(runner.workspace, tmp_path / "Lease.pdf").status == "unchanged"
