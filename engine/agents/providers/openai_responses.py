"""OpenAI's Responses API, which alone takes its recent models' tools, and searches the web."""

import json
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from engine.agents.providers.caching import is_cacheable
from engine.agents.providers.endpoint import Endpoint
from engine.agents.providers.transport import MAX_SEARCHES, Call, Ending, Round, ToolCall, rejected

if TYPE_CHECKING:
    from openai.types.responses import Response, ResponseOutputItem, ResponseStreamEvent

_BREAKPOINT = {"prompt_cache_breakpoint": {"mode": "explicit"}}


def body(endpoint: Endpoint, call: Call) -> dict[str, Any]:
    common = {
        "model": endpoint.model,
        "instructions": call.system,
        "max_output_tokens": call.max_tokens,
        "stream": True,
    } | ({} if "store" in call.dialect.without else {"store": False})
    if call.search:
        return common | {
            "input": "\n\n".join(filter(None, (call.shared, call.user))),
            "tools": [{"type": "web_search"}],
            "tool_choice": "required",
            "max_tool_calls": MAX_SEARCHES,
            "include": ["web_search_call.action.sources"],
        }
    # The cache matches only at a breakpoint and a write costs extra, so only what will be sent
    # again is marked.
    marks = "prompt_cache" not in call.dialect.without
    shared = {"type": "input_text", "text": call.shared}
    own = {"type": "input_text", "text": call.user}
    content = [
        *[shared | _BREAKPOINT if marks and is_cacheable(call) else shared] * bool(call.shared),
        *({"type": "input_image", "image_url": it, "detail": "auto"} for it in call.images),
        own | _BREAKPOINT if marks and call.rounds and call.may_call else own,
    ]
    form = {"type": "json_schema", "name": "reply", "strict": True, "schema": call.schema}
    options: dict[str, Any] = {"prompt_cache_options": {"mode": "explicit"}} if marks else {}
    if call.dialect.schema == "json_schema":
        options["text"] = {"format": form}
    if call.tools:
        options["tools"] = [
            {"type": "function", **it.function, "strict": True} for it in call.tools
        ]
        options["tool_choice"] = "auto" if call.may_call else "none"
    replayed = (item for each in call.rounds for item in _replayed(each))
    return common | options | {"input": [{"role": "user", "content": content}, *replayed]}


def _replayed(round_: Round) -> Iterator[dict[str, Any]]:
    """Nothing is stored, so its reasoning goes back too, encrypted as it came."""
    yield from round_.ending.blocks
    for call, result in zip(round_.ending.calls, round_.results, strict=True):
        yield {"type": "function_call_output", "call_id": call.id, "output": result}


def read(
    endpoint: Endpoint, event: "ResponseStreamEvent", ending: Ending, on_text: Callable[[str], None]
) -> None:
    ending.stop = "cut" if ending.stop == "no-stream" else ending.stop
    on_text(event.delta if event.type == "response.output_text.delta" else "")
    # The SDK raises for neither of the first two.
    if event.type == "error":
        raise rejected(endpoint, 200, {"message": event.message, "code": event.code}, {})
    if event.type == "response.failed":
        error = event.response.error
        raise rejected(endpoint, 200, error and {"message": error.message, "code": error.code}, {})
    if event.type == "response.refusal.delta":
        ending.stop = "refusal"
    elif event.type == "response.reasoning_summary_text.delta":
        ending.thought += event.delta
    elif event.type == "response.output_item.done":
        _keep(event.item, ending)
    elif event.type == "response.completed" or event.type == "response.incomplete":
        _end(event.response, ending, is_whole=event.type == "response.completed")


def _keep(item: "ResponseOutputItem", ending: Ending) -> None:
    if item.type == "web_search_call":
        if (action := item.action) and action.type == "search":
            queries = json.dumps(action.queries or [action.query], ensure_ascii=False)
            ending.calls.append(ToolCall(item.id, "web_search", queries))
            ending.links += [source.url for source in action.sources or () if source.url]
            ending.searches += 1
        return
    if item.type == "function_call":
        ending.calls.append(ToolCall(item.call_id, item.name, item.arguments))
    ending.blocks.append(item.to_dict(mode="json", exclude_none=True, warnings=False))


def _end(response: "Response", ending: Ending, *, is_whole: bool) -> None:
    details = response.incomplete_details
    if ending.stop == "refusal" or (details and details.reason == "content_filter"):
        ending.stop = "refusal"
    else:
        ending.stop = "done" if is_whole else "length"
    if usage := response.usage:
        ending.input, ending.output = usage.input_tokens, usage.output_tokens
        if counts := usage.input_tokens_details:
            ending.cached, ending.stored = counts.cached_tokens or 0, counts.cache_write_tokens or 0
