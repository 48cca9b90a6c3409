import pytest

from engine.workspace.workspace import open_workspace
from tests.support.schedulers import Schedulers


@pytest.fixture(autouse=True)
def system(tmp_path, monkeypatch):
    return Schedulers(tmp_path / "bin", monkeypatch)


@pytest.fixture
def workspace(vault):
    return open_workspace(vault)
