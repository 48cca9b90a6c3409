import pytest

from engine.workspace.workspace import open_workspace
from tests.support.harness import write


@pytest.fixture
def workspace(tmp_path):
    write(tmp_path / "notes", {"Home.md": "Hello."})
    return open_workspace(tmp_path / "notes")
