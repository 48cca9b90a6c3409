import json
import os
import plistlib
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from engine.status.doctor import upkeep
from engine.status.doctor.examined import ExaminedVault
from engine.upkeep.scheduling import probe
from engine.upkeep.scheduling.installing import install, remove
from engine.upkeep.scheduling.status import LAST_RUN, standing
from engine.workspace.errors import UserError
from engine.workspace.settings import save_key
from engine.workspace.workspace import open_workspace
from tests.support.harness import KEY, cli, contents

KINDS = ("systemd", "launchd", "cron")
AWKWARD = 'it\'s 100% "mine" $HOME `x` \\%\\\\ 面; #'
ANALYZE = shutil.which("systemd-analyze")


@pytest.fixture
def awkward(vault, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(Path.home() / AWKWARD))
    return open_workspace(vault.rename(vault.with_name(f"-{AWKWARD}\nvault")))


def entries():
    return [it for it in contents(Path.home()) if it.suffix in (".timer", ".service", ".plist")]


@pytest.mark.parametrize("kind", KINDS)
def test_installing_twice_changes_nothing_and_removing_leaves_nothing(workspace, system, kind):
    assert install(workspace, kind)[0].startswith(f"Installed. {kind}")
    before, calls = contents(Path.home()), len(system.calls)
    assert install(workspace) == ["The schedule is installed already."]
    assert contents(Path.home()) == before
    assert all(re.search(" (is-|print|-l)|probe", call) for call in system.calls[calls:])
    assert standing(workspace, ask_scheduler=True).troubles == ()
    assert remove(workspace) == "The schedule is removed."
    assert remove(workspace) == "This vault has no schedule."
    assert [*entries(), *Path.home().rglob("*.sh")] == []
    assert not any(it.stat().st_size for it in system.folder.glob("*") if it.name[0] in "at")


@pytest.mark.parametrize("kind", KINDS)
def test_an_entry_that_the_scheduler_dropped_shows_until_installed_again(workspace, system, kind):
    install(workspace, kind)
    for state in (system.table, system.folder / "agent", *system.folder.glob("*.timer")):
        state.write_text("")
    assert [it.what for it in standing(workspace, ask_scheduler=True).troubles] == ["scheduler"]
    assert [it.level for it in upkeep.schedule(ExaminedVault(workspace, system.folder))] == ["red"]
    install(workspace)
    assert [it.level for it in upkeep.schedule(ExaminedVault(workspace, system.folder))] == [
        "green"
    ]
    assert standing(workspace, ask_scheduler=True).troubles == ()


def test_other_cron_lines_are_kept_byte_for_byte(workspace, system, tmp_path):
    system.table.write_bytes(theirs := b"MAILTO=me\r\n\n# caf\xe9\n0 1 * * * lifeos-tui sync\n")
    (tmp_path / "other").mkdir()
    install(workspace, "cron")
    install(other := open_workspace(tmp_path / "other"), "cron")
    remove(workspace)
    assert standing(other, ask_scheduler=True).troubles == ()
    remove(other)
    assert system.table.read_bytes() == theirs


def test_a_cron_table_that_cannot_be_read_is_not_written_over(workspace, system):
    system.put("crontab", "echo 'Permission denied' >&2; exit 1")
    with pytest.raises(UserError, match="Permission denied"):
        install(workspace, "cron")
    assert ("crontab -" in system.calls, standing(workspace).scheduler) == (False, None)


def test_a_failed_switch_keeps_the_old_schedule_and_a_good_one_removes_it(workspace, system):
    install(workspace, "launchd")
    system.put("systemctl", "echo 'Failed to connect to bus' >&2; exit 1")
    with pytest.raises(UserError, match="connect to bus"):
        install(workspace, "systemd")
    assert [it.suffix for it in entries()] == [".plist"]
    install(workspace, "cron")
    assert (entries(), standing(workspace).scheduler) == ([], "cron")


@pytest.mark.parametrize(
    ("platform", "answer", "kind"),
    [("linux", 0, "systemd"), ("linux", 1, "cron"), ("darwin", 0, "launchd")],
)
def test_the_scheduler_is_one_that_answers(workspace, system, monkeypatch, platform, answer, kind):
    monkeypatch.setattr(sys, "platform", platform)
    system.put("systemctl", f"exit {answer}")
    install(workspace)
    assert standing(workspace).scheduler == kind


@pytest.mark.slow
def test_the_cron_line_runs_from_any_path_with_no_environment(awkward, system):
    install(awkward, "cron")
    command = system.table.read_text().split(maxsplit=5)[5]
    assert not re.search(r"(?<!\\)%|\\\\", command)
    bare = {"HOME": os.environ["HOME"]}
    subprocess.run(["/bin/sh", "-c", command.replace("\\%", "%")], env=bare, check=True)
    assert LAST_RUN.read(awkward.state).ticked
    assert list(awkward.backups.iterdir())


@pytest.mark.parametrize("folder", ["Documents", "Library/Mobile Documents"])
def test_a_vault_that_launchd_may_not_read_is_refused_until_it_may(vault, system, folder):
    (guarded := Path.home() / folder).mkdir(parents=True)
    workspace = open_workspace(vault.rename(guarded / "vault"))
    with pytest.raises(UserError, match="/vault: Operation not permitted") as error:
        install(workspace, "launchd")
    assert f"add {Path(sys.executable).resolve()} to Full Disk Access" in error.value.hint
    assert (entries(), standing(workspace).scheduler) == ([], None)
    assert not (system.folder / "probe").read_text()
    system.grant_full_disk_access()
    assert install(workspace, "launchd")[0].startswith("Installed.")


def test_a_job_that_launchd_holds_up_is_no_success(workspace, system, monkeypatch):
    monkeypatch.setattr(probe, "PATIENCE", 0.1)
    system.put("launchctl", "exit 0")
    with pytest.raises(UserError, match="no answer"):
        install(workspace, "launchd")
    assert system.calls[-1].startswith("launchctl bootout")


def test_the_agent_names_the_script_exactly(awkward):
    install(awkward, "launchd")
    _, script = plistlib.loads(entries()[0].read_bytes())["ProgramArguments"]
    assert Path(script).is_file()


@pytest.mark.skipif(not ANALYZE, reason="systemd-analyze is not installed")
def test_systemd_accepts_the_units_and_reads_the_path_as_it_is(awkward):
    install(awkward, "systemd")
    (script,) = Path.home().rglob("*.sh")
    verify = [ANALYZE, "verify", "--man=no", *entries()]
    done = subprocess.run(verify, capture_output=True, text=True, check=True)
    assert "lifeos" not in done.stderr
    debug = os.environ | {"SYSTEMD_LOG_LEVEL": "debug"}
    dump = subprocess.run(verify, capture_output=True, text=True, env=debug, check=True).stdout
    read = re.sub(r"\\(.)", r"\1", re.search(r'Command Line: /bin/sh "(.*)"', dump)[1])
    assert read.replace("$$", "$") == str(script)  # dollars are expanded only as it starts


def test_no_key_is_written_and_one_that_runs_will_lack_is_named(workspace, server, monkeypatch):
    save_key("anthropic", "dummy-saved-key")
    (warning,) = install(workspace, "systemd")[1:]
    assert "OPENAI_API_KEY" in warning
    written = b"".join(it for path, it in contents(Path.home()).items() if path.stem != "keys")
    assert server.url.encode() in written
    assert not any(key.encode() in written for key in (KEY, "dummy-saved-key"))
    monkeypatch.setenv("OPENAI_BASE_URL", server.url.replace("//", "//me:dummy@"))
    with pytest.raises(UserError, match="may hold a secret"):
        install(workspace)


@pytest.mark.slow
def test_the_command_line_reports_trouble_by_its_exit_code(vault, system):
    assert cli("--vault", vault, "schedule", "install", "--with", "cron").returncode == 0
    system.table.write_text("# " + system.table.read_text())
    done = cli("--vault", vault, "schedule", "status", "--json")
    assert (done.returncode, json.loads(done.stdout)["troubles"][0]["what"]) == (1, "scheduler")
