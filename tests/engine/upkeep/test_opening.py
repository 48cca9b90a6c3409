import time
from datetime import datetime, timedelta

import pytest

from engine.memory.continuity.period_review import count
from engine.rules.approvals.queue import Approvals
from engine.status import changes
from engine.upkeep.briefing import parts
from engine.upkeep.kinds import PeriodReview
from engine.upkeep.session import marks, opening
from engine.upkeep.session.outbox import merge_outboxes
from engine.workspace import threads
from engine.workspace.workspace import open_workspace
from tests.support.harness import InProcess, ago, contents, note, today, write

SHOP = "projects/shop/index.md"


@pytest.fixture
def workspace(vault):
    return open_workspace(vault)


def outbox(name, adjourned="2026-03-02T18:10:00+00:00", **files):
    files = {"manifest.md": f"session_id: {name}\nadjourned: {adjourned}\n"} | files
    return {f"_meta/outbox/{name}/{path}": text for path, text in files.items()}


def delta(value):
    return {"index-delta.md": f'## Target: {SHOP}\n## Fields to update:\n- Phase: "{value}"\n'}


def said(briefing):
    return "\n".join(line for part in briefing for line in (part.heading, *part.lines))


def test_the_briefing_writes_nothing(workspace, vault):
    write(vault, {"inbox/idea.md": "An idea"} | outbox("claude-1"))
    before = contents(vault)
    text = said(opening.brief(workspace, None, []))
    assert all(it in text for it in ("3d late", "1 in the inbox", "1 session from", "core-canary"))
    assert contents(vault) == before


@pytest.mark.parametrize(
    ("days", "letter", "expected"),
    [
        ([1, 2], "C", None),
        ([1, 2, 29], "C", "Class C, 3 times"),
        ([1, 2, 30], "C", None),
        ([1, 2, 3, 4], "C", "Class C, 4 times"),
        ([1, 2, 3, 4, 5], "C", "**Class C, 5 times"),
        ([1, 2, 3, 4, 5], "F", None),
    ],
)
def test_repeated_violations_climb_the_ladder(workspace, vault, days, letter, expected):
    rows = "".join(f"| {ago(each)} | end | {letter} | P1 | x | true |\n" for each in days)
    write(vault, {"_meta/compliance/violations.md": rows})
    lines = parts.compliance(workspace).lines
    assert [line[: len(expected or "")] for line in lines] == ([expected] if expected else [])


@pytest.mark.parametrize(("days", "shown"), [(3, True), (4, False)])
def test_a_thread_is_in_focus_three_days_ahead(workspace, vault, days, shown):
    write(vault, {"projects/shop/tasks/a.md": note(title="Soon", status="waiting", due=ago(-days))})
    assert ("Soon" in said([parts.focus(workspace, threads.current(workspace))])) == shown


async def test_what_happened_while_away_is_told_once(runner, vault):
    workspace = runner.workspace
    assert marks.last_seen(workspace) is None
    since = time.time() - 3600
    run = await runner.decide()
    text = said([parts.away(workspace, since, [run])])
    assert "Should I leave my job?: 6.7 / 10" in text
    assert "notes changed" in text
    assert not parts.away(workspace, time.time() + 1, [run]).lines


def test_a_start_binds_and_compiles_without_what_is_private(workspace, vault):
    write(vault, {"projects/affair/index.md": note(name="hidden-canary", private="true")})
    opened = opening.start(workspace, "Shop", None, [])
    status = (vault / "_meta/STATUS.md").read_text()
    assert opened.project == "shop"
    assert f"last_updated: {today()}" in status
    assert "| Shop |" in status
    assert "hidden-canary" not in status


def test_an_outbox_is_merged_byte_for_byte_and_can_be_undone(workspace, vault):
    decision = note("Buy it", project="Shop").replace("\n", "\r\n")
    files = {
        "decisions/oven.md": decision,
        "decisions/stray.md": note(project="../../elsewhere"),
        "tasks/lease.md": note("Another lease", project="shop"),
        "wiki/bread/proof.md": "Cold",
        "patterns-delta.md": "### 2026-03-02 — rushes\n",
        "soul-new-dimensions.md": note("### What IS\nSaves.\n", dimension="Thrift", confidence=0.3),
        "odd.md": "Kept",
    }
    write(vault, outbox("claude-1", **files, **delta("fit-out")))
    before = contents(vault)
    assert [each.merged for each in merge_outboxes(workspace)] == [True]
    assert (vault / "projects/shop/decisions/oven.md").read_bytes() == decision.encode()
    for path in (
        "_meta/decisions/stray.md",
        "projects/shop/tasks/lease-2.md",
        "wiki/bread/proof.md",
    ):
        assert (vault / path).exists()
    assert (vault / "_meta/inbox/to-process/claude-1-odd.md").read_text() == "Kept"
    assert workspace.tree.note(SHOP).fields.text("phase") == "fit-out"
    assert "rushes" in (vault / "user-patterns.md").read_text()
    assert "Thrift" in (vault / "SOUL.md").read_text()
    assert not list((vault / "_meta/outbox").iterdir())
    changes.undo(workspace, changes.find(workspace, None))
    assert contents(vault) == before


@pytest.mark.parametrize(
    "files",
    [
        {"manifest.md": ": ["},
        {"index-delta.md": "## Target: ../outside.md\n- A: b\n"},
        {"journal/a.md": b"\xff\xfe"},
    ],
)
def test_a_faulty_outbox_is_left_whole_and_the_others_are_merged(workspace, vault, files):
    write(
        vault, outbox("bad", **{"wiki/a.md": "A"}, **files) | outbox("good", **{"wiki/b.md": "B"})
    )
    before = contents(vault / "_meta/outbox/bad")
    assert {it.outbox: it.merged for it in merge_outboxes(workspace)} == {
        "bad": False,
        "good": True,
    }
    assert contents(vault / "_meta/outbox/bad") == before
    assert [(vault / f"wiki/{name}.md").exists() for name in "ab"] == [False, True]


@pytest.mark.parametrize(("later", "phase", "waiting"), [("11:00", "", 2), ("11:01", "two", 0)])
def test_two_changes_within_a_minute_wait_for_the_user(workspace, vault, later, phase, waiting):
    write(vault, outbox("z", **delta("one")))
    write(vault, outbox("a", f"2026-03-02T18:{later}+00:00", **delta("two")))
    merge_outboxes(workspace)
    assert workspace.tree.note(SHOP).fields.text("phase") == phase
    assert len(Approvals(workspace)) == waiting


@pytest.mark.parametrize(("minutes", "merged"), [(4, False), (6, True)])
def test_another_platforms_lock_holds_for_five_minutes(workspace, vault, minutes, merged):
    taken = datetime.now().astimezone() - timedelta(minutes=minutes)
    lock = f'{{"platform": "claude", "timestamp": "{taken.isoformat()}"}}'
    write(vault, outbox("claude-1") | {"_meta/.merge-lock": lock})
    assert [each.merged for each in merge_outboxes(workspace)] == [merged]
    assert (vault / "_meta/.merge-lock").exists() != merged


def test_a_period_ends_where_the_one_before_begins(workspace, vault):
    write(vault, {f"_meta/decisions/{ago(days)}-a.md": "" for days in (0, 6, 7, 13, 14)})
    decisions = count(workspace, "week", today())[0]
    assert (len(decisions.now), len(decisions.before)) == (2, 2)


@pytest.mark.parametrize("model", [None, "openai:test-model"])
async def test_a_review_counts_with_or_without_a_model(vault, server, model):
    write(vault, {f"_meta/decisions/{ago(1)}-a.md": note(title="open-canary", score=4)})
    write(vault, {f"_meta/decisions/{ago(1)}-b.md": note(title="hidden-canary", private="true")})
    runner = InProcess(vault, model)
    run = await runner.settled(runner.start(PeriodReview("week")))
    saved = runner.saved(run)
    assert run.status == "completed"
    assert "| Decisions | 1 | 0 |" in saved
    assert ("retrospective-work" if model else "No model is set") in saved
    assert ["open-canary" in each.text for each in server.requests] == [True] * bool(model)
    assert "hidden-canary" not in saved + "".join(each.text for each in server.requests)
