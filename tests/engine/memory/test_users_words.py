"""No job replaces what we did not write, and the record of what was done follows the vault."""

import shutil
from datetime import UTC, datetime, timedelta

import pytest
import time_machine

from engine.memory.soul import patterns
from engine.rules.approvals.queue import Approvals
from engine.runs import store
from engine.runs.requests import Ask
from engine.status import changes, monitors
from engine.upkeep.jobs.archives import BackupArchive, archives, surplus
from engine.upkeep.kinds import Upkeep
from engine.upkeep.session import opening
from engine.workspace import threads
from engine.workspace.workspace import open_workspace
from tests.support.harness import InProcess, configure, until, write
from vault.generated import is_generated, stamped
from vault.notes import parse_note

INDEX, STATUS = "_meta/concepts/INDEX.md", "_meta/STATUS.md"


async def job(vault, name):
    runner = InProcess(vault, model=None)
    return (await runner.settled(runner.start(Upkeep((name,))))).steps[name]


@pytest.mark.parametrize("how", ["written", "added to"])
async def test_a_hand_written_index_or_status_is_replaced_only_on_a_yes(vault, how):
    workspace = open_workspace(vault)
    mine = "Mine.\n" if how == "written" else stamped(b"Ours.\n").decode() + "Mine.\n"
    write(vault, {INDEX: mine, STATUS: mine})
    for _ in range(2):
        assert f"Left as written: {INDEX}" in (await job(vault, "reindex")).headline
        opening.start(workspace, None, None, [])
    assert (vault / INDEX).read_text() == (vault / STATUS).read_text() == mine

    queue = Approvals(workspace)
    asked = {each.edits[0].path: each for each in queue.read()[0]}
    queue.accept(asked[INDEX])
    queue.decline(asked[STATUS])
    assert "Left" not in (await job(vault, "reindex")).headline
    opening.start(workspace, None, None, [])
    assert ((vault / STATUS).read_text(), len(queue)) == (mine, len(asked) - 2)


async def test_a_report_that_was_written_in_gets_a_neighbour(vault):
    path = (await job(vault, "wiki-decay")).path
    write(vault, {path: (mine := f"My remark.\n{(vault / path).read_text()}")})
    others = {(await job(vault, "wiki-decay")).path for _ in range(2)}
    assert (others, (vault / path).read_text()) == ({path.replace(".md", "-2.md")}, mine)


async def test_an_index_from_before_there_were_stamps_is_still_ours(vault):
    open_workspace(vault).writer(label="Job").create(INDEX, "# Concepts\n")
    await job(vault, "reindex")
    assert is_generated(b"\xef\xbb\xbf" + (vault / INDEX).read_bytes().replace(b"\n", b"\r\n"))


def test_a_denial_is_no_repeat_of_a_pattern():
    known = parse_note("p.md", b"### 2026-01-02 - Asks for help before a deadline\n")
    assert patterns.is_known(known, "Asks for help before the deadline")
    assert not patterns.is_known(known, "Never asks for help before a deadline")


async def test_a_bare_undo_passes_over_a_decision_that_finished_meanwhile(runner, server):
    workspace, held = runner.workspace, server.hold("finance")
    run = runner.start(Ask(text="Should I leave my job?", decide=True))
    await until(lambda: server.asked("finance"))
    threads.add(workspace, "A slip")
    held.set()
    run = await runner.settled(run)

    said = changes.undo(workspace, changes.find(workspace, None))
    assert "A slip" in said
    assert changes.find(workspace, None).changes[0].run == run.id
    changes.undo(workspace, changes.find(workspace, said.rpartition("Undo ")[2].split()[0]))
    assert "A slip" in [each.title for each in threads.listed(workspace)]


@pytest.mark.parametrize("files", [0, 30])
def test_a_moved_vault_keeps_its_history_and_a_copy_starts_afresh(tmp_path, files):
    (root := tmp_path / "first").mkdir()
    write(root, {f"{number}.md": "A note." for number in range(files)})
    threads.add(open_workspace(root), "Ring the bank")
    assert open_workspace(shutil.copytree(root, tmp_path / "copy")).history.entries() == []
    write(tmp_path, {"other/0.md": "A note."})
    moved = root.rename(tmp_path / "second")
    assert open_workspace(tmp_path / "other").history.entries() == []
    assert (len(open_workspace(moved).history.entries()), open_workspace(moved).roots) == (
        1,
        [root, moved],
    )


async def test_a_failed_job_stays_failed_until_it_succeeds(vault, tmp_path, monkeypatch):
    configure(f'backups = "{tmp_path}/disk"')
    assert "is not there" in (await job(vault, "backup")).headline
    monkeypatch.setattr(store.RunStore, "recent", lambda *_: [])

    def state():
        jobs = monitors.status(open_workspace(vault))[0].jobs
        return next(each.state for each in jobs if each.job.name == "backup")

    assert state() == "failed"
    (tmp_path / "disk").mkdir()
    await job(vault, "backup")
    assert (state(), len(list(tmp_path.glob("disk/vaults/*/*.tar.gz")))) == ("ok", 1)


async def test_backups_are_in_the_order_of_real_time_and_name_a_linked_folder(vault, tmp_path):
    write(vault, {"_meta/snapshots/backup-2020-01-01-0900.tar.gz": ""})
    (vault / "photos").symlink_to(tmp_path)
    for hour, zone in ((1, "Asia/Tokyo"), (2, "America/Los_Angeles")):
        configure(f'timezone = "{zone}"')
        with time_machine.travel(datetime(2026, 3, 2, hour, tzinfo=UTC)):
            assert "linked folders: photos" in (await job(vault, "backup")).headline
    assert [it.made.hour for it in archives(open_workspace(vault))] == [2, 1, 0]


def test_backups_are_thinned_to_the_latest_and_one_a_month_and_a_year():
    end = datetime(2026, 12, 31, tzinfo=UTC)
    weekly = [BackupArchive("", 0, end - timedelta(weeks=n)) for n in range(150)]
    kept = [each.made for each in weekly if each not in surplus(weekly)]
    assert [it.month for it in kept] == [12] * 5 + [*range(11, 0, -1), 12, 12]
