"""Notes as people really save them."""

import os
from datetime import date

import pytest

from engine.status import monitors
from engine.workspace.workspace import open_workspace
from tests.support.harness import note, write
from vault import soul
from vault.errors import VaultError
from vault.notes import MAX_NOTE_BYTES, Problem, parse_note
from vault.tree import Tree
from vault.violations import violations


def parsed(text):
    return parse_note("a.md", text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: no\nstatus: in-progress\ndue_date: 2026-03-02\n---\n",
        "\ufeff---\r\ntitle: no\r\nstatus: in-progress\r\ndue_date: 2026-03-02\r\n---\r\n",
        "---\ntitle:\xa0\x1b[1mno\x1b[0m\nstatus:\xa0in\xa0progress\ndue_date: 2026-03-02\n---\n",
        "---\rtitle: no\rstatus: in-progress\rdue_date: 2026-03-02\r---",
        "\n\n--- \nTitle: 'no'\nSTATUS: In Progress\nDue Date: 2026/3/2\n...\n",
        "---\ntitle: [no]\nstatus:\n  - in_progress  # soon\ndue-date: '[[2026-03-02]]'\n---\n",
        "---\ntitle: no\nstatus: ⏳ in progress\ndue_date: ２０２６年３月２日\ntags:\n- \n---\n",
    ],
)
def test_the_same_fields_however_they_were_saved(text):
    found = parsed(text)
    assert (found.title, found.fields.word("status")) == ("no", "in-progress")
    assert (found.fields.day("due_date"), found.problem) == (date(2026, 3, 2), None)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("---\nstatus: waiting\ntitle: a: b\n---\n", "line 3"),
        ("---\nstatus: waiting\n", "no closing ---"),
        ("---\nstatus: waiting\nstatus: done\n---\n", "set twice"),
        ("---\nstatus: waiting\n---\nCrème".encode("latin-1"), "not UTF-8"),
        ("---\nstatus: waiting\nx: " + "[" * 60 + "]" * 60 + "\n---\n", "nested deeper"),
        ("---\nstatus: waiting\nx: " + "y" * 300_000 + "\n---\n", "256,000 characters"),
        (
            "---\nstatus: waiting\na0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
            + "---\n",
            "expands past",
        ),
    ],
    ids=range(7),
)
def test_a_flawed_note_names_its_flaw_and_is_used_as_far_as_it_can_be(text, reason):
    found = parsed(text)
    assert reason in found.problem
    assert found.fields.word("status") == "waiting"


@pytest.mark.parametrize(
    "text", ["", "---\n---\n", "---\nA rule.\n---\n", "---\ntitle: {{date}} notes\n---\n", "\ufffd"]
)
def test_empty_notes_rules_and_templates_are_no_problem(text):
    assert parsed(text).problem is None


def test_what_cannot_be_read_safely_is_not_read(tmp_path):
    write(tmp_path, {"outside.md": "secret", "vault/big.md": ""})
    root = tmp_path / "vault"
    os.truncate(root / "big.md", MAX_NOTE_BYTES + 1)
    os.mkfifo(root / "pipe.md")
    (root / "link.md").symlink_to(tmp_path / "outside.md")
    (root / "loop").symlink_to(root)

    assert {each.path: (each.text, each.problem) for each in Tree(root).notes("")} == {
        "big.md": ("", "larger than the limit of 20 MB"),
        "link.md": ("", "a link that leads outside the vault"),
        "pipe.md": ("", "not a regular file"),
    }
    with pytest.raises(VaultError, match="outside"):
        Tree(root).locate("../outside.md")


def test_both_shapes_of_violation_row():
    log = """\
| Timestamp | Trigger | Type | Severity | Details | Resolved |
|---|---|---|---|---|---|
| 2026-03-02T18:10+09:00 | 上朝 | B-cite | P0 | cited a|b | true (fixed) |
Prose between the rows.
2026-03-03 09:00 | end | CX4 | P1 | skipped | partial
| 2026-03-04T18:10:07+09:00 | CLASS_D | critical | archiver | hit | scan | open |
| 2026-03-05 | end | C |
| 2026-03-06 | end | C | P0 | x | true | a stray cell
"""
    *rows, short, unclear, _ = violations(parsed(log))
    assert [(row.letter, row.severity, row.detail, row.resolved) for row in rows] == [
        ("B", "P0", "cited a|b", True),
        ("C", "P1", "skipped", False),
        ("D", "critical", "hit", False),
    ]
    assert "scan" in rows[2].meaning
    assert "line 8: the last cell" in unclear.reason
    assert short == Problem("a.md", "line 7: the row has only 3 cells")


@pytest.mark.parametrize(
    "text",
    [
        note("### What IS (实然)\nSaves.\n", dimension='"calm"', confidence="0.4 # a guess")
        + note(confidence=0.9, dimension="craft"),
        "## Dimension: calm\n```yaml\ndimension_id: c\nconfidence: 0.4\n```\n"
        "## Dimension: craft\n```yaml\ndimension_id: d\nconfidence: 0.9\n```\n",
        "## Me\nProse.\n## Dimensions\n- name: calm, confidence: 0.4\n"
        "- name: craft\n  confidence: 0.9\n",
    ],
)
def test_all_three_layouts_of_soul(text):
    found = soul.dimensions(parsed(text))
    assert [(each.name, each.tier) for each in found] == [("craft", "core"), ("calm", "secondary")]


WORKING = "## Open Threads\n<!-- - a sample -->\n- [2026-03-02] Permit — waiting\n## Other\n- no\n"
QUEUE = (
    "## Open items\n```yaml\n- summary: Look again\n  status: open\n"
    "- summary: Seen\n  status: dismissed\n```\n## Recently resolved\n- summary: Old\n"
)
COMPANION = "## Active Threads\n### Thread: Wiring\n**Status:** 🔴 Stuck\n## Closed\n### Seeds\n"


@pytest.mark.parametrize(
    ("layout", "files", "threads"),
    [
        (
            "Life OS",
            {
                "_meta/review-queue.md": QUEUE,
                "projects/a/tasks/done.md": note(status="done"),
                "projects/a/tasks/gone.md": note(status="waiting", _deleted="true"),
                "areas/b/tasks/physio.md": note(status="waiting"),
            },
            {"physio": "waiting", "Look again": "open"},
        ),
        ("Homie", {"SOUL.md": "", "USER.md": "", "WORKING.md": WORKING}, {"Permit": "waiting"}),
        ("aethrom", {"🔮 850-Kit/Threads.md": COMPANION}, {"Wiring": "blocked"}),
        (
            "lifeos-memory",
            {
                "MEMORY.md": "",
                "handoff/a.md": "## NEXT（下一步）\nFix it.",
                "handoff/b.md": "## NEXT\n無",
            },
            {"Fix it": "next"},
        ),
        ("plain Markdown", {"a.md": ""}, {}),
    ],
)
def test_each_layout_feeds_the_threads_from_its_own_files(tmp_path, layout, files, threads):
    write(tmp_path / "v", files)
    workspace = open_workspace(tmp_path / "v")
    found = monitors.status(workspace)[0]
    assert workspace.layout.name == layout
    assert {each.title: each.status for each in found.threads} == threads
    assert found.problems == []
