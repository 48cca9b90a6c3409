import json

import pytest

from engine.memory.strategy import edits, touch
from engine.status import changes
from engine.workspace.errors import UsageError
from tests.support.harness import cli, contents
from tests.support.maps import DAY, before
from vault.errors import VaultError
from vault.strategy import LINES

SHOP = "projects/shop/index.md"


def undo(mapped):
    changes.undo(mapped.workspace, changes.find(mapped.workspace, None))


def flows(mapped):
    return [(it.source.id, it.target.id, it.kind) for it in mapped.view().chart.flows]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a: 1\n", "a: 1\nstrategic:\n  flows_to:\n    - target: loft\n      type: trust\n"),
        (
            "Strategic:  # mine\nz: 1\n",
            "Strategic:  # mine\n  flows_to:\n    - target: loft\n      type: trust\nz: 1\n",
        ),
        (
            "strategic:\n    flows_to:\n    - target: x # why\n\n# next\nz: 1\n",
            "strategic:\n    flows_to:\n    - target: x # why\n"
            "    - target: loft\n      type: trust\n\n# next\nz: 1\n",
        ),
        (
            "strategic:\n  flows_to: [] # none\n",
            "strategic:\n  flows_to: [{target: loft, type: trust}] # none\n",
        ),
        (
            "strategic: {flows_to: ['x'], role: 'a'}\n",
            "strategic: {flows_to: ['x', {target: loft, type: trust}], role: 'a'}\n",
        ),
        (
            "strategic:\n  why: |\n    一\n    二\nz: 1\n",
            "strategic:\n  why: |\n    一\n    二\n"
            "  flows_to:\n    - target: loft\n      type: trust\nz: 1\n",
        ),
        (
            'strategic:\n  flows_to: ""\n',
            "strategic:\n  flows_to:\n    - target: loft\n      type: trust\n",
        ),
        (
            "strategic:\n  flows_to: x\n",
            "strategic:\n  flows_to:\n    - x\n    - target: loft\n      type: trust\n",
        ),
    ],
)
def test_adding_a_flow_keeps_every_other_byte(mapped, old, new, end):
    mapped.project("loft")
    mapped.write(SHOP, f"\ufeff---\n{old}---\nBody  ".replace("\n", end))
    edits.add_flow(mapped.workspace, "shop", "Loft", "Trust")
    assert mapped.read(SHOP) == f"\ufeff---\n{new}---\nBody  ".replace("\n", end)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "\n  - x # a\n  - target: loft\n    type: trust\n  # b\n  - y",
            "\n  - x # a\n  # b\n  - y",
        ),
        (" # c\n    - target: '[[loft]]'", " # c"),
        (" [loft, x, Loft]", " [x]"),
        (" [{target: loft}]", " []"),
        ("\n  -\n    target: loft\n  - x", "\n  - x"),
    ],
)
def test_removing_a_flow_keeps_every_other_byte(mapped, old, new):
    around = "---\nstrategic:\n  flows_to:{}\n  role: enabler\n---\n"
    mapped.project("loft")
    mapped.write(SHOP, around.format(old))
    edits.remove_flow(mapped.workspace, "shop", "loft")
    assert mapped.read(SHOP) == around.format(new)


def test_a_flow_that_both_ends_declare_is_one_and_goes_from_both(mapped):
    mapped.project("shop", feeds=[("loft", "trust"), ("loft", "decision")])
    mapped.project("loft", strategic={"flows_from": {"source": "Shop", "type": "trust"}})
    assert flows(mapped) == [("shop", "loft", "decision"), ("shop", "loft", "trust")]
    was = contents(mapped.root)
    edits.remove_flow(mapped.workspace, "shop", "loft", "trust")
    assert flows(mapped) == [("shop", "loft", "decision")]
    undo(mapped)
    assert contents(mapped.root) == was


def test_a_flow_to_a_private_project_does_not_name_it_in_a_public_note(mapped):
    mapped.project("shop")
    mapped.project("secret", private=True)
    edits.add_flow(mapped.workspace, "shop", "secret", "trust")
    assert "secret" not in mapped.read(SHOP)
    assert flows(mapped) == [("shop", "secret", "trust")]


@pytest.mark.parametrize("text", ["a: b # c", "no", "12", "[x], {y}", "'\"", "--- 日本語", "*a &b"])
def test_what_is_typed_stays_text(mapped, text):
    mapped.project("loft")
    mapped.write(SHOP, "---\nstrategic: {flows_to: []}\n---\n")
    edits.add_flow(mapped.workspace, "shop", "loft", "trust", text)
    edits.new_line(mapped.workspace, {"name": "New", "purpose": "Why", "driving_force": text})
    chart = mapped.view().chart
    assert chart.flows[0].description == chart.strands[1].line.driving_force == text


def test_editing_a_line_changes_that_line_alone(blank):
    text = "# Mine\r\n---\r\nid: a\r\n---\r\nid: b # short\r\nname: 'B'\r\narea: x\r\n\r\n---"
    blank.write(LINES, text)
    fields = {"name": "Bee", "area": "", "time_window": "2026年4月1日"}
    edits.edit_line(blank.workspace, "b", fields)
    assert blank.read(LINES) == text.replace("'B'", "'Bee'").replace(
        "area: x", "time_window: 2026-04-01"
    )


def test_a_line_with_no_id_keeps_its_projects_when_it_is_renamed(blank):
    blank.write(LINES, "---\nname: Trade\npurpose: Live\n---\n")
    blank.project("shop", "enabler")
    edits.edit_line(blank.workspace, "trade", {"name": "Craft"})
    (strand,) = blank.view().chart.strands
    assert (strand.line.name, len(strand.members)) == ("Craft", 1)


def test_a_line_has_one_critical_path(mapped):
    mapped.project("old", "critical-path", status="done")
    mapped.project("shop")
    mapped.project("loft")
    edits.place(mapped.workspace, "shop", "trade", "critical-path")
    was = contents(mapped.root)
    with pytest.raises(UsageError, match="Shop is already the critical path of Trade"):
        edits.place(mapped.workspace, "loft", "trade", "critical-path")
    edits.place(mapped.workspace, "loft", "trade", "critical-path", demote=True)
    assert (mapped.member("loft").role, mapped.member().role) == ("critical-path", "enabler")
    undo(mapped)
    assert contents(mapped.root) == was


def test_a_note_that_cannot_take_a_role_leaves_both_projects_as_they_were(mapped):
    mapped.project("loft", "critical-path")
    mapped.write(SHOP, "---\nstrategic: very\n---\n")
    was = contents(mapped.root)
    with pytest.raises(VaultError, match=r"`strategic\.line` cannot be set"):
        edits.place(mapped.workspace, "shop", "trade", "critical-path", demote=True)
    assert contents(mapped.root) == was


@pytest.mark.parametrize(
    ("edit", "arguments", "reason"),
    [
        (edits.new_line, [{"name": "TRADE", "purpose": "x"}], "already a line"),
        (edits.new_line, [{"name": "New"}], "a name and a purpose"),
        (edits.new_line, [{"name": "x" * 501, "purpose": "x"}], "limit of 500"),
        (edits.edit_line, ["trade", {"time_window": "1/2/2026"}], "not a date"),
        (edits.edit_line, ["trade", {"area": "golf"}], "no area"),
        (edits.place, ["shop", "art", "enabler"], "no line 'art'"),
        (edits.unplace, ["shop"], "in no line"),
        (edits.add_flow, ["shop", "Shop", "trust"], "itself"),
        (edits.add_flow, ["shop", "loft", "trust"], "already a trust flow"),
        (edits.remove_flow, ["loft", "shop"], "no such flow"),
    ],
)
def test_a_refused_edit_says_why_and_changes_nothing(mapped, edit, arguments, reason):
    mapped.project("shop", feeds=[("loft", "trust")])
    mapped.project("loft")
    was = contents(mapped.root)
    with pytest.raises(UsageError, match=reason):
        edit(mapped.workspace, *arguments)
    assert contents(mapped.root) == was


def test_touching_is_idempotent_never_goes_back_and_can_be_undone(mapped):
    mapped.project("shop", idle=9)
    mapped.write("projects/bare/index.md", "# Bare\n")
    mapped.write("projects/broken/index.md", "---\na: b: c\n---\n")
    was, workspace = contents(mapped.root), mapped.workspace
    for day in (DAY, DAY, before(3)):
        names = ["shop", "bare", "broken", "gone"]
        assert touch(workspace, workspace.writer(label="Close"), names, day) == ["shop", "bare"]
    assert mapped.read("projects/bare/index.md") == (
        "---\nstrategic:\n  last_activity: 2026-03-20\n---\n# Bare\n"
    )
    assert workspace.project("shop").strategic.day("last_activity") == DAY
    assert len(workspace.history.entries()) == 1
    undo(mapped)
    assert contents(mapped.root) == was


@pytest.mark.slow
def test_a_map_is_built_from_the_command_line(blank):
    def run(*arguments, code=0):
        done = cli("--vault", blank.root, "map", *arguments)
        assert done.returncode == code, done.stderr
        return done

    blank.project("shop")
    blank.project("loft")
    empty = run("--json")
    assert json.loads(empty.stdout)["lines"] == []
    assert "map add-line" in empty.stderr
    run("add-line", "Own trade", "--purpose", "Live from it")
    run("place", "shop", "own-trade", "critical-path")
    assert "--yes" in run("place", "loft", "own-trade", "critical-path", code=2).stderr
    run("add-flow", "shop", "loft", "resource", "--description", "savings")

    data = json.loads(run("--json").stdout)
    assert [(it["id"], it["role"]) for it in data["lines"][0]["projects"]] == [
        ("shop", "critical-path")
    ]
    assert data["flows"] == [
        {
            "source": "shop",
            "target": "loft",
            "type": "resource",
            "urgency": "high",
            "description": "savings",
        }
    ]
    assert data["blind_spots"] == [
        {"kind": "unaffiliated", "text": "Loft is in no line.", "alert": False}
    ]
    assert "Shop →(resource)→ Loft" in run().stdout
