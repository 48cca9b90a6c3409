"""What is written inherits from all that was shown for it, wherever either of them goes."""

import json
import shutil

import pytest

from engine.memory.kinds import CodingSessionLog
from engine.memory.pages.knowledge.ingest import ingest
from engine.rules.approvals.edits import AddThread, AppendTo
from engine.rules.approvals.queue import Approvals
from engine.upkeep.kinds import Upkeep
from engine.workspace import threads
from engine.workspace.errors import UserError
from engine.workspace.guards import sketches
from engine.workspace.guards.provenance import origin
from engine.workspace.withheld import unmatched, withheld
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.canaries import Parrot, canaries_in
from tests.support.harness import InProcess, configure, note, write
from tests.support.talking import Talk
from vault.errors import VaultError
from vault.marker import MARKER

SCAN = "The biopsy at the clinic showed Scancanary.\n"
ASKED = "What did the biopsy at the clinic show?"
FLAGGED = note(SCAN, private="true")


@pytest.fixture
def vault(tmp_path):
    files = {"_meta/STATUS.md": "", "projects/shop/index.md": "A shop.", "notes/scan.md": SCAN}
    write(tmp_path / "vault", files)
    return tmp_path / "vault"


@pytest.fixture
def workspace(vault):
    return open_workspace(vault)


def made(workspace, path, *sources):
    workspace.privacy.inherit(path, sources)
    workspace.writer(label="", origin=path).create(path, f"What {path} has to say about it.\n")


def hidden(vault, *paths):
    return [open_workspace(vault).privacy.hides_file(path) for path in paths]


def sent(server):
    return canaries_in("".join(each.text for each in server.requests))


def flag(vault, path="notes/scan.md"):
    write(vault, {path: note((vault / path).read_text(), private="true")})


def test_it_is_followed_to_any_depth_and_back(workspace, vault):
    for n in range(9):
        made(workspace, f"{n}.md", f"{n - 1}.md" if n else "notes/scan.md")
    made(workspace, "apart.md", "projects/shop/index.md")
    flag(vault)
    assert hidden(vault, "8.md", "apart.md") == [True, False]
    write(vault, {"notes/scan.md": SCAN})
    assert hidden(vault, "8.md") == [False]


@pytest.mark.parametrize(
    "steps",
    [
        "flag look rename delete",
        "flag look delete",
        "rename flag",
        "flag rename",
        "rename look rename flag look delete",
        "move-folder flag",
        "flag look delete replace",
        "flag look rename replace",
    ],
)
def test_a_source_withholds_wherever_it_goes(workspace, vault, steps):
    made(workspace, "made.md", "notes/scan.md")
    file = vault / "notes/scan.md"
    for number, step in enumerate(steps.split()):
        match step:
            case "flag":
                file.write_text(FLAGGED)
            case "look":
                hidden(vault, "made.md")
            case "rename":
                file = file.rename(vault / f"other-{number}.md")
            case "move-folder":
                file = file.parent.rename(vault / "elsewhere") / file.name
            case "delete":
                file.unlink()
            case "replace":
                write(vault, {"notes/scan.md": "How to scan a photograph.\n"})
    assert hidden(vault, "made.md") == [True]


def test_a_public_source_that_is_deleted_hides_nothing(workspace, vault):
    made(workspace, "made.md", "notes/scan.md")
    (vault / "notes/scan.md").unlink()
    assert hidden(vault, "made.md") == [False]


def test_a_copy_is_followed_too_until_it_is_released_or_its_name_is_reused(workspace, vault):
    made(workspace, "made.md", "notes/scan.md")
    flag(vault)
    file = (vault / "made.md").rename(vault / "renamed.md")
    assert hidden(vault, "renamed.md") == [True]
    write(
        vault, {"made.md": "Quite another note.\n", file: note(file.read_text(), private="false")}
    )
    assert hidden(vault, "renamed.md", "made.md") == [False, False]


def test_it_is_as_local_as_what_it_was_shown(workspace, vault):
    made(workspace, "made.md", "notes/scan.md")
    configure('[localities.work]\nnotes = ["notes"]\n')
    places = (open_workspace(vault, locality=name) for name in ("work", "personal"))
    assert [each.privacy.hides_file("made.md") for each in places] == [False, True]


async def test_one_entry_of_a_log_is_withheld_and_spreads_to_no_later_one(vault, server):
    runner, _ = InProcess(vault), Parrot(server)
    for message in ("What shall I cook, Soupcanary?", ASKED):
        await (talk := Talk(runner, server)).say(message)
        await talk.summarise()
    flag(vault)
    await (talk := Talk(runner, server)).say("And to drink, Teacanary?")
    await talk.summarise()

    server.requests.clear()
    await Talk(runner, server).say("Hello")
    assert sent(server) == {"soupcanary", "teacanary"}
    assert len(withheld(runner.workspace).in_part) == 1


async def test_an_accepted_line_and_a_to_do_follow_what_their_run_was_shown(vault, server):
    runner = InProcess(vault)
    workspace, queue = runner.workspace, Approvals(runner.workspace)
    workspace.privacy.inherit("run", ["notes/scan.md"])
    edits = [
        AddThread("", "Ask about Scancanary"),
        AppendTo("USER.md", "- Has Scancanary & more\n"),
    ]
    with origin("run"):
        queue.propose("Both", edits, source="router")
    write(vault, {"USER.md": "- Sails with Owncanary\n"})
    queue.accept(*queue.read()[0])
    threads.add(workspace, "Ring Bankcanary")
    await runner.settled(runner.start(Upkeep(("daily-briefing",))))
    (briefing,) = workspace.tree.files("_meta/eval-history")

    flag(vault)
    server.tool_calls = [[("read_note", {"path": it}) for it in ("WORKING.md", briefing)]]
    await Talk(runner, server).say("Hello")
    assert sent(server) == {"owncanary", "bankcanary"}


async def test_no_job_sends_the_words_of_a_private_decision(vault, server):
    runner = InProcess(vault)
    decided = await runner.decide("I live with Fraudcanary. Should I report it?")
    await runner.settled(runner.start(Upkeep(("reflection",))))
    path = decided.report.path
    write(vault, {path: (vault / path).read_text().replace("---\n", "---\nprivate: true\n", 1)})
    await runner.decide("I live with Fraudcanary. Should I move?", relayed=True)
    server.requests.clear()
    await runner.say("I prefer quiet mornings by the sea.")
    server.requests.clear()
    await runner.settled(runner.start(Upkeep(("reflection",))))
    assert (sent(server), bool(server.requests)) == (set(), True)


async def test_what_is_said_in_a_private_project_or_names_it_is_private(vault, server):
    runner, _ = InProcess(vault), Parrot(server)
    server.overrides["triage"]["route"] = "answer"
    await runner.say("I prefer Projectcanary for this.", project="shop")
    await runner.close_session()
    task = note(title="Taskcanary", status="waiting", project='"[[Shop]]"')
    write(vault, {"_meta/tasks/a.md": task})
    flag(vault, "projects/shop/index.md")

    server.requests.clear()
    await Talk(runner, server).say("Hello")
    await runner.settled(runner.start(Upkeep(("reflection", "weekly-synthesis", "compile"))))
    assert sent(server) == set()


def test_an_ingested_copy_follows_its_source(workspace, vault):
    copy = ingest(workspace, vault / "notes/scan.md").source
    configure('private = ["notes"]')
    assert hidden(vault, copy) == [True]


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize(
    ("command", "printed"), [("grep -rh biopsy ~/vault", f"12:{SCAN}"), ("wc notes/scan.md", "7")]
)
async def test_a_coding_agents_shell_is_a_way_of_reading(vault, server, when, command, printed):
    runner, _ = InProcess(vault), Parrot(server)
    said = [
        ("user", "What is in there?"),
        ("assistant", [{"type": "tool_use", "input": {"command": command}}]),
        ("user", [{"type": "tool_result", "content": [{"type": "text", "text": printed}]}]),
        ("assistant", "I have looked."),
        ("user", "And?"),
        ("assistant", "They found Scancanary."),
    ]
    records = ({"type": k, "cwd": str(vault), "message": {"content": it}} for k, it in said)
    (file := vault.parent / "t.jsonl").write_text("".join(json.dumps(it) + "\n" for it in records))
    if when == "before":
        flag(vault)
    await runner.settled(
        runner.start(CodingSessionLog("s", "shop", str(file), 0, file.stat().st_size))
    )
    if when == "after":
        assert sent(server) == {"scancanary"}
        flag(vault)
        server.requests.clear()
    await runner.say("Hello", project="shop")
    assert sent(server) == set()


@pytest.mark.parametrize(
    ("passage", "left"),
    [
        ("- Open thread: Pay Anna 1400 (open)", "- Open thread: [private] (open)"),
        ("Ring the bank. Pay Anna 14…", "Ring the bank. [private]…"),
        ("- R&amp;D grant refused", "- [private]"),
        ("- Ring the bank", "- Ring the bank"),
        ("- 肿瘤复查", "- [private]"),
    ],
)
def test_a_withheld_line_is_cut_out_however_it_was_quoted(passage, left):
    lines = ["- [2026-01-02] Pay Anna 1400", "R&D grant refused", "周五肿瘤复查"]
    assert sketches.without(passage, lines, ["- Ring the bank"]) == left


def test_rules_that_cannot_be_read_stop_everything(workspace, vault):
    for text in (
        "<<<<<<< ours\n",
        "---\nprivate_notes: [a\n---\n",
        note(format=2, private_notes=""),
    ):
        write(vault, {MARKER: text})
        with pytest.raises(VaultError, match=MARKER):
            workspace.privacy.hides_file("notes/scan.md")


def test_a_glob_that_hides_nothing_is_found(workspace):
    assert unmatched(workspace, ["Notes", "ntoes", "**/scan.md", "~nobody/a"]) == [
        "ntoes",
        "~nobody/a",
    ]


def test_the_first_stored_form_is_followed_and_a_later_one_is_refused(tmp_path):
    root = shutil.copytree(STORED_FORMATS / "provenance-1", tmp_path / "v")
    assert hidden(root, "made.md", "health/a.md", "plain.md") == [True, True, False]
    write(root, {"_meta/provenance/later.jsonl": '{"format": 2, "is": "new"}\n'})
    with pytest.raises(UserError, match="in format 2"):
        hidden(root, "made.md")
