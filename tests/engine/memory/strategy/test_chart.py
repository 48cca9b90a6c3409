import subprocess
import sys

import pytest

from engine.memory.strategy import compile_map
from engine.memory.strategy.overview import briefing
from engine.status import changes
from tests.support.harness import configure, contents, note
from tests.support.maps import before
from vault.strategy import LINES
from vault.tree import Tree

STEADY, DECAY, STALL = "steady progress", "momentum decay", "uncontrolled stall"


@pytest.mark.parametrize(
    ("role", "idle", "archetype", "alarm"),
    [
        ("critical-path", 6, STEADY, ""),
        ("critical-path", 7, STEADY, "warn"),
        ("critical-path", 13, STEADY, "warn"),
        ("critical-path", 14, DECAY, "alert"),
        ("critical-path", 27, DECAY, "alert"),
        ("critical-path", 28, STALL, "alert"),
        ("enabler", 13, STEADY, ""),
        ("enabler", 14, DECAY, "warn"),
        ("enabler", 29, STALL, "warn"),
        ("enabler", 30, STALL, "alert"),
        ("accelerator", 29, STEADY, ""),
        ("accelerator", 30, STALL, "warn"),
        ("accelerator", 59, STALL, "warn"),
        ("accelerator", 60, STALL, "alert"),
        ("insurance", 59, STEADY, ""),
        ("insurance", 60, "dormant", "warn"),
        ("insurance", 900, "dormant", "warn"),
        ("enabler", None, "undated", ""),
        ("enabler", -1, STEADY, ""),
        ("enabler", -2, "undated", ""),
    ],
)
def test_idleness_is_judged_by_the_role(mapped, role, idle, archetype, alarm):
    mapped.project("shop", role, idle)
    assert (mapped.member().archetype, mapped.member().alarm) == (archetype, alarm)


def test_a_reason_turns_a_stall_into_decay(mapped):
    mapped.project("shop", "critical-path", 28, reason="winter")
    assert mapped.member().archetype == DECAY


@pytest.mark.parametrize(
    ("idle", "dues", "archetype"),
    [
        (13, [1], STEADY),
        (14, [1], DECAY),
        (14, [0], STEADY),
        (14, [0, 0], STEADY),
        (14, [0] * 3, DECAY),
    ],
)
def test_tasks_that_pile_up_are_decay_even_in_a_patient_role(mapped, idle, dues, archetype):
    mapped.project("shop", "accelerator", idle)
    mapped.write("projects/shop/tasks/old.md", note(status="done", due_date=before(50)))
    for n, late in enumerate(dues):
        mapped.write(f"projects/shop/tasks/{n}.md", note(status="To Do", due_date=before(late)))
    assert mapped.member().archetype == archetype


@pytest.mark.parametrize(
    ("reason", "window", "deadline", "archetype"),
    [
        ("the bank", "", None, "controlled wait"),
        (None, "", None, STALL),
        ("the bank", before(0), None, "controlled wait"),
        ("the bank", before(1), None, STALL),
        ("the bank", "", before(0), "controlled wait"),
        ("the bank", "", before(1), STALL),
    ],
)
def test_a_wait_needs_a_reason_and_time_left(blank, reason, window, deadline, archetype):
    blank.line(time_window=window)
    blank.project("shop", "critical-path", 90, status="On Hold", reason=reason, deadline=deadline)
    assert blank.member().archetype == archetype


def test_a_dated_decision_counts_as_work(mapped):
    mapped.project("shop", "critical-path", 40)
    mapped.write(f"projects/shop/decisions/{before(3)}-van.md", "")
    assert mapped.member().idle == 3


@pytest.mark.parametrize(
    ("age", "archetype", "spots"), [(35, "direction drift", 1), (36, STEADY, 0)]
)
def test_a_models_judgement_is_shown_while_it_is_fresh(mapped, age, archetype, spots):
    mapped.project("shop", "critical-path")
    mapped.judge(age, drifting=["shop"], neglected=["trade"])
    assert mapped.member().archetype == archetype
    assert len(mapped.spots("neglected-force")) == spots
    assert bool(mapped.view().caveat) == (not spots)


def test_drift_is_forgotten_when_the_project_changes_its_line(mapped):
    mapped.line("art")
    mapped.project("shop", "enabler", line="art")
    mapped.judge(drifting=["shop"])
    assert mapped.member().archetype == STEADY


@pytest.mark.parametrize(
    ("left", "status", "alerts"),
    [
        (28, "on-hold", []),
        (27, "on-hold", [False]),
        (14, "on-hold", [False]),
        (13, "on-hold", [True]),
        (13, "active", [False]),
        (0, "on-hold", [True]),
        (-1, "on-hold", [False]),
        (-1, "done", []),
    ],
)
def test_a_closing_window_is_a_blind_spot(blank, left, status, alerts):
    blank.line(time_window=before(-left))
    blank.project("shop", "critical-path", status=status)
    assert [spot.alert for spot in blank.spots("window")] == alerts


@pytest.mark.parametrize(
    ("bodies", "broken"),
    [
        ([""] * 4, False),
        ([""] * 5, True),
        (["", "", "", "", "Paid by the STALL."], False),
        (["", "", "", "", "", "Paid by the stall."], True),
        (["", "", "", "", "We installed it."], True),
        (["", "", "", "", "资金来自周末摊位的收入"], False),
    ],
)
def test_a_flow_is_broken_if_five_decisions_ignore_it(mapped, bodies, broken):
    mapped.project("shop", "critical-path")
    mapped.project("stall", "enabler", name="周末摊位", feeds=[("shop", "resource")])
    for age, body in enumerate(bodies):
        mapped.write(f"projects/shop/decisions/{before(age)}-a.md", note(body, title="A"))
    assert bool(mapped.spots("broken-flow")) == broken


def test_what_is_left_out_or_doubled_is_a_blind_spot(blank):
    blank.line(area="Work")
    blank.project("shop", "critical-path", area="[[areas/money/index]]")
    blank.project("stall", "critical-path", feeds=[("ghost", "trust"), ("old", "trust")])
    blank.project("loft")
    blank.project("band", "enabler", line="music")
    blank.project("old", status="done")
    for area, status in (("work", "active"), ("money", ""), ("health", ""), ("golf", "inactive")):
        blank.write(f"areas/{area}/index.md", note(status=status))
    assert [spot.text for spot in blank.view().spots] == [
        "Trade has more than one critical path: Shop, Stall.",
        "Stall has a flow with ghost, which is not a project.",
        "Band is in music, which is not a line.",
        "Loft is in no line.",
        "No line serves the area health.",
    ]


def test_todays_action_follows_the_order_of_need(mapped):
    def action():
        found = mapped.view().action
        return found and (found.kind, found.project and found.project.id)

    assert action() is None
    mapped.line("art")
    mapped.project("shop", "critical-path", 20)
    mapped.project("book", "critical-path", 5, line="art")
    assert action() == ("healthiest", "book")
    mapped.judge(neglected=["art"])
    assert action() == ("neglected-force", None)
    mapped.project("shop", "critical-path", 28)
    assert action() == ("work-around", "shop")
    mapped.project("stall", "enabler")
    assert action() == ("work-around", "stall")
    mapped.line("far", time_window=before(-28))
    mapped.project("trip", "enabler", line="far")
    assert action() == ("work-around", "stall")
    mapped.line("near", time_window=before(-27))
    mapped.project("exam", "enabler", line="near")
    assert action() == ("window", "exam")


def test_the_briefing_opens_with_the_next_task_and_writes_nothing(mapped):
    mapped.project("shop", "critical-path", 8, name="*Shop*")
    mapped.project("loft")
    for name, status, late in (("Wait", "waiting", 9), ("Sign", "todo", 1), ("Paint", "todo", -5)):
        task = note(title=name, status=status, due_date=before(late))
        mapped.write(f"projects/shop/tasks/{name}.md", task)
    was = contents(mapped.root)
    today, standing = briefing(mapped.workspace)
    assert today.lines == (r"Keep \*Shop\* moving: Trade is your healthiest line. Next task: Sign",)
    assert "last worked on 8 days ago" in standing.lines[0]
    assert standing.lines[1] == "Blind spot: Loft is in no line."
    assert "projects/shop/tasks/Sign.md" in [each.path for each in today.quoting]
    assert contents(mapped.root) == was


def test_the_briefing_reads_only_the_notes_that_it_needs(mapped, monkeypatch):
    mapped.project("shop", "critical-path", feeds=[("stall", "trust")])
    mapped.project("stall", "enabler")
    for n in range(30):
        mapped.write(f"projects/stall/tasks/{n}.md", note(status="todo"))
        mapped.write(f"projects/stall/decisions/{before(n)}-a.md", "Yes.")
        mapped.write(f"wiki/{n}.md", "A fact.")
    read, real = [], Tree.note
    monkeypatch.setattr(Tree, "note", lambda *given: read.append(given[1]) or real(*given))
    briefing(mapped.workspace)
    assert len(read) == 1 + 2 + 5


def test_the_briefing_loads_no_client_and_listing_jobs_no_map():
    for module, unwanted in (
        ("engine.memory.strategy.overview", "engine.agents.providers.client"),
        ("engine.upkeep.jobs.schedule", "engine.memory.strategy"),
    ):
        check = f"import sys, {module}; sys.exit({unwanted!r} in sys.modules)"
        assert subprocess.run([sys.executable, "-P", "-c", check]).returncode == 0


def test_with_no_lines_file_there_is_no_map(blank):
    blank.project("shop", "critical-path")
    was, workspace = contents(blank.root), blank.workspace
    assert briefing(workspace) == []
    assert compile_map(workspace, workspace.writer(label="Map")) is None
    assert contents(blank.root) == was


def test_the_compiled_map_leaves_out_what_is_private_and_can_be_undone(mapped):
    configure('private = ["projects/globbed"]')
    mapped.line("secret-line", private=True)
    mapped.project("shop", "critical-path", feeds=[("Secret", "trust"), ("stall", "resource")])
    mapped.project("stall", "enabler", feeds=[("globbed", "trust")])
    mapped.project("secret", "enabler", private=True, feeds=[("shop", "decision")])
    mapped.project("globbed")
    mapped.project("visit", "enabler", line="secret-line")
    mapped.write("areas/secret-area/index.md", note(private=True))
    mapped.write("projects/shop/tasks/a.md", note(title="secret task", status="todo", private=True))
    mapped.judge(drifting=["stall", "secret"])
    was, workspace = contents(mapped.root), mapped.workspace

    path = compile_map(workspace, workspace.writer(label="Map"))
    text = mapped.read(path)
    assert "\n---\n# Strategic Map\n\ncompiled: 2026-03-20\n" in text
    assert "Shop →(resource)→ Stall" in text
    assert "Stall, enabler: direction drift" in text
    assert not [word for word in ("secret", "globbed", "fame") if word in text.lower()]

    changes.undo(workspace, changes.find(workspace, None))
    assert contents(mapped.root) == was


def test_a_private_lines_file_makes_a_private_map(mapped):
    configure('private = ["strategic-lines"]')
    workspace = mapped.workspace
    assert workspace.privacy.hides_file(compile_map(workspace, workspace.writer(label="Map")))


A, B = "id: a\nname: A\npurpose: One\n", "ID: b\nName: 乙\nTime Window: 2026/4/1\n"


@pytest.mark.parametrize(
    "text",
    [
        f"---\n{A}---\n{B}---\n",
        f"{A}---\n{B}".rstrip(),
        f"\ufeff---\n{A}---\n\n---\n{B}---".replace("\n", "\r\n"),
        f"---\ntitle: Lines\n---\n# Mine\n\n```yaml\n{A}```\nSome prose: here.\n```yaml\n{B}```\n",
    ],
)
def test_lines_are_read_however_they_are_set_out(blank, text):
    blank.write(LINES, text)
    chart = blank.view().chart
    assert [(it.line.name, it.days_left) for it in chart.strands] == [("A", None), ("乙", 12)]
    assert not chart.problems


def test_what_cannot_be_read_is_named_and_the_rest_is_used(blank):
    blank.write(
        LINES, "id: a\npurpose: x: y\n---\nid: b\ntime_window: 1/2/2026\n---\nid: B\nname: C\n"
    )
    blank.project("shop", "boss", line="a", strategic={"last_activity": "last week"})
    blank.project("loft", "enabler", line="C")
    chart = blank.view().chart
    assert [each.id for each in chart.projects] == ["shop", "loft"]
    assert [each.reason for each in chart.problems] == [
        "line 2: mapping values are not allowed in this context",
        "`time_window: 1/2/2026` is not a date such as 2026-03-31",
        "two lines have the id B; the first is used",
        "boss is not a role, so it counts as an enabler",
        "`last_activity: last week` is not a date such as 2026-03-31",
    ]
