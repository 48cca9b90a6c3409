import asyncio
import difflib
from datetime import timedelta

import pytest

from engine.memory.soul import health
from engine.memory.soul.close import at_close
from engine.status import changes
from tests.support.closing import NOW, TODAY, Closing, day, value
from tests.support.harness import contents, note, write
from vault import soul
from vault.soul import snapshots
from vault.soul.edits import moved

AIM = "### What SHOULD BE (应然)\nMine  alone.\n"
FIELDS = "confidence: 0.6 # a guess\nevidence_count: 3\nchallenges: 1\n"
BLOCK = f'---\ndimension: "calm"\n{FIELDS}---\n'
CRAFT = "dimension: craft\nconfidence: 0.9\n"
LAYOUTS = {
    "blocks": f"{BLOCK}### What IS\nSaves.\n{AIM}\n---\n{CRAFT}---\n",
    "fenced": f"# Me\n```yaml\n{BLOCK}```\n{AIM}```yaml\n---\n{CRAFT}---\n```\n## Notes\nMine.\n",
    "headed": f"## Dimension: calm\n```yaml\ndimension_id: c\n{FIELDS}tier: secondary\n```\n{AIM}"
    "\n---\n\n## Dimension: craft\n```yaml\ndimension_id: d\nconfidence: 0.9\n```\n",
    "listed": "## Me\nProse.\n## Dimensions\n- name: calm\n  confidence: 0.6 # a guess\n"
    "  evidence_count: 3\n  challenges: 1\n- name: craft\n  confidence: 0.9\n\n## Last\nMine.\n",
    "inline": "## Dimensions\n- name: calm, confidence: 60%, evidence_count: 3, challenges: 1\n"
    "- name: craft, confidence: 0.9\n",
}
SAVED = {
    "clean": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n").removesuffix("\r\n"),
}


@pytest.fixture
def closing(tmp_path, server):
    return Closing(tmp_path / "vault")


def held(closing, name="calm"):
    return soul.named(closing.workspace.tree.note("SOUL.md"), name)


def offer(server, paths, **changed):
    found = {"name": "Quiet mornings", "what_is": "Keeps them free.", "paths": paths}
    found |= {"kind": "value", "covered": False} | changed
    server.answers["archiver"] = lambda _: {"candidates": [found]}


def snapshot(closing, ago, **confidences):
    listed = "".join(f"\n- {{name: {it}, confidence: {n}}}" for it, n in confidences.items())
    return closing.put(f"{snapshots.FOLDER}/{day(ago)}-0900.md", note(dimensions=listed))


def standing(closing):
    return health.read(closing.workspace, TODAY).find("calm")


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("layout", LAYOUTS)
async def test_marks_and_a_new_dimension_land_in_the_files_own_layout(
    closing, server, layout, saved
):
    closing.put("SOUL.md", before := SAVED[saved](LAYOUTS[layout]))
    van, oven = closing.decide("van", 1), closing.decide("oven")
    offer(server, [van, oven])
    marks = (
        closing.judged(van, Calm="support"),
        closing.judged(oven, calm="challenge", craft="neutral"),
    )

    harvest = await closing.run(at_close, *marks)

    calm, new, after = held(closing), held(closing, "quiet mornings"), closing.text("SOUL.md")
    assert (calm.confidence, calm.evidence_count, calm.challenges) == (0.57, 4, 2)
    assert calm.last_validated == TODAY
    assert [(it.day, it.side, it.link + ".md", it.move) for it in calm.marks] == [
        (day(1), "support", van, (0.6, 0.67)),
        (TODAY, "challenge", oven, (0.67, 0.57)),
    ]
    assert (new.confidence, new.evidence_count, len(new.marks)) == (0.3, 2, 2)
    assert (new.what_is, new.should_be) == ("Keeps them free.", "")
    assert (new.place.fences, new.place.headed) == (calm.place.fences, calm.place.headed)
    assert (held(closing, "craft").confidence, held(closing, "craft").marks) == (0.9, ())
    assert calm.should_be == ("Mine  alone." if AIM in LAYOUTS[layout] else "")
    gone = [it for it in difflib.ndiff(before.splitlines(), after.splitlines()) if it[0] == "-"]
    assert all(
        any(key in it for key in ("confidence", "evidence_count", "challenges")) for it in gone
    )
    assert ("# a guess" in after) == ("# a guess" in before)
    assert after.count("\n") == after.count("\r\n") or saved == "clean"
    assert harvest.fields == {"soul_dimensions_touched": ["Quiet mornings", "calm"]}
    assert "0.6 → 0.57" in harvest.checklist[0]


@pytest.mark.parametrize(
    ("confidence", "side", "counts", "expected"),
    [
        (0.3, "support", (3, 0), 0.4),
        (0.6, "support", (4, 1), 0.67),
        (0.95, "support", (9, 0), 1),
        (0.7, "challenge", (1, 1), 0.6),
        (0.05, "challenge", (0, 4), 0),
        (0.3, "challenge", (2, 1), 0.3),
        (0.9, "support", (2, 2), 0.9),
    ],
)
def test_a_decision_moves_a_confidence_by_a_tenth_at_most(confidence, side, counts, expected):
    assert moved(confidence, side, *counts) == expected


def test_each_tier_starts_at_its_floor():
    tiers = [soul.tier_of(each) for each in (0.7, 0.69, 0.3, 0.29, 0.2, 0.19)]
    assert tiers == ["core", "secondary", "secondary", "emerging", "emerging", "dormant"]


async def test_a_rerun_changes_nothing_and_undo_takes_it_all_back(closing, server):
    closing.put("SOUL.md", value())
    snapshot(closing, 40, calm=0.5), snapshot(closing, 100, calm=0.4)
    van, oven = closing.decide("van", 1), closing.decide("oven")
    offer(server, [van, oven])
    said = {"calm": "support", "Quiet mornings": "support"}
    judged, before = (
        closing.judged(oven, ("Decides late at night.",), **said),
        contents(closing.root),
    )

    first, after = await closing.run(at_close, judged), contents(closing.root)

    assert await closing.run(at_close, judged) == first
    assert contents(closing.root) == after != before
    assert len(server.requests) == 1
    changes.undo(closing.workspace, changes.find(closing.workspace, None))
    assert contents(closing.root) == before


async def test_two_closes_at_once_lose_nothing_and_count_nothing_twice(closing):
    closing.put("SOUL.md", value())
    van, oven = (closing.judged(closing.decide(it), calm="support") for it in ("van", "oven"))
    await asyncio.gather(
        closing.run(at_close, van, id="a"), closing.run(at_close, van, oven, id="b")
    )
    assert held(closing).evidence_count == 5
    assert len(snapshots.snapshots(closing.workspace.tree)) == 2


@pytest.mark.parametrize(
    ("age", "changed", "is_added"),
    [
        (30, {}, True),
        (31, {}, False),
        (1, {"kind": "habit"}, False),
        (1, {"covered": True}, False),
        (1, {"name": "Staying CALM"}, False),
        (1, {"name": "Once held"}, False),
        (1, {"name": "---"}, False),
        (
            1,
            {"name": 'x"\n---\ndimension: y', "what_is": "### What SHOULD BE\nconfidence: 1"},
            True,
        ),
    ],
)
async def test_a_new_dimension_must_meet_the_rule(closing, server, age, changed, is_added):
    closing.put("SOUL.md", value())
    snapshot(closing, 5, **{"Once held": 0.3})
    closing.decide("other")
    oven = closing.decide("oven")
    offer(server, [closing.decide("van", age), oven, oven, "_meta/decisions/no.md"], **changed)
    await closing.run(at_close)
    found = soul.dimensions(closing.workspace.tree.note("SOUL.md"))
    assert [(it.confidence, it.should_be) for it in found] == [(0.6, ""), (0.3, "")][: 1 + is_added]


async def test_a_private_decision_is_neither_sent_nor_counted(closing, server):
    paths = [closing.decide("van"), closing.decide("secret-canary", private="true")]
    closing.decide("oven")
    offer(server, paths)
    await closing.run(at_close)
    assert "secret-canary" not in server.requests[0].text
    assert not (closing.root / "SOUL.md").exists()


async def test_a_private_soul_has_private_snapshots_and_no_model_call(closing, server):
    closing.put("SOUL.md", note(private="true") + value())
    closing.decide("van"), closing.decide("oven")
    await closing.run(at_close)
    (taken,) = snapshots.snapshots(closing.workspace.tree)
    assert closing.workspace.privacy.hides_file(taken.path)
    assert not server.requests


async def test_marks_land_though_the_model_fails(closing, server):
    closing.put("SOUL.md", value())
    closing.decide("van")
    server.faults["archiver"] = 401
    harvest = await closing.run(at_close, closing.judged(closing.decide("oven"), calm="support"))
    assert held(closing).confidence == 0.67
    assert "New dimensions were not looked for" in harvest.checklist[1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (value(confidence="high"), "confidence is 'high'"),
        (value(confidence=7), "confidence is '7'"),
        (value(evidence="some"), "'some'"),
        (value() + value("Calm"), "two dimensions"),
        ("I like calm.\n", "no dimension"),
        (value().encode("utf-16"), "not UTF-8"),
        ("# Me\n---\ndimension: calm\n", "not between"),
    ],
)
async def test_an_unreadable_soul_is_left_alone_and_said_to_be(closing, text, cause):
    closing.put("SOUL.md", text)
    judged, before = closing.judged(closing.decide("van"), calm="support"), contents(closing.root)
    harvest = await closing.run(at_close, judged)
    assert contents(closing.root) == before
    assert "left untouched" in harvest.checklist[0]
    assert cause in harvest.checklist[0]
    assert cause in health.briefing(closing.workspace).lines[0]


@pytest.mark.parametrize("files", [{"SOUL.md": value(), "USER.md": ""}, {"USER.md": ""}])
async def test_another_layouts_soul_is_never_written_or_created(closing, server, files):
    (closing.root / "projects/README.md").unlink(), (closing.root / "projects").rmdir()
    write(closing.root, files)
    offer(server, [closing.decide("van"), oven := closing.decide("oven")])
    await closing.run(at_close, closing.judged(oven, calm="support"))
    assert (closing.workspace.tree.read("SOUL.md") or b"").decode() == files.get("SOUL.md", "")
    assert not health.briefing(closing.workspace).lines


async def test_patterns_are_kept_once(closing):
    closing.put("user-patterns.md", before := "### [2026-01-05] Decides late at night\r\nMine.")
    said = ("decides late at night!", "Asks for figures, then ignores them.", "总是在深夜做决定")
    await closing.run(at_close, closing.judged(closing.decide("van"), said))
    harvest = await closing.run(at_close, closing.judged(closing.decide("oven"), said), id="s2")
    text = closing.text("user-patterns.md")
    assert text.startswith(before)
    assert text.count("### ") == 3
    assert "Patterns: 3 known" in harvest.checklist


async def test_snapshots_are_archived_at_30_days_and_deleted_at_90_but_stay_in_the_chart(closing):
    closing.put("SOUL.md", value())
    for ago, confidence in {29: 0.5, 30: 0.4, 89: 0.3, 90: 0.25, 91: 0.25, 200: 0.2}.items():
        snapshot(closing, ago, calm=confidence)
    workspace = closing.workspace
    before = health.courses(workspace, health.read(workspace, TODAY), TODAY)
    await closing.run(at_close)
    left = [(it.day, "_archive" in it.path) for it in snapshots.snapshots(workspace.tree)]
    assert left == [(day(89), True), (day(30), True), (day(29), False), (TODAY, False)]
    assert health.courses(workspace, health.read(workspace, TODAY), TODAY) == before
    assert [each for _, each in before["calm"]] == [0.2, 0.25, 0.3, 0.4, 0.5, 0.6]


@pytest.mark.parametrize(
    ("before", "now", "trend", "flags"),
    [
        (0.55, 0.6, "steady", []),
        (0.54, 0.6, "up", []),
        (0.65, 0.6, "steady", []),
        (0.66, 0.6, "down", []),
        (0.69, 0.7, "steady", ["became-core"]),
        (0.7, 0.71, "steady", []),
        (0.7, 0.69, "steady", ["left-core"]),
    ],
)
def test_trends_and_crossings(closing, before, now, trend, flags):
    closing.put("SOUL.md", value(confidence=now))
    snapshot(closing, 1, calm=before)
    assert (standing(closing).trend, list(standing(closing).flags)) == (trend, flags)


@pytest.mark.parametrize(
    ("given", "flags"),
    [
        ({"idle": 30}, []),
        ({"idle": 31}, ["dormant"]),
        ({"con": (1, 2)}, []),
        ({"con": (1, 2, 3), "pro": (4,)}, ["conflict"]),
        ({"con": (1, 2, 4), "pro": (3,)}, []),
    ],
)
def test_dormancy_and_conflict(closing, given, flags):
    closing.put("SOUL.md", value(**given))
    assert list(standing(closing).flags) == flags


async def test_the_briefing_shows_what_the_last_close_did(closing):
    closing.put("SOUL.md", value() + value("old"))
    await closing.run(at_close, closing.judged(closing.decide("van"), calm="support"))
    assert standing(closing).trend == "up"
    closing.put("SOUL.md", closing.text("SOUL.md").replace("old", "fresh"))
    sides = {"a": "support", "b": "challenge", "c": "challenge", "d": "challenge"}
    judged = [closing.judged(closing.decide(it), calm=side) for it, side in sides.items()]
    await closing.run(at_close, *judged, id="s2", at=NOW + timedelta(hours=1))
    assert health.briefing(closing.workspace, TODAY).lines == (
        "calm: secondary, 0.41 ↘, in conflict: its last 3 decisions go against it",
        "fresh: secondary, 0.6 →, new",
        "old: removed",
    )


def test_the_older_form_of_snapshot_is_read(closing):
    closing.put("SOUL.md", value())
    table = "| dimension | confidence |\n|---|---|\n| calm | 0.4 |\n"
    closing.put("_meta/soul-snapshots/claude-20260301-1810.md", note(table, type="soul-snapshot"))
    assert standing(closing).before == 0.4
