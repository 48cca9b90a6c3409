"""Blocks for which Notion's Markdown has only `<unknown/>`."""

import pytest

from tests.engine.upkeep.notion.test_syncing import INBOX, TASK, captured, kept, oven, synced
from tests.support.harness import note, write

URL = "https://example.org/rye"
UNREADABLE = [
    {"kind": "unsupported", "block_type": "form"},
    {"kind": "bookmark", "url": URL, "shared": False},
]


def status(notion):
    return notion.rows(INBOX)[0]["Status"]


def test_a_capture_keeps_its_bookmarks_and_link_previews(workspace, notion):
    page = notion.add_row(INBOX, "Read")
    notion.add_block(page, "bookmark", url=URL, caption=[{"plain_text": "On rye"}])
    notion.add_block(page, "link_preview", url=f"{URL}/2")
    notion.add_block(page, "breadcrumb")
    assert synced(workspace).notices == []
    assert (captured(workspace), status(notion)) == ([f"Read\n\nOn rye {URL}\n{URL}/2"], "Synced")


@pytest.mark.parametrize("block", UNREADABLE)
def test_a_capture_that_is_not_all_readable_stays_pending_until_the_user_says(
    workspace, notion, block
):
    page = notion.add_row(INBOX, "Read", "Soon.")
    notion.add_block(page, **block)
    for received in (1, 0):
        tally = synced(workspace)
        assert (tally.received, status(notion)) == (received, "Pending")
        assert "does not give out all of it" in tally.notices[0]
    (filed,) = captured(workspace)
    assert filed.startswith("Read\n\nSoon.\n[Notion: ")
    assert notion.children[page][-1]["id"].replace("-", "") in filed
    notion.set_cells(page, Status={"select": {"name": "Synced"}})
    assert (synced(workspace).notices, status(notion)) == ([], "Synced")


@pytest.mark.parametrize(
    "block", [UNREADABLE[0], {"kind": "paragraph", "rich_text": [{"plain_text": "ab " * 40_000}]}]
)
def test_a_synced_capture_that_gains_what_cannot_be_filed_is_pending_again(
    workspace, notion, block
):
    page = notion.add_row(INBOX, "Read")
    synced(workspace)
    notion.add_block(page, **block)
    assert (len(synced(workspace).notices), status(notion)) == (1, "Pending")


@pytest.mark.parametrize("block", [None, *UNREADABLE])
def test_a_row_is_trashed_only_once_all_that_was_added_to_it_is_filed(workspace, notion, block):
    write(root := workspace.tree.root, {TASK: note("body-secret", title="title-secret")})
    synced(workspace)
    page = oven(notion)[0]["id"]
    notion.add_block(page, "bookmark", url=f"{URL}/flue", caption=[])
    if block:
        notion.add_block(page, **block)
    added = notion.children[page][-1]
    write(root, {TASK: note("body-secret", title="title-secret", private="true")})
    notices = " ".join(synced(workspace).notices)
    assert f"{URL}/flue" in captured(workspace)[0]
    assert "-secret" not in kept(notion)
    is_left = (not notion.pages[page]["in_trash"], added in notion.children[page])
    assert (*is_left, "not trashed" in notices) == (bool(block),) * 3
    assert (synced(workspace).notices, len(captured(workspace))) == ([], 1)
