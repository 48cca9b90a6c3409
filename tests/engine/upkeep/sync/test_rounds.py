import json
import shutil

import pytest
import time_machine
from click.testing import CliRunner

from engine.upkeep.session import opening
from engine.upkeep.sync import ledger
from engine.upkeep.sync.marks import MARKS, Failure, read_marks
from engine.upkeep.sync.rounds import sync
from engine.upkeep.sync.sharing import keep_private
from engine.upkeep.sync.status import TargetStatus
from engine.upkeep.sync.wording import reading
from engine.workspace.errors import UserError
from tests import STORED_FORMATS
from tests.engine.upkeep.sync.machines import PLAN, Machine, git, notes, publish, use_rclone
from tests.support.harness import contents, write
from tui.cli import lifeos
from vault.locks import locked

pytestmark = pytest.mark.slow


@pytest.fixture
def both(pair, tmp_path):
    """Two machines, each with git and rclone."""
    here, there, origin = pair
    use_rclone(tmp_path / "mirror", here, there)
    here.sync()
    there.sync()
    return here, there, origin, tmp_path / "mirror"


def test_what_one_target_brings_reaches_the_other_in_the_same_sync(both):
    here, there, origin, mirror = both
    there.commit({"by-git.md": "x"})
    there.git("push")
    write(mirror, {"from-phone.md": "x"})
    here.sync()
    assert "by-git.md" in notes(mirror)
    assert git(origin, "show", "main:from-phone.md") == "x"


def test_the_next_target_stands_in_for_one_that_is_down(both):
    here, there, origin, _ = both
    origin.rename(away := origin.with_name("away"))
    here.write({"new.md": "x"}).fails()
    there.fails()
    assert there.notes["new.md"] == "x"
    away.rename(origin)
    for machine in (here, there, here):
        machine.sync()
    assert (here.notes, here.waiting, there.waiting) == (there.notes, [], [])


@pytest.mark.parametrize(("line", "questions"), [("line 9", 0), ("line 1", 1)])
def test_what_git_has_merged_or_kept_is_not_asked_again(both, line, questions):
    here, there, _, mirror = both
    there.write({"plan.md": PLAN.replace("line 1", "theirs")}).sync()
    here.write({"plan.md": PLAN.replace(line, "ours")}).sync()
    assert (len(here.waiting), notes(mirror)) == (questions, here.notes)


def test_the_markers_of_a_merge_by_hand_reach_no_other_target(both):
    here, there, _, mirror = both
    there.commit({"plan.md": "theirs\n"})
    there.git("push")
    here.commit({"plan.md": "ours\n"})
    here.git("pull", "--no-rebase", check=False)
    assert ["in progress" in each.failure.reason for each in sync(here.workspace)] == [True] * 2
    assert notes(mirror)["plan.md"] == PLAN


def test_a_failure_keeps_its_first_time_and_latest_reason_until_a_success(pair):
    here, _, origin = pair
    origin.rename(away := origin.with_name("away"))
    with time_machine.travel(1_800_000_000, tick=False):
        here.write({"new.md": "x"}).fails()
    here.fails()
    log = here.root / "_meta/sync-log.md"
    assert (log.read_text().count("\n- "), here.git("status", "--porcelain")) == (1, "")

    lock = here.write({".git/index.lock": ""}).root / ".git/index.lock"
    here.fails()
    before = contents(here.root), contents(here.workspace.state)
    (standing,) = here.standing
    assert (standing.failure.since, standing.ahead, standing.behind) == (1_800_000_000, 2, 0)
    assert "index.lock" in standing.failure.reason
    assert "failing since 2027-01-1" in opening.brief(here.workspace, None, [])[0].lines[0]
    assert (contents(here.root), contents(here.workspace.state)) == before

    lock.unlink()
    away.rename(origin)
    here.sync()
    (standing,) = here.standing
    assert (standing.failure, standing.ahead, bool(standing.last_success)) == (None, 0, True)
    assert (log.read_text().count("\n- "), here.git("status", "--porcelain")) == (2, "")


def test_a_password_in_a_complaint_is_not_logged_and_the_log_is_private(pair):
    here, _, _ = pair
    here.hook("pre-push", "echo no https://me:hunter22@example.invalid/x >&2; exit 1")
    told = here.write({"new.md": "x"}).fails()
    assert "hunter22" not in told + (here.root / "_meta/sync-log.md").read_text()
    assert here.workspace.privacy.hides_file("_meta/sync-log.md")


def test_two_syncs_never_overlap(pair, monkeypatch):
    here, _, _ = pair
    here.sync()
    monkeypatch.setattr("engine.upkeep.sync.rounds.LOCK_WAIT", 0)
    with locked(here.workspace.state / "sync/lock", 0), pytest.raises(UserError, match="Another"):
        here.sync()


def test_the_header_speaks_for_the_target_that_is_worst_off():
    def read(*facts):
        return reading([TargetStatus(target="", **each) for each in facts], 90_000)

    fine = {"last_success": 89_880}
    assert read() == ("", False)
    assert read(fine | {"ahead": 1, "behind": 2}) == ("↑1 ↓2 synced 2m", False)
    assert read(fine, {"last_success": 1}) == ("synced 1d", False)
    assert read(fine, {}) == ("not synced", False)
    assert read(fine, {"failure": Failure(86_400, "", "")}) == ("sync failing 1h", True)


def test_the_command_exits_by_the_outcome(pair):
    def run(*arguments):
        return CliRunner().invoke(lifeos, ["--vault", str(here.root), *arguments])

    here, _, origin = pair
    here.write({"new.md": "x", ".env": ""})
    done = run("sync", "--yes", "--json")
    (target,) = json.loads(done.stdout)["targets"]
    assert (done.exit_code, target["sent"], target["failure"]) == (0, 3, None)
    assert ".env" in target["notices"][1]

    shutil.rmtree(origin)
    assert run("sync", "--status").exit_code == 0
    for arguments in (["sync"], ["sync", "--status"], ["session", "start"], ["session", "close"]):
        done = run(*arguments)
        assert (done.exit_code, "git fetch` failed" in done.output) == (1, True)
    assert "Nothing has finished since the last close" in done.output  # the rest of it still ran

    shutil.rmtree(here.root / ".git")
    assert "nowhere to sync" in str(run("sync").exception)


def test_a_start_pulls_before_it_merges_outboxes_and_pushes_after(vault, tmp_path):
    origin = publish(vault, tmp_path / "origin.git")
    Machine(vault).sync()
    git(tmp_path, "clone", origin, "there")
    outbox = "_meta/outbox/claude-20260101-0900"
    files = {f"{outbox}/manifest.md": "---\nsession_id: a\n---\n", f"{outbox}/decisions/a.md": "a"}
    Machine(tmp_path / "there").write(files).sync()
    opened = opening.start(Machine(vault).workspace, None, None, [])
    assert ([each.merged for each in opened.merged], opened.sync_failed) == ([True], False)
    assert "outbox" not in git(origin, "ls-tree", "-r", "main")


async def test_a_close_is_saved_whole_offline_and_pushed_by_the_next(runner, vault, tmp_path):
    origin = publish(vault, tmp_path / "origin.git")
    Machine(vault).sync()
    origin.rename(away := origin.with_name("away"))
    await runner.decide()
    (close,) = await runner.close_session()
    assert close.status == "incomplete"
    assert [step.id for step in close.steps.values() if step.status != "done"] == ["close-sync"]
    assert len(list(vault.glob("_meta/runtime/*/archiver-phase-*.json"))) == 4

    away.rename(origin)
    (close,) = await runner.close_session()
    assert (close.status, git(vault, "status", "--porcelain")) == ("completed", "")
    assert "none is set up" not in git(origin, "show", f"main:{close.report.path}")


def test_the_first_format_opens_and_a_later_one_is_refused(tmp_path):
    here = Machine(tmp_path / "vault")
    workspace = here.workspace
    shutil.copytree(STORED_FORMATS / "sync-1", workspace.state)
    assert read_marks(workspace)["git"].failure.since == 1_800_000_000
    assert ledger.read(workspace, "drive:second-brain")["plan.md"].there == "5 1800000000000"
    assert [each.refusal[0].path for each in here.waiting] == ["plan.conflict-0123abcd.md", "a.md"]

    MARKS.path(workspace.state).write_text('{"format": 2}')
    with pytest.raises(UserError, match="in format 2"):
        read_marks(workspace)


def test_a_folder_that_is_renamed_on_one_machine_is_followed_on_the_other(pair):
    here, there, _ = pair
    keep_private(here.workspace, ["plan.md"])
    for machine in (here, there):
        machine.sync()
    (here.root / "_meta").rename(here.root / "Assistant")
    for machine in (here, there, here):
        machine.sync()
    assert there.workspace.tree.own_folder == "Assistant"
    assert there.workspace.privacy.hides_file("plan.md")
    assert not [*here.root.glob("_meta/**/*.*"), *there.root.glob("_meta/**/*.*")]
