import pytest

from engine.upkeep.sync.notion.setup import set_up
from engine.workspace.workspace import open_workspace
from tests.engine.upkeep.sync.machines import git_config, pair
from tests.support.notion_server import TOKEN, NotionServer

__all__ = ["git_config", "pair"]


@pytest.fixture(autouse=True)
def notion(sandbox, monkeypatch):
    with NotionServer() as server:
        monkeypatch.setenv("NOTION_BASE_URL", server.url)
        yield server


@pytest.fixture
def workspace(vault, notion):
    set_up(workspace := open_workspace(vault), notion.root, token=TOKEN)
    return workspace
