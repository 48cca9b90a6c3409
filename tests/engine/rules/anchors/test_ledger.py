import hashlib
import json
import shutil
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from engine.rules import anchors, ledger, settling
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS

FORMATS = STORED_FORMATS / "anchors-1"


def add(vault, count=1):
    for number in range(count):
        ledger.record(open_workspace(vault), "decision", f"entry {number}", actor="user")


@pytest.fixture
def workspace(vault):
    add(vault, 5)
    return open_workspace(vault)


def rewrite(workspace, change):
    file = ledger.ledger_file(workspace)
    file.write_bytes(b"".join(change(file.read_bytes().splitlines(keepends=True))))


def resealed(line, old, new):
    body = line.rpartition(b',"hash"')[0].replace(old, new)
    return b'%s,"hash":"%s"}\n' % (body, hashlib.sha256(body).hexdigest().encode())


def faults(workspace):
    return [fault.line for fault in ledger.verify(workspace).faults]


TAMPERING = {
    "an edit": (lambda it: [*it[:2], it[2].replace(b"entry", b"story"), *it[3:]], [3]),
    "an edit of the last": (lambda it: [*it[:4], it[4].replace(b"entry", b"story")], [5]),
    "a resealed edit": (lambda it: [it[0], resealed(it[1], b"entry", b"story"), *it[2:]], [3]),
    "a resealed last": (lambda it: [*it[:4], resealed(it[4], b"entry", b"story")], [6]),
    "a removal": (lambda it: [*it[:2], *it[3:]], [3]),
    "removal of the first": (lambda it: it[1:], [1]),
    "a swap": (lambda it: [it[0], it[2], it[1], *it[3:]], [2, 3, 4]),
    "a doubled line": (lambda it: [it[0], *it], [2]),
    "a cut end": (lambda it: it[:3], [4]),
    "an end cut in mid-line": (lambda it: [*it[:4], it[4][:30]], [5]),
    "emptying": (lambda it: [], [1]),
}


@pytest.mark.parametrize(("change", "lines"), TAMPERING.values(), ids=TAMPERING)
def test_tampering_is_found_at_its_line_and_later_entries_do_not_hide_it(
    vault, workspace, change, lines
):
    assert faults(workspace) == []
    rewrite(workspace, change)
    assert faults(workspace) == lines
    add(vault, 2)
    assert faults(workspace)


def test_a_lost_head_is_reported(workspace):
    (workspace.state / "ledger.head").unlink()
    assert "ledger.head is missing" in ledger.verify(workspace).faults[0].detail


@pytest.mark.parametrize(
    "change",
    [
        lambda it: [*it, b'{"format":1,"id":6,"ti'],
        lambda it: [*it[:4], it[4].rstrip()],
        lambda it: [b"\xef\xbb\xbf", *(line.replace(b"\n", b"\r\n") for line in it)],
    ],
    ids=["a torn line", "no last line end", "saved by an editor"],
)
def test_what_a_kill_or_an_editor_leaves_is_no_fault(vault, workspace, change):
    rewrite(workspace, change)
    assert faults(workspace) == []
    add(vault)
    assert faults(workspace) == []
    assert [entry.id for entry in ledger.entries(workspace)] == [1, 2, 3, 4, 5, 6]


def test_a_kill_between_the_entry_and_the_head_loses_nothing(vault, workspace):
    head = (workspace.state / "ledger.head").read_bytes()
    add(vault)
    (workspace.state / "ledger.head").write_bytes(head)
    add(vault)
    assert (ledger.verify(workspace).entries, faults(workspace)) == (7, [])


def test_processes_that_write_at_once_make_one_chain(vault):
    with ProcessPoolExecutor(3, get_context("spawn")) as pool:
        list(pool.map(add, [vault] * 3, [15] * 3))
    audit = ledger.verify(open_workspace(vault))
    assert (audit.entries, audit.faults) == (45, ())


def test_a_kind_named_inside_an_entry_is_not_its_kind(workspace):
    ledger.record(workspace, "turn", "chat", actor="cabinet", data={"kind": "naming"})
    assert ledger.entries(workspace, "naming") == []


def test_a_later_format_is_refused(workspace):
    rewrite(workspace, lambda it: [resealed(it[0], b'"format":1', b'"format":2')])
    with pytest.raises(UserError, match="format 2"):
        ledger.entries(workspace)


async def test_a_turn_is_logged_by_id_and_envelope_with_no_words(runner, server):
    server.overrides["triage"] = {"route": "answer"}
    run = await runner.say("message-canary")
    [turn] = ledger.entries(runner.workspace, "turn")
    assert turn.refs == (f"run:{run.id}",)
    assert "USER.md" in json.dumps(turn.data["envelope"])
    kept = ledger.ledger_file(runner.workspace).read_text()
    assert "-canary" not in kept
    assert "router-work" not in kept


def test_the_first_stored_formats_still_open(vault):
    workspace = open_workspace(vault)
    shutil.copytree(FORMATS / "state", workspace.state)
    shutil.copy(FORMATS / "anchors.toml", vault / "_meta")
    assert faults(workspace) == []
    assert [it.kind for it in anchors.trusted(workspace)] == ["bright_line", "guidance"]
    assert settling.name(workspace) == "Juniper"
