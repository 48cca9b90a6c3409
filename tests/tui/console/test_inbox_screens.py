from datetime import UTC, datetime

import pytest

from engine.upkeep.inbox.capture import draft
from engine.workspace.workspace import Workspace, open_workspace
from tests.engine.memory.test_wiki_close import ENTRY, entry
from tests.engine.upkeep.test_inbox import propose
from tests.support.harness import contents, note, until, write


async def test_f7_captures_over_any_screen_and_returns_to_it(console, vault):
    async with console(vault) as ui:
        await ui.press("f3", "f7", "f7", *"rye", "ctrl+j", *"oat", "pageup", "enter")
        await ui.sees("Captured in inbox/", "Capture: rye")
        await ui.press("escape")
        await ui.send("/capture spelt")
        await ui.sees("-spelt.md")
        assert not ui.app.conversation.runs
    endings = sorted(data[-8:] for data in contents(vault / "inbox").values())
    assert endings == [b"\n\nspelt\n", b"rye\noat\n"]


async def test_unsaved_text_outlives_a_failure_escape_and_quitting(console, vault):
    write(vault, {"inbox": "a file in the way"})
    async with console(vault) as ui:
        await ui.press("f7", *"rye", "enter")
        await ui.sees("was not written", "rye")
        await ui.press("escape", "f7", "s", "ctrl+q")
    assert draft(open_workspace(vault)) == "ryes"


@pytest.mark.slow
async def test_one_key_accepts_the_whole_table(console, server, vault):
    write(
        vault, {"inbox/a.md": "a [/x]", "inbox/b.md": "b", "inbox/c.md": note("c", private="yes")}
    )
    propose(server, a={"action": "accept", "entry": entry()}, b="archive")
    async with console(vault, "openai:test-model") as ui:
        await ui.send("/inbox-process")
        await ui.sees("Nothing has changed yet")
        await ui.send("/inbox")
        await ui.sees("accept: a [/x]", "archive: b", "private")
        assert not (vault / ENTRY).exists()
        await ui.press("A")
        await ui.sees("Accepted 2 of 2 proposals", "Inbox: 1")
    assert (vault / ENTRY).exists()


async def test_a_migration_is_previewed_and_applied_on_a_key(console, vault, svg):
    write(vault, {"wiki/a.md": note(confidence=0.7), "wiki/b.md": note(confidence="high")})
    before = contents(vault)
    async with console(vault) as ui:
        await ui.send("/migrate")
        await ui.sees("numbers become words")
        await ui.press("enter")
        await ui.sees("+confidence: likely", "'high'")
        assert await ui.picture() == svg
        assert contents(vault) == before
        await ui.press("r")
        await until(lambda: contents(vault) != before)
        await ui.sees("Changed 1 entry")


async def test_the_inbox_as_it_looks(console, vault, svg, monkeypatch):
    monkeypatch.setattr(Workspace, "now", lambda _: datetime(2026, 3, 2, tzinfo=UTC))
    write(
        vault,
        {"inbox/a.md": "Rye needs more water", "inbox/b.md": note("Tax", defer_until="2026-03-09")},
    )
    async with console(vault) as ui:
        await ui.send("/inbox")
        await ui.sees("deferred", "inbox/a.md")
        await ui.press("f7", *"Try spelt")
        assert await ui.picture() == svg
