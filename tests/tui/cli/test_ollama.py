"""Opt-in: `uv run pytest -m ollama`. It needs `ollama` on the PATH, and downloads 269 MB."""

import os
import re
import signal

import pytest

from engine.agents.providers.local.machine import find_ollama
from tests.support.harness import cli, json_lines

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def local_model():
    assert find_ollama(), "This test needs Ollama. docs/models.md says how to get it."
    done = cli("models", "local", MODEL)
    assert done.returncode == 0, done.stderr
    yield done
    os.killpg(int(re.search(r"as process (\d+)", done.stderr)[1]), signal.SIGTERM)


@pytest.mark.ollama
def test_a_whole_deliberation_on_a_real_model(local_model, vault):
    """A model this small has no judgement, so only the structure is asserted."""
    done = cli("--vault", vault, "decide", "Should I leave my job?", "--json", timeout=3600)
    events = json_lines(done)
    scored = [event for event in events if event["kind"] == "domain_scored"]
    last = events[-1]

    assert "judges poorly" in local_model.stderr
    assert (done.returncode, last["status"]) == (0, "completed"), done.stderr
    assert len(scored) == last["scored"] == last["of"] >= 1
    assert all(1 <= event["score"] <= 10 and len(event["report"]) > 100 for event in scored)
    assert 1 <= last["composite"] <= 10
    roles = {event["role"] for event in events if event["kind"] == "tokens_spent"}
    assert {"router", "planner", "reviewer", "auditor", "advisor"} <= roles
    assert "## Domain ratings" in (vault / last["path"]).read_text()
