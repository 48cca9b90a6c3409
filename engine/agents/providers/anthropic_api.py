"""Anthropic's Messages API."""

import json
from collections.abc import Callable, Iterator
from typing import Any

import anthropic
from anthropic.types import MessageDeltaUsage, RawContentBlockDelta, RawMessageStreamEvent, Usage

from engine.agents.providers.caching import CacheTurns
from engine.agents.providers.endpoint import Endpoint
from engine.agents.providers.network import watched_options_for
from engine.agents.providers.transport import (
    MAX_SEARCHES,
    ROLE_HEADER,
    Call,
    Ending,
    Round,
    ToolCall,
    garbled,
    rejected,
    unreachable,
)

_CACHED = {"cache_control": {"type": "ephemeral"}}
_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": MAX_SEARCHES}


class AnthropicTransport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        # Retries and deadlines are the client's, where the user can see them.
        self._sdk = anthropic.AsyncAnthropic(
            api_key=endpoint.key,
            base_url=endpoint.base_url,
            max_retries=0,
            default_headers=endpoint.settings.headers,
            timeout=anthropic.Timeout(None, connect=10),
            http_client=anthropic.DefaultAsyncHttpxClient(**watched_options_for(endpoint.base_url)),
        )
        self._messages = self._sdk.messages
        self._cache = CacheTurns()

    def body(self, call: Call) -> dict[str, Any]:
        shared = [{"type": "text", "text": call.shared, **_CACHED}] if call.shared else []
        before = [*shared, *map(_image, call.images)]
        content = [*before, {"type": "text", "text": call.user}] if before else call.user
        body = {
            "model": self._endpoint.model,
            "system": call.system,
            "messages": [
                {"role": "user", "content": content},
                *(message for each in call.rounds for message in _replayed(each)),
            ],
            "max_tokens": call.max_tokens,
            "stream": True,
        }
        if call.search:
            return body | {"tools": [_SEARCH]}
        schema = anthropic.transform_schema(call.schema)
        body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        if call.tools:
            body["tools"] = [
                {"name": tool.name, "description": tool.about, "input_schema": tool.schema}
                for tool in call.tools
            ]
            body["tool_choice"] = {"type": "auto" if call.may_call else "none"}
        return body

    async def send(self, call: Call, on_text: Callable[[str], None]) -> Ending:
        ending, begun = Ending(), await self._cache.wait(call)
        try:
            stream = await self._messages.create(
                **self.body(call), extra_headers={ROLE_HEADER: call.role}
            )
            async with stream:
                async for event in stream:
                    begun.set()
                    _read(event, ending, on_text)
        except anthropic.APIStatusError as error:
            headers = error.response.headers
            raise rejected(self._endpoint, error.status_code, error.body, headers) from None
        except anthropic.APIConnectionError:
            raise unreachable(self._endpoint) from None
        except (json.JSONDecodeError, UnicodeDecodeError):
            raise garbled(self._endpoint) from None
        finally:
            begun.set()
        return ending

    async def close(self) -> None:
        await self._sdk.close()


def _image(url: str) -> dict[str, Any]:
    kind, _, data = url.removeprefix("data:").partition(";base64,")
    return {"type": "image", "source": {"type": "base64", "media_type": kind, "data": data}}


def _replayed(round_: Round) -> Iterator[dict[str, Any]]:
    """Thinking goes back as it came and where it stood, or the API refuses the tools' results."""
    inputs = {call.id: call.input for call in round_.ending.calls}
    blocks = [
        each | {"input": inputs[each["id"]]} if each["type"] == "tool_use" else each
        for each in round_.ending.blocks
        if each.get("text", "-").strip()
    ]
    yield {"role": "assistant", "content": blocks}
    yield {
        "role": "user",
        "content": [
            {"type": "tool_result", "tool_use_id": call.id, "content": result}
            for call, result in zip(round_.ending.calls, round_.results, strict=True)
        ],
    }


def _read(event: RawMessageStreamEvent, ending: Ending, on_text: Callable[[str], None]) -> None:
    if event.type == "message_start":
        ending.stop = "cut"
        _count(event.message.usage, ending)
    elif event.type == "content_block_start":
        block = event.content_block
        if block.type == "tool_use" or block.type == "server_tool_use":
            given = json.dumps(block.input) if block.input else ""
            ending.calls.append(ToolCall(block.id, block.name, given))
            ending.blocks.append({"type": block.type, "id": block.id, "name": block.name})
        elif block.type == "web_search_tool_result":
            # A search that failed has an error in place of its list.
            if isinstance(block.content, list):
                ending.links += [result.url for result in block.content]
        else:
            ending.blocks.append(block.to_dict(exclude_none=True))
    elif event.type == "content_block_delta":
        _extend(event.delta, ending)
        ending.thought += event.delta.thinking if event.delta.type == "thinking_delta" else ""
        on_text(event.delta.text if event.delta.type == "text_delta" else "")
    elif event.type == "message_delta":
        ending.output = event.usage.output_tokens if event.usage else None
        _count(event.usage, ending)  # again, because a search's results are read as input
        match event.delta.stop_reason:
            case "end_turn" | "stop_sequence" | "tool_use" | "pause_turn":
                ending.stop = "done"
            case "max_tokens":
                ending.stop = "length"
            case "refusal":
                ending.stop = "refusal"
            case "model_context_window_exceeded":
                ending.stop = "overflow"
            case "schema_enforcement_failed":
                ending.stop = "unfit"


def _count(usage: Usage | MessageDeltaUsage | None, ending: Ending) -> None:
    if usage and usage.input_tokens is not None:
        ending.cached = usage.cache_read_input_tokens or ending.cached
        ending.stored = usage.cache_creation_input_tokens or ending.stored
        ending.input = usage.input_tokens + ending.cached + ending.stored
    if usage and usage.server_tool_use:
        ending.searches = usage.server_tool_use.web_search_requests or 0


def _extend(delta: RawContentBlockDelta, ending: Ending) -> None:
    if delta.type == "input_json_delta":
        if ending.calls:
            ending.calls[-1].arguments += delta.partial_json
    elif ending.blocks and delta.type in ("text_delta", "thinking_delta", "signature_delta"):
        field, block = delta.type.removesuffix("_delta"), ending.blocks[-1]
        block[field] = block.get(field, "") + getattr(delta, field)
