"""The verdict: what it may say, given what the domains could show."""

import pytest

from engine.cabinet.deliberation.scoring import Tally
from engine.cabinet.kinds import WhatIf
from engine.runs.stages import DOMAINS
from engine.status.setup.vaults import Owner, create_vault
from tests.support.harness import InProcess, note, write


def finding(quote, text="It matters.", level="should", **more):
    return {"note": "pot", "quote": quote, "text": text, "level": level} | more


@pytest.fixture(autouse=True)
def notes(vault):
    write(vault, {"money/pot.md": "My savings are £4,200. The loan ends in a balloon. I like it."})


async def test_only_a_checked_finding_is_a_deciding_fact(runner, server):
    server.overrides["finance"] = {
        "findings": [
            finding("my income is ample", "false-quote"),
            finding("savings are £4,200", "With £180,000 a year, false-figure."),
            finding("ends in a balloon", "true-finding", note="wrong name"),
        ]
    }
    run = await runner.decide()
    assert "- 🟡 true-finding “ends in a balloon” [[money/pot|pot]]" in run.report.verdict
    assert "false-" not in run.report.verdict
    saved = runner.saved(run)
    assert "“my income is ample” [unverified]" in saved
    assert "£180,000 [unverified] a year" in saved
    assert "CFO made a claim that its evidence does not bear out." in saved


async def test_a_quotation_from_a_note_that_was_withheld_is_not_verified(runner, server, vault):
    write(vault, {"diary.md": note("I am deep in debt.", private="true")})
    server.overrides["finance"] = {"findings": [finding("deep in debt", note="diary")]}
    run = await runner.decide()
    assert run.steps["finance"].reply["findings"][0]["check"] == "misquoted"


@pytest.mark.parametrize(
    ("reply", "score"),
    [
        ({"findings": [finding("ends in a balloon", level="must")]}, 5),
        ({"findings": [finding("ends in a balloon", level="must", side="for")]}, 10),
        ({"findings": [finding("ends in a balloon")]}, 8),
        ({"findings": [finding("made up", level="could", check="verified")]}, 6),
        ({"findings": [finding("I like it", level="could")], "too_little_known": True}, 6),
        ({"cap_applies": True}, 4),
    ],
)
async def test_a_score_is_held_to_its_own_findings(runner, server, reply, score):
    server.overrides["finance"] = reply | {"score": 10}
    run = await runner.decide()
    assert run.scores["finance"] == score
    assert (f"Lowered from 10 to {score}" in runner.saved(run)) == (score < 10)


@pytest.mark.parametrize("in_the_dark", [3, 4])
async def test_when_most_lack_evidence_there_is_not_enough_to_judge(runner, server, in_the_dark):
    for domain in DOMAINS[:in_the_dark]:
        server.overrides[domain] = {"findings": [], "missing": [f"{domain}-unknown"]}
    run = await runner.decide()
    is_judged = in_the_dark == 3
    assert run.report.verdict.startswith("**Not enough to judge.**") != is_judged
    assert (run.end.composite is not None, "Go, with care." in run.report.verdict) == (
        is_judged,
    ) * 2
    assert "- people-unknown\n- finance-unknown\n- growth-unknown" in run.report.verdict
    assert run.status == "completed"


@pytest.mark.parametrize(
    ("score", "told"),
    [
        (4, "**6.3 / 10, learn more first.** Finance · CFO: finance-headline"),
        (8, "**7.0 / 10, act once the conditions are met.** Accept it."),
    ],
)
async def test_the_reviewer_cannot_say_go_where_the_rating_does_not(runner, server, score, told):
    server.scores["finance"] = score
    server.overrides["final"] = {"conclusion": "Accept it.", "says_go": True}
    assert told in (await runner.decide()).report.verdict


async def test_a_new_vault_has_too_little_for_a_decision_a_what_if_or_a_comparison(
    server, tmp_path
):
    create_vault(tmp_path / "new", Owner())
    mark = {"why": "A reason.", "score": 7}
    server.overrides["domain"] = {"findings": []}
    server.overrides["weighing"] = {"option_a": mark, "option_b": mark}
    runner = InProcess(tmp_path / "new")
    runs = [base := await runner.decide(), await runner.decide(options=("Go", "Stay"))]
    runs.append(await runner.settled(runner.start(WhatIf(text="It rains", base=base.id))))
    assert [it.report.rating.rstrip(".") for it in runs] == ["Not enough to judge"] * 3


@pytest.mark.parametrize(
    ("tally", "rating"),
    [
        (Tally([3, 8, 8, 8, 8, 8], 6), "5.0 / 10, not advised, held down by a score of 3"),
        (Tally([1, 2, 2], 3), "1.7 / 10, stop"),
        (Tally([2, 6, 6], 3, in_the_dark=2), "Not advised, on a score of 2"),
        (Tally([2], 6), "Not advised, on a score of 2 (1 of 6 domains scored)"),
        (Tally([5, 5, 6], 3, in_the_dark=2), "Not enough to judge"),
        (Tally([5, 5, 6], 3), "5.3 / 10, learn more first"),
    ],
)
def test_a_fatal_score_is_never_worded_mildly(tally, rating):
    assert tally.rating == rating


async def test_the_reviewer_cannot_talk_a_fatal_score_round(runner, server):
    server.scores["governance"] = 2
    run = await runner.decide()
    assert run.report.summary.startswith("**4.0 / 10, not advised")
    assert "governance-headline" in run.report.summary
    assert not any(it in run.report.verdict for it in ("Go, with care.", "Wait a month."))


async def test_the_verdict_fits_a_screen_however_much_is_written(runner, server, vault):
    long = "words upon words " * 60
    write(vault, {f"{it}.md": f"{it} {long}" for it in DOMAINS})
    for domain in DOMAINS:
        server.overrides[domain] = {
            "findings": [finding(f"{domain} {long[:400]}", f"So {long}", "must")] * 3,
            "missing": [f"{domain} {n} {long}" for n in range(3)],
            "actions": [{"action": f"{domain} {n} {long}", "deadline": "Friday"} for n in range(3)],
        }
    server.overrides["final"] = {"conclusion": long, "would_change": long}
    run = await runner.decide()
    verdict, _, reports = runner.saved(run).partition("\n# ")[2].partition("## The whole reports")
    assert 200 < len(verdict.split()) < 370
    assert "\n3. " in verdict
    assert "\n4. " not in verdict
    assert "> [!note]- Finance · CFO: 5 / 10" in reports
    assert all(line.startswith(">") for line in reports.splitlines() if line)
