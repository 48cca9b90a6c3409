import asyncio
import subprocess
import sys
from datetime import timedelta

import pytest

from engine.memory.dream import for_roles, journal, seen
from engine.memory.dream.material import scope
from engine.memory.dream.stages import run_stages
from engine.rules.approvals.queue import Approvals
from engine.status import changes
from engine.workspace.guards.prompt import Passage
from tests.support.closing import NOW, Closing, day, value
from tests.support.harness import contents, note
from vault import soul

ENTRY, SHOP, POD = "wiki/steam.md", "projects/shop/index.md", "projects/pod/index.md"
LINES = "_meta/strategic-lines.md"


@pytest.fixture
def closing(tmp_path, server):
    closing = Closing(tmp_path / "vault")
    for path in (ENTRY, SHOP, POD):
        closing.put(path, note("Steam delays the crust.\n", title=f"On {path[-10:-3]}"))
    return closing


async def dream(cabinet, sitting, writer):
    changed = asyncio.ensure_future(asyncio.to_thread(scope, cabinet.workspace, sitting))
    return await run_stages(cabinet, sitting, writer, changed)


async def fired(closing, **options):
    return (await closing.run(dream, **options)).fields["dream_triggers"]


def latest(closing):
    return journal.recent(closing.workspace)[0]


def find(server, trigger, *paths):
    server.overrides["archiver"]["findings"] = [
        {"text": "A <sign>.", "paths": paths, "trigger": trigger}
    ]


def expected(fires, trigger):
    return [trigger] if fires else []


@pytest.mark.parametrize(
    ("given", "triggers"),
    [
        ({"idle": 31, "confidence": 0.5}, ["soul-dormant-30d"]),
        ({"idle": 30, "confidence": 0.5}, []),
        ({"idle": 31, "confidence": 0.49}, []),
        ({"con": (10, 20, 30), "pro": (5, 31)}, ["value-drift"]),
        ({"con": (10, 20, 31), "pro": (5,)}, []),
        ({"con": (10, 20, 30), "pro": (5, 30)}, []),
        ({"con": (0, 3), "confidence": 0.7}, ["behavior-mismatch-driving-force"]),
        ({"con": (0, 4), "confidence": 0.7}, []),
        ({"con": (0, 3), "confidence": 0.69}, []),
    ],
)
async def test_the_triggers_that_soul_counts(closing, given, triggers):
    closing.put("SOUL.md", value(**given))
    assert await fired(closing) == triggers
    waiting, _ = Approvals(closing.workspace).read()
    assert [it.title for it in waiting] == expected(
        "value-drift" in triggers, "Revise the value calm"
    )
    assert not any(hit.soft for hit in latest(closing).hits)


@pytest.mark.parametrize(
    ("scores", "minutes", "fires"),
    [
        ((7.1, 7.1, 6, 5.1, 5.1), 24 * 60, True),
        ((7.1, 7.1, 6, 5.1, 5.1), 24 * 60 + 1, False),
        ((7, 7, 6, 5, 5.1), 60, False),
        ((9, 9, 2, 2), 60, False),
        ((5, 5, 6, 7, 7), 60, False),
    ],
)
async def test_decision_fatigue(closing, scores, minutes, fires):
    for number, score in enumerate(scores):
        at = NOW - timedelta(minutes=minutes) * (1 - number / (len(scores) - 1))
        run = f"{at:%Y%m%d-%H%M%S}-000aa"
        closing.decide(f"z{9 - number}", (NOW.date() - at.date()).days, score=score, run=run)
    assert await fired(closing) == expected(fires, "decision-fatigue")


@pytest.mark.parametrize(
    ("age", "fields", "task", "fires"),
    [
        (30, {}, "todo", True),
        (29, {}, "todo", False),
        (30, {}, "done", False),
        (30, {"outcome": "good"}, "todo", False),
        (30, {"outcome": "skipped"}, "todo", True),
        (30, {"status": "considering"}, "todo", False),
    ],
)
async def test_a_decision_goes_stale(closing, age, fields, task, fires):
    path = closing.decide("van", age, **{"status": "decided"} | fields)
    closing.put("_meta/tasks/buy.md", note(f"[[{path[:-3]}]]", status=task))
    assert await fired(closing) == expected(fires, "stale-commitment")


@pytest.mark.parametrize(
    ("age", "task", "fires"), [(30, "todo", 1), (29, "todo", 0), (30, "done", 0)]
)
async def test_a_sessions_promise_goes_stale(closing, age, task, fires):
    items = "[{text: Call the bank, status: pending}]"
    closing.put("_meta/sessions/a.md", note(date=day(age), action_items=items))
    closing.put("_meta/tasks/call.md", note(title="call the bank", status=task))
    assert await fired(closing) == expected(fires, "stale-commitment")


@pytest.mark.parametrize(
    ("times", "outcome", "fires"), [(3, "tbd", 1), (2, "tbd", 0), (3, "bad", 0)]
)
async def test_repeated_decisions(closing, times, outcome, fires):
    closing.decide("van", question="Should I buy a van?")
    for number in range(times):
        closing.decide(f"n{number}", number * 9, question="Should I quit?", outcome=outcome)
    assert await fired(closing) == expected(fires, "repeated-decisions")


async def test_a_flow_is_new_once_and_waits_out_a_mute(closing):
    def declare(*targets):
        closing.put(SHOP, note(strategic=f"{{flows_to: {[{'target': it} for it in targets]}}}"))

    outcomes = []
    for hours, targets in {0: "a", 1: "a", 2: "ab", 3: "abc", 30: "abc", 60: "abc"}.items():
        declare(*targets)
        outcomes.append(bool(await fired(closing, id=f"s{hours}", at=NOW + timedelta(hours=hours))))
    assert outcomes == [False, False, True, False, True, False]


@pytest.mark.parametrize(
    ("other", "declared", "fires"), [(POD, "x", 1), (POD, "pod", 0), (ENTRY, "x", 0)]
)
async def test_a_relationship_needs_two_projects_and_no_flow(
    closing, server, other, declared, fires
):
    closing.put(SHOP, note(strategic=f"{{flows_to: [{{target: {declared}}}]}}"))
    find(server, "new-project-relationship", SHOP, other)
    assert await fired(closing) == expected(fires, "new-project-relationship")


@pytest.mark.parametrize(("age", "fires"), [(3, True), (4, False)])
@pytest.mark.parametrize(
    ("trigger", "role"),
    [("behavior-mismatch-driving-force", "advisor"), ("emotional-decision", "reviewer")],
)
async def test_a_spell_needs_two_real_decisions_in_three_days(
    closing, server, trigger, role, age, fires
):
    closing.put(LINES, note(id="own", driving_force="force-canary"))
    van = closing.decide("van")
    find(server, trigger, van, van, "invented.md", closing.decide("oven", age))
    assert await fired(closing) == expected(fires, trigger)
    assert any("force-canary" in each.text for each in server.requests)
    told = [
        it for it in ("advisor", "planner", "reviewer") if for_roles(closing.workspace, it, NOW)
    ]
    assert told == expected(fires, role)
    actions = latest(closing).note.fields.children("triggered_actions")
    assert [each.flag("auditor_review") for each in actions] == expected(fires, True)


@pytest.mark.parametrize(("body", "fires"), [("No link.", True), ("See [[steam]].", False)])
async def test_an_unused_entry_goes_to_the_dispatcher_for_a_week(closing, server, body, fires):
    find(server, "cross-project-cognition-unused", ENTRY, van := closing.decide("van", body=body))
    assert await fired(closing) == expected(fires, "cross-project-cognition-unused")
    workspace, week = closing.workspace, NOW + timedelta(7)
    entries = [it.text for it in for_roles(workspace, "planner", week) if it.source == ENTRY]
    assert ["delays the crust" in each for each in entries] == expected(fires, True)
    assert not for_roles(workspace, "planner", week + timedelta(seconds=1))
    closing.put(van, note(private="true"))
    assert not for_roles(workspace, "planner", NOW)


@pytest.mark.parametrize(("evidence", "fires"), [("log-book.md", 1), ("session", 1), ("no.md", 0)])
async def test_a_contradiction_adds_one_challenge(closing, server, evidence, fires):
    closing.put("log-book.md", "Steam did nothing.")
    find(server, "wiki-contradicted", ENTRY, evidence)
    said = (Passage("session", "Steam did nothing."),)
    for _ in range(2):
        assert await fired(closing, record=said) == expected(fires, "wiki-contradicted")
        (closing.root / latest(closing).note.path).unlink()  # as if killed before the entry
    await fired(closing, id="s2", at=NOW + timedelta(2))
    assert closing.text(ENTRY).count("\nchallenges: 1\n") == fires
    assert closing.text(ENTRY).count("A \\<sign>.") == fires


@pytest.mark.parametrize(("seconds", "fires"), [(24 * 3600 - 1, False), (24 * 3600, True)])
async def test_a_trigger_is_muted_for_24_hours(closing, seconds, fires):
    closing.put("SOUL.md", value(idle=40))
    assert await fired(closing)
    assert not await fired(closing, id="s2", at=NOW + timedelta(hours=12))
    assert bool(await fired(closing, id="s3", at=NOW + timedelta(seconds=seconds))) == fires


async def test_two_dreams_at_once_fire_a_trigger_once(closing):
    closing.put("SOUL.md", value(idle=40))
    both = await asyncio.gather(fired(closing, id="a"), fired(closing, id="b"))
    assert sorted(both) == [[], ["soul-dormant-30d"]]


@pytest.mark.parametrize(
    ("hours", "last_dream", "scope"),
    [((72, 73), None, 1), ((73, 168, 169), None, 2), ((73, 200, 241), 10, 2), ((169,), None, 0)],
)
async def test_the_scope_widens_only_when_it_is_empty(tmp_path, server, hours, last_dream, scope):
    closing = Closing(tmp_path / "vault")
    for each in hours:
        closing.put(f"n{each}.md", "Text.", NOW - timedelta(hours=each))
    if last_dream:
        at = NOW - timedelta(last_dream)
        closing.put(f"_meta/journal/{at.date()}-dream.md", note(type="journal"), at)
    await fired(closing)
    assert latest(closing).note.fields.number("scope_files") == scope
    assert len(server.requests) == (2 if scope else 0)


async def test_loose_ends(closing):
    files = {
        "inbox/idea.md": "An idea.",
        "_meta/inbox/to-process/later.md": note(defer_until=day(-1)),
        "_meta/tasks/late.md": note(title="Call", due_date=day(1)),
        "_meta/tasks/today.md": note(title="call!", due_date=day(0)),
        "_meta/tasks/done.md": note(title="Call", due_date=day(9), status="done"),
        "wiki/linked.md": "[[idea]]",
    }
    for path, text in files.items():
        closing.put(path, text)
    await fired(closing)
    await fired(closing, id="s2", at=NOW + timedelta(minutes=1))
    assert latest(closing).note.body.split("\n")[3:7] == [
        "- **Waiting in the inbox** (1): [[inbox/idea]]",
        "- **Tasks past their date** (1): [[_meta/tasks/late]]",
        "- **Tasks with the same title** (2): [[_meta/tasks/today]], [[_meta/tasks/late]]",
        "- **Wiki entries with no links** (1): [[wiki/steam]]",
    ]


async def test_proposals_are_checked_and_wait_for_a_yes(closing, server):
    closing.put("SOUL.md", value())
    paths = [closing.put(f"{it}.md", "Text.") for it in "ab"]
    lesson = {"title": "Rye needs acid", "domain": "bread", "text": "It does.", "paths": paths}
    sign = {"value": "Calm", "path": "a.md", "why": "It shows.", "effect": "support"}
    habit = {"text": "Bakes at night.", "paths": paths}
    server.overrides["archiver"] = {
        "lessons": [lesson, lesson | {"title": "Thin", "paths": ["a.md", "no.md"]}],
        "signs": [sign, sign | {"value": "invented"}],
        "habits": [habit, {"text": "Thin.", "paths": ["a.md"]}],
    }
    before = contents(closing.root)
    harvest = await closing.run(dream)
    assert "3 proposals" in harvest.checklist[0]
    assert contents(closing.root).keys() - before.keys() == {
        closing.root / latest(closing).note.path
    }
    queue = Approvals(closing.workspace)
    for proposal in queue.read()[0]:
        assert all(edit.diff(closing.workspace) for edit in proposal.edits)
        queue.accept(proposal)
    assert soul.named(closing.workspace.tree.note("SOUL.md"), "calm").confidence == 0.67
    assert "Bakes at night." in closing.text("user-patterns.md")
    assert "It does." in closing.text("wiki/bread/rye-needs-acid.md")
    await fired(closing, id="s2")
    assert not len(queue)


async def test_without_a_model_the_code_lands_and_a_rerun_adds_the_rest(closing, server):
    closing.put("SOUL.md", value(idle=40))
    find(server, "wiki-contradicted", ENTRY, SHOP)
    server.faults["archiver"], before = 401, contents(closing.root)
    harvest = await closing.run(dream)
    assert harvest.fields == {"dream_triggers": ["soul-dormant-30d"]}
    assert [line.split()[:2] for line in harvest.checklist[2:]] == [["⚠", "N3"], ["⚠", "REM"]]
    seen.mark_seen(closing.workspace)

    server.faults.clear()
    whole, after = await closing.run(dream), contents(closing.root)
    assert whole.fields == {"dream_triggers": ["wiki-contradicted", "soul-dormant-30d"]}
    assert ["contradicted" in line for line in seen.briefing(closing.workspace).lines] == [True]
    assert await closing.run(dream) == whole
    assert contents(closing.root) == after
    changes.undo(closing.workspace, changes.find(closing.workspace, None))
    assert contents(closing.root) == before


async def test_the_two_stages_are_asked_together_and_see_nothing_private(closing, server):
    closing.decide("secret-canary", 40, private="true", status="decided")
    closing.put(f"_meta/journal/{day(0)}-remonstrator-x.md", "secret-canary")
    closing.put("_meta/tasks/secret.md", note(due_date=day(9), private="true"))
    closing.put("wiki/secret.md", note("secret-canary", private="true"))
    closing.put("SOUL.md", note(private="true") + value("secret-canary", idle=40))
    release = server.hold("archiver")
    dreaming = asyncio.create_task(fired(closing))
    await asyncio.to_thread(server.wait_for, "archiver", 2)
    release.set()
    assert await dreaming == []
    assert not any("secret" in it.text for it in (*server.requests, latest(closing).note))


def test_a_life_os_dream_is_shown_once(closing):
    action = "\n- {trigger_id: 6, mode: hard, detection: {hard_signals: [Five in a day]}}"
    closing.put(f"_meta/journal/{day(1)}-dream.md", note(triggered_actions=action))
    closing.put(f"_meta/journal/{day(-9)}-remonstrator-follow-my-dream.md", "Advice.")
    (line,) = seen.briefing(closing.workspace).lines
    assert line.startswith("**Decision fatigue**: Five in a day")
    before = contents(closing.root)
    seen.mark_seen(closing.workspace)
    assert not seen.briefing(closing.workspace).lines
    assert contents(closing.root) == before


@pytest.mark.slow
def test_the_briefing_loads_no_client():
    code = "import sys, engine.memory.dream.seen, engine.memory.soul.health; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True)
    assert "engine.memory.dream.seen" in loaded
    assert "engine.agents.providers" not in loaded
