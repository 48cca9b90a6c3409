"""What models are told of the map, and what they are believed about it."""

import re

import pytest

from engine.memory.strategy import compile_map, downstream
from engine.status import changes
from engine.upkeep.kinds import Upkeep
from tests.support.harness import InProcess, configure, contents, note
from tests.support.maps import before

JOB = "strategic-consistency"
REPORT = f"_meta/eval-history/{JOB}-2026-03.md"
QUEUE = "_meta/review-queue.md"
NOTHING = {"drifting": [], "neglected": [], "clashes": [], "identity_drift": []}


def told(mapped, name):
    workspace = mapped.workspace
    return [each.text for each in downstream(workspace, name and workspace.project(name))]


def test_flows_are_followed_through_loops_to_unknown_targets(blank):
    blank.project("a", feeds=[("b", "resource")])
    blank.project("b", "critical-path", feeds=[("c", "decision")], status="on-hold")
    blank.project("c", feeds=[("a", "trust"), ("ghost", "")])
    blank.project("up", feeds=[("a", "cognition"), ("aside", "decision")])
    blank.project("aside")
    assert told(blank, "a") == [
        "- a feeds b (resource; direct; urgency if blocked: high)",
        "- b feeds c (decision; 2 steps downstream; urgency if blocked: critical)",
        "- c feeds a (trust; 3 steps downstream, closes a loop; urgency if blocked: low)",
        "- c feeds ghost (no type; 3 steps downstream; urgency if blocked: unknown; "
        "there is no project ghost)",
        "- up feeds a (cognition; upstream; urgency if blocked: medium)",
        "- b is: B; on-hold; critical-path of the line trade",
        "- c is: C; active",
        "- up is: Up; active",
    ]


@pytest.mark.parametrize(("count", "cut"), [(20, False), (21, True)])
def test_with_no_project_the_most_urgent_flows_are_told(blank, count, cut):
    blank.project("a", feeds=[*((f"x{n}", "trust") for n in range(count - 1)), ("z", "decision")])
    said = told(blank, None)
    assert said[0].startswith("- a feeds z")
    assert sum("feeds" in each for each in said) == 20
    assert ("1 more flows are not listed." in said) == cut


async def test_only_the_router_planner_and_reviewer_see_downstream(mapped, server):
    mapped.line("line-canary")
    mapped.project("shop", "critical-path", feeds=[("near-canary", "trust"), ("secret", "trust")])
    mapped.project("near-canary", feeds=[("far-canary", "decision")])
    mapped.project("far-canary")
    mapped.project("secret", private=True, feeds=[("beyond-canary", "trust"), ("shop", "trust")])
    mapped.project("beyond-canary")
    runner = InProcess(mapped.root)
    compile_map(runner.workspace, runner.workspace.writer(label="Map"))
    assert (await runner.decide(project="shop")).status == "completed"

    sees = {"planner": {"near", "far"}, "reviewer": {"near", "far"}}
    sees["router"] = {"near", "far", "beyond", "line"}  # it reads the compiled map
    assert set(sees) < {request.role for request in server.requests}
    for request in server.requests:
        # Any project's own note may be evidence. How they feed one another is what is kept apart.
        text = re.sub(r"(?s)<from_their_notes>.*?</from_their_notes>", "", request.text)
        seen = set(re.findall(r"(\w+)-canary", text.lower()))
        assert seen == sees.get(request.role, set()), request.role
        assert "secret" not in request.text.lower()


async def check(mapped, server, **reply):
    server.answers["retrospective"] = lambda _: {"report": "It mostly fits.", **NOTHING, **reply}
    runner = InProcess(mapped.root)
    return await runner.settled(runner.start(Upkeep((JOB,))))


async def test_with_no_lines_the_job_reports_that_and_asks_nobody(blank, server):
    assert (await check(blank, server)).status == "completed"
    assert "There is no strategic line yet." in blank.read(REPORT)
    assert not server.requests


@pytest.mark.parametrize(("hours", "found"), [(22, 0), (22.5, 1)])
async def test_a_load_over_62_hours_is_a_finding(mapped, server, hours, found):
    mapped.project("shop", "critical-path", strategic={"hours_per_week": hours})
    mapped.project("loft", status="on-hold", hours_per_week=30)
    mapped.project("book")
    mapped.write("areas/job/index.md", note(hours_per_week=40))
    await check(mapped, server)
    assert mapped.read(REPORT).count(f"P0 {40 + hours:g} hours a week are committed") == found
    assert "Not counted, having no `hours_per_week`: Book" in mapped.read(REPORT)


@pytest.mark.parametrize(("idle", "found"), [(29, False), (30, True)])
async def test_a_project_that_others_wait_on_may_not_idle_for_30_days(mapped, server, idle, found):
    mapped.project("shop", "critical-path", 90)
    mapped.project("loan", idle=idle, feeds=[("shop", "decision")])
    run = await check(mapped, server)
    assert ("P1 Loan has been idle for 30 days, and feeds Shop." in mapped.read(REPORT)) == found
    assert run.steps[JOB].headline.startswith("1 finding " if found else "0 findings")
    assert "Not checked: no active project" in mapped.read(REPORT)


async def test_a_judgement_is_checked_filed_shown_on_the_map_and_undone(mapped, server):
    mapped.write("SOUL.md", note(dimension="Family first", confidence=0.8))
    mapped.project("shop", "critical-path")
    mapped.project("loft", "enabler", status="on-hold", reason="money")
    was, why = contents(mapped.root), "It <b>chases</b>: fame\n---\nnow."
    reply = {
        "drifting": [{"project": name, "reason": why} for name in ("Shop", "loft", "ghost")],
        "neglected": [{"line": "trade", "reason": "No time at the bench."}],
        "clashes": [
            {"line": "trade", "value": value, "reason": "Every weekend."}
            for value in ("family first", "invented")
        ],
        "identity_drift": ["You now mostly manage."],
    }
    run = await check(mapped, server, **reply)

    assert run.steps[JOB].headline == "4 findings in 1 strategic line"
    report = mapped.read(REPORT)
    assert "Trade pulls against your value Family first. Every weekend." in report
    assert "naming what is not on the map: 3" in report
    assert "<b>" not in report.partition("# Strategic")[2].replace("\\<", "")
    assert mapped.member().why == "It <b>chases</b>: fame --- now."
    assert [each.archetype for each in mapped.view().chart.members] == [
        "direction drift",
        "controlled wait",
    ]
    assert mapped.view().action.kind == "neglected-force"
    assert mapped.read(QUEUE).count("status: open") == 4
    assert contents(mapped.root).items() >= was.items()

    changes.undo(mapped.workspace, changes.find(mapped.workspace, None))
    assert contents(mapped.root) == was


async def test_a_second_run_replaces_the_judgement_and_queues_nothing_twice(mapped, server):
    mapped.project("shop", "critical-path")
    for reason in ("It chases fame.", "Worded another way."):
        await check(mapped, server, drifting=[{"project": "shop", "reason": reason}])
    assert mapped.read(QUEUE).count("status: open") == 1
    await check(mapped, server)
    assert mapped.member().archetype == "steady progress"
    assert "direction drift" not in mapped.read(REPORT)


async def test_the_model_reads_90_days_and_nothing_private(mapped, server):
    configure('private = ["hidden*"]')
    mapped.line("secret-line", private=True)
    mapped.project("shop", "critical-path", feeds=[("secret", "trust")])
    mapped.project("secret", "enabler", 30, private=True, feeds=[("shop", "trust")])
    mapped.write(f"projects/shop/decisions/{before(2)}-a.md", note(title="decision-canary"))
    mapped.write("projects/shop/decisions/hidden.md", note(title="secret", date=before(1)))
    for age, subject, project in (
        (90, "in-canary", ""),
        (91, "out-canary", ""),
        (1, "x-canary", "secret"),
    ):
        mapped.write(
            f"_meta/sessions/{age}.md", note(date=before(age), subject=subject, project=project)
        )
    await check(mapped, server)

    (request,) = server.requests
    assert set(re.findall(r"(\w+)-canary", request.text)) == {"in", "decision"}
    assert "secret" not in request.text.lower()
    assert "Secret has been idle for 30 days" in mapped.read(REPORT)
    assert mapped.workspace.privacy.hides_file(REPORT)
    assert "secret" not in mapped.read(QUEUE).lower()


async def test_a_failed_judgement_fails_the_job_and_keeps_the_last_one(mapped, server):
    mapped.project("shop", "critical-path")
    mapped.judge(3, drifting=["shop"])
    run = await check(mapped, server, report="")
    assert run.steps[JOB].status == "failed"
    assert mapped.member().archetype == "direction drift"
