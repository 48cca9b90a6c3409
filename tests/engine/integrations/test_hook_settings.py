"""Installing the hooks in somebody's own files, and taking them out again."""

import json

import pytest

from engine.integrations.hooks.install import EVENTS, HookLocation, install, remove
from engine.status import changes
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import cli, contents, write

SETTINGS = ".claude/settings.local.json"
THEIRS = {
    "permissions": {"allow": ["Bash(npm test)"]},
    "env": {"GREETING": "こんにちは"},
    "hooks": {
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "check"}]}],
        "SessionStart": [{"matcher": "startup", "hooks": [{"type": "prompt", "prompt": "Hi"}]}],
    },
}
TEXT = json.dumps(THEIRS, indent=2, ensure_ascii=False) + "\n"


@pytest.fixture
def project(tmp_path):
    (tmp_path / "code").mkdir()
    return tmp_path / "code"


@pytest.fixture
def place(project):
    return HookLocation.of_project(project)


def commands(place):
    hooks = json.loads(place.settings.read_bytes())["hooks"]
    return [
        it.get("command") for event in EVENTS for group in hooks[event] for it in group["hooks"]
    ]


@pytest.mark.slow
def test_installing_twice_changes_nothing_and_removing_leaves_nothing(vault, project):
    def hooks(*arguments):
        return cli("--vault", vault, "hooks", *arguments, cwd=project).stdout

    assert hooks("install").count("Changed") == 2
    installed = contents(project)
    assert str(vault).encode() not in installed[project / "AGENTS.md"]
    assert hooks("install") == "Nothing needed changing.\n"
    assert contents(project) == installed
    assert [it["installed"] for it in json.loads(hooks("--json"))["settings"]] == [True, False]
    vault.rename(vault.with_name("gone"))
    assert hooks("remove").count("Changed") == 2
    assert contents(project) == {}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("  ", "\t"),
    ],
    ids=["plain", "notepad", "tabs"],
)
@pytest.mark.parametrize("agents", ["# Ours\n\nRun the tests.\n", "No line end", "Old Mac\r"])
def test_their_own_settings_and_words_come_back_byte_for_byte(vault, project, place, saved, agents):
    write(project, {SETTINGS: saved(TEXT), "AGENTS.md": saved(agents)})
    before = contents(project)
    install(place, open_workspace(vault), {})
    now = json.loads(place.settings.read_bytes())
    assert now | {"hooks": None} == THEIRS | {"hooks": None}
    assert all(now["hooks"][event][0] == it[0] for event, it in THEIRS["hooks"].items())
    assert place.agents.read_bytes().startswith(before[place.agents])
    remove(place, None)
    assert contents(project) == before


def test_installing_for_another_vault_replaces_the_hooks(vault, place, tmp_path):
    write(tmp_path / "other", {"a.md": "a"})
    install(place, open_workspace(vault), {})
    assert install(place, open_workspace(tmp_path / "other"), {}) == [place.settings]
    assert [f"--vault={tmp_path}/other" in each for each in commands(place)] == [True] * len(EVENTS)


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({SETTINGS: '{\n  "model": "x",\n}'}, "line [23]"),
        ({SETTINGS: '{"env": {}, "env": {"A": "1"}}'}, "given twice"),
        ({SETTINGS: "[]"}, "not laid out"),
        ({SETTINGS: '{"hooks": {"SessionEnd": "bye"}}'}, "not laid out"),
        ({SETTINGS: TEXT.encode("utf-16")}, "not UTF-8"),
        ({SETTINGS: " " * 5_000_001}, "5 MB"),
        ({"AGENTS.md": "<!-- lifeos-tui:begin -->\nAll my own words.\n"}, "do not pair up"),
    ],
)
def test_a_file_that_cannot_be_kept_whole_is_refused_by_name(vault, project, place, files, cause):
    write(project, files)
    before = contents(project)
    with pytest.raises(UserError, match=f"{next(iter(files))} cannot be read: .*{cause}"):
        install(place, open_workspace(vault), {})
    assert contents(project) == before


def test_linked_settings_stay_linked_and_stay_private(vault, tmp_path, monkeypatch):
    write(tmp_path, {"dotfiles/settings.json": TEXT, "config/other": ""})
    real = tmp_path / "dotfiles/settings.json"
    real.chmod(0o600)
    (tmp_path / "config/settings.json").symlink_to(real)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    install(HookLocation.of_user(), open_workspace(vault), {})
    assert HookLocation(real).is_installed
    assert real.stat().st_mode & 0o777 == 0o600


def test_a_block_written_into_the_vault_can_be_undone(vault):
    workspace = open_workspace(vault)
    install(HookLocation.of_project(vault), workspace, {})
    changes.undo(workspace, changes.find(workspace, None))
    assert not (vault / "AGENTS.md").exists()
