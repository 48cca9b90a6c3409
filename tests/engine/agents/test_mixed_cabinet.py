import asyncio
import json

import pytest

from engine.agents.providers.roles import cast_list, recast, save_cast
from engine.agents.providers.spending_caps import spent_on
from engine.runs import inspector
from engine.runs.follower import Replay
from engine.runs.transcript import transcript
from engine.workspace.errors import UsageError, UserError
from engine.workspace.settings import load_settings
from tests.support.harness import InProcess, configure, contents, today, write
from tests.support.model_server import DOMAINS

# The server reports 200 tokens out, so each call costs $0.02, and is expected to cost $0.07.
PRICED = '[prices."test-model"]\ninput = 0\noutput = 100\n'


def models(server, role):
    return [request.body["model"] for request in server.asked(role)]


async def test_each_role_asks_its_own_model(vault, server):
    configure('[roles]\nfinance = "anthropic:money"\npeople = ["openai:hearts", "openai:spare"]')
    runner = InProcess(vault)
    run = await runner.decide()
    assert [models(server, role) for role in ("finance", "people", "infra")] == [
        ["money"],
        ["hearts"],
        ["test-model"],
    ]
    assert "| CFO | anthropic:money |" in runner.saved(run)


async def test_fallbacks_are_tried_in_order_and_the_user_is_told(vault, server):
    configure('[roles]\nfinance = ["openai:first", "anthropic:second", "openai:third"]')
    server.faults["finance"] = [401, "refusal"]
    runner = InProcess(vault)
    run = await runner.decide()
    assert (run.status, models(server, "finance")) == ("completed", ["first", "second", "third"])
    told = "\n".join(message.text for message in transcript(run, runner.workspace.theme))
    assert "openai:first failed, so anthropic:second is asked. key refused" in told


async def test_a_role_with_its_own_model_never_falls_to_the_default(vault, server):
    configure('fallbacks = ["openai:spare"]\n[roles]\nfinance = "openai:mine"')
    server.faults |= {"finance": 401, "framing": [401]}
    run = await InProcess(vault).decide()
    assert (run.status, models(server, "finance")) == ("incomplete", ["mine"])
    # The default was down once, and is not waited on again.
    assert models(server, "router") + models(server, "planner") == ["test-model", "spare", "spare"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [('[roles]\nfinanse = "openai:x"', "roles.finanse"), ('[roles]\ninfra = "opnai:x"', "opnai:x")],
)
async def test_a_misspelt_role_or_provider_is_refused_before_any_call(
    vault, server, settings, words
):
    configure(settings)
    with pytest.raises(UserError, match=words):
        await InProcess(vault).decide()
    assert not server.requests


async def test_a_choice_in_one_console_reaches_its_runs_and_is_saved_only_on_request(
    runner, server
):
    runner.workspace = recast(runner.workspace, ["VP", "Infra", "openai:a", "openai:b"])
    await runner.decide()
    assert (models(server, "infra"), load_settings().roles) == (["a"], {})
    assert cast_list(runner.workspace)[1] == ("infra", "VP Infrastructure", "openai:a > openai:b")
    save_cast(runner.workspace)
    assert load_settings().roles == {"infra": ("openai:a", "openai:b")}
    save_cast(recast(runner.workspace, ["infra", "default"]))
    assert load_settings().roles == {}
    with pytest.raises(UsageError):
        recast(runner.workspace, ["infra"])


async def test_the_estimate_comes_before_the_first_question(vault, server):
    configure(PRICED)
    runner = InProcess(vault)
    run = await runner.decide(clarify=True)
    told = [message.text for message in transcript(run, runner.workspace.theme)]
    assert (run.status, told[1]) == ("waiting", "About 12 to 35 calls, for roughly $0.84 to $2.45.")


async def test_an_unknown_price_is_not_estimated_as_nothing(runner):
    estimate = (await runner.decide()).estimate
    assert (estimate.low, estimate.high) == (None, None)
    assert "No price is known for openai:test-model" in estimate.words


async def test_a_run_stops_at_its_cap_and_resumes_without_paying_twice(vault, server):
    configure(f"{PRICED}[spending]\nper_run = 0.35")
    runner = InProcess(vault)
    run = await runner.decide()
    assert (run.status, run.end.reason) == ("incomplete", "Stopped at the cap of $0.35 a run.")
    assert 0 < len(run.scores) < 6
    assert sum(each.cost for each in run.spending) <= 0.35
    assert not any(step.status == "failed" for step in run.steps.values())
    for _ in range(2):
        if run.status != "completed":
            await runner.settled(runner.resume(run.id))
    assert (run.status, len(server.requests)) == ("completed", 12)


async def test_the_daily_cap_holds_across_runs_and_resumes(vault, server):
    configure(f"{PRICED}[spending]\nper_day = 0.23")
    server.overrides["triage"] = {"route": "answer"}
    runner = InProcess(vault)
    *_, third = [await runner.say("Hello") for _ in range(3)]
    await runner.settled(runner.resume(third.id))
    assert (third.end.reason, len(server.requests)) == ("Stopped at the cap of $0.23 a day.", 2)
    assert spent_on(today()) == pytest.approx(0.04)
    configure(f"{PRICED}[spending]\nper_day = 1")
    assert (await runner.settled(runner.resume(third.id))).status == "completed"


async def test_the_longest_replies_fit_the_default_cap_and_six_still_run_at_once(vault, server):
    configure(PRICED)
    release = server.hold(*DOMAINS)
    deciding = asyncio.create_task(InProcess(vault).decide())
    await asyncio.to_thread(server.wait_for, "domain", 6)
    at_worst = sum(request.body["max_tokens"] for request in server.asked("domain")) * 100 / 1e6
    assert 4.5 < at_worst + 3 * 0.02 <= 5
    assert spent_on(today()) == pytest.approx(at_worst + 3 * 0.02)  # as another process sees it
    release.set()
    assert (await deciding).status == "completed"
    assert spent_on(today()) == pytest.approx(12 * 0.02)


async def test_a_dear_model_stops_at_the_default_cap(vault, server):
    configure('[prices."test-model"]\ninput = 0\noutput = 2000\n')
    run = await InProcess(vault).decide()
    assert (run.status, run.end.reason) == ("incomplete", "Stopped at the cap of $5.00 a run.")


async def test_a_cap_is_not_waived_for_a_model_with_no_price(vault, server):
    configure("[spending]\nper_day = 5")
    run = await InProcess(vault).decide()
    assert (run.status, server.requests) == ("failed", [])
    assert "no known price" in run.end.reason


async def test_the_six_domains_open_with_one_cached_prefix(vault, server):
    write(vault, {"USER.md": "I repair bicycles. " * 200})
    configure('[prices."test-model"]\ninput = 10\noutput = 0\ncached = 1')
    server.usage = {"cache_read_input_tokens": 3000, "cache_creation_input_tokens": 500}
    release = server.hold(*DOMAINS)
    deciding = asyncio.create_task(InProcess(vault, "anthropic:test-model").decide())
    # All six are in flight together: the others wait only for the first to begin.
    await asyncio.to_thread(server.wait_for, "domain", 6)
    release.set()
    spent = (await deciding).spending[-1]
    bodies = [request.body for request in server.asked("domain")]
    (prefix,) = {json.dumps([it["system"], it["messages"][0]["content"][0]]) for it in bodies}
    assert "cache_control" in prefix
    assert "I repair bicycles" in prefix
    assert (spent.input, spent.cached, spent.cost) == (4500, 3000, pytest.approx(0.01925))


async def test_the_inspector_holds_exactly_what_was_sent_and_returned(either_sdk, server):
    server.faults["finance"] = ["eleven"]
    run = await either_sdk.decide("Should I? password: hunter2-secret")
    log = either_sdk.store.exchanges(run.id)
    with log.path.open("ab") as file:
        file.write(b'\n{"type":"sent","id":"cut of')
    first, second = [each for each in log.read() if each.sent.step == "finance"]
    assert [first.sent.request, second.sent.request] == [it.body for it in server.asked("finance")]
    assert json.loads(first.returned.text)["score"] == 11
    shown = "\n".join(message.text for message in inspector.record(second))
    assert all(part in shown for part in ("finance-task", "finance-work", "1,000 in, 200 out"))
    assert "hunter2" not in log.path.read_text()
    assert log.path.stat().st_mode & 0o077 == 0


async def test_a_replay_asks_nothing_and_ends_where_the_run_did(runner, server, vault):
    server.scores["finance"] = 2
    run = await runner.decide()
    asked, files = len(server.requests), contents(vault)
    replay, stages = Replay(runner.store.path(run.id)), set()
    while not replay.is_over:
        stages |= {replay.run.stage.name for _ in replay.advance(0.05)}
    theme = runner.workspace.theme
    assert {"plan", "domains", "council"} <= stages
    assert list(transcript(replay.run, theme)) == list(transcript(run, theme))
    assert (len(server.requests), contents(vault)) == (asked, files)
