"""What earlier releases stored must keep opening. The files in `formats/` are never edited."""

import shutil
from datetime import date

import pytest

from engine.agents.providers.endpoint import resolve
from engine.rules.approvals.queue import Approvals
from engine.status import changes
from engine.workspace import threads
from engine.workspace.folders import config_folder
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.harness import InProcess, write
from vault import guest_note
from vault.errors import VaultError


@pytest.fixture(params=sorted(STORED_FORMATS.glob("[0-9]*")), ids=lambda it: it.name)
def stored(request, tmp_path):
    shutil.copytree(request.param / "config", config_folder())
    workspace = open_workspace(shutil.copytree(request.param / "vault", tmp_path / "vault"))
    shutil.copytree(request.param / "state", workspace.state)
    return workspace


def test_settings_and_keys_open(stored):
    endpoint = resolve(stored.model, stored.settings)
    assert (endpoint.base_url, endpoint.key) == ("http://127.0.0.1:8000/v1", "dummy")
    assert (stored.theme.id, stored.settings.private) == ("en-roman", ("journal",))


async def test_journals_open_and_an_unfinished_run_resumes(stored, server):
    runner = InProcess(stored.tree.root)
    jobs, deliberation = runner.store.recent()
    assert (jobs.status, deliberation.status) == ("completed", "incomplete")

    await runner.settled(runner.resume(deliberation.id))
    assert deliberation.status == "completed"
    assert [request.role for request in server.asked("domain")] == ["finance"]
    assert "By June" in runner.saved(deliberation)


def test_a_change_can_still_be_undone(stored):
    changes.undo(stored, changes.find(stored, None))
    assert [thread.title for thread in threads.listed(stored)] == ["Renew the permit"]


def test_a_later_history_is_refused_by_name(stored):
    (stored.history.folder / "changes/2.json").write_text('{"format": 99}')
    with pytest.raises(VaultError, match="in format 99"):
        stored.history.entries()


def test_sources_that_are_listed_in_a_comment_are_followed(tmp_path):
    root = shutil.copytree(STORED_FORMATS / "listed-sources-1", tmp_path / "v")
    assert not open_workspace(root).privacy.hides_file("decision.md")
    write(root, {"notes/50% off.md": "#private"})
    assert open_workspace(root).privacy.hides_file("decision.md")


def test_a_plain_vaults_own_folder_and_a_proposed_task_open(tmp_path):
    stored = STORED_FORMATS / "plain-1"
    workspace = open_workspace(shutil.copytree(stored / "vault", tmp_path / "v"))
    shutil.copytree(stored / "state", workspace.state)
    assert (workspace.tree.own_folder, "wiki" in workspace.layout.keeps) == ("Assistant", True)
    assert guest_note.last_runs(workspace.tree) == {"daily-briefing": date(2026, 12, 30)}
    Approvals(workspace).accept(*Approvals(workspace).read()[0])
    assert workspace.tree.note("Projects/Shed.md").text.endswith("- [ ] Buy nails 📅 2027-01-04\n")
