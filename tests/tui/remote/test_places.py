import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from engine.workspace import locations
from engine.workspace.errors import UsageError
from engine.workspace.folders import made_private, state_folder
from engine.workspace.settings import load_settings
from engine.workspace.workspace import is_address, open_workspace, vault_meant
from tests import ROOT, STORED_FORMATS
from tests.support.harness import configure
from tests.support.sshd import program
from tui.cli import lifeos
from tui.remote import script
from tui.remote.carried import zone_rule
from tui.remote.link import LinkEnding
from tui.remote.visit import Visit
from vault.errors import VaultError

STORED = STORED_FORMATS / "remote-1"


def run(*words):
    return CliRunner().invoke(lifeos, list(map(str, words)), catch_exceptions=False).stdout


@pytest.mark.parametrize(
    ("text", "login", "path"),
    [
        ("box:", "box", ""),
        ("me@box.example:~/my notes", "me@box.example", "~/my notes"),
        ("me@corp@box:/a:b@c", "me@corp@box", "/a:b@c"),
        ("box:a@b:c", "box", "a@b:c"),
        ("[::1]:notes", "::1", "notes"),
        ("me@[fe80::1%eth0]:/n", "me@fe80::1%eth0", "/n"),
    ],
)
def test_an_address_is_read_as_scp_reads_it(text, login, path):
    assert is_address(text)
    assert (locations.address(text).login, locations.address(text).path) == (login, path)


@pytest.mark.parametrize(
    "text", ["-v:n", "me@-v:n", "-me@box:n", "[-v]:n", ":n", "a b:n", "ssh://box/n", "fe80::1:n"]
)
def test_what_is_no_host_is_refused(text):
    with pytest.raises(UsageError, match="neither a folder"):
        locations.address(text)


def test_a_local_path_may_hold_a_colon():
    Path("notes:2026").mkdir()
    assert not any(map(is_address, ["notes:2026", "./a:b", "/a:b", "~/a:b", "C:\\notes", "plain"]))
    assert is_address("notes:2027")


def test_a_saved_name_opens_its_vault_and_is_forgotten_without_harm(vault, tmp_path, monkeypatch):
    run("vaults", "add", "life", "notes", "--default")
    run("vaults", "add", "far", "me@box:~/brain")
    monkeypatch.chdir(tmp_path)
    assert "Sign" in run("--vault", "life", "threads", "list")
    assert "Sign" in run("threads", "list")
    assert json.loads(run("vaults", "list", "--json")) == [
        {"name": "life", "place": str(vault), "remote": False, "default": True},
        {"name": "far", "place": "me@box:~/brain", "remote": True, "default": False},
    ]
    run("vaults", "remove", "life")
    assert (load_settings().vault, list(load_settings().vaults)) == (None, ["far"])
    assert (vault / "USER.md").exists()


def test_a_name_is_not_taken_twice_nor_given_to_nothing(vault):
    locations.save("life", "box:a")
    for name, place in (("life", "box:b"), ("a/b", "box:b"), ("new", "-v:b"), ("new", "")):
        with pytest.raises(UsageError):
            locations.save(name, place)
    with pytest.raises(VaultError):
        locations.save("new", "nowhere")
    with pytest.raises(UsageError, match="No vault is saved"):
        locations.forget("new")
    assert load_settings().vaults == {"life": "box:a"}


def test_the_vault_around_the_working_directory_beats_a_remote_default(vault, monkeypatch):
    configure((STORED / "config.toml").read_text())
    assert (vault_meant(None), vault_meant("./far")) == ("me@box:~/brain", "./far")
    monkeypatch.chdir(vault / "wiki")
    assert vault_meant(None) is None


def test_a_remote_default_leaves_init_and_help_on_this_machine(monkeypatch):
    configure((STORED / "config.toml").read_text())
    monkeypatch.setenv("PATH", "")
    assert "Created a vault" in run("init", "here")
    assert "Usage" in run("status", "--help")
    assert "me@box" in run("vaults", "list")


def test_a_local_launch_loads_nothing_remote(vault):
    code = (
        "import sys, tui.cli, tui.features.launch_cli\n"
        "try: tui.cli.main()\n"
        "finally: print(*sys.modules)"
    )
    launch = [sys.executable, "-c", code, "--vault", vault]
    done = subprocess.run(launch, capture_output=True, text=True, input="", cwd=ROOT)
    assert "needs a terminal" in done.stderr
    assert not {"tui.remote", "engine.workspace.locations", "engine.status.doctor"} & set(
        done.stdout.split()
    )


@pytest.mark.parametrize("shell", ["sh", "bash", "zsh", "fish", "tcsh"])
def test_every_byte_of_an_argument_survives_the_login_shell(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    program(Path.home() / ".local/bin/lifeos-tui", "printf '%s\\0' \"$@\"")
    every = bytes(range(1, 256))
    words = [every, b"", b"-n", b"~", b"a\n\n", b"\\c\\0101'1", b"!! $HOME *", "比较 🔮".encode()]
    line = script.command(script.RUN, "lifeos-tui", *map(os.fsdecode, words))
    environment = os.environ | {"LC_ALL": "C"}
    done = subprocess.run([shell, "-c", line], capture_output=True, env=environment)
    assert done.stdout.removeprefix(script.ARRIVED.encode()).split(b"\0")[:-1] == words


def test_a_command_too_long_for_ssh_is_refused():
    assert script.command(script.RUN, "x" * (script.MAX_BYTES - 1000))
    with pytest.raises(UsageError, match="too long"):
        script.command(script.RUN, "x" * script.MAX_BYTES)


def test_the_time_zone_travels_as_a_rule():
    assert zone_rule(":Asia/Tokyo") == "JST-9"
    assert zone_rule("Europe/Berlin") == "CET-1CEST,M3.5.0,M10.5.0/3"
    assert (zone_rule("EST5"), zone_rule("/nowhere")) == ("EST5", "")


@pytest.mark.parametrize(
    ("said", "may_mend"),
    [
        ("ssh: connect to host box port 22: No route to host", True),
        ("ssh: Could not resolve hostname box: Temporary failure", True),
        ("me@jump: Permission denied (publickey).\nConnection closed by UNKNOWN port 65535", False),
        ("Host key verification failed.", False),
        ("something never seen before", False),
    ],
)
def test_only_an_outage_is_tried_again(said, may_mend):
    assert LinkEnding(255, arrived=False, said=said).may_mend == may_mend


def test_what_an_earlier_release_left_for_the_next_console_opens(vault):
    shutil.copy(STORED / "launch.json", made_private(state_folder() / "visits"))
    with Visit("launch").taken_over() as left:
        workspace = left.onto(open_workspace(vault, "openai:hosted"))
    assert (left.draft, workspace.theme.id) == ("half a thought", "en-roman")
    assert (workspace.locality, workspace.models_for("finance")) == ("work", ("local:big",))
    assert not list((state_folder() / "visits").iterdir())
