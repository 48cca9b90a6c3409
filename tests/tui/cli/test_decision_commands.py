import json
from pathlib import Path

import pytest

from tests.support.harness import ago, cli, contents, note, write

pytestmark = pytest.mark.slow

PATH = "_meta/decisions/oven.md"
BODY = "## Action items\n- Ring the bank\n- Measure the door\n"


@pytest.fixture(autouse=True)
def oven(vault, monkeypatch):
    monkeypatch.setenv("LIFEOS_VAULT", str(vault))
    write(vault, {PATH: note(BODY, title="Oven", date=ago(95), score=7, run="20260101-abcde")})


def as_json(*arguments):
    return json.loads(cli("decisions", *arguments, "--json").stdout)


def test_a_due_review_leads_to_an_outcome_and_the_chart():
    assert "5d late  Review: Oven" in cli("threads", "list").stdout
    assert cli("decisions", "outcome", "abcde", "Good", "It paid.").returncode == 0
    assert "Oven" not in cli("threads", "list").stdout
    assert as_json("list")[0]["outcome"] == "good"
    assert as_json("chart")[0] == {
        "name": "overall",
        "n": 1,
        "scores": {"good": [7], "neutral": [], "bad": []},
        "means": {"good": 7},
        "verdict": "too-few",
    }


def test_items_are_listed_until_they_are_named(vault):
    before = contents(vault)
    assert cli("decisions", "tasks", "last").stdout == "1  Ring the bank\n2  Measure the door\n"
    assert cli("decisions", "tasks", "last", 1, 3).returncode == 2
    assert contents(vault) == before
    made = [each["task"] for each in as_json("tasks", "last", 2)]
    assert made == [None, "_meta/tasks/measure-the-door.md"]
    assert "Added 1 task" in cli("decisions", "tasks", "last", "--all").stderr


def test_export_replaces_nothing_and_shows_nothing_private_unasked(vault):
    Path("oven.html").write_text("mine")
    refused = cli("decisions", "export", PATH)
    assert (refused.returncode, Path("oven.html").read_text()) == (1, "mine")
    assert "--force" in refused.stderr
    assert cli("decisions", "export", PATH, "--force").returncode == 0
    assert cli("decisions", "export", PATH, "-").stdout == Path("oven.html").read_text()

    write(vault, {PATH: note(BODY, private="true")})
    refused = cli("decisions", "export", PATH, "-", "--force")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "--yes" in refused.stderr
    assert "Ring the bank" in cli("decisions", "export", PATH, "-", "--yes").stdout
