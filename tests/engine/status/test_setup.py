import stat
import sys

import pytest

from engine.agents.providers.local import machine
from engine.status.setup import local, models, vaults
from engine.status.setup.models import ModelChoice
from engine.workspace.errors import UserError
from engine.workspace.settings import (
    keys_file,
    load_keys,
    load_settings,
    save_settings,
    settings_file,
)
from engine.workspace.workspace import open_workspace
from tests.support.harness import InProcess, configure, contents
from vault import soul


def test_a_typed_key_is_stored_for_its_owner_alone_and_apart_from_the_settings():
    models.save_choice(ModelChoice("anthropic", "m", key=" a-dummy-key\n"), load_settings())
    assert load_keys() == {"anthropic": "a-dummy-key"}
    assert stat.S_IMODE(keys_file().stat().st_mode) == 0o600
    assert stat.S_IMODE(keys_file().parent.stat().st_mode) == 0o700
    assert settings_file().read_text() == 'format = 1\nmodel = "anthropic:m"\n'


def test_a_key_does_not_follow_its_provider_to_a_new_url():
    models.save_choice(ModelChoice("custom", "m", "http://127.0.0.1:1/v1", "k"), load_settings())
    models.save_choice(ModelChoice("custom", "m", "http://127.0.0.1:2/v1"), load_settings())
    assert load_keys() == {}


def test_a_key_in_the_environment_is_offered_first(server, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    first = models.sources(load_settings())[0]
    assert (first.provider, first.asks_key) == ("openai", False)


def test_saving_keeps_the_owners_comments():
    configure(
        '\ufeff# mine\r\nprivate = ["a"]  # never\r\n[prices.m]\r\ninput = 1\r\noutput = 2\r\n'
    )
    save_settings(theme="en-roman")
    assert "# never" in settings_file().read_text()
    assert (load_settings().theme, load_settings().private) == ("en-roman", ("a",))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('privat = ["a"]', "unknown field `privat`"),
        ('private = "a"', "Expected `array`, got `str` - at `private`"),
        ('[providers.x]\nprivate = ["a"]', "unknown field `private`"),
        ('timezone = "Mars"', "not a name like Asia/Tokyo"),
        ("theme = roman", "line 1"),
        ("format = 2\nnew = 1", "reads up to format 1"),
    ],
)
def test_faulty_settings_are_refused_by_name(text, complaint):
    configure(text)
    with pytest.raises(UserError, match=complaint):
        load_settings()


def test_a_new_vault_holds_what_its_owner_said(tmp_path):
    vaults.create_vault(
        tmp_path / "new", vaults.Owner("Sam", "A nurse.", ("no: debt", " ", "sleep"))
    )
    workspace = open_workspace(tmp_path / "new")
    stated = soul.dimensions(workspace.tree.note("SOUL.md"))

    assert workspace.layout.name == "Life OS"
    assert workspace.tree.note("USER.md").body == "# Sam\n\nA nurse.\n"
    assert [(each.name, each.tier) for each in stated] == [("no: debt", "core"), ("sleep", "core")]


def test_the_vault_around_the_working_directory_beats_the_saved_one(vault, tmp_path, monkeypatch):
    save_settings(vault=str(tmp_path))
    before = contents(vault)
    assert open_workspace().tree.root == tmp_path
    monkeypatch.chdir(vault / "projects/shop")
    assert open_workspace().tree.root == vault
    assert open_workspace().project_for(None, "Anything").id == "shop"
    assert contents(vault) == before


@pytest.fixture
def ollama(server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    server.pages = {
        "/api/version": {"version": "0.24.0"},
        "/api/tags": {"models": [{"name": "tiny:latest", "details": {"parameter_size": "1.7B"}}]},
        "/api/ps": {"models": [{"name": "tiny:latest", "context_length": 4096}]},
        "/api/pull": [{"status": "pulling", "completed": 5, "total": 9}, {"status": "success"}],
    }
    return server


@pytest.mark.slow
async def test_a_running_ollama_is_used_within_its_context(ollama, vault):
    ready = local.set_up("tiny", lambda *_: None)
    assert "1.7B parameters" in ready.warning
    assert load_settings().model == "local:tiny"

    (vault / "USER.md").write_text("長い話。" * 5000)
    ollama.padding = 3000
    run = await InProcess(vault, model=None).decide()
    assert run.status == "completed"
    for request in ollama.requests:
        assert len(request.text.encode()) // 3 + request.body["max_tokens"] <= 4096
    assert "maxLength" in str(ollama.asked("finance")[0].body["response_format"])


def test_a_missing_model_is_pulled_with_progress_and_a_failed_pull_saves_nothing(ollama):
    seen = []
    assert local.set_up("big:8b", lambda *update: seen.append(update)).warning is None
    assert ("Downloading big:8b", 5, 9) in seen

    ollama.pages["/api/pull"] = [{"error": "file does not exist"}]
    with pytest.raises(UserError, match="could not fetch nope: file does not exist"):
        local.set_up("nope", lambda *_: None)
    assert load_settings().model == "local:big:8b"


async def test_a_running_llama_server_is_used_with_its_own_slots(server, vault, monkeypatch):
    monkeypatch.setenv("LLAMA_ARG_PORT", str(server.server_port))
    server.pages = {
        "/props": {"default_generation_settings": {"n_ctx": 6000}, "total_slots": 1},
        "/v1/models": {"data": [{"id": "m.gguf", "meta": {"n_params": 8e9}}]},
    }
    assert local.set_up(None, lambda *_: None).spec == "local:m.gguf"
    assert (await InProcess(vault, model=None).decide()).status == "completed"
    assert server.requests[0].body["max_tokens"] == 2000


def test_the_install_command_suits_the_package_manager_at_hand(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match="no package manager"):
        local.missing_ollama()

    (tmp_path / "brew").write_text(f"#!{sys.executable}\nraise SystemExit('No such formula')\n")
    (tmp_path / "brew").chmod(0o755)
    assert local.missing_ollama() == ["brew", "install", "ollama"]
    with pytest.raises(UserError, match="not installed: No such formula"):
        machine.install(local.missing_ollama())


@pytest.mark.parametrize(
    ("name", "warns"),
    [
        ("SmolLM2-135M-Instruct", True),
        ("qwen3:1.7b", True),
        ("llama3.2:3b", True),
        ("qwen3:4b-instruct", False),
        ("mistral", False),
    ],
)
def test_a_small_model_comes_with_a_warning(name, warns):
    assert bool(machine.size_warning(name)) == warns
