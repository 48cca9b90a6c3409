"""Model servers as their own documents and bug reports describe them."""

import json

import pytest

from engine.agents.providers import dialect
from engine.agents.providers.check import check
from engine.agents.providers.endpoint import Endpoint, resolve
from engine.agents.providers.local.fetch import fetch
from engine.agents.providers.local.server import Server
from engine.agents.providers.structured import split_thinking
from engine.upkeep.jobs.schedule import jobs_of
from engine.upkeep.kinds import Upkeep
from engine.workspace.errors import UserError
from engine.workspace.settings import load_settings
from tests.support.harness import InProcess, cli, configure, write
from tests.support.sdk_types import faults_in

LOOK = [("calculate", {"expression": "6 * 7"})]


def form(request):
    return request.body.get("response_format", {}).get("type")


def when(test, message, status=400):
    return lambda request: test(request) and (status, message)


QUIRKS = {
    "max_tokens": when(
        lambda it: "max_tokens" in it.body,
        "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    ),
    "a smaller reply": when(
        lambda it: it.body["max_tokens"] > 8192, "the valid range of max_tokens is [1, 8192]"
    ),
    "tools only on Responses": when(
        lambda it: "tools" in it.body and "messages" in it.body,
        "Function tools with reasoning_effort are not supported. Use /v1/responses.",
    ),
    "json_object only": when(
        lambda it: form(it) == "json_schema", "This response_format type is unavailable now"
    ),
    "no format with streaming": when(form, "`response_format` does not support streaming"),
    "no tools with a format": when(
        lambda it: "tools" in it.body, "json mode cannot be combined with tool/function calling"
    ),
    "no stream_options": when(
        lambda it: "stream_options" in it.body,
        {"detail": [{"type": "extra_forbidden", "loc": ["body", "stream_options"]}]},
        422,
    ),
    "a small context": when(
        lambda it: it.body["max_tokens"] > 3000,
        "This model's maximum context length is 8192 tokens",
    ),
    "a small context, as Mistral says it": when(
        lambda it: it.body["max_tokens"] > 3000,
        "Prompt contains 14000 tokens, too large for model with 8192 maximum context length",
    ),
}


@pytest.mark.parametrize("quirk", QUIRKS.values(), ids=QUIRKS)
async def test_a_refused_form_is_adapted_once_and_remembered(runner, server, quirk):
    server.refuses, server.overrides["triage"] = quirk, {"route": "answer"}
    assert (await runner.say("Hello")).status == "completed"
    assert any(map(quirk, server.requests))
    server.requests.clear()
    server.tool_calls = [LOOK]
    assert (await runner.say("Six sevens?")).status == "completed"
    assert [bool(quirk(it)) for it in server.requests] == [False, False]
    assert "= 42" in server.requests[1].text


async def test_what_never_worked_is_not_remembered(runner, server):
    server.refuses = lambda _: (400, "max_tokens, tools, response_format and all else are wrong")
    run = await runner.say("Hello")
    assert (run.status, len(server.requests) < 12) == ("failed", True)
    assert dialect.known(resolve("openai:test-model", load_settings())).limit == "max_tokens"


async def test_without_a_schema_a_wrong_reply_is_still_refused(runner, server):
    server.refuses, server.faults["finance"] = QUIRKS["json_object only"], "eleven"
    run = await runner.decide()
    assert (run.status, "finance" in run.scores, len(run.scores)) == ("incomplete", False, 5)


async def test_reasoning_goes_back_with_a_call_even_if_it_was_empty(runner, server):
    server.overrides["triage"] = {"route": "answer"}
    server.tool_index, server.tool_calls = "thoughtless", [LOOK]
    await runner.say("Six sevens?")
    assert server.requests[1].body["messages"][2]["reasoning_content"] == ""


async def test_a_reply_that_the_server_rejects_is_asked_for_again_in_the_same_form(runner, server):
    said = {"code": "json_validate_failed", "failed_generation": "I will call a tool"}
    server.overrides["triage"] = {"route": "answer"}
    server.refuses = when(lambda _: len(server.requests) == 1, said)
    run = await runner.say("Hello")
    assert (run.status, server.requests[0].body) == ("completed", server.requests[1].body)


@pytest.fixture
def official(monkeypatch):
    monkeypatch.setattr(Endpoint, "is_official", True)


@pytest.mark.usefixtures("official")
async def test_openai_itself_is_asked_by_responses_and_its_cache_is_used(runner, server, vault):
    configure("[prices.test-model]\ninput = 1\noutput = 0")
    write(vault, {"USER.md": "I keep a bike shop in Leeds. " * 150})
    server.lookups["finance"], server.usage = (
        [LOOK],
        {"cached_tokens": 0, "cache_write_tokens": 800},
    )
    run = await runner.decide()
    await runner.settled(runner.start(Upkeep(tuple(it.name for it in jobs_of(runner.workspace)))))
    await runner.close_session()
    assert run.status == "completed"
    assert all(it.body["store"] is False and "input" in it.body for it in server.requests)
    prefixes = [it.body["input"][0]["content"][0] for it in server.asked("domain")]
    assert all(it == prefixes[0] and "prompt_cache_breakpoint" in it for it in prefixes)
    _, thought, call, result = server.asked("finance")[1].body["input"]
    assert (thought["encrypted_content"], call["call_id"]) == ("sealed", result["call_id"])
    assert run.spending[0].cost == pytest.approx(1200 / 1e6)


@pytest.mark.usefixtures("official")
@pytest.mark.parametrize(
    ("fault", "cause"), [("cut", "cut off"), ("length", "token limit"), ("refusal", "refused")]
)
async def test_a_response_that_does_not_end_well_is_no_answer(runner, server, fault, cause):
    server.faults["router"] = fault
    assert (await runner.say("Hello")).end.reason.startswith(cause)


@pytest.mark.usefixtures("official")
async def test_an_older_model_is_sent_no_breakpoints(runner, server):
    server.refuses = when(
        lambda it: "prompt_cache" in str(it.body), "prompt_cache_options is not supported"
    )
    assert (await runner.decide()).status == "completed"


@pytest.mark.parametrize("fault", ["parts", "unopened"])
async def test_the_score_comes_from_after_the_thinking(runner, server, fault):
    server.faults["finance"] = fault
    assert (await runner.decide()).scores["finance"] == 6


def test_a_tag_that_a_reply_quotes_is_not_the_end_of_thinking():
    assert split_thinking('{"report": "a </think> b"}')[0] == ""
    assert split_thinking('{"score": 2}</think>') == ('{"score": 2}', "")


@pytest.fixture
def claude(vault, server):
    server.overrides["triage"] = {"route": "answer"}
    return InProcess(vault, "anthropic:test-model")


@pytest.mark.slow
async def test_pings_keep_a_thinking_model_alive(claude, server):
    configure("[providers.anthropic]\ntimeout = 2")
    server.pings = 3
    assert (await claude.say("Hello")).status == "completed"


async def test_a_key_that_spans_workspaces_is_named_and_takes_a_header(claude, server):
    server.refuses = when(
        lambda it: "anthropic-workspace-id" not in it.headers, "anthropic-workspace-id is required"
    )
    run = await claude.say("Hello")
    assert ("[providers.anthropic]" in run.end.hint, len(server.requests)) == (True, 1)
    configure('[providers.anthropic]\nheaders = { anthropic-workspace-id = "wrkspc_1" }')
    assert (await claude.say("Hello")).status == "completed"


async def test_thinking_goes_back_unchanged_and_in_order(claude, server):
    server.tool_calls = [LOOK * 2]
    await claude.say("Hello")
    blocks = server.requests[1].body["messages"][1]["content"]
    assert [it["type"] for it in blocks] == [
        "thinking",
        "tool_use",
        "redacted_thinking",
        "tool_use",
    ]
    assert (blocks[0]["signature"], blocks[2]["data"]) == ("s", "after-1")


async def test_a_reply_that_failed_its_schema_is_asked_for_again(claude, server):
    server.faults["router"] = ["unfit"]
    run = await claude.say("Hello")
    assert (run.status, claude.events(run, "step_retrying")[0]["reason"]) == (
        "completed",
        "invalid reply",
    )


@pytest.mark.parametrize(
    "refusal",
    [(402, "Pay up"), (429, "insufficient_quota"), (400, "Your credit balance is too low")],
)
async def test_an_empty_balance_is_named_and_not_retried(either_sdk, server, refusal):
    server.refuses = lambda _: refusal
    run = await either_sdk.say("Hello")
    assert (run.end.reason.startswith("no credit"), len(server.requests)) == (True, 1)


OLLAMA = {
    "/api/version": {"version": "0.34.1"},
    "/api/ps": {"models": [{"name": "test-model", "context_length": 4096}]},
}
LM_STUDIO = {"id": "test-model", "max_context_length": 131072, "loaded_context_length": 4096}


@pytest.mark.parametrize(
    "pages",
    [
        OLLAMA,
        {"/api/v0/models": {"data": [LM_STUDIO]}},
        {"/v1/models": {"data": [{"id": "test-model", "max_model_len": 4096}]}},
    ],
    ids=["Ollama", "LM Studio", "vLLM"],
)
async def test_a_server_on_another_machine_is_asked_for_its_context(
    runner, server, monkeypatch, pages
):
    monkeypatch.setattr("engine.agents.providers.connect.is_loopback", lambda _: False)
    server.pages, server.tool_index, server.tool_calls = pages, "never", [LOOK]
    server.overrides["triage"] = {"route": "answer"}
    run = await runner.say("Hello")
    assert (run.spending[0].room, "= 42" in server.requests[-1].text) == (2731, True)


@pytest.mark.parametrize("read", [2050, 4096])
async def test_a_prompt_that_ollama_cut_is_never_scored(runner, server, vault, read):
    write(vault, {"USER.md": "I keep a bike shop in Leeds. " * 300})
    server.pages = OLLAMA

    def cutting(request):
        server.usage = {"prompt_tokens": read} if request.role == "finance" else {}

    configure("[providers.openai]\nconcurrency = 1")
    server.refuses = cutting
    run = await runner.decide()
    first, second = (len(it.text) for it in server.asked("finance"))
    assert (second < first, "finance" in run.scores, len(run.scores)) == (True, False, 5)


def test_a_llama_server_that_routes_is_asked_about_the_model(server):
    server.pages = {
        "/props": {"default_generation_settings": {"n_ctx": 0}},
        "/props?model=a%2Fb": {"default_generation_settings": {"n_ctx": 32768}, "total_slots": 2},
    }
    assert Server("llama-server", server.url).capacity("a/b") == (32768, 2)


async def test_slots_that_share_a_context_take_turns(runner, server):
    server.pages = {"/props": {"default_generation_settings": {"n_ctx": 8192}, "total_slots": 4}}
    server.words_per_second = 2000
    crowded = lambda it: sum(not each.end for each in server.asked("domain")) > 1  # noqa: E731
    server.refuses = when(crowded, "Context size has been exceeded.", 500)
    assert len((await runner.decide()).scores) == 6
    assert dialect.known(resolve("openai:test-model", load_settings())).one_at_a_time


async def test_a_cloud_model_is_not_local(vault, server):
    configure(f'[providers.local]\nbase_url = "{server.url}/v1"')
    server.pages = OLLAMA | {
        "/api/tags": {"models": [{"name": "mine", "remote_host": "elsewhere"}]}
    }
    with pytest.raises(UserError, match="not local"):
        await InProcess(vault, "local:gpt-oss:120b-cloud").say("Hello")
    assert "not local" in (await InProcess(vault, "local:mine").say("Hello")).end.reason
    assert server.requests == []


def test_a_new_ollama_is_refused_safetensors_before_they_are_fetched(server, monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "x86_64")
    monkeypatch.setattr("engine.agents.providers.local.fetch._download", pytest.fail)
    server.pages = OLLAMA
    with pytest.raises(UserError, match="only with MLX"):
        fetch(Server("Ollama", server.url), "owner/model", print)


@pytest.mark.parametrize(
    ("index", "quirk", "expected"),
    [
        ("counted", None, ("enforced", "native")),
        ("never", None, ("enforced", "in-reply")),
        ("refused", "json_object only", ("checked", "in-reply")),
    ],
)
async def test_a_check_says_what_a_model_can_do_and_chat_goes_by_it(
    runner, server, index, quirk, expected
):
    server.tool_index, server.refuses = index, QUIRKS.get(quirk, server.refuses)
    server.tool_calls = [[("todays_number", {"reason": "asked"})]]
    found = await check(resolve("openai:test-model", load_settings()), load_settings())
    assert (found.works, found.schema, found.tools, found.context) == (True, *expected, None)
    server.tool_calls, server.overrides["triage"] = [LOOK], {"route": "answer"}
    await runner.say("Six sevens?")
    assert "= 42" in server.requests[-1].text


@pytest.mark.slow
def test_the_command_fails_for_a_model_that_does(server):
    assert (
        json.loads(cli("models", "check", "openai:m", "--json").stdout)[0]["schema"] == "enforced"
    )
    server.faults["check"] = 401
    done = cli("models", "check", "openai:m")
    assert (done.returncode, "key refused" in done.stdout, "dummy" in done.stdout) == (
        1,
        True,
        False,
    )


def test_a_body_is_checked_against_the_sdks_types():
    body = {"model": "m", "stream": True, "messages": [{"role": "user", "content": "Hi"}]}
    assert faults_in(body) == []
    assert faults_in(body | {"max_token": 1})
    assert faults_in(body | {"messages": [{"role": "user"}]})
