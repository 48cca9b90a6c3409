import json

import pytest

from engine.upkeep.scheduling.status import LAST_RUN, standing
from engine.upkeep.sync.notion.link import LINK
from engine.upkeep.sync.notion.setup import set_up
from engine.workspace.settings import load_keys
from engine.workspace.workspace import open_workspace
from tests.support.harness import cli, configure, until
from tests.support.notion_server import TOKEN, NotionServer
from tests.support.schedulers import Schedulers


async def test_notion_is_connected_and_disconnected_by_keys(console, vault, monkeypatch):
    with NotionServer() as notion:
        monkeypatch.setenv("NOTION_BASE_URL", notion.url)
        async with console(vault) as ui:
            await ui.send(f"/notion {notion.root}")
            await ui.sees("Notion token")
            await ui.press(*TOKEN)
            assert TOKEN not in ui.text
            await ui.press("enter")
            await ui.sees("Sync with Notion")
            await ui.press("end", "space", "enter")
            await ui.sees("Connected to Notion")
            assert load_keys() == {"notion": TOKEN}
            assert list(LINK.read(ui.app.workspace.state).places)[-1] == "decisions"
            await ui.send("/notion")
            await ui.sees("Disconnect")
            await ui.press("end", "enter")
            await ui.sees("Disconnected")


async def test_an_outage_shows_in_the_header_until_the_key_has_retried(console, vault, monkeypatch):
    with NotionServer() as notion:
        monkeypatch.setenv("NOTION_BASE_URL", notion.url)
        set_up(open_workspace(vault), notion.root, token=TOKEN)
        notion.fault = lambda *_: "lose"
        async with console(vault) as ui:
            await ui.press("ctrl+s")
            await ui.sees("Notion was not synced", "sync failing")
            notion.fault = lambda *_: None
            await ui.press("ctrl+s")
            await ui.sees("synced 0m")
        assert len(notion.rows("lifeos Tasks")) == 1


@pytest.mark.slow
def test_notion_is_connected_by_a_script(vault, monkeypatch):
    with NotionServer() as notion:
        monkeypatch.setenv("NOTION_BASE_URL", notion.url)
        setup = ("--vault", vault, "notion", "setup", notion.root, "--only", "inbox")
        assert "NOTION_TOKEN" in cli(*setup).stderr
        assert cli(*setup, "--token-stdin", input=f"\ufeff{TOKEN}\r\n").returncode == 0
        listed = json.loads(cli("--vault", vault, "notion", "status", "--json").stdout)
        assert listed == [{"part": "inbox", "id": notion.source("lifeos Inbox")["id"]}]


@pytest.mark.slow
async def test_a_schedule_is_installed_run_and_removed(console, vault, tmp_path, monkeypatch):
    Schedulers(tmp_path / "bin", monkeypatch)
    configure(f'backups = "{tmp_path}/unplugged"')
    async with console(vault) as ui:
        workspace = ui.app.workspace
        await ui.send("/schedule")
        await ui.sees("Install: due jobs")
        await ui.press("enter")
        await ui.sees("Installed.")
        await ui.send("/schedule")
        await ui.sees("Run it now")
        await ui.press("enter")
        await until(lambda: LAST_RUN.read(workspace.state).finished)
    async with console(vault) as ui:
        await ui.sees("Schedule: ⚠ backup")
        await ui.send("/schedule")
        await ui.sees("Remove it")
        await ui.press("end", "enter")
        await ui.sees("The schedule is removed")
    assert standing(workspace).scheduler is None
