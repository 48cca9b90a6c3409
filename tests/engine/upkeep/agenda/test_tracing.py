import json
import threading

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from engine.upkeep.kinds import Upkeep
from engine.worker import tracing
from engine.workspace.errors import UserError
from engine.workspace.settings import save_key
from engine.workspace.workspace import open_workspace
from tests.engine.upkeep.agenda.servers import exported
from tests.support.harness import KEY, cli, configure, note, until, write

OURS = "langfuse.observation"
PRICES = '[prices."test-model"]\ninput = 1\noutput = 2\n'


@pytest.fixture
def collector(web, server):
    server.overrides["triage"] = {"route": "answer"}
    set_up(web)
    return web


def set_up(web, more=""):
    configure(f'{PRICES}[tracing]\nendpoint = "{web.url}/api/public/otel/v1/traces"\n{more}')


def spans(request):
    [resource] = ExportTraceServiceRequest.FromString(request[2]).resource_spans
    return list(resource.scope_spans[0].spans)


def attributes(span):
    return {it.key: getattr(it.value, it.value.WhichOneof("value")) for it in span.attributes}


async def test_a_deliberation_is_one_tree_with_its_models_tokens_and_cost_and_no_text(
    runner, collector
):
    save_key("tracing", "pk-dummy:sk-dummy")
    run = await runner.decide("Leave for question-canary?")
    await exported()
    [(path, headers, body)] = collector.requests
    assert path == "/api/public/otel/v1/traces"
    assert headers["authorization"] == "Basic cGstZHVtbXk6c2stZHVtbXk="
    assert headers["x-langfuse-ingestion-version"] == "4"
    assert not any(word in body for word in (b"canary", b"-work", b".md"))

    root, *others = found = spans(collector.requests[0])
    by_id = {it.span_id: it for it in found}
    assert (root.name, root.parent_span_id, len(by_id)) == ("deliberation", b"", len(found))
    assert attributes(root)["session.id"] == run.start.conversation
    for span in others:
        parent = by_id[span.parent_span_id]
        assert (span.trace_id, span.status.code) == (root.trace_id, 1)
        assert parent.start_time_unix_nano <= span.start_time_unix_nano <= span.end_time_unix_nano
    calls = [it for it in map(attributes, found) if it[f"{OURS}.type"] == "generation"]
    assert [
        (
            it[f"{OURS}.model.name"],
            json.loads(it[f"{OURS}.usage_details"]),
            json.loads(it[f"{OURS}.cost_details"])["total"],
        )
        for it in calls
    ] == [("test-model", {"input": it.input, "output": it.output}, it.cost) for it in run.spending]


async def test_text_goes_only_if_asked_and_then_masked_and_never_private(runner, collector, vault):
    set_up(collector, "text = true")
    run = await runner.say(f"Tell shop@example.com of wiki-canary, using {KEY}")
    await exported()
    root, *others = map(attributes, spans(collector.requests[0]))
    assert root[f"{OURS}.input"] == "Tell [email] of wiki-canary, using [secret masked]"
    assert any("router-work" in it.get(f"{OURS}.output", "") for it in others)

    read = next(path for used in run.tools for path in used.paths)
    write(vault, {read: note(private="true"), "_meta/inbox/a.md": note("x", title="a-canary")})
    tracing.trace(open_workspace(vault), run.id)
    await runner.settled(runner.start(Upkeep(("daily-briefing",))))
    await exported()
    assert [b"canary" in it[2] or b"-work" in it[2] for it in collector.requests[1:]] == [False] * 2


async def test_a_resumed_run_adds_to_its_trace_and_a_failure_is_one(runner, server, collector):
    server.faults["triage"] = ["empty", "empty"]
    run = await runner.say("Hello")
    await exported()
    await runner.settled(runner.resume(run.id))
    await exported()
    first, second = map(spans, collector.requests)
    assert [attributes(it[0]).get(f"{OURS}.level") for it in (first, second)] == ["ERROR", None]
    assert [mark.name for it in first for mark in it.events] == ["retry"]
    assert first[0].trace_id == second[0].trace_id
    assert not {it.span_id for it in first} & {it.span_id for it in second}


async def test_after_a_rate_limit_or_a_drop_the_same_spans_are_sent_again(runner, collector, vault):
    collector.faults = [(429, {"Retry-After": "0"}), "drop"]
    run = await runner.say("Hello")
    await exported()
    assert len(collector.requests) == 3
    collector.faults = [(401, {})]
    with pytest.raises(UserError, match="did not take"):
        tracing.trace(open_workspace(vault), run.id)
    assert len({body for *_, body in collector.requests}) == 1


async def test_a_collector_that_hangs_holds_neither_the_run_nor_the_next(runner, collector):
    collector.may_answer.clear()
    assert [(await runner.say(text)).status for text in ("One", "Two")] == ["completed"] * 2
    await until(lambda: len(collector.requests) >= 2)
    assert any(it.name == tracing.TRACING for it in threading.enumerate())
    collector.may_answer.set()
    await exported()


async def test_it_is_off_until_it_is_set_whatever_the_environment_says(runner, web, monkeypatch):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", web.url)
    run = await runner.say("Hello")
    await exported()
    with pytest.raises(UserError, match="Tracing is off"):
        tracing.trace(runner.workspace, run.id)
    assert web.requests == []


@pytest.mark.slow
async def test_a_worker_sends_its_trace_before_it_exits(vault, collector):
    assert cli("--vault", vault, "jobs", "run", "wiki-decay").returncode == 0
    await until(lambda: collector.requests)
    assert [it.name for it in spans(collector.requests[0])] == ["jobs", "wiki-decay"]
