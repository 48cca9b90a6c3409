"""Notion as one target among others, on real git."""

import json
import socket

import pytest

from engine.rules.approvals.queue import Approvals
from engine.status.views.greeting import greeting
from engine.upkeep.scheduling import status as schedule
from engine.upkeep.sync import consent
from engine.upkeep.sync.notion.setup import set_up
from engine.upkeep.sync.targets import targets
from engine.worker.unattended import run_once
from tests.engine.upkeep.sync.machines import git
from tests.support.harness import cli, contents, note
from tests.support.notion_server import TOKEN

INBOX, TASKS, TASK = "lifeos Inbox", "lifeos Tasks", "projects/shop/tasks/oven.md"


@pytest.fixture
def here(pair, notion):
    consent.give(pair[0].workspace, targets(pair[0].workspace)[0])
    set_up(pair[0].workspace, notion.root, token=TOKEN)
    life_os = {"_meta/config.md": "", "projects/shop/index.md": note(status="active")}
    return pair[0].write(life_os | {TASK: note("First.", title="Oven", status="waiting")})


@pytest.fixture
def there(pair, here, notion):
    set_up(pair[1].workspace, notion.root)
    here.sync()
    pair[1].sync()
    return pair[1]


@pytest.fixture
def origin(pair):
    return pair[2]


@pytest.fixture
def nowhere():
    """An address that refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def texts(notion):
    return [row["text"] for row in notion.rows(TASKS)]


def pushed(origin):
    return git(origin, "ls-tree", "-r", "--name-only", "main")


@pytest.mark.slow
def test_one_sync_takes_a_capture_to_git_and_a_pulled_task_to_notion(pair, here, origin, notion):
    pair[1].commit({"projects/shop/tasks/flour.md": "Pulled."})
    pair[1].git("push")
    here.write(
        {"projects/shop/tasks/gift.md": note("private-canary", private="true", status="waiting")}
    )
    notion.add_row(INBOX, "Buy yeast")
    done = cli("--vault", here.root, "sync", "--json")
    first, last = json.loads(done.stdout)["targets"]
    assert (done.returncode, first["ahead"], last["target"], last["received"]) == (
        0,
        0,
        "Notion",
        1,
    )
    assert sorted(texts(notion)) == ["First.", "Pulled."]
    assert all(name in pushed(origin) for name in ("buy-yeast", "gift.md"))
    assert not any(it in json.dumps(notion.requests) for it in ("private-canary", "gift"))


@pytest.mark.slow
def test_a_sync_with_nothing_new_changes_nothing_even_with_notes_held_or_blocked(here, notion):
    here.write(
        {
            "projects/shop/tasks/a.md": "Ask anna@berg.se.",
            "projects/shop/tasks/b.md": "SSN 536-90-4399",
        }
    )
    here.sync()
    here.sync()  # git takes up the violation that the gate has written
    before = contents(here.root / "_meta"), here.git("rev-parse", "HEAD"), len(notion.writes)
    assert "blocked" in here.sync()
    after = contents(here.root / "_meta"), here.git("rev-parse", "HEAD"), len(notion.writes)
    assert (after, len(Approvals(here.workspace).read()[0])) == (before, 1)


@pytest.mark.slow
def test_notion_stands_in_while_git_is_down(here, origin, notion):
    origin.rename(away := origin.with_name("away"))
    notion.add_row(INBOX, "Buy yeast")
    here.fails()
    assert texts(notion) == ["First."]
    away.rename(origin)
    here.sync()
    assert pushed(origin).count("buy-yeast") == 1


@pytest.mark.slow
def test_a_machine_that_is_behind_does_not_put_back_a_note_made_private(
    here, there, origin, notion
):
    assert "Oven" in notion.status
    here.write({TASK: note("First.", title="Oven", private="true")}).sync()
    origin.rename(origin.with_name("away"))
    there.fails()
    assert (texts(notion), "Oven" in notion.status) == ([], False)


@pytest.mark.slow
def test_the_other_side_of_a_conflict_gets_no_row(here, there, notion):
    there.commit({TASK: note("Theirs.", title="Oven", status="waiting")})
    there.git("push")
    assert "both places" in here.write({TASK: note("Ours.", title="Oven", status="waiting")}).sync()
    assert (texts(notion), notion.status.count("Oven")) == (["Ours."], 1)


@pytest.mark.slow
def test_an_unattended_failure_is_told_once_and_any_sync_mends_it(
    here, origin, notion, nowhere, monkeypatch
):
    workspace = here.workspace
    schedule.PLAN_FILE.write(
        workspace.state,
        schedule.InstalledSchedule(scheduler="cron", installed=workspace.now().timestamp()),
    )
    monkeypatch.setenv("NOTION_BASE_URL", nowhere)
    run_once(workspace, by_scheduler=True)
    assert TASK in pushed(origin)
    assert [each.what for each in schedule.standing(workspace).troubles] == ["sync"]
    assert greeting(workspace, None, "F4").plain.count("Notion could not be reached") == 1
    monkeypatch.setenv("NOTION_BASE_URL", notion.url)
    here.sync()
    assert (texts(notion), schedule.standing(workspace).troubles) == (["First."], ())
