"""Nothing goes without a yes, nothing that sync replaces is gone, and two vaults stay two."""

import os
import shutil

import pytest

from engine.status import changes
from engine.upkeep.sync.remote import OURS, Remote
from engine.upkeep.sync.report import NoTargetError
from engine.upkeep.sync.rounds import sync
from engine.upkeep.sync.targets import strays
from engine.worker.unattended import run_once
from engine.workspace import threads
from engine.workspace.errors import UserError
from engine.workspace.settings import settings_file
from tests.engine.upkeep.sync.machines import NOTES, PLAN, Machine, git, notes, publish, use_rclone
from tests.support.harness import configure, contents, note, write
from vault.generated import stamped
from vault.marker import MARKER, read_marker

pytestmark = pytest.mark.slow

MANY = {f"diary/{number}.md": f"Day {number}.\n" for number in range(12)}


@pytest.fixture(params=["git", "rclone"])
def two(request, pair, tmp_path):
    """Two machines in step, by either means."""
    here, there, _ = pair
    if request.param == "rclone":
        shutil.rmtree(here.root / ".git")
        shutil.rmtree(there.root)
        use_rclone(tmp_path / "mirror", here, there := Machine(there.root))
    in_step(here, there)
    return here, there


def in_step(here, there):
    for machine in (here, there, here):
        machine.sync()


def replaced(remote):
    return set(contents(remote / OURS / "replaced").values())


def test_nothing_goes_or_comes_before_a_yes_and_the_trash_never_goes(pair):
    here, there, origin = pair
    there.write({"new.md": "theirs"}).sync()
    before = contents(here.write({"a.md": note(private="true"), ".trash/b.md": "b"}).root)
    (outcome,) = sync(here.workspace)
    assert ("1 file, 1 of them private" in outcome.waiting, outcome.failure) == (True, None)
    assert (contents(here.root), bool(here.standing[0].waiting)) == (before, True)

    (proposal,) = here.waiting
    assert proposal.edits[0].diff(here.workspace) == "+a.md (private)"
    here.queue.accept(proposal)
    assert not sync(here.workspace)[0].waiting
    pushed = git(origin, "ls-tree", "-r", "--name-only", "main").split()
    assert ("a.md" in pushed, ".trash/b.md" in pushed) == (True, False)


def test_a_yes_is_for_one_address_and_a_no_is_not_asked_again(pair, tmp_path):
    here, _, _ = pair
    here.sync()
    git(tmp_path, "init", "--bare", "template.git")
    here.git("remote", "set-url", "origin", str(tmp_path / "template.git"))
    assert sync(here.workspace)[0].waiting
    here.queue.decline(*here.waiting)
    assert (bool(sync(here.workspace)[0].waiting), here.waiting) == (True, [])
    assert git(tmp_path / "template.git", "for-each-ref") == ""


def test_what_is_replaced_or_deleted_on_the_remote_is_kept_there(drive):
    here, remote = drive
    (here.write({"plan.md": "new"}).root / "other.md").unlink()
    here.sync()
    here.queue.accept(*here.waiting)
    here.sync()
    assert notes(remote) == {"plan.md": "new"}
    assert replaced(remote) == {PLAN.encode(), b"other\n"}


def test_an_upload_that_breaks_off_spoils_nothing(drive, monkeypatch):
    here, remote = drive
    upload = Remote.upload

    def filling_the_disk(self, paths, folder):
        (folder / "plan.md").write_text("")
        upload(self, paths, folder)
        raise UserError("No space left.", hint="")

    monkeypatch.setattr(Remote, "upload", filling_the_disk)
    assert "No space" in here.write({"plan.md": "longer"}).fails()
    assert notes(remote) == NOTES


def test_an_older_copy_that_is_put_back_stands_beside_the_newer(drive, tmp_path):
    here, remote = drive
    older = shutil.copytree(here.root, tmp_path / "older")
    for file in older.rglob("*"):
        os.utime(file, (0, 1e9))
    here.write({"plan.md": "newer"}).sync()
    shutil.rmtree(here.root)
    older.rename(here.root)
    here.sync()
    assert (here.notes["plan.md"], PLAN in here.notes.values()) == ("newer", True)
    assert notes(remote) == here.notes


@pytest.mark.parametrize("answer", ["accept", "decline"])
@pytest.mark.parametrize("side", ["here", "there"])
def test_an_emptied_file_waits_for_its_answer(drive, side, answer):
    here, remote = drive
    emptied, other = (here.root, remote) if side == "here" else (remote, here.root)
    write(emptied, {"plan.md": ""})
    here.sync()
    here.sync()
    assert notes(other) == NOTES

    getattr(here.queue, answer)(*here.waiting)
    here.sync()
    assert (here.notes, here.waiting) == (notes(remote), [])
    assert here.notes["plan.md"] == ("" if answer == "accept" else PLAN)


@pytest.mark.parametrize("how", ["deleted", "emptied"])
@pytest.mark.parametrize("answer", ["accept", "decline"])
def test_git_holds_a_bulk_loss_on_both_machines(pair, how, answer):
    here, there, _ = pair
    in_step(here.write(MANY), there)
    for path in MANY:
        (here.root / path).unlink() if how == "deleted" else here.write({path: ""})
    assert "12 files would be deleted or emptied" in sync(here.workspace, yes=True)[0].waiting
    here.queue.accept(*here.waiting)
    here.sync()

    assert sync(there.workspace)[0].waiting
    assert there.notes == NOTES | MANY
    getattr(there.queue, answer)(*there.waiting)
    in_step(there, here)
    assert (here.notes, there.waiting) == (there.notes, [])
    assert (here.notes == NOTES | MANY) == (answer == "decline")


def test_declining_brings_an_emptied_vault_back_and_a_moved_folder_is_no_loss(pair):
    here, there, _ = pair
    in_step(here.write(MANY), there)
    (here.root / "diary").rename(here.root / "days")
    before = here.notes
    assert not sync(here.workspace)[0].waiting
    for path in here.root.glob("[!.]*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    sync(here.workspace)
    here.queue.decline(*here.waiting)
    here.sync()
    assert here.notes == before


def test_what_both_machines_added_to_a_list_is_joined(two):
    here, there = two
    threads.add(here.workspace, "Base")
    in_step(here, there)
    for machine, name in ((here, "Ring the bank"), (there, "Book the dentist")):
        threads.add(machine.workspace, name)
        log = f"# Daily Log\n\n### Session (10:00)\n\n{name}.\n"
        report = stamped(name.encode())
        machine.write({"_meta/daily/2026-01-02.md": log, "_meta/eval-history/a.md": report})
    threads.toggle(
        here.workspace, next(it for it in threads.listed(here.workspace) if it.title == "Base")
    )
    in_step(here, there)
    for machine in two:
        assert {it.title for it in threads.listed(machine.workspace)} == {
            "Ring the bank",
            "Book the dentist",
        }
        assert (machine.root / "_meta/daily/2026-01-02.md").read_text().count("### Session") == 2
        assert machine.waiting == []


def test_rules_and_provenance_reach_the_other_machine(two):
    here, there = two
    here.write({"health/scan.md": "The scan was clear.\n", "source.md": "The van is blue.\n"})
    here.workspace.privacy.inherit("run", ["source.md"])
    here.workspace.writer(label="", origin="run").create("made.md", "A blue van it is.\n")
    settings = file.read_text() if (file := settings_file()).exists() else ""
    configure(f'private = ["{here.root}/health"]\n{settings}')
    here.write({"source.md": note("The van is blue.\n", private="true")}).sync()
    (here.root / "source.md").unlink()
    file.write_text(settings)
    in_step(here, there)
    (there.root / "source.md").unlink(missing_ok=True)
    hidden = map(there.workspace.privacy.hides_file, ["health/scan.md", "made.md", "plan.md"])
    assert list(hidden) == [True, True, False]


def test_a_job_that_the_other_machine_ran_is_not_run_again(two):
    here, there = two
    assert "daily-briefing" in str(run_once(here.workspace).notices)
    ran = next(it for it in run_once(there.workspace).notices if it.startswith("Ran"))
    assert ran == "Ran backup."


def test_a_bare_undo_passes_over_a_sync(drive):
    here, remote = drive
    threads.add(here.workspace, "A slip")
    write(remote, {"other.md": "from the phone"})
    here.sync()
    changes.undo(here.workspace, changes.find(here.workspace, None))
    assert here.notes == NOTES | {"other.md": "from the phone"}


def test_a_moved_vault_keeps_its_remote_and_another_in_its_place_gets_nothing(drive, tmp_path):
    here, remote = drive
    moved = Machine(here.root.rename(tmp_path / "moved"))
    stranger = Machine(here.root).write({"plan.md": "mine", "work.md": "work"})
    assert "holds another vault" in stranger.fails()
    assert not sync(moved.write({"after.md": "new"}).workspace)[0].waiting
    assert notes(remote) == NOTES | {"after.md": "new"}
    assert (stranger.notes.keys(), strays(moved.workspace)) == ({"plan.md", "work.md"}, "")


def test_two_vaults_never_merge_through_git(pair, tmp_path):
    _, _, origin = pair
    other = Machine(tmp_path / "other").write({"work.md": "work"})
    publish(other.root, tmp_path / "own.git")
    other.git("remote", "set-url", "origin", str(origin))
    assert "holds another vault" in other.fails()
    assert other.notes == {"work.md": "work"}


def test_an_empty_folder_joins_a_vault_and_keeps_its_layout(vault, tmp_path):
    here, there = Machine(vault), Machine(tmp_path / "there")
    use_rclone(tmp_path / "mirror", here, there)
    in_step(here, there)
    assert (here.workspace.layout.name, there.workspace.layout.name) == ("Life OS", "Life OS")
    assert len(read_marker(there.workspace.tree).ids) == 1
    assert (there.root / MARKER).read_bytes() == (vault / MARKER).read_bytes()


def test_a_table_for_a_path_that_is_no_vault_is_reported(vault):
    configure('[sync."~/ntoes"]\nrclone = "drive:"\n')
    assert "names ~/ntoes, where there is no vault" in str(NoTargetError(Machine(vault).workspace))
