import asyncio
import subprocess
import sys

import pytest

from engine.convoys.location import ConvoyLocation
from engine.convoys.store import Convoys
from engine.workspace.workspace import open_workspace
from tests.support.convoying import manual, started, statuses
from tests.support.harness import until, write

PLAN = """title = "Open [the] shop"
[[task]]
id = "count"
command = "echo first-$((1+1)); until test -e go; do sleep 0.05; done"
[[task]]
id = "last"
command = "mkdir opened"
after = ["count"]
"""


@pytest.mark.slow
async def test_a_convoy_streams_on_its_screen_and_goes_on_after_the_console(console, vault):
    write(vault, {"plan.toml": PLAN})
    try:
        async with console(vault) as ui:
            await ui.send("/convoy plan.toml")
            await ui.sees("Open [the] shop", "0/2 · draft", "Space start")
            await ui.press("space")
            await ui.sees("● count", "running", "○ last", "first-2")
    finally:
        (vault / "go").touch()
    await until((vault / "opened").exists)


async def test_a_convoy_is_steered_from_its_pane(console, vault, monkeypatch):
    monkeypatch.setattr(ConvoyLocation, "summon", lambda _: None)
    store = Convoys(open_workspace(vault))
    id_ = await asyncio.to_thread(
        started, store, ask=manual(), sign=manual("ask"), pay=manual("ask")
    )
    async with console(vault) as ui:
        await ui.sees("Convoys 1", "0/3", "└ waits for ask")
        await ui.press("f2", "tab", "tab", "enter")
        await ui.sees("?   ask", "├─○ sign", "x done")
        await ui.press("x", *"ok", "enter")
        await ui.sees("✓   ask", "│ ok ")
        await ui.press("down", "f", "enter")
        await ui.sees("✗ sign", "r retry")
        await ui.press("r")
        await ui.sees("? sign")
        await ui.press("a", *"Go", "enter")
        await ui.sees("4 · Go", "Added 4.")
        await ui.press("space")
        await ui.sees("1/4 · paused")
        await ui.press("s")
        await ui.sees("Saved as _meta/notes/test.md")
        await ui.press("ctrl+x", "enter")
        await ui.sees("1/4 · cancelled")
    assert list(statuses(store, id_).values()) == ["completed", *["cancelled"] * 3]


async def test_the_cursor_follows_the_work_until_the_user_moves_it(console, vault, monkeypatch):
    monkeypatch.setattr(ConvoyLocation, "summon", lambda _: None)
    store = Convoys(open_workspace(vault))
    steps = {"a": manual(), "b": manual("a"), "c": manual("a", "b")}
    id_ = await asyncio.to_thread(started, store, **steps)
    async with console(vault) as ui:
        ui.app.call_feature("convoys", "show", id_)
        await ui.sees("─ a ─", "│ ○ c")  # one lane: that c is after a goes without saying
        store.complete(id_, "a")
        await ui.sees("─ b ─")
        await ui.press("up")
        store.complete(id_, "b")
        await ui.sees("2/3", "─ a ─")


async def test_one_key_makes_a_convoy_of_a_decision(console, runner, vault):
    await runner.decide()
    async with console(vault) as ui:
        await ui.send("/decisions")
        await ui.sees("Decisions: 2")
        await ui.press("v")
        await ui.sees("· active · waits for 1")


@pytest.mark.slow
def test_a_launch_loads_no_database_library_index_or_gate():
    check = "import sys, tui.app, tui.features.rows; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", check], text=True).split()
    assert {"dbos", "sqlalchemy", "psycopg"}.isdisjoint(loaded)
    check = "import sys, tui.app; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", check], text=True).split()
    assert {
        "vault.index.index",
        "engine.workspace.guards.gate",
        "watchfiles",
        "tarfile",
    }.isdisjoint(loaded)


async def test_with_no_decision_to_follow_a_convoy_asks_what_it_is_for(console, tmp_path):
    write(vault := tmp_path / "new", {"plan.toml": PLAN})
    async with console(vault) as ui:
        await ui.send("/inspect")
        await ui.sees("Nothing has run yet.")
        await ui.send("/convoy")
        await ui.sees("A goal for a model")
        await ui.press(*"plan.toml", "enter")
        await ui.sees("0/2 · draft")
