import json
import shutil
from itertools import count
from types import SimpleNamespace

import pytest

from engine.rules import anchors, ledger
from engine.rules.anchor import Anchor
from engine.rules.approvals.queue import Approvals
from engine.upkeep.sync.notion import link, link_file
from engine.upkeep.sync.notion.blocks import flattened
from engine.upkeep.sync.notion.setup import configured, set_up
from engine.upkeep.sync.rounds import sync
from engine.workspace.errors import UsageError, UserError
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.harness import ago, configure, contents, note, write
from tests.support.knowledge import LAYOUTS
from tests.support.notion_server import TOKEN, text
from vault import inbox

INBOX, TASKS = "lifeos Inbox", "lifeos Tasks"
TASK = "projects/shop/tasks/oven.md"


def synced(workspace):
    (outcome,) = sync(workspace)
    assert not outcome.failure
    return outcome.tally


def failure(workspace):
    return sync(workspace)[0].failure.reason


def oven(notion):
    return [row for row in notion.rows(TASKS) if row["Path"] == TASK]


def sent(notion):
    return json.dumps(notion.requests, ensure_ascii=False)


def kept(notion):
    return json.dumps([notion.pages, notion.children], ensure_ascii=False)


def captured(workspace):
    return [each.body.strip() for each in inbox.waiting(workspace.layout)]


def test_records_go_with_their_fields_and_nothing_else_does(workspace, vault, notion):
    decision = note("# Why\nCheap.", title="Loan", date="2026/1/5", score="6.5/10", outcome="good")
    write(
        vault,
        {
            TASK: note("- [x] **Measure**", title="Oven", status="todo", priority="p0"),
            "_meta/decisions/loan.md": decision,
            "_meta/journal/2026-01-03-manual.md": note("Rain.", type="manual", tags="[a, A, b]"),
            "_meta/sessions/one.md": "session-canary",
        },
    )
    before = contents(vault)
    assert synced(workspace).sent == 6
    expected = {"Title": "Oven", "Status": "To Do", "Priority": "P0", "text": "Measure"}
    assert oven(notion)[0].items() >= (expected | {"Project": "shop"}).items()
    loan = next(row for row in notion.rows("lifeos Decisions") if row["Title"] == "Loan")
    assert (loan["Date"], loan["Score"], loan["Outcome"]) == ("2026-01-05", 6.5, "Good")
    (entry,) = notion.rows("lifeos Journal")
    assert (entry["Date"], entry["Tags"]) == ("2026-01-03", ["manual", "A", "b"])
    assert f"[urgent] Sign [/x] <today> · waiting · {ago(3)}" in notion.status
    assert not any(f"{it}-canary" in sent(notion) for it in ("session", "core", "wiki", "owner"))
    assert contents(vault) == before


def test_a_repeated_setup_or_sync_writes_nothing_and_each_write_is_ledgered(workspace, notion):
    notion.page_size = 1
    notion.add_row(INBOX, "Buy yeast")
    synced(workspace)
    writes = len(notion.writes)
    set_up(workspace, f"https://www.notion.so/Cafe-{notion.root.replace('-', '')}?v={'a' * 32}")
    assert (synced(workspace).sent, len(notion.writes)) == (0, writes)
    assert len(ledger.entries(workspace, "outward_action")) == writes


def test_another_machine_makes_no_second_row_and_keeps_those_it_has_not_pulled(
    workspace, vault, notion, tmp_path
):
    shutil.copytree(vault, tmp_path / "clone")
    write(vault, {TASK: "New here."})
    synced(workspace)
    set_up(other := open_workspace(tmp_path / "clone"), notion.root)
    synced(other)
    assert (len(notion.sources), len(notion.rows(TASKS))) == (4, 2)


@pytest.mark.slow
def test_losing_the_answer_to_any_one_write_loses_and_doubles_nothing(vault, notion):
    lines = [f"Line {n}" for n in range(101)]
    write(vault, {TASK: "\n\n".join(lines)})
    workspace, lost = open_workspace(vault), []

    def lose_each_write_once(method, path, body):
        if (method, path, body) in notion.writes and (method, path, body) not in lost:
            lost.append((method, path, body))
            return "lose"
        return None

    notion.fault = lose_each_write_once
    for _ in range(5):
        with pytest.raises(UserError, match="answer was lost"):
            set_up(workspace, notion.root, token=TOKEN)
    set_up(workspace, notion.root, token=TOKEN)
    notion.add_row(INBOX, "Buy yeast")
    assert next(n for n in range(30) if not sync(workspace)[0].failure) > 6
    assert len(notion.children[notion.root]) == 5
    assert [row["text"] for row in oven(notion)] == ["\n".join(lines)]
    assert (len(notion.rows(TASKS)), notion.status.count("Sign")) == (2, 1)
    assert captured(workspace) == ["Buy yeast"]


def test_an_edit_cut_short_and_then_undone_is_still_made_whole(workspace, vault, notion):
    write(vault, {TASK: "First."})
    synced(workspace)
    write(vault, {TASK: "Second."})
    notion.fault = lambda _, __, body: "lose" if body.get("erase_content") else None
    assert "lost" in failure(workspace)
    notion.fault = lambda *_: None
    write(vault, {TASK: "First."})
    synced(workspace)
    assert [row["text"] for row in oven(notion)] == ["First."]


def test_a_pull_killed_before_its_mark_is_not_repeated_even_once_processed(
    workspace, vault, notion
):
    notion.add_row(INBOX, "Buy yeast")
    notion.fault = lambda _, __, body: (500, "", {}) if "Synced" in str(body) else None
    assert "500" in failure(workspace)
    (vault / inbox.ARCHIVE).parent.mkdir()
    (vault / "inbox").rename(vault / inbox.ARCHIVE)
    notion.fault = lambda *_: None
    assert synced(workspace).received == 0
    assert [row["Status"] for row in notion.rows(INBOX)] == ["Synced"]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_captures_reach_each_layouts_inbox_across_pages(layout, notion, tmp_path):
    write(tmp_path / "v", {"a.md": "", **LAYOUTS[layout]})
    set_up(workspace := open_workspace(tmp_path / "v"), notion.root, token=TOKEN)
    notion.page_size, was = 2, type(workspace.layout)
    for title in ("Same", "Same", "../面包 🍞", ""):
        notion.add_row(INBOX, title)
    notion.add_row(INBOX, "Photo", "![](https://files.test/a.png?X-Amz-Signature=abc) " + TOKEN)
    assert synced(workspace).received == 4
    photo = "Photo\n\n![](https://files.test/a.png) [secret masked]"
    assert sorted(captured(workspace)) == ["../面包 🍞", photo, "Same", "Same"]
    assert (synced(workspace).received, type(workspace.layout)) == (0, was)


def test_a_capture_pulled_half_typed_comes_again_whole(workspace, notion):
    page = notion.add_row(INBOX, "Idea")
    synced(workspace)
    notion.type_into(page, "Sell rye.")
    synced(workspace)
    assert sorted(captured(workspace)) == ["Idea", "Idea\n\nSell rye."]


@pytest.mark.parametrize(("length", "taken"), [(99_997, 1), (99_998, 0)])
def test_a_capture_past_the_limit_stays_in_notion(workspace, notion, length, taken):
    notion.add_row(INBOX, "A", ("word " * 20_000)[: length - 1] + ".")
    tally = synced(workspace)
    assert (tally.received, len(tally.notices)) == (taken, 1 - taken)
    assert notion.rows(INBOX)[0]["Status"] == ("Synced" if taken else None)


@pytest.mark.parametrize("how", ["flag", "glob", "moved", "tombstone"])
def test_a_note_that_turns_private_or_goes_leaves_nothing_even_in_the_trash(
    workspace, vault, notion, how
):
    fields = {"title": "title-secret", "status": "waiting"}
    write(vault, {TASK: note("body-secret", **fields)})
    synced(workspace)
    assert "title-secret" in notion.status
    if how == "glob":
        configure('private = ["oven"]')
    elif how == "moved":
        (vault / TASK).rename(vault / "elsewhere.md")
    else:
        mark = {"private" if how == "flag" else "_deleted": "true"}
        write(vault, {TASK: note("body-secret", **fields, **mark)})
    notion.requests.clear()
    synced(open_workspace(vault))
    assert len(notion.rows(TASKS)) == 1
    assert not any(it in kept(notion) + sent(notion) for it in ("-secret", "oven"))


def test_a_note_that_is_public_again_gets_a_row_again(workspace, vault, notion):
    for private, rows in (("false", 1), ("true", 0), ("false", 1)):
        write(vault, {TASK: note("Same.", private=private)})
        synced(workspace)
        assert len(oven(notion)) == rows


def test_a_locality_takes_down_no_other_ones_notes(workspace, vault, notion):
    write(vault, {TASK: note("Mine.", locality="personal")})
    synced(workspace)
    synced(workspace.within("work"))
    assert len(oven(notion)) == 1


def test_a_held_note_waits_for_its_answer_and_goes_sanitized(workspace, vault, notion):
    write(vault, {TASK: note("Write to anna@berg.se today.", title="Ask anna@berg.se")})
    assert "waiting for your approval" in synced(workspace).notices[0]
    (proposal,), _ = Approvals(workspace).read()
    Approvals(workspace).accept(proposal)
    assert synced(workspace).notices == []
    assert [(it["Title"], it["text"]) for it in oven(notion)] == [
        ("Ask [email]", "Write to [email] today.")
    ]
    assert "anna@" not in sent(notion)


@pytest.mark.parametrize("written", [TOKEN, "dummy\\-notion&#45;**token**"])
def test_our_own_token_never_leaves_however_it_is_written(workspace, vault, notion, written):
    write(vault, {TASK: written})
    assert "blocked" in synced(workspace).notices[0]
    assert TOKEN not in sent(notion)


def test_a_bright_line_stops_one_note_and_is_ledgered_once(workspace, vault, notion):
    rule = Anchor(text="Never name it.", phrases=("Project Rye",), locality="work")
    anchors.make(workspace, anchors.putting(workspace, rule))
    write(vault, {TASK: note("About Project Rye.", locality="work")})
    for _ in range(2):
        assert "bright line" in synced(workspace).notices[0]
    assert ("Rye" in sent(notion), len(notion.rows(TASKS))) == (False, 1)
    assert len(ledger.entries(workspace, "decision")) == 1


@pytest.mark.parametrize(
    "body",
    ["a" * 1999 + "🍞b", "🍞" * 200_000, "\n".join(["面" * 1900] * 100)],
    ids=["a pair on the edge", "the longest note", "wide characters"],
)
def test_long_text_arrives_whole_within_the_limits(workspace, vault, notion, body):
    write(vault, {TASK: note(body, status="a, " + "🍞x" * 80, title="🍞" * 3000)})
    synced(workspace)
    assert oven(notion)[0]["text"].replace("\n", "") == body.replace("\n", "")


def test_a_note_past_the_limit_is_named_and_not_sent(workspace, vault, notion):
    write(vault, {TASK: "a" * 200_001})
    assert synced(workspace).notices == [
        f"{TASK} is not synced: over the limit of 200,000 characters"
    ]


@pytest.mark.parametrize(
    ("status", "told", "refusals", "waits", "fails"),
    [
        (429, "120", 1, [120], False),
        (429, "121", 1, [], True),
        (529, "", 5, [1, 2, 4, 8, 16], False),
        (429, "1", 6, [1] * 5, True),
    ],
)
def test_a_busy_notion_is_waited_for_as_long_as_it_asks(
    workspace, notion, monkeypatch, status, told, refusals, waits, fails
):
    waited, asked = [], count()
    monkeypatch.setattr("engine.upkeep.sync.notion.api.time", SimpleNamespace(sleep=waited.append))
    refusal = status, "rate_limited", {"Retry-After": told}
    notion.fault = lambda *_: refusal if next(asked) < refusals else None
    assert (bool(sync(workspace)[0].failure), waited) == (fails, waits)


def test_one_refused_note_fails_the_sync_and_holds_up_no_other(workspace, vault, notion):
    write(vault, {TASK: "Refuse me."})
    notion.fault = lambda _, __, body: (400, "", {}) if "Refuse me" in str(body) else None
    assert failure(workspace).startswith(f"{TASK}: Notion answered 400")
    assert len(notion.rows("lifeos Decisions")) == 1


def test_without_its_stamp_column_a_database_is_not_filled_again(workspace, notion):
    synced(workspace)
    del notion.source(TASKS)["properties"]["lifeos-tui"]
    assert "lifeos-tui" in failure(workspace)
    assert len(notion.rows(TASKS)) == 1


def test_a_doubled_row_goes_and_the_users_own_rows_and_pages_stay(workspace, vault, notion):
    write(vault, {TASK: note("First.", title="Oven")})
    synced(workspace)
    (row,) = oven(notion)
    notion.pages[row["id"]]["created_time"] = "2026-01-01T00:00:00.000Z"
    notion.add_page(row["id"], "My quotes")
    notion.add_row(TASKS, "Oven", **{"lifeos-tui": {"rich_text": text(row["lifeos-tui"])}})
    notion.add_row(TASKS, "Mine")
    write(vault, {TASK: note("Second.", title="Oven")})
    synced(workspace)
    rows = {row["Title"]: row["text"] for row in notion.rows(TASKS)}
    assert (len(notion.rows(TASKS)), rows["Oven"], rows["Mine"]) == (3, "My quotes\nSecond.", "")


def test_the_databases_of_life_os_are_taken_up_as_they_are(vault, notion):
    doing = {"status": {"options": [{"name": "In progress"}]}}
    todo = notion.add_database("Todo", {"Name": {"title": {}}, "Status": doing})
    later = {"select": {"options": [{"name": "Later"}]}}
    phone = notion.add_database("Phone", {"Content": {"title": {}}, "Status": later})
    notion.add_row("Todo", "Oven")
    notion.add_row("Phone", "Not yet", Status={"select": {"name": "Later"}})
    notion.add_row("Phone", "Now")
    config = f"```yaml\nnotion:\n  todo_database_id: {todo}\n  inbox_database_id: '{phone}'\n```"
    write(vault, {"_meta/config.md": config, TASK: note(title="Oven", status="in-progress")})
    set_up(workspace := open_workspace(vault), "", token=TOKEN)
    synced(workspace)
    assert [it["Status"] for it in notion.rows("Todo") if it["Name"] == "Oven"] == ["In progress"]
    assert (len(notion.sources), captured(workspace)) == (2, ["Now"])
    options = notion.source("Phone")["properties"]["Status"]["select"]["options"]
    assert [it["name"] for it in options] == ["Later", "Pending", "Synced"]


@pytest.mark.parametrize(
    ("config", "found"),
    [
        ('\ufeff---\r\nstatus_page_id: "ID"\r\n---\r\n', True),
        ("- **status_page_id**: `ID` # mine", True),
        ("notion: {mirror_page_id: 1, status_page_id: ID}", True),
        ("# status_page_id: ID", False),
        ("status_page_id:\nother: ID", False),
    ],
)
def test_life_os_ids_are_read_as_people_write_them(vault, notion, config, found):
    write(vault, {"_meta/config.md": config.replace("ID", notion.root.replace("-", ""))})
    assert configured(open_workspace(vault)) == ({"status": notion.root} if found else {})


def test_a_refused_token_is_neither_saved_nor_repeated(vault, notion):
    workspace = open_workspace(vault)
    with pytest.raises(UserError, match="401") as refused:
        set_up(workspace, notion.root, token="dummy-wrong-token")
    assert "dummy-wrong" not in str(refused.value)
    assert (link.token(), sync(workspace)) == ("", [])
    for page in ("", "my page"):
        with pytest.raises(UsageError):
            set_up(workspace, page, token=TOKEN)


def test_markdown_is_flattened_to_what_it_shows():
    markdown = (
        "#### A\n\n1. [b](http://c.test) <!-- d -->\n\n> e\n\n| f | g |\n|-|-|\n\n```\n# h\n```"
    )
    assert flattened(markdown) == "### A\n1. b (http://c.test)\n> e\n- f · g\n    # h"


def test_the_first_stored_formats_open_and_a_later_one_is_refused(vault):
    workspace = open_workspace(vault)
    shutil.copytree(STORED_FORMATS / "notion-1", link_file(workspace).parent)
    with link.progressing(workspace) as progress:
        assert (list(link.LINK.read(workspace.state).places), len(progress.known)) == (["tasks"], 1)
    link_file(workspace).write_text('{"format": 2, "places": []}')
    assert "format 2" in failure(workspace)


def test_what_is_typed_in_a_row_is_never_lost(workspace, notion):
    write(root := workspace.tree.root, {TASK: note("First.", title="Oven", status="todo")})
    synced(workspace)
    page = oven(notion)[0]["id"]
    notion.type_into(page, "Ask about the flue")
    write(root, {TASK: note("Second.", title="Oven", status="waiting")})
    synced(workspace)
    assert (oven(notion)[0]["text"], captured(workspace)) == ("Ask about the flue\nSecond.", [])

    notion.set_cells(page, Title={"title": text("The big oven")})
    write(root, {TASK: note("Second.", title="Oven", status="done")})
    assert "is kept in inbox/" in synced(workspace).notices[0]
    assert "Title: The big oven" in captured(workspace)[0]

    write(root, {TASK: note("Second.", title="Oven", private="true")})
    synced(workspace)
    (rescued,) = (it for it in inbox.waiting(workspace.layout) if "flue" in it.text)
    assert (workspace.privacy.is_marked(rescued), "flue" in kept(notion)) == (True, False)
