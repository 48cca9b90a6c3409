"""The command-line contract, through real processes."""

import json
import os
import signal
import subprocess
from pathlib import Path

import click
import pytest

from engine.runs.store import RunStore
from engine.workspace.workspace import open_workspace
from keybindings import BY_COMMAND
from tests.support.harness import ago, cli, command, contents, json_lines, until, write
from tui.cli import lifeos

pytestmark = pytest.mark.slow


@pytest.fixture
def ready(vault, server, monkeypatch):
    monkeypatch.setenv("LIFEOS_VAULT", str(vault))
    monkeypatch.setenv("LIFEOS_MODEL", "openai:test-model")


def test_status_reads_the_vault_and_writes_nothing(vault):
    before = contents(vault)
    status = json.loads(cli("--vault", vault, "status", "--json").stdout)
    jobs = {job.pop("name"): job for job in status["jobs"]}

    assert jobs["wiki-decay"] == {"state": "overdue", "last_run": str(ago(40)), "days_late": 10}
    assert jobs["backup"] == {"state": "never", "last_run": None, "days_late": 0}
    assert status["threads"][0]["title"] == "[urgent] Sign [/x] <today>"
    assert status["threads"][0]["path"] == "projects/shop/tasks/lease.md"
    assert status["violations"] == [
        {
            "time": f"{ago(2)}T18:10",
            "class": "C",
            "severity": "P0",
            "detail": "[/x]",
            "resolved": False,
        }
    ]
    assert status["convoys"] == status["problems"] == []
    assert contents(vault) == before


def test_text_stays_text_and_control_characters_stay_out(vault):
    write(vault, {"WORKING.md": "## Open Threads\n- \x1b]0;owned\x07 転職\n"})
    out = cli("--vault", vault, "status", env=os.environ | {"PYTHONIOENCODING": "ascii"}).stdout
    assert "転職" in out
    assert "[urgent] Sign [/x] <today>" in out
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("arguments", "code", "complaint"),
    [
        ("--vault missing status --json", 1, "There is no vault at"),
        ("status", 1, "No vault is set"),
        ("--vault notes decide Go?", 1, "No model is set"),
        ("--vault notes --theme nope status", 2, "en-csuite"),
        ("--vault notes jobs run nope", 2, "Its jobs are"),
        ("--vault notes jobs run", 2, "--overdue"),
        ("--vault notes runs show ../x", 2, "no run"),
        ("--vault notes", 2, "needs a terminal"),
        ("nonsense", 2, "No such command"),
    ],
)
def test_an_error_goes_to_stderr_with_a_way_on(vault, arguments, code, complaint):
    done = cli(*arguments.split())
    assert (done.returncode, done.stdout) == (code, "")
    assert complaint in done.stderr


def test_init_makes_a_default_vault_and_never_touches_an_existing_one(vault):
    before = contents(vault)
    assert cli("init", "new", "--name", "Sam").returncode == 0
    assert cli("init", vault).returncode == 0
    assert contents(vault) == before
    assert open_workspace().tree.note("USER.md").title == "Sam"


def test_jobs_run_from_a_folder_that_holds_one_called_vault(vault):
    write(Path.cwd(), {"vault/__init__.py": "raise SystemExit", "engine.py": "raise SystemExit"})
    done = cli("--vault", vault, "jobs", "run", "--overdue", "--json")
    events = json_lines(done)

    finished = {event["step"] for event in events if event["kind"] == "step_finished"}
    assert finished >= {"reindex", "backup", "spec-compliance", "wiki-decay", "auditor-mode-2"}
    assert not finished & {"daily-briefing", "advisor-monthly"}
    assert (done.returncode, events[-1]["status"]) == (0, "completed")
    again = cli("--vault", vault, "jobs", "run", "--overdue")
    assert (again.returncode, again.stderr.splitlines()[-1]) == (0, "Nothing is due.")


@pytest.mark.usefixtures("ready")
def test_decide_then_resume_then_show(server, vault):
    server.vetoes, server.scores["governance"] = 1, 2
    server.faults = {"finance": "refusal", "infra": "length"}
    server.overrides["people"] = {"report": "Ask them <today>, it is [urgent] [/x]."}
    done = cli("decide", "Should I leave my job?", "--context", "I have savings.", "--json")
    events = json_lines(done)
    last = events[-1]

    kinds = {event["kind"] for event in events}
    assert {"plan_vetoed", "domain_scored", "domain_failed", "council_convened"} <= kinds
    assert (done.returncode, last["kind"], last["status"]) == (1, "run_finished", "incomplete")
    assert (last["composite"], last["scored"], last["of"]) == (4.0, 4, 6)
    assert f"runs resume {last['run_id']}" in done.stderr
    assert "I have savings." in server.asked("people")[0].text

    server.faults = {}
    resumed = cli("runs", "resume", last["run_id"])
    assert resumed.returncode == 0
    assert f"Saved as {last['path']}" in resumed.stdout
    (listed,) = json.loads(cli("runs", "list", "--json").stdout)
    assert (listed["kind"], listed["status"]) == ("deliberation", "completed")
    shown = cli("runs", "show", "last").stdout
    assert "Ask them <today>, it is [urgent] [/x]." in shown
    assert "finance-work" in shown


@pytest.mark.usefixtures("ready")
def test_ask_prints_only_the_answer(server):
    server.overrides["triage"] = {"route": "answer", "report": "Do it <today>."}
    done = cli("--model", "anthropic:test-model", "ask", "When?")
    assert (done.returncode, done.stdout) == (0, "Do it <today>.\n")


@pytest.fixture
async def held_run(ready, server, vault):
    """A `decide` with five of its six domains finished."""
    release, store = server.hold("finance"), RunStore(open_workspace(vault).state)
    arguments = command("decide", "Leave?", "--json")
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, start_new_session=True) as process:
        await until(lambda: store.ids() and len(store.run(store.ids()[0]).scores) == 5)
        yield process, release, lambda: store.run(store.ids()[0])
        process.kill()


async def test_a_run_outlives_its_terminal(held_run):
    process, release, run = held_run
    os.killpg(process.pid, signal.SIGHUP)
    process.wait()
    release.set()
    await until(lambda: run().status != "running")
    assert (run().status, run().end.scored) == ("completed", 6)


async def test_a_killed_worker_is_no_success_and_its_run_resumes(held_run, server):
    process, release, run = held_run
    worker = subprocess.check_output(["pgrep", "-P", str(process.pid)])
    os.kill(int(worker), signal.SIGKILL)
    last = json.loads(process.communicate()[0].splitlines()[-1])
    assert (process.returncode, last["status"], run().status) == (1, "failed", "interrupted")

    release.set()
    assert cli("runs", "resume", "last").returncode == 0
    assert len(server.asked("domain")) == 7


@pytest.mark.parametrize("how", ["ctrl+c", "command"])
async def test_a_run_can_be_cancelled(held_run, how):
    process, _, run = held_run
    if how == "command":
        assert cli("runs", "cancel", run().id).returncode == 0
    else:
        process.send_signal(signal.SIGINT)
    last = json.loads(process.communicate()[0].splitlines()[-1])
    assert (process.returncode, last["status"], last["scored"]) == (1, "cancelled", 5)


def test_nothing_is_installed_without_a_yes(tmp_path, monkeypatch):
    write(tmp_path, {"bin/brew": f"#!/bin/sh\necho > {tmp_path}/ran\n"})
    (tmp_path / "bin/brew").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    done = cli("models", "local")
    assert done.returncode == 1
    assert "brew install ollama" in done.stderr
    assert "--yes" in done.stderr
    assert not (tmp_path / "ran").exists()


def test_a_command_has_the_same_help_in_the_console_and_on_the_command_line():
    context = click.Context(lifeos)
    for name, action in BY_COMMAND.items():
        if action.cli:
            for _ in range(2):
                assert lifeos.get_command(context, name).help.count(action.help) == 1
