import os
import socket

import pytest

from tests.support.harness import KEY, InProcess, ago, note, write
from tests.support.model_server import GUEST, ModelServer, schema_in
from tests.support.sdk_types import faults_in, open_ended
from vault.wording import speak

OURS = (
    "CLAUDE_",
    "NOTION_",
    "LIFEOS_",
    "ANTHROPIC_",
    "OPENAI_",
    "OLLAMA_",
    "LLAMA_",
    "TEXTUAL",
    "NO_COLOR",
)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture(autouse=True)
def sandbox(tmp_path, monkeypatch):
    """No test sees the developer's settings, keys or local servers."""
    for name in [name for name in os.environ if name.startswith(OURS)]:
        monkeypatch.delenv(name)
    home = tmp_path / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    for kind in ("CONFIG", "STATE", "CACHE", "DATA"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / f".{kind.lower()}"))
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
    monkeypatch.setenv("LLAMA_ARG_PORT", str(free_port()))
    monkeypatch.setenv("LIFEOS_EMBEDDINGS", "none")
    # Setup tries the model that is chosen, and nothing may reach a real provider.
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.chdir(home)
    monkeypatch.setattr("engine.agents.providers.client.FIRST_BACKOFF", 0)
    speak({})


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{server.url}/v1")
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
        yield server
    # Whatever role a test has asked, and through whichever API.
    for request in server.requests:
        if request.role != GUEST:
            assert faults_in(request.body) == [], request.role
            assert request.kind == "search" or not [*open_ended(schema_in(request.body))]


@pytest.fixture
def vault(tmp_path):
    """A small Life OS vault. Its canary words end in -canary."""
    root = tmp_path / "home" / "notes"
    flows = "\n  line: own-trade\n  role: critical-path\n  flows_to: [{target: flow-canary}]"
    write(
        root,
        {
            "USER.md": "owner-canary\n",
            "SOUL.md": note(dimension="core-canary", confidence=0.8)
            + note(dimension="secondary-canary", confidence=0.4)
            + note(dimension="dormant-canary", confidence=0.1),
            "user-patterns.md": "### 2026-01-05 — pattern-canary\nStatus: Ongoing\n",
            "_meta/STRATEGIC-MAP.md": "map-canary\n",
            "projects/shop/index.md": note("project-canary", name="Shop", strategic=flows),
            "projects/shop/tasks/lease.md": note(
                "Ask about clause 14.",
                title='"[urgent] Sign [/x] <today>"',
                status="waiting",
                due_date=ago(3),
            ),
            "projects/shop/decisions/2026-01-02-van.md": note(title="decision-canary"),
            "wiki/winter.md": note(title="wiki-canary", confidence="likely", last_tended=ago(5)),
            f"_meta/eval-history/daily-briefing-{ago(1)}.md": "# Briefing\n",
            f"_meta/eval-history/wiki-decay-{ago(40)}.md": "# Wiki decay\n",
            "_meta/compliance/violations.md": f"| {ago(2)}T18:10 | end | C | P0 | [/x] | false |\n",
        },
    )
    return root


@pytest.fixture
def runner(vault, server):
    return InProcess(vault)


@pytest.fixture(params=["openai", "anthropic"])
def either_sdk(request, vault, server):
    return InProcess(vault, f"{request.param}:test-model")
