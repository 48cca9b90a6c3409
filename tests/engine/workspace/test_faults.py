"""Every way that a model call fails has a name, and none of them becomes a score."""

import asyncio

import pytest

from engine.runs.requests import Ask
from engine.runs.stages import DOMAINS
from tests.support.harness import KEY, InProcess, configure, until

CAUSES = {
    "cut": "cut off",
    "length": "token limit",
    "refusal": "refused",
    "empty": "empty reply",
    "eleven": "out of range",
    "prose": "invalid reply",
    "html": "not a model",
    "garbled": "garbled stream",
    "dropped": "no connection",
    "error-event": "server error",
    400: "request rejected",
    401: "key refused",
    404: "not found",
    429: "rate limited",
    500: "server error",
}


@pytest.mark.parametrize("start", range(0, len(CAUSES), 3))
async def test_a_fault_is_named_and_is_never_a_score(either_sdk, server, start):
    server.faults = dict(zip(DOMAINS, list(CAUSES)[start : start + 3], strict=False))
    run = await either_sdk.decide()

    failed = {each["domain"]: each["reason"] for each in either_sdk.events(run, "domain_failed")}
    assert {domain: reason.partition(":")[0] for domain, reason in failed.items()} == {
        domain: CAUSES[fault] for domain, fault in server.faults.items()
    }
    assert all(run.steps[domain].hint for domain in failed)
    assert (run.status, run.end.scored, run.end.of) == ("incomplete", 3, 6)
    assert "3 of 6" in either_sdk.saved(run)
    assert KEY not in either_sdk.store.path(run.id).read_text()


async def test_a_stall_ends_at_the_deadline(vault, server):
    configure("[providers.openai]\ntimeout = 0.2\n")
    server.faults["router"] = "stall"
    run = await InProcess(vault).decide()
    assert (run.status, run.end.reason) == ("failed", "stalled: the model was silent for 0.2 s.")


async def test_thinking_and_fences_around_a_reply_do_no_harm(either_sdk, server):
    server.faults = {"finance": "think", "people": "fenced"}
    run = await either_sdk.decide()
    assert (run.status, run.scores["finance"], run.scores["people"]) == ("completed", 6, 7)


async def test_a_retry_is_visible_and_waits_as_long_as_it_was_told(either_sdk, server):
    server.faults["finance"] = [(429, "0.25")]
    run = await either_sdk.decide()

    (retry,) = either_sdk.events(run, "step_retrying")
    assert (retry["step"], retry["reason"], retry["wait"]) == ("finance", "rate limited", 0.25)
    assert run.status == "completed"


async def test_a_wait_of_an_hour_is_reported_rather_than_sat_out(either_sdk, server):
    server.faults["router"] = (429, "3600")
    run = await either_sdk.decide()
    assert "a wait of 3,600 s" in run.end.reason
    assert len(server.requests) == 1


async def test_a_hollow_report_is_redone_once(runner, server):
    server.overrides["finance"] = {"report": "3"}
    run = await runner.decide()
    assert "a score but no report" in run.steps["finance"].headline
    assert len(server.asked("finance")) == 2


async def test_with_under_half_the_scores_the_composite_is_withheld(runner, server):
    server.faults = dict.fromkeys(DOMAINS[:4], "refusal")
    run = await runner.decide()
    assert (run.status, run.end.composite, run.end.scored) == ("incomplete", None, 2)
    assert "No overall score: only 2 of 6" in runner.saved(run)
    assert "\nscore:" not in runner.saved(run)


async def test_with_no_scores_the_run_fails_and_saves_nothing(runner, server):
    server.faults["domain"] = "refusal"
    run = await runner.decide()
    assert (run.status, run.end.path) == ("failed", None)


async def test_a_missing_audit_makes_the_run_incomplete(runner, server):
    server.faults["auditor"] = 401
    run = await runner.decide()
    assert (run.status, run.end.composite) == ("incomplete", 6.7)
    assert "Internal Audit: key refused" in runner.saved(run)


async def test_steps_past_the_cap_queue_without_a_deadline(vault, server):
    configure("[providers.openai]\nconcurrency = 2\n")
    runner, release = InProcess(vault), server.hold(*DOMAINS)
    run = runner.start(Ask(text="Move?", decide=True))
    await asyncio.to_thread(server.wait_for, "domain", 2)
    await until(lambda: len(runner.store.run(run.id).steps) == 10)

    waiting = [run.steps[domain] for domain in DOMAINS[2:]]
    assert [(step.status, step.started) for step in waiting] == [("queued", 0)] * 4
    release.set()
    assert (await runner.settled(run)).status == "completed"
