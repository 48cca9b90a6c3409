import asyncio

import pytest

from engine.cabinet.deliberation import scoring
from engine.cabinet.deliberation.catalogue import PORTFOLIOS, SCENARIOS
from engine.cabinet.deliberation.dossier import MAX_WIKI, read_past
from engine.cabinet.deliberation.planning import ApprovedPlan
from engine.cabinet.deliberation.replies import DomainReport, Finding
from engine.runs.events import RunStarted
from engine.runs.recorder import Recorder
from engine.runs.requests import Ask
from engine.runs.stages import (
    ADVICE,
    CLARIFYING,
    DISPATCH,
    DOMAINS,
    PLAN,
    TRIAGE,
    IllegalStageError,
)
from engine.runs.state import Run
from engine.workspace.workspace import open_workspace
from tests.support.harness import InProcess, note, today, until, write
from tests.support.model_server import dimension
from themes import themes
from vault.notes import parse_note


async def test_a_deliberation_runs_every_role_in_order(either_sdk, server):
    run = await either_sdk.decide()

    roles = [request.role for request in server.requests]
    assert roles[:3] == ["router", "planner", "reviewer"]
    assert set(roles[3:9]) == set(DOMAINS)
    assert (roles[9], sorted(roles[10:])) == ("reviewer", ["advisor", "auditor"])
    assert (run.status, run.end.composite, run.end.scored, run.end.of) == ("completed", 6.7, 6, 6)
    assert all(request.body["stream"] for request in server.requests)


async def test_all_six_domains_are_in_flight_at_once(runner, server):
    release = server.hold(*DOMAINS)
    run = runner.start(Ask(text="Move?", decide=True))
    await asyncio.to_thread(server.wait_for, "domain", 6)
    assert not runner.store.run(run.id).scores
    release.set()
    assert (await runner.settled(run)).status == "completed"


async def test_the_audit_and_the_advice_are_in_flight_at_once(runner, server):
    release = server.hold("auditor")
    run = runner.start(Ask(text="Move?", decide=True))
    await until(lambda: runner.store.run(run.id).finished(ADVICE))
    release.set()
    assert "advisor-work" in runner.saved(await runner.settled(run))


async def test_a_slow_domain_does_not_hold_back_the_others(runner, server):
    release = server.hold("finance")
    run = runner.start(Ask(text="Move?", decide=True))
    await until(lambda: len(runner.store.run(run.id).scores) == 5)
    assert "people-work" in run.steps["people"].text
    assert run.steps["finance"].status == "working"
    release.set()
    await runner.settled(run)


@pytest.mark.parametrize(("vetoes", "plans"), [(0, 1), (1, 2), (2, 3), (9, 3)])
async def test_the_reviewer_has_two_vetoes_at_most(runner, server, vetoes, plans):
    server.vetoes = vetoes
    run = await runner.decide()

    assert len(server.asked("planner")) == plans
    assert len(runner.events(run, "plan_vetoed")) == plans - 1
    assert ("veto-direction" in server.asked("planner")[-1].text) == (vetoes > 0)
    # A third veto is not lost: it reaches the domains as a condition.
    assert ("veto-problem" in server.asked("finance")[0].text) == (vetoes > 2)
    assert run.status == "completed"


async def test_the_plan_decides_who_works_and_the_scenario_sets_a_floor(runner, server):
    server.overrides["plan"] = {"dimensions": [dimension("growth")]}
    server.overrides["framing"] = {"scenario": "major_purchase"}
    run = await runner.decide()

    assert set(run.scores) == {"growth", "finance", "execution", "governance"}
    assert run.end.of == 4
    assert "need or a want" in server.asked("review")[0].text


@pytest.mark.parametrize(("lowest", "convened"), [(6, False), (5, True)])
async def test_a_split_of_three_convenes_the_council(runner, server, lowest, convened):
    server.scores["governance"] = lowest
    run = await runner.decide()

    assert len(server.asked("council")) == (7 if convened else 0)
    assert [event["domains"] for event in runner.events(run, "council_convened")] == (
        [["growth", "governance"]] if convened else []
    )
    assert ("Wait a month." in runner.saved(run)) == convened


async def test_a_contradiction_or_a_request_also_convenes_it(runner, server):
    assert (await runner.decide(council=True)).council.reason == "you asked for it"
    server.overrides["final"] = {"irreconcilable": True}
    assert "contradict" in (await runner.decide()).council.reason


async def test_a_cap_holds_only_in_the_domains_that_have_one(runner, server):
    server.overrides["domain"] = {"score": 8, "cap_applies": True}
    run = await runner.decide()
    assert run.scores == dict.fromkeys(DOMAINS, 8) | {"finance": 4, "governance": 4, "infra": 4}


@pytest.mark.parametrize(
    ("scores", "of", "expected"),
    [
        ([7, 5, 8, 6, 4, 7], 6, 6.2),
        ([3, 8, 8, 8, 8, 8], 6, 5.0),
        ([4, 8, 8, 8, 8, 8], 6, 7.3),
        ([6, 7, 8], 6, 7.0),
        ([9, 9], 6, None),
        ([], 0, None),
    ],
)
def test_the_composite(scores, of, expected):
    assert scoring.Tally(scores, of).composite == expected


def test_the_audit_flags_are_computed():
    def flags(scores, vetoes=(1,), level="could"):
        findings = (Finding(text="x", level=level),)
        reports = {
            domain: scoring.held(
                domain, DomainReport(report="A full report.", findings=findings, score=score)
            )
            for domain, score in zip(DOMAINS, scores, strict=False)
        }
        return " ".join(scoring.audit_flags(themes()["en-csuite"], reports, vetoes, []))

    assert flags([3, 6, 9]) == ""
    assert "7 or 8" in flags([7, 8, 7])
    assert "barely differ" in flags([5, 5, 6])
    assert "4 or less" in flags([1, 4, 4])
    assert "CFO gave 6, though something must be fixed" in flags([3, 6], level="must")
    assert "vetoed nothing" in flags([3, 9], vetoes=[0] * 5)
    assert "vetoed nothing" not in flags([3, 9], vetoes=[0] * 4)


async def test_the_note_is_a_life_os_decision_with_every_report(runner, server):
    server.overrides["final"] = {
        "challenged_values": ["Core-Canary", "secondary-canary", "made up"]
    }
    run = await runner.decide("Close the shop?", context="Rent is up.")
    text = runner.saved(run)
    fields = parse_note("", text.encode()).fields

    assert run.end.path == f"projects/shop/decisions/{today()}-leave-my-job.md"
    assert [fields.text(key) for key in ("title", "type", "status", "score", "project")] == (
        ["Leave my job", "3d6m", "considering", "6.7", "shop"]
    )
    assert fields.items("domains") == list(DOMAINS)
    for role in (*DOMAINS, "planner", "reviewer", "auditor", "advisor"):
        assert f"{role}-work" in text
    assert "a core value of yours: core-canary." in text
    assert "The context given stood in" in text
    assert "not professional financial advice" in text
    assert "| CFO | openai:test-model | 1 | 1,000 in, 200 out | unknown |" in text


async def test_the_same_question_twice_makes_two_notes(runner):
    first, second = await runner.decide(), await runner.decide()
    assert first.end.path == f"_meta/decisions/{today()}-leave-my-job.md"
    assert second.end.path == f"_meta/decisions/{today()}-leave-my-job-2.md"


async def test_the_advisor_reads_its_earlier_reports(runner, server):
    await runner.decide()
    await runner.decide()
    first, second = server.asked("advisor")
    assert "advisor-work" not in first.text
    assert "advisor-work" in second.text


async def test_a_models_text_cannot_take_over_the_note(runner, server):
    hostile = "## Mine\n![x](http://127.0.0.1/x) <img src=x>\n```dataviewjs\nrun()"
    server.overrides["finance"] = {"report": hostile, "headline": "a | b <today>"}
    server.overrides["framing"] = {"subject": "../../out: [/x]"}
    run = await runner.decide()
    text = runner.saved(run)

    assert run.end.path.endswith("-out-x.md")
    assert (
        "> **Mine**\n>\n> !\\[x](http://127.0.0.1/x) \\<img src=x>\n> ```\n> run()\n> ```" in text
    )
    assert "| a \\| b \\<today> |" in text


async def test_prompts_use_the_themes_names(vault, server):
    await InProcess(vault, theme="en-roman").decide()
    assert "You are the Quaestor" in server.asked("finance")[0].text
    assert "You are the Tribune" in server.asked("reviewer")[0].text


def test_the_catalogue_is_whole():
    assert [len(PORTFOLIOS[domain].divisions) for domain in DOMAINS] == [4] * 6
    assert len(SCENARIOS.keys() - {"other"}) == 12


def test_no_stage_can_be_skipped():
    run = Run(RunStarted(run_id="r", request=Ask(text="?"), model=None, theme="en-csuite"))
    recorder = Recorder(run, lambda _: None)
    for stage in (TRIAGE, CLARIFYING, PLAN):
        recorder.enter(stage)
    with pytest.raises(IllegalStageError):
        recorder.enter(DISPATCH)


def test_only_review_makes_an_approved_plan():
    with pytest.raises(TypeError):
        ApprovedPlan((), (), object())


def test_the_wiki_entries_nearest_a_question_are_found_in_unspaced_text(vault):
    entries = {f"wiki/{n}.md": note(title=f"天气{n}", confidence="likely") for n in range(MAX_WIKI)}
    write(vault, entries | {"wiki/z.md": note(title="换工作前先存钱", confidence="likely")})
    past = read_past(open_workspace(vault), "我应该换工作吗？", without_run="")
    assert past.wiki[0].source == "wiki/z.md"
