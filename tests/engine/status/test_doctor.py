import json
import os
import subprocess
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import httpx2
import pytest
import time_machine
from click.testing import CliRunner

from engine.rules import anchors, ledger
from engine.rules.anchor import PATH, Anchor
from engine.status import doctor
from engine.status.doctor import machine, notes, records, upkeep
from engine.status.doctor.examined import ExaminedVault
from engine.upkeep.sync import targets
from engine.upkeep.sync.marks import Failure, LastSync, write_mark
from engine.workspace.settings import keys_file, save_key
from engine.workspace.workspace import open_workspace
from tests.support.harness import KEY, ago, configure, contents, note, write
from tui.cli import lifeos

TOKEN = "sk-" + "Ab3" * 10
STATE = ".claude/hooks/.state"
NOON = datetime(2026, 3, 10, 12, tzinfo=UTC)


@pytest.fixture
def made(vault, tmp_path_factory):
    """The verdicts of one check."""

    def made(check, root=vault, model=None):
        return list(
            check(ExaminedVault(open_workspace(root, model), tmp_path_factory.mktemp("copy")))
        )

    return made


@pytest.fixture
def level(made):
    return lambda *how, **more: " ".join(each.level for each in made(*how, **more))


@pytest.fixture
def aethrom(tmp_path):
    write(tmp_path / "aethrom", {"🔮 850-Wren/Threads.md": "## Active Threads\n"})
    return tmp_path / "aethrom"


@pytest.fixture
def at_noon():
    configure('timezone = "UTC"')
    with time_machine.travel(NOON, tick=False):
        yield


def git(vault, *words):
    subprocess.run(["git", "-C", vault, *words], check=True, capture_output=True)


def age(file, hours):
    os.utime(file, (then := (NOON - timedelta(hours=hours)).timestamp(), then))


def add_anchor(workspace):
    anchors.make(workspace, anchors.putting(workspace, Anchor(text="Never suggest a loan")))


@pytest.mark.parametrize("used", [False, True])
def test_it_changes_no_file_and_asks_no_model(vault, server, tmp_path, used):
    workspace = open_workspace(vault, "openai:m")
    if used:
        workspace.index.refresh()
        add_anchor(workspace)
        (workspace.state / "anchors.lock").unlink()
        git(vault, "init")
        git(vault, "add", ".")
        write(vault, {PATH: "", "new.md": "[[gone]]", "USER.md": "owner-canary\n"})

    def everything():
        return contents(tmp_path), {it: it.stat().st_mtime_ns for it in tmp_path.rglob("*")}

    before = everything()
    findings = doctor.examine(lambda: workspace)
    assert everything() == before
    assert not server.requests
    assert all(bool(each.fix) == (each.level != "green") for each in findings)
    assert (findings[0].check == "anchors") == used


def test_the_command_fails_only_on_red_and_survives_broken_settings(vault):
    def run(*words):
        done = CliRunner().invoke(lifeos, [*words, "doctor", "--json"], catch_exceptions=False)
        first = json.loads(done.stdout)[0]
        assert list(first) == ["check", "level", "detail", "fix"]
        return done.exit_code, first["check"], first["level"]

    assert run("--vault", str(vault)) == (0, "providers", "yellow")
    assert run("--vault", "nowhere") == run() == (1, "vault", "red")
    configure("privat = []")
    assert run("--vault", str(vault)) == (1, "settings", "red")


def test_a_check_that_cannot_be_made_is_red_and_stops_no_other(vault):
    write(vault, {".git": "not a repository"})
    found = {each.check: each.level for each in doctor.examine(lambda: open_workspace(vault))}
    assert (found["git"], found["links"]) == ("red", "green")


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_provider_is_asked_only_for_its_list(level, server, provider, monkeypatch):
    assert level(machine.providers, model=f"{provider}:m") == "yellow"
    server.pages["/v1/models"] = {"data": []}
    assert level(machine.providers, model=f"{provider}:m") == "green"
    monkeypatch.setenv(f"{provider.upper()}_BASE_URL", f"http://{os.environ['OLLAMA_HOST']}")
    assert level(machine.providers, model=f"{provider}:m") == "red"


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_the_providers_own_headers_go_with_that_request(level, server, provider, monkeypatch):
    sent, get = [], httpx2.get
    monkeypatch.setattr(
        httpx2, "get", lambda url, **how: sent.append(how["headers"]) or get(url, **how)
    )
    configure(f'[providers.{provider}]\nheaders = {{ anthropic-workspace-id = "wrkspc_1" }}')
    level(machine.providers, model=f"{provider}:m")
    assert [it["anthropic-workspace-id"] for it in sent] == ["wrkspc_1"]


def test_a_refused_or_missing_key_is_red_and_never_shown(made, monkeypatch):
    class Refusing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(401, self.headers["Authorization"])

    assert "no key" in made(machine.providers, model="openai:m")[0].detail
    with HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        (verdict,) = made(machine.providers, model="openai:m")
    assert (verdict.level, verdict.fix) == ("red", "Correct $OPENAI_API_KEY.")
    assert KEY not in verdict.detail


def test_ollama_must_have_the_model(level, server, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", server.url)
    server.pages |= {"/v1/models": {"data": []}, "/api/version": {"version": "1"}}
    server.pages["/api/tags"] = {"models": [{"name": "small:latest"}]}
    assert [level(machine.providers, model=f"local:{it}") for it in ("small", "big")] == [
        "green",
        "red",
    ]


@pytest.mark.parametrize(
    ("size", "kind", "expected"),
    [
        ((80, 24), "xterm", "green"),
        ((79, 24), "xterm", "yellow"),
        ((80, 23), "xterm", "yellow"),
        ((80, 24), "dumb", "red"),
    ],
)
def test_the_terminal(monkeypatch, size, kind, expected):
    monkeypatch.setattr(os, "get_terminal_size", lambda _: os.terminal_size(size))
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    monkeypatch.setenv("TERM", kind)
    assert [each.level for each in machine.terminal()] == [expected]


def test_ssh_is_needed_only_for_a_remote_vault(level, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert level(machine.ssh) == "green"
    configure('vaults = {far = "box:n"}')
    assert level(machine.ssh) == "red"


@pytest.mark.parametrize("start", [0, 16384])
def test_a_damaged_index_is_reported_and_left_as_it_is(vault, level, start):
    assert level(records.index) == "yellow"
    (workspace := open_workspace(vault)).index.refresh()
    assert level(records.index) == "green"
    (file,) = workspace.cache.glob("*.sqlite")
    file.write_bytes(damaged := file.read_bytes()[:start].ljust(file.stat().st_size, b"x"))
    assert (level(records.index), level(notes.links)) == ("red", "green")
    assert file.read_bytes() == damaged


def test_an_altered_ledger_or_anchor_is_red(vault, level):
    add_anchor(workspace := open_workspace(vault))
    assert (level(records.ledger), level(records.anchors)) == ("green", "green")
    for text in ("not [toml", (vault / PATH).read_text().replace("Never", "Always")):
        write(vault, {PATH: text})
        assert level(records.anchors) == "red"
    file = ledger.ledger_file(workspace)
    file.write_text(file.read_text().replace("Never", "Always"))
    assert level(records.ledger) == "red"


@pytest.mark.usefixtures("at_noon")
@pytest.mark.parametrize(
    ("hours", "expected"), [(48, "green"), (49, "yellow"), (96, "yellow"), (97, "red")]
)
def test_the_age_of_the_newest_daily_log(vault, level, hours, expected):
    path = f"_meta/daily/{NOON - timedelta(hours=hours):%Y-%m-%d}.md"
    write(vault, {path: "x", "_meta/daily/2027-01-01.md": "a plan"})
    age(vault / path, hours)
    assert level(upkeep.daily_log) == expected


@pytest.mark.usefixtures("at_noon")
def test_a_fresh_checkout_does_not_make_an_old_log_new(vault, level):
    write(vault, {"_meta/daily/2026-03-01.md": "x"})
    assert level(upkeep.daily_log) == "red"


@pytest.mark.usefixtures("at_noon")
def test_a_compile_counts_whoever_made_it(aethrom, level):
    def after(day, status):
        state = {"last_run": f"2026-03-{day}T18:00:00", "last_status": status}
        write(aethrom, {f"{STATE}/compile-state.json": "\ufeff" + json.dumps(state)})
        return level(upkeep.compile, aethrom)

    assert level(upkeep.compile, aethrom) == "green"
    write(aethrom, {"daily/2026-03-01.md": "x"})
    assert level(upkeep.compile, aethrom) == "yellow"
    assert [after("08", "ok"), after("07", "ok"), after("09", "fail:x")] == [
        "green",
        "yellow",
        "red",
    ]
    write(aethrom, {"_meta/eval-history/compile-2026-03-10.md": "x"})
    assert level(upkeep.compile, aethrom) == "green"


@pytest.mark.usefixtures("at_noon")
def test_backups_of_ours_and_of_aethroms(aethrom, level):
    assert level(upkeep.backup, aethrom) == "yellow"
    write(aethrom, {"_meta/snapshots/backup-2026-03-09-1200.tar.gz": "", f"{STATE}/backup_ok": ""})
    for hours, expected in ((23, "green green"), (24, "green yellow")):
        age(aethrom / STATE / "backup_ok", hours)
        assert level(upkeep.backup, aethrom) == expected
    write(aethrom, {f"{STATE}/backup_failed": "2026-03-09 10:00\npush rejected"})
    assert level(upkeep.backup, aethrom) == "green red"


def test_an_overdue_job_is_named(vault, made):
    assert made(upkeep.jobs)[0].detail == "Overdue: wiki-decay."
    write(vault, {f"_meta/eval-history/wiki-decay-{ago(0)}.md": "x"})
    assert made(upkeep.jobs)[0].level == "green"


@pytest.mark.usefixtures("at_noon")
def test_a_sync_that_fails_or_has_stopped(vault, level, monkeypatch):
    target = SimpleNamespace(name="origin", distance=lambda: None, address=lambda: None)
    monkeypatch.setattr(targets, "FINDERS", (lambda _: [target],))
    now = NOON.timestamp()
    for mark, expected in (
        (LastSync(), "yellow"),
        (LastSync(last_success=now - 23 * 3600), "green"),
        (LastSync(last_success=now - 24 * 3600), "yellow"),
        (LastSync(last_success=now, failure=Failure(now, "offline", "")), "red"),
    ):
        write_mark(open_workspace(vault), "origin", mark)
        assert level(upkeep.sync) == expected


def test_git_is_yellow_when_missing_and_at_fifty_uncommitted_files(aethrom, level):
    assert level(upkeep.git, aethrom) == "yellow"
    git(aethrom, "init")
    write(aethrom, {f"new/{n}.md": "" for n in range(48)})
    assert level(upkeep.git, aethrom) == "green"
    write(aethrom, {"one more.md": ""})
    assert level(upkeep.git, aethrom) == "yellow"


@pytest.mark.parametrize(
    ("check", "path", "line", "counts"),
    [
        (
            notes.index_lines,
            "knowledge/index.md",
            "row\r\n",
            {150: "green", 151: "yellow", 300: "yellow", 301: "red"},
        ),
        (notes.rules, "🔮 850-Wren/Rules.md", "- rule\n", {60: "green", 61: "yellow"}),
        (notes.links, "a.md", "[[gone-{n}]]\n", {0: "green", 1: "yellow", 20: "yellow", 21: "red"}),
    ],
)
def test_both_sides_of_each_count(aethrom, level, check, path, line, counts):
    for count, expected in counts.items():
        write(aethrom, {path: "".join(line.format(n=n) for n in range(count))})
        assert level(check, aethrom) == expected


@pytest.mark.parametrize(
    ("check", "innocent", "guilty"),
    [
        (
            notes.placeholders,
            {"📋 Templates/a.md": "{{NAME}}", "b.md": "{{date}}\n```\n{{CODE}}\n```\n"},
            {"c.md": "Dear {{USER_NAME}}"},
        ),
        (notes.readable, {}, {"c.md": "---\na: [\n---\n"}),
        (notes.sync_copies, {"Chapter 2.md": ""}, {"USER 2.md": ""}),
        (notes.sync_copies, {}, {"a.sync-conflict-20260101-1.md": ""}),
        (notes.secrets, {"safe.md": note(TOKEN, private="true")}, {"c.md": f"one\n{TOKEN}"}),
        (notes.secrets, {"a.md": "The key to the pass"}, {"c.md": "Wifi Password: hunter2"}),
        (notes.key_files, {"monkeys.toml": ""}, {"server.pem": TOKEN}),
    ],
)
def test_only_the_guilty_file_is_named_and_never_quoted(vault, made, check, innocent, guilty):
    write(vault, innocent)
    assert made(check)[0].level == "green"
    write(vault, guilty)
    (verdict,) = made(check)
    assert (verdict.level, next(iter(guilty)) in verdict.detail) == ("yellow", True)
    assert TOKEN not in verdict.detail


def test_a_key_that_is_really_exposed_is_red(vault, level):
    save_key("openai", KEY)
    assert level(notes.key_files) == "green"
    write(vault, {"safe.md": note(KEY, private="true"), ".env": "A=1"})
    git(vault, "init")
    git(vault, "add", "-f", ".env")
    keys_file().chmod(0o644)
    assert (level(notes.secrets), level(notes.key_files)) == ("red", "red red")
