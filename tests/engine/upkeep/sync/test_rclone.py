import shutil

import pytest

from engine.status import changes
from engine.upkeep.sync.remote import Remote
from engine.upkeep.sync.rounds import sync
from engine.workspace.errors import UserError
from tests.engine.upkeep.sync.machines import NOTES, Machine, notes, use_rclone
from tests.support.harness import configure, contents, write

pytestmark = pytest.mark.slow


def test_changes_go_both_ways_once_and_a_pull_can_be_undone(drive):
    here, remote = drive
    theirs = {"other.md": "OTHER\n", "日記/#1 [a]*：？.md": "a\r\n"}
    ours = {"plan.md": "---\nprivate: true\n---\n", "; a ／ b\\.md": "b"}
    write(remote, theirs)
    here.write(ours).sync()
    assert here.notes == notes(remote) == theirs | ours

    (again,) = sync(here.workspace)
    assert (again.tally.sent, again.tally.received) == (0, 0)
    changes.undo(here.workspace, here.workspace.history.entries()[0])
    assert here.notes == NOTES | ours


def test_changed_in_both_places_keeps_both_and_asks_once(drive):
    here, remote = drive
    write(remote, {"plan.md": "theirs"})
    here.write({"plan.md": "ours"}).sync()
    assert here.notes == notes(remote)
    assert (here.notes["plan.md"], "theirs" in here.notes.values()) == ("ours", True)

    here.queue.accept(*here.waiting)
    here.sync()
    assert (notes(remote), here.waiting) == (NOTES | {"plan.md": "theirs"}, [])


@pytest.mark.parametrize("answer", ["accept", "decline"])
@pytest.mark.parametrize("side", ["here", "there"])
def test_a_deletion_waits_for_its_answer(drive, side, answer):
    here, remote = drive
    deleted, other = (here.root, remote) if side == "here" else (remote, here.root)
    (deleted / "plan.md").unlink()
    here.sync()
    here.sync()
    assert ("plan.md" in notes(deleted), notes(other)) == (False, NOTES)

    getattr(here.queue, answer)(*here.waiting)
    here.sync()
    assert here.notes == notes(remote)
    assert ("plan.md" in here.notes, here.waiting) == (answer == "decline", [])

    (deleted / "plan.md").unlink(missing_ok=True)
    here.sync()
    assert len(here.waiting) == (answer == "decline")


def test_an_edit_outweighs_a_deletion_even_a_confirmed_one(drive):
    here, remote = drive
    (here.root / "plan.md").unlink()
    here.sync()
    here.queue.accept(*here.waiting)
    write(remote, {"plan.md": "edited there", "third.md": "x"})
    assert "plan.md was edited in one place" in here.sync()
    (remote / "other.md").unlink()
    assert "other.md was edited in one place" in here.write({"other.md": "edited here"}).sync()
    kept = {"plan.md": "edited there", "other.md": "edited here", "third.md": "x"}
    assert here.notes == notes(remote) == kept


def test_a_move_needs_no_confirmation(drive):
    here, remote = drive
    (here.root / "plan.md").rename(here.root / "a.md")
    (remote / "other.md").rename(remote / "b.md")
    here.sync()
    assert (here.notes.keys(), notes(remote), here.waiting) == ({"a.md", "b.md"}, here.notes, [])


@pytest.mark.parametrize("left", [None, {}, {"stray.md": "x"}])
def test_an_empty_or_missing_remote_never_empties_the_vault(drive, left):
    here, remote = drive
    shutil.rmtree(remote)
    if left is not None:
        Machine(remote).write(left)
    assert "--afresh" in here.fails()
    assert (here.notes, here.waiting) == (NOTES, [])
    here.sync(afresh=True)
    assert notes(remote) == NOTES | (left or {})


def test_what_must_stay_here_does_and_is_not_taken_for_deleted(drive, tmp_path):
    here, remote = drive
    pem = f"-----BEGIN RSA PRIVATE KEY-----\n{'A' * 64}\n"
    write(tmp_path, {"outside.md": "x"})
    (here.root / "link.md").symlink_to(tmp_path / "outside.md")
    files = {
        "plan.md": pem,
        "_meta/snapshots/backup-1.tar.gz": "x",
        ".obsidian/x": "",
        "a\nb.md": "",
    }
    before = contents(remote)
    told = here.write(files).sync()
    assert (contents(remote), here.waiting) == (before, [])
    assert "holding a key: plan.md" in told
    assert "link.md" in told

    write(remote, {".hidden/x.md": "x"})
    here.sync()
    assert not (here.root / ".hidden").exists()


def test_edits_made_on_either_side_during_the_sync_survive(drive, monkeypatch):
    here, remote = drive
    download = Remote.download

    def meanwhile(*arguments):
        download(*arguments)
        here.write({"other.md": "late here"})
        write(remote, {"plan.md": "late there"})

    write(remote, {"other.md": "early there"})
    with monkeypatch.context() as patch:
        patch.setattr(Remote, "download", meanwhile)
        assert "changed after it was read" in here.write({"plan.md": "early here"}).fails()
    here.sync()
    assert set(here.notes.values()) == {"early here", "early there", "late here", "late there"}


def test_a_lost_ledger_costs_nothing(drive):
    here, remote = drive
    shutil.rmtree(here.workspace.state)
    here.sync()
    assert (here.notes, notes(remote), here.waiting) == (NOTES, NOTES, [])


def test_a_wrong_address_or_a_missing_rclone_is_explained(drive, monkeypatch):
    here, _ = drive
    for address, told in (("nowhere:x", "didn't find section"), (here.root / "a", "inside")):
        use_rclone(address, here)
        assert told in here.fails()
    use_rclone("drive:", here)
    monkeypatch.setenv("PATH", "")
    assert "rclone is not installed" in here.fails()


@pytest.mark.parametrize("address", ["", "relative/folder", "--config=x:", ":sftp,pass=x:"])
def test_an_address_names_a_remote_or_a_full_path(tmp_path, address):
    configure(f'[sync."{tmp_path}"]\nrclone = "{address}"\n')
    with pytest.raises(UserError, match="REMOTE:FOLDER"):
        Machine(tmp_path).sync()


def test_another_vault_does_not_share_the_remote(drive, tmp_path):
    assert sync(Machine(tmp_path / "another").workspace) == []
