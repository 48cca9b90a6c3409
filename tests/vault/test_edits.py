"""Seeded properties: an edit keeps every other byte, and an undo restores every byte."""

import random
import subprocess
import sys

import pytest
import yaml

from engine.status import changes
from engine.workspace import threads
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests.support.harness import contents, write
from vault.document import Document
from vault.errors import VaultError
from vault.markdown import slug
from vault.undo import MovedOnError

# What follows a key's colon: the part that an edit replaces, then the part that it must keep.
OLD_VALUES = [
    (" plain text", ""),
    ("   padded", "   # a comment"),
    (' "double \\" quoted"', " # 注"),
    (" 'it''s'", "  "),
    (" no", ""),
    (" 12:30", ""),
    (" 2026-02-30", ""),
    ("", ""),
    ("", "  # empty"),
    (" [a, 'b']", " # flow"),
    (" {a: 1}", ""),
    (" 转职 🎉", ""),
    ("\n  - one\n  - two", " # last"),
    ("\n- flush\n-", ""),
    ("\n  nested: 1\n  more: [x]", ""),
    (" |\n  a literal\n  block", ""),
    (" >-\n  a folded\n  block", ""),
    (" a plain value\n  on two lines", ""),
]
NEW_VALUES = [
    "done",
    "no",
    "1.0",
    "a: b",
    "# x",
    "it's",
    '"q"',
    "",
    " pad ",
    "辞职",
    "a\nb",
    "[[x]]",
    "~",
    "\x85",
]
BODIES = [
    "",
    "Text.",
    "# H\n\n---\nstatus: not frontmatter\n---\n",
    "Tab\t \n\n\n",
    "\x0c\u2028 odd\n",
]


def generated(chance):
    """A note in three parts: before one field's value, that value, and after it."""
    keys = chance.sample(
        ["title", "Status", "due date", "标签", "x-y", "'quoted'"], chance.randint(1, 6)
    )
    target, parts = chance.choice(keys), ["", "", ""]
    parts[0], side = chance.choice(["", "\n"]) + chance.choice(["---\n", "---  \n"]), 0
    for key in keys:
        value, kept = chance.choice(OLD_VALUES)
        parts[side] += chance.choice(["", "", "\n", "# a comment\n"]) + f"{key}:"
        if key == target:
            parts[1], side = value, 2
        else:
            parts[side] += value
        parts[side] += f"{kept}\n"
    parts[2] += "---" + chance.choice(["", *(f"\n{body}" for body in BODIES)])
    ends = chance.choice([["\n"], ["\r\n"], ["\n", "\r\n"]])
    parts = ["".join(chance.choice(ends) if c == "\n" else c for c in part) for part in parts]
    parts[0] = chance.choice(["", "\ufeff"]) + parts[0]
    return target.strip("'"), *(part.encode() for part in parts)


def fields_of(data):
    text = data.decode("utf-8-sig").replace("\r\n", "\n")
    return yaml.load(text.partition("---")[2].partition("\n---")[0], Loader=yaml.BaseLoader)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_any_field_edit_keeps_every_other_byte(seed):
    chance = random.Random(seed)
    for _ in range(200):
        key, head, old, tail = generated(chance)
        value, document = chance.choice(NEW_VALUES), Document("a.md", head + old + tail)
        assert bytes(document) == head + old + tail

        document.set_field(key.upper(), value)
        edited = bytes(document)
        assert edited.startswith(head)
        assert edited.endswith(tail)
        assert b"\n" not in edited[len(head) : len(edited) - len(tail)]
        assert fields_of(edited) == fields_of(head + old + tail) | {key: value}


@pytest.mark.parametrize("seed", range(5))
def test_a_new_field_adds_one_line_and_nothing_else(seed):
    chance = random.Random(seed)
    for _ in range(100):
        original = b"".join(generated(chance)[1:])
        document = Document("a.md", original)
        document.set_field("added", "value")
        lines = bytes(document).splitlines(keepends=True)
        assert b"".join(line for line in lines if line.rstrip() != b"added: value") == original
        assert fields_of(bytes(document))["added"] == "value"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("---\nstatus: 'old' # c\n---\n", "---\nstatus: 'done' # c\n---\n"),
        ('---\nstatus:  "old"\n---\n', '---\nstatus:  "done"\n---\n'),
        ("---\n{a: 1}\n---\n", "---\n{status: done, a: 1}\n---\n"),
        ("---\n---\nText", "---\nstatus: done\n---\nText"),
        ("\ufeffText\r\n", "\ufeff---\r\nstatus: done\r\n---\r\nText\r\n"),
    ],
)
def test_quoting_is_kept_and_missing_frontmatter_is_made(before, after):
    document = Document("a.md", before.encode())
    document.set_field("status", "done")
    assert bytes(document).decode() == after


@pytest.mark.parametrize(
    "data", [b"---\ntitle: a: b\n---\n", b"caf\xe9", b"---\nstatus: &s open\ncopy: *s\n---\n"]
)
def test_a_note_that_cannot_be_edited_safely_is_left_untouched(vault, data):
    write(vault, {"a.md": data})
    with pytest.raises(VaultError, match="left untouched"):
        open_workspace(vault).writer(label="A test").edit(
            "a.md", lambda it: it.set_field("status", "x")
        )
    assert (vault / "a.md").read_bytes() == data


def everything(root):
    return contents(root), {path for path in root.rglob("*") if path.is_dir()}


def undo(workspace, name=None):
    return changes.undo(workspace, changes.find(workspace, name))


@pytest.mark.parametrize("seed", range(5))
def test_undo_is_exact_all_the_way_back(tmp_path, seed):
    chance, root = random.Random(seed), tmp_path / "v"
    write(root, {f"{n}.md": b"".join(generated(chance)[1:]) for n in range(3)})
    workspace, states = open_workspace(root), []
    for step in range(15):
        before, writer = everything(root), workspace.writer(label=f"Step {step}")
        for turn in range(chance.randint(1, 3)):
            path, text = f"{chance.randrange(3)}.md", f"step {step}.{turn}\n"
            match chance.randrange(4):
                case 0:
                    writer.edit(path, lambda it, text=text: it.set_field("status", text))
                case 1:
                    writer.append(path, text)
                case 2:
                    writer.create(chance.choice(["_meta/a/b/new.md", "deep/new.md"]), text)
                case 3:
                    writer.compile("_meta/made.md", text)
        states.append(before)

    for state in reversed(states):
        undo(workspace)
        assert everything(root) == state
    with pytest.raises(UserError, match="nothing of yours"):
        undo(workspace)


def test_undo_refuses_with_a_diff_and_touches_nothing_if_one_file_has_moved_on(vault):
    workspace = open_workspace(vault)
    writer = workspace.writer(label="Two files")
    writer.create("a.md", "ours\n")
    writer.create("b.md", "ours\n")
    (vault / "a.md").write_text("ours\ntheirs\n")
    before = contents(vault)

    with pytest.raises(MovedOnError, match=r"a\.md has been edited") as refusal:
        undo(workspace)
    assert "+theirs" in refusal.value.diff
    assert contents(vault) == before


def test_an_edit_between_two_of_ours_is_never_undone_with_them(vault):
    workspace = open_workspace(vault)
    writer = workspace.writer(label="A run")
    writer.append("log.md", "one\n")
    (vault / "log.md").write_text("one\ntheirs\n")
    writer.append("log.md", "two\n")
    with pytest.raises(MovedOnError):
        undo(workspace)


def test_undoing_an_undo_puts_the_change_back(vault):
    workspace = open_workspace(vault)
    threads.add(workspace, "Ring the bank")
    added = contents(vault)
    undo(workspace)
    undo(workspace, workspace.history.entries()[0].id)
    assert contents(vault) == added
    assert [entry.undone for entry in workspace.history.entries()] == [False, True, False]


def test_a_damaged_copy_is_never_restored(vault):
    workspace = open_workspace(vault)
    workspace.writer(label="A test").append("USER.md", "more\n")
    for copy in (workspace.history.folder / "copies").iterdir():
        copy.write_text("rot")
    with pytest.raises(VaultError, match="missing or damaged"):
        undo(workspace)


KILLED_AT = """
import os, sys
from pathlib import Path
from engine.workspace.workspace import open_workspace

calls, fsync = iter(range(99)), os.fsync
os.fsync = lambda fd: os.kill(os.getpid(), 9) if next(calls) == int(sys.argv[2]) else fsync(fd)
open_workspace(Path(sys.argv[1])).writer(label="Killed").append("USER.md", "more\\n")
"""


@pytest.mark.slow
@pytest.mark.parametrize("moment", range(8))
def test_kill_9_at_any_moment_leaves_the_old_file_or_the_new_and_a_true_history(vault, moment):
    before = contents(vault)
    done = subprocess.run([sys.executable, "-P", "-c", KILLED_AT, vault, str(moment)])
    assert done.returncode == -9
    written = (vault / "USER.md").read_text() == "owner-canary\n\nmore\n"

    workspace = open_workspace(vault)
    threads.add(workspace, "Life goes on")
    for _ in range(1 + written):
        undo(workspace)
    assert contents(vault) == before
    with pytest.raises(UserError, match="nothing of yours"):
        undo(workspace)


def test_no_name_is_one_that_windows_reserves():
    assert list(map(slug, ("CON", "com1", "Console"))) == ["con-note", "com1-note", "console"]
