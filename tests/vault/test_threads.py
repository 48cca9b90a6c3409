"""Each layout's threads are written in that layout's own conventions."""

import pytest

from engine.workspace import threads
from engine.workspace.errors import UsageError
from engine.workspace.workspace import open_workspace
from tests.support.harness import ago, contents, note, today, write
from vault.errors import VaultError
from vault.locks import locked

HOMIE = {"SOUL.md": "", "USER.md": ""}
WORKING = f"""\
---
tags: [system, memory, working]  # mine
date: {ago(1)}
---
Keep this.

## Open Threads
<!-- - not an item -->
- [{ago(2)}] Permit — waiting
  ask for form 7
* Undated

## Shopping
- rope

## Archived (Cold)
- [archived {ago(3)}] (was: unknown) Old
"""
COMPANION = """\
## Active Threads
### Thread: Wiring
**Status:** 🔴 Blocked - created 2026-03-02
Their own — dash.

## Closed Threads
(none)
"""


@pytest.fixture
def opened(tmp_path):
    def make(files):
        write(tmp_path / "v", files)
        return open_workspace(tmp_path / "v")

    return make


def text(workspace, path):
    return workspace.tree.read(path).decode()


def toggle(workspace, number, resolved=False):
    return threads.toggle(workspace, threads.numbered(workspace, str(number), resolved=resolved))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_working_md_gains_and_loses_only_the_lines_meant(opened, newline):
    workspace = opened(HOMIE | {"WORKING.md": "\ufeff" + WORKING.replace("\n", newline)})
    threads.add(workspace, "  Patch\nthe [/x] jib ")
    toggle(workspace, 1)

    expected = (
        WORKING.replace(f"date: {ago(1)}", f"date: {today()}")
        .replace(f"- [{ago(2)}] Permit — waiting\n  ask for form 7\n", "")
        .replace("* Undated\n", f"* Undated\n- [{today()}] Patch the [/x] jib\n")
        .replace(
            "(Cold)\n",
            f"(Cold)\n- [resolved {today()}] (was: {ago(2)}) Permit — waiting\n  ask for form 7\n",
        )
    )
    assert text(workspace, "WORKING.md") == "\ufeff" + expected.replace("\n", newline)
    assert {path.name for path in contents(workspace.tree.root)} == {*HOMIE, "WORKING.md"}

    toggle(workspace, 1, resolved=True)
    reopened = threads.listed(workspace)[-1]
    assert (reopened.title, reopened.opened, reopened.detail) == (
        "Permit",
        ago(2),
        "ask for form 7",
    )


@pytest.mark.parametrize(
    "files", [{"a.md": ""}, {"WORKING.md": "Prose, with no end"}, {"🔮 850-Kit/Core.md": ""}]
)
@pytest.mark.parametrize("kind", ["thread", "hypothesis", "question"])
def test_each_kind_is_added_resolved_and_reopened_as_itself(opened, files, kind):
    workspace = opened(files)
    layout = workspace.layout.name
    threads.add(workspace, "Is it <!-- so", kind)
    toggle(workspace, 1)
    assert threads.listed(workspace) == []
    toggle(workspace, 1, resolved=True)

    assert [(each.title, each.kind) for each in threads.listed(workspace)] == [
        ("Is it <! -- so", kind)
    ]
    assert workspace.layout.name == layout


def test_an_item_pasted_with_no_break_spaces_is_an_item(opened):
    workspace = opened({"WORKING.md": "## Open Threads\n-\xa0[2026-03-02]\xa0A\xa0permit\n"})
    assert toggle(workspace, 1) == "Resolved: A permit"
    assert "(was: 2026-03-02) A\xa0permit\n" in text(workspace, "WORKING.md")


@pytest.mark.parametrize("files", [HOMIE, {"a.md": ""}])
def test_only_a_true_repeat_is_skipped_and_no_list_is_capped(opened, files):
    workspace = opened(files)
    texts = ["Call Anna — about the lease", "Call Anna — about the car", "Call An", *"abcdefghij"]
    assert [threads.add(workspace, it) for it in texts] == [f"Added: {it}" for it in texts]
    assert threads.add(workspace, "call anna — About the car") == "Already open: Call Anna"
    assert len(threads.listed(workspace)) == len(texts)


def test_homies_own_lock_is_respected(opened, monkeypatch):
    monkeypatch.setattr("vault.writer.SHARED_LOCK_WAIT", 0)
    workspace = opened(HOMIE | {"WORKING.md": WORKING})
    with (
        locked(workspace.tree.root / "WORKING.md.lock", 0),
        pytest.raises(VaultError, match="another"),
    ):
        threads.add(workspace, "Anything")
    assert text(workspace, "WORKING.md") == WORKING


def test_aethrom_moves_whole_blocks_and_never_gains_an_em_dash(opened):
    path = "🔮 850-Kit/Threads.md"
    workspace = opened({path: COMPANION})
    toggle(workspace, 1)
    block = COMPANION.split("\n", 1)[1].partition("\n\n")[0]
    assert text(workspace, path) == f"## Active Threads\n(none)\n\n## Closed Threads\n{block}\n"
    toggle(workspace, 1, resolved=True)
    assert text(workspace, path) == COMPANION

    threads.add(workspace, "Seeds — order")
    assert f"### Thread: Seeds - order\n**Status:** 🟢 Active - created {today()}\n" in text(
        workspace, path
    )
    report = workspace.writer(label="A test").create("_meta/decisions/a.md", "one—two")
    assert text(workspace, report) == "one - two"


def test_a_handoffs_next_step_is_resolved_without_losing_it(opened):
    handoff = "## CURRENT\nx\n## NEXT\nFix it.\n- then this\n\n## LESSON\n無\n"
    workspace = opened({"MEMORY.md": "", "handoff/a.md": handoff})
    toggle(workspace, 1)
    assert "## NEXT\n無\n" in text(workspace, "handoff/a.md")
    assert threads.listed(workspace) == []
    toggle(workspace, 1, resolved=True)
    assert text(workspace, "handoff/a.md") == handoff


def test_a_task_changes_its_status_and_a_review_item_is_closed_in_place(opened):
    task = '---\nStatus: "Waiting"  # on them\ntime: 12:30\n---\nBody'
    queue = "## Open items\n```yaml\n- summary: One\n  status: open\n\n- summary: Two\n```\n"
    workspace = opened({"projects/a/tasks/t.md": task, "_meta/review-queue.md": queue})
    toggle(workspace, 2)
    toggle(workspace, 1)

    assert text(workspace, "projects/a/tasks/t.md") == task.replace("Waiting", "done")
    closed = f"status: resolved\n  closed_at: {today()}\n  closed_by: user"
    assert text(workspace, "_meta/review-queue.md") == queue.replace("status: open", closed)
    toggle(workspace, 1, resolved=True)
    assert [(each.title, each.status) for each in threads.listed(workspace)] == [
        ("t", "in-progress"),
        ("Two", "open"),
    ]


def test_an_edit_made_since_the_list_was_read_is_kept_or_stops_us(opened):
    workspace = opened({"WORKING.md": WORKING})
    permit, undated = threads.listed(workspace)
    write(
        workspace.tree.root,
        {"WORKING.md": WORKING.replace("Keep", "New\nKeep").replace("Undated", "Mine")},
    )

    threads.toggle(workspace, permit)
    assert "New\nKeep this." in text(workspace, "WORKING.md")
    with pytest.raises(VaultError, match="no longer holds"):
        threads.toggle(workspace, undated)
    assert [each.title for each in threads.listed(workspace)] == ["Mine"]


@pytest.mark.parametrize(("due", "words"), [(3, "3d late"), (0, "due today"), (-2, "due in 2d")])
def test_age_and_due_date(opened, due, words):
    task = note(status="waiting", created=ago(9), due_date=ago(due))
    workspace = opened({"_meta/config.md": "", "projects/a/tasks/t.md": task})
    assert threads.timing(threads.listed(workspace)[0], today()) == ("9d", words)


@pytest.mark.parametrize("number", ["0", "3", "-1", "x", "0" * 8 + "1" * 5000], ids=range(5))
def test_a_number_that_is_not_in_the_list_is_refused(opened, number):
    with pytest.raises(UsageError, match="no open thread"):
        threads.numbered(opened({"WORKING.md": WORKING}), number)
