import pytest

from engine.rules import anchors
from engine.rules.anchor import Anchor


@pytest.fixture
def anchor(runner, server):
    """Adds one. The router answers, and the reviewer approves."""
    server.overrides["triage"] = {"route": "answer"}
    server.overrides["reviewer"] = {
        "reason": "why",
        "risk": 0,
        "action": "approve",
        "broken": False,
    }

    def add(text="Never suggest a loan", **parts):
        change = anchors.putting(runner.workspace, Anchor(text=text, **parts))
        anchors.make(runner.workspace, change)
        return change.after[-1]

    return add
