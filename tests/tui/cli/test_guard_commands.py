import json

import pytest
from click.testing import CliRunner

from engine.rules.approvals.outbound import gate_of
from engine.status.views import guards as guarding
from engine.workspace.errors import UsageError, UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import cli
from tui.cli import lifeos

pytestmark = pytest.mark.slow

CARD = "4111 1111 " + "1111 1111"


@pytest.fixture
def run(vault):
    def invoke(*arguments, **options):
        arguments = ["--vault", vault, *arguments]
        return CliRunner().invoke(
            lifeos, list(map(str, arguments)), catch_exceptions=False, **options
        )

    return invoke


def test_scan_needs_no_vault_and_never_repeats_what_it_finds(tmp_path):
    (tmp_path / "a.md").write_bytes(f"\ufeffHi\r\n{CARD}\r\nann@example.org".encode())
    done = cli("scan", tmp_path / "a.md", "--json")
    assert done.returncode == 1
    assert json.loads(done.stdout) == {
        "verdict": "block",
        "groups": ["A", "D"],
        "findings": [
            {"group": "A", "category": "card", "lines": [2]},
            {"group": "D", "category": "email", "lines": [3]},
        ],
    }


def test_scan_warns_with_success_and_sanitizes_a_pipe(run):
    done = run("scan", "-", input="ann@example.org")
    assert (done.exit_code, done.stdout.split("\n")[1]) == (0, "D  an email address, on line 1")
    assert run("scan", "-", "--sanitize", input=f"Pay {CARD}\n").stdout == "Pay [card]\n"


def test_what_cannot_be_read_in_full_gets_no_verdict(run, monkeypatch):
    with pytest.raises(UserError, match="not UTF-8"):
        run("scan", "-", input=CARD.encode("utf-16-le"))
    monkeypatch.setattr(guarding, "MAX_BYTES", 4)
    assert run("scan", "-", input="abcd").exit_code == 0
    with pytest.raises(UserError, match="not scanned"):
        run("scan", "-", input="abcde")


def test_a_held_text_is_overridden_and_shows_on_the_trail(run, vault):
    gate_of(open_workspace(vault), "sync").clear("notion", "ann@example.org")
    (held,) = json.loads(run("approvals", "list", "--json").stdout)
    assert "as it is" in run("approvals", "override", held["id"]).stdout
    (passing,) = json.loads(run("scan", "--trail", "--json").stdout)
    assert (passing["outcome"], passing["categories"]) == ("overridden", ["email"])


def test_violations_are_listed_resolved_and_reopened(run):
    def listed(*flags):
        return [(it["number"], it["state"]) for it in json.loads(run("violations", *flags).stdout)]

    assert "phases were left incomplete" in run("violations", "show", 1).stdout
    with pytest.raises(UsageError):
        run("violations", "resolve", 1, 2)
    assert listed("--json") == [(1, "open")]
    run("violations", "resolve", 1)
    assert (listed("--json"), listed("list", "--all", "--json")) == ([], [(1, "resolved")])
    assert json.loads(run("status", "--json").stdout)["violations"][0]["resolved"] is True
    run("violations", "reopen", 1)
    assert listed("--json") == [(1, "open")]
    assert json.loads(run("violations", "trend", "--json").stdout)["days"][-3:] == [1, 0, 0]
