import json
import subprocess
import sys

import pytest

from tests.support.harness import cli, command, contents, json_lines, write

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def in_the_vault(vault, monkeypatch):
    monkeypatch.chdir(vault / "wiki")


def test_threads_history_and_undo(vault):
    before = contents(vault)
    assert (
        cli("threads", "add", "Is it [/x]?", "--kind", "question").stdout == "Added: Is it [/x]?\n"
    )
    assert cli("threads", "resolve", 2).stdout == "Resolved: [urgent] Sign [/x] <today>\n"
    assert [each["kind"] for each in json.loads(cli("threads", "list", "--json").stdout)] == [
        "question"
    ]
    assert cli("threads", "resolve", 2).returncode == 2

    latest = json.loads(cli("history", "--json").stdout)[0]
    assert "-status: waiting\n+status: done" in cli("history", latest["id"]).stdout
    assert [cli("undo").returncode for _ in range(3)] == [0, 0, 1]
    assert contents(vault) == before


def test_undo_after_an_edit_in_the_editor_is_refused_with_a_diff(vault, monkeypatch):
    script = "import sys; open(sys.argv[1], 'a').write('mine')"
    monkeypatch.setenv("VISUAL", f'{sys.executable} -c "{script}"')
    cli("threads", "add", "Ring the bank")
    assert cli("threads", "edit", 1).returncode == 0

    refused = cli("undo")
    assert refused.returncode == 1
    assert "+mine" in refused.stderr
    assert (vault / "WORKING.md").read_text().endswith("mine")


def test_several_processes_adding_at_once_lose_nothing(vault):
    adding = [subprocess.Popen(command("threads", "add", f"Thread {n}.")) for n in range(4)]
    assert [process.wait() for process in adding] == [0] * 4
    assert (vault / "WORKING.md").read_text().count("] Thread ") == 4


def test_search_lint_and_status_find_what_is_there_and_write_nothing(vault):
    write(vault, {"notes/a b.md": "---\nx: y: z\n---\n転職 [[missing]]"})
    before = contents(vault)

    answers = json_lines(cli("search", "-", "--limit", 1, input='転職\n\n"\nclause\n'))
    assert [[each["path"] for each in results] for results in answers] == (
        [["notes/a b.md"], [], [], ["projects/shop/tasks/lease.md"]]
    )
    assert answers[0][0]["snippet"] == "転職 [[missing]]"
    assert cli("search", "-clause").stdout.startswith("projects/shop/tasks/lease.md\n")

    linted = cli("lint", "--json")
    errors = [each["check"] for each in json.loads(linted.stdout) if each["level"] == "error"]
    assert (linted.returncode, errors) == (1, ["broken_wikilinks", "frontmatter_validation"])
    (problem,) = json.loads(cli("status", "--json").stdout)["problems"]
    assert (problem["path"], "line 2" in problem["reason"]) == ("notes/a b.md", True)
    assert contents(vault) == before
