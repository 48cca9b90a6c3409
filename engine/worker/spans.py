"""A journal's events as OpenTelemetry spans, with the attributes that Langfuse reads."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import Event as Mark
from opentelemetry.sdk.trace import ReadableSpan
from opentelemetry.sdk.util.instrumentation import InstrumentationScope
from opentelemetry.trace import SpanContext, Status, StatusCode, TraceFlags

from engine.runs import events as ev
from engine.runs.state import Run
from engine.workspace.installation import NAME

# What may be sent of a text. None if nothing may.
Release = Callable[[str], str | None]

_OURS = "langfuse.observation"


@dataclass
class _Span:
    line: int  # of the journal
    parent: "_Span | None"
    name: str
    type: str
    start: float
    end: float | None = None
    failure: str = ""
    attributes: dict[str, Any] = field(default_factory=dict)
    marks: list[Mark] = field(default_factory=list)


def spans(run: Run, events: Sequence[ev.Event], release: Release) -> list[ReadableSpan]:
    """Those of its latest ending. A run that is resumed adds another root to the same trace.

    Ids come from the run's and from the journal's lines, so a span that is sent again is the same.
    """
    endings = [(line, it) for line, it in enumerate(events) if isinstance(it, ev.RunFinished)]
    *earlier, (last, end) = endings
    first = earlier[-1][0] + 1 if earlier else 0
    found = list(_attempt(run, first, events[first:last], end, release))
    for each in found:
        if each.end is None:
            each.end, each.failure = end.at, "stopped"
    return [_readable(run, each) for each in found]


def _attempt(
    run: Run, first: int, events: Sequence[ev.Event], end: ev.RunFinished, release: Release
) -> Iterator[_Span]:
    root = _Span(first, None, run.kind, "agent", events[0].at if events else end.at, end.at)
    root.failure = "" if end.status == "completed" else end.status
    root.attributes = {
        "langfuse.trace.metadata.status": end.status,
        f"{_OURS}.input": release(run.request.typed[0]) if run.request.typed else None,
    }
    yield root
    steps: dict[str, _Span] = {}
    asked: dict[str, float] = {}
    for line, event in enumerate(events, start=first):
        step = steps.get(getattr(event, "step", ""), root)
        match event:
            case ev.StepQueued():
                # By its role: a step's own id and name can be drawn from a note.
                steps[event.step] = _Span(line, root, event.role, "span", event.at)
                yield steps[event.step]
            case ev.StepStarted():
                asked[event.step] = event.at
            case ev.TokensSpent():
                start, usage = asked.get(event.step, event.at), _usage(event)
                yield _Span(line, step, event.model, "generation", start, event.at, "", usage)
            case ev.ToolUsed():
                yield _Span(
                    line, step, event.tool, "tool", event.at, event.at, "failed" * event.failed
                )
            case ev.StepRetrying():
                step.marks.append(Mark("retry", {"wait": event.wait}, _nanos(event.at)))
            case ev.ModelFellBack():
                models = {"model": event.model, "to": event.to}
                step.marks.append(Mark("fallback", models, _nanos(event.at)))
            case ev.DomainScored() if event.domain in steps:
                steps[event.domain].attributes[f"{_OURS}.metadata.score"] = event.score
            case ev.StepFailed() if step is not root:
                step.end, step.failure = event.at, "failed"
            case ev.StepFinished() if step is not root:
                step.end = event.at
                # Only a model's reply, since no model is shown a private note. Jobs quote them.
                if event.reply is not None:
                    step.attributes[f"{_OURS}.output"] = release(event.text)


def _usage(spent: ev.TokensSpent) -> dict[str, Any]:
    """What is not known is left out, and never sent as nothing."""
    provider, _, model = spent.model.partition(":")
    # Langfuse adds its kinds of tokens up, so those from the cache are not counted in both.
    counts = {
        "input": spent.input and spent.input - spent.cached,
        "input_cached_tokens": spent.cached or None,
        "output": spent.output,
    }
    known = {kind: count for kind, count in counts.items() if count is not None}
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
        "gen_ai.request.model": model,
        "gen_ai.usage.input_tokens": spent.input,
        "gen_ai.usage.output_tokens": spent.output,
        f"{_OURS}.model.name": model,
        f"{_OURS}.usage_details": json.dumps(known) if known else None,
        f"{_OURS}.cost_details": None if spent.cost is None else json.dumps({"total": spent.cost}),
    }


def _readable(run: Run, span: _Span) -> ReadableSpan:
    attributes = {
        # On every span, because Langfuse filters each by its own.
        "langfuse.trace.name": run.kind,
        "langfuse.trace.metadata.run_id": run.id,
        "session.id": run.start.conversation,
        f"{_OURS}.type": span.type,
        f"{_OURS}.level": "ERROR" if span.failure else None,
        f"{_OURS}.status_message": span.failure or None,
        **span.attributes,
    }
    return ReadableSpan(
        span.name,
        _context(run, span),
        _context(run, span.parent) if span.parent else None,
        Resource({"service.name": NAME}),
        {name: value for name, value in attributes.items() if value is not None},
        span.marks,
        status=Status(StatusCode.ERROR, span.failure) if span.failure else Status(StatusCode.OK),
        start_time=_nanos(span.start),
        end_time=_nanos(span.end or span.start),
        instrumentation_scope=InstrumentationScope(NAME),
    )


def _context(run: Run, span: _Span) -> SpanContext:
    trace = sha256(f"{run.id} {run.start.at}".encode()).digest()[:16]
    own = sha256(trace + f"{span.line} {span.type}".encode()).digest()[:8]
    sampled = TraceFlags(TraceFlags.SAMPLED)
    return SpanContext(int.from_bytes(trace), int.from_bytes(own), False, sampled)


def _nanos(seconds: float) -> int:
    return int(seconds * 1e9)
