import json
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

import pytest

from engine.runs.turns import answer_of
from engine.status import changes
from engine.upkeep.inbox import process, table
from engine.upkeep.inbox.capture import MAX_CAPTURE, capture
from engine.upkeep.inbox.items import MAX_ITEM_CHARS, items
from engine.upkeep.kinds import ProcessInbox
from engine.workspace.errors import UsageError, UserError
from engine.workspace.workspace import Workspace, open_workspace
from tests.engine.memory.test_wiki_close import ENTRY, entry
from tests.support.harness import KEY, cli, contents, json_lines, note, write

NOW = datetime(2026, 3, 2, 9, 12, tzinfo=UTC)
MANIFEST = "_meta/inbox/manifest.json"


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(Workspace, "now", lambda _: NOW)


def propose(server, **by_word):
    """What the model says of the item that opens with each word."""

    def answer(request):
        word = request.text.partition("<their_item")[2].split("\n")[1].split()[0]
        said = by_word[word]
        return {
            "reason": "A reason.",
            "proposal": {"action": said} if isinstance(said, str) else said,
        }

    server.answers["archiver"] = answer


async def processed(runner):
    return await runner.settled(runner.start(ProcessInbox()))


def accept_all(runner):
    return table.accept_all(runner.workspace, table.rows(runner.workspace))


def manifest(vault):
    return json.loads((vault / MANIFEST).read_text())


@pytest.mark.parametrize(
    ("files", "folder"),
    [
        ({"_meta/config.md": "", "projects/a.md": ""}, "inbox"),
        ({".aethrom-version": "1"}, "📥 000-Inbox/Dump"),
        ({"SOUL.md": "", "USER.md": ""}, "_meta/inbox/to-process"),
        ({"projects/a.md": ""}, "_meta/inbox/to-process"),
    ],
)
def test_a_capture_goes_where_the_layout_keeps_them_and_is_found_there(tmp_path, files, folder):
    write(tmp_path / "v", files)
    workspace = open_workspace(tmp_path / "v")
    layout = workspace.layout.name
    paths = [capture(workspace, "\ufeffBuy: rye\r\n[x] 黑麦\rmore", NOW) for _ in range(2)]
    assert paths == [f"{folder}/2026-03-02-0912-buy-rye{end}.md" for end in ("", "-2")]
    found = [(item.state, item.text.strip()) for item in items(workspace, NOW.date())]
    assert found == [("new", "Buy: rye\n[x] 黑麦\nmore")] * 2
    assert workspace.layout.name == layout


def test_a_key_is_masked_and_a_private_note_stays_private(runner, vault):
    workspace = runner.workspace
    path = capture(workspace, f"{KEY} is the key", NOW)
    assert workspace.tree.note(path).body.strip() == "[secret masked] is the key"
    assert "loopback" not in path + workspace.history.entries()[0].label
    path = capture(workspace, note("Biopsy on Monday", private="true"), NOW)
    assert workspace.privacy.hides_file(path)
    assert "biopsy" not in path


def test_a_capture_may_reach_its_limit_but_not_pass_it(runner):
    assert capture(runner.workspace, "字" * MAX_CAPTURE, NOW)
    with pytest.raises(UsageError, match="100,000"):
        capture(runner.workspace, "字" * (MAX_CAPTURE + 1), NOW)


def test_text_that_the_vault_cannot_take_is_kept_elsewhere(runner, vault):
    write(vault, {"inbox": "a file in the way"})
    with pytest.raises(UserError) as refused:
        capture(runner.workspace, "Do not lose me", NOW)
    spare = refused.value.hint.removeprefix("Your text is safe in ").removesuffix(".")
    assert "Do not lose me" in Path(spare).read_text()


@pytest.mark.parametrize(
    ("text", "state"),
    [
        (note("A", defer_until="2026-03-03"), "deferred"),
        (note("A", defer_until="2026-03-02"), "new"),
        (note("A", defer_until="03/04/2026"), "unreadable"),
        ("é".encode("latin-1"), "unreadable"),
        ("a" * MAX_ITEM_CHARS, "new"),
        ("a" * (MAX_ITEM_CHARS + 1), "too long"),
    ],
    ids=range(6),
)
def test_an_item_waits_for_its_day_and_must_be_readable(runner, vault, text, state):
    write(vault, {"inbox/a.md": text, "inbox/README.md": "About"})
    assert [item.state for item in items(runner.workspace, date(2026, 3, 2))] == [state]


async def test_nothing_happens_until_the_table_is_confirmed(runner, server, vault):
    words = ("accept", "update", "archive", "reject", "defer")
    write(vault, {f"_meta/inbox/to-process/{word}.md": f"{word} me\r\n" for word in words})
    write(vault, {MANIFEST: '\ufeff{"seen": ["defer.md"], "theirs": 1}'})
    written = {"entry": entry(), "target": "wiki/winter.md"}
    propose(server, **{word: written | {"action": word} for word in words})
    before = contents(vault)
    run = await processed(runner)
    assert (run.status, contents(vault)) == ("completed", before)
    assert f"accept: accept me → {ENTRY} | (new item, NEW DOMAIN bread)" in answer_of(run)
    assert "| defer: defer me | A reason. |" in answer_of(run)

    assert accept_all(runner) == ("Accepted 5 of 5 proposals.", [])
    assert "[[accept]]" in (vault / ENTRY).read_text()
    winter = runner.workspace.tree.note("wiki/winter.md")
    assert winter.fields.day("last_tended") == runner.workspace.moment(run.start.at).date()
    assert "when chilled ^[inferred]" in winter.body
    assert (vault / "_meta/inbox/archive/reject.md").read_bytes() == b"reject me\r\n"
    [deferred] = items(runner.workspace, NOW.date() + timedelta(13))
    assert deferred.detail == "deferred until 2026-03-16"
    assert items(runner.workspace, NOW.date() + timedelta(14))[0].state == "seen"
    logged = [line.split()[2] for line in (vault / "wiki/log.md").read_text().split("\n")[4:-1]]
    assert sorted(logged) == ["created", "rejected", "updated"]
    [counts] = manifest(vault)["counts_by_run"].values()
    assert (sum(counts.values()), counts["merged"], manifest(vault)["theirs"]) == (5, 0, 1)

    for _ in words:
        changes.undo(runner.workspace, changes.find(runner.workspace, None))
    assert contents(vault) == before


@pytest.mark.parametrize(("shared", "merged"), [(7, True), (6, False)])
async def test_a_merge_needs_an_overlap_of_70_percent(runner, server, vault, shared, merged):
    words = [f"w{n}" for n in range(10)]
    write(vault, {"inbox/a.md": " ".join(words[-shared:]), "inbox/b.md": " ".join(words)})
    propose(server, w3="archive", w4="archive", w0={"action": "merge", "entry": entry()})
    run = await processed(runner)
    assert ("no other item overlaps it by 70%" in answer_of(run)) != merged
    assert accept_all(runner) == ("Accepted 1 of 1 proposal.", [])
    assert (vault / ENTRY).exists() == merged
    assert len(items(runner.workspace, NOW.date())) == (not merged)


@pytest.mark.parametrize(
    ("said", "fault"),
    [
        ({"action": "accept", "entry": entry(title="?")}, "are missing"),
        ({"action": "accept", "entry": entry(summary="word " * 800)}, "the limit is 800"),
        ({"action": "update", "entry": entry(), "target": "wiki/gone.md"}, "is no entry"),
        ({"action": "update", "entry": entry(), "target": "SOUL.md"}, "is no entry"),
    ],
)
async def test_an_unsound_proposal_is_not_offered(runner, server, vault, said, fault):
    write(vault, {"inbox/a.md": "a"})
    propose(server, a=said)
    assert fault in answer_of(await processed(runner))
    assert table.rows(runner.workspace) == []


async def test_private_and_deferred_items_are_listed_and_never_sent(runner, server, vault):
    files = {
        "inbox/a.md": note("a", private="yes"),
        "inbox/b.md": note("b", defer_until="2026-04-01"),
    }
    write(vault, files)
    told = answer_of(await processed(runner))
    assert "inbox/a.md: it is private" in told
    assert "inbox/b.md: deferred until 2026-04-01" in told
    assert server.requests == []


async def test_a_waiting_row_is_not_paid_for_again_unless_its_item_changes(runner, server, vault):
    write(vault, {"inbox/a.md": "a", "inbox/b.md": "b"})
    propose(server, a="archive", b="archive", c="defer")
    await processed(runner)
    write(vault, {"inbox/b.md": "c"})
    run = await processed(runner)
    assert len(server.requests) == 3
    titles = [row.title for row in table.shown_by(runner.workspace, run)]
    assert titles == ["archive: a", "defer: c"]


@pytest.mark.parametrize(
    "meanwhile", [{"inbox/a.md": "a, edited"}, {"wiki/log.md": "é".encode("latin-1")}]
)
async def test_a_changed_item_or_a_failed_log_takes_back_the_row(runner, server, vault, meanwhile):
    write(vault, {"inbox/a.md": "a"})
    propose(server, a={"action": "accept", "entry": entry()})
    await processed(runner)
    write(vault, meanwhile)
    before = contents(vault)
    told, [failure] = accept_all(runner)
    assert told == "Accepted 0 of 1 proposal."
    assert next(iter(meanwhile)) in failure
    assert (contents(vault), len(table.rows(runner.workspace))) == (before, 1)


@pytest.mark.parametrize("broken", ["{oops", "", "[]", '{"seen": 3}'])
async def test_a_malformed_manifest_is_set_aside(runner, server, vault, broken):
    write(vault, {"inbox/a.md": "a", MANIFEST: broken, "_meta/inbox/archive/a.md": "older"})
    propose(server, a="archive")
    await processed(runner)
    accept_all(runner)
    [kept] = vault.glob(f"{MANIFEST}.broken-*")
    assert (kept.read_text(), manifest(vault)["seen"]) == (broken, ["a.md"])
    assert (vault / "_meta/inbox/archive/a-2.md").read_text() == "a"


async def test_a_failed_item_makes_the_run_incomplete_and_is_resumed_alone(runner, server, vault):
    write(vault, {"inbox/a.md": "a", "inbox/b.md": "b"})
    propose(server, a="archive", b="archive")
    server.faults["archiver"] = ["refusal"]
    run = await processed(runner)
    assert (run.status, len(table.rows(runner.workspace))) == ("incomplete", 1)
    run = await runner.settled(runner.resume(run.id))
    assert (run.status, len(table.shown_by(runner.workspace, run))) == ("completed", 2)
    assert len(server.requests) == 3


async def test_one_run_takes_only_so_many_items(runner, server, vault, monkeypatch):
    monkeypatch.setattr(process, "MAX_ITEMS", 1)
    write(vault, {"inbox/a.md": "a", "inbox/b.md": "b"})
    propose(server, a="archive", b="archive")
    assert "1 more, past the limit" in answer_of(await processed(runner))
    assert "past the limit" not in answer_of(await processed(runner))


@pytest.mark.slow
def test_the_commands_capture_with_no_model_and_act_only_on_yes(server, vault):
    def run(*words, **options):
        return cli("--vault", vault, *words, **options)

    assert run("capture", "one", "-5", "degrees").stdout.endswith("-one-5-degrees.md\n")
    assert run("capture", "-", input="two\nlines").returncode == 0
    assert run("capture", "-", input=" \n").returncode == 2
    listed = json.loads(run("inbox", "list", "--json").stdout)
    assert [(it["title"], it["state"]) for it in listed] == [
        ("one -5 degrees", "new"),
        ("two", "new"),
    ]
    assert run("inbox", "process").returncode == 1

    propose(server, one="archive", two="reject")
    before, command = contents(vault), ("--model", "openai:test-model", "inbox", "process")
    assert "reject: two" in run(*command).stdout
    assert contents(vault) == before
    done = run(*command, "--yes", "--json")
    assert (done.returncode, json_lines(done)[-1]["kind"]) == (0, "run_finished")
    assert (run("inbox", "list").stdout, len(server.requests)) == ("", 2)
