"""What doctor says of real targets."""

import pytest

from engine.status.doctor import examine
from tests.support.harness import contents


def found(machine):
    return [each for each in examine(lambda: machine.workspace) if each.check == "sync"]


def test_it_tells_how_git_stands_and_fetches_nothing(pair, tmp_path):
    here, there, _ = pair
    here.sync()
    assert [each.level for each in found(here)] == ["green"]
    here.commit({"new.md": "new\n"})
    there.write({"other.md": "changed\n"}).sync()
    before = contents(tmp_path)
    (finding,) = found(here)
    assert (finding.level, "1 ahead, 0 behind" in finding.detail) == ("yellow", True)
    assert contents(tmp_path) == before


def test_a_failure_is_red_with_its_own_fix_until_a_sync_succeeds(pair):
    here, _, _ = pair
    (lock := here.root / ".git/index.lock").touch()
    here.fails()
    (finding,) = found(here)
    assert (finding.level, "index.lock" in finding.detail) == ("red", True)
    assert "delete that file" in finding.fix
    assert finding.fix not in finding.detail
    lock.unlink()
    here.sync()
    assert [each.level for each in found(here)] == ["green"]


@pytest.mark.slow
def test_a_deletion_that_awaits_an_answer_is_not_called_well(drive):
    here, _ = drive
    (here.root / "other.md").unlink()
    here.sync()
    question, standing = found(here)
    assert (question.level, "Delete 1 file from drive:" in question.detail) == ("yellow", True)
    assert standing.detail.startswith("drive:second-brain: last synced")
