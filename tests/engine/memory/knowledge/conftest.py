from datetime import datetime

import pytest

from engine.memory.pages.knowledge.ingest import ingest
from engine.workspace.workspace import Workspace, open_workspace
from tests.support.harness import write
from tests.support.knowledge import LAYOUTS


@pytest.fixture(autouse=True)
def noon(monkeypatch):
    monkeypatch.setattr(Workspace, "now", lambda _: datetime(2026, 3, 15, 12).astimezone())


@pytest.fixture
def layout():
    return "homie"


@pytest.fixture
def vault(tmp_path, layout):
    write(tmp_path / "notes", LAYOUTS[layout])
    return tmp_path / "notes"


@pytest.fixture
def workspace(vault):
    return open_workspace(vault)


@pytest.fixture
def take(workspace, tmp_path):
    def taken(text, name="source.md"):
        write(tmp_path / "in", {name: text})
        return ingest(workspace, tmp_path / "in" / name)

    return taken
