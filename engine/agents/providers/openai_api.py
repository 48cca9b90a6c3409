"""The Chat Completions API: OpenAI, and every server that speaks it.

Its ordinary models search the web only through the Responses API, so a search goes there.
"""

import json
import secrets
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import openai
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall

from engine.agents.providers.endpoint import Endpoint
from engine.agents.providers.network import options_for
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
from engine.workspace.text import paragraphs

if TYPE_CHECKING:
    from openai.types.responses import ResponseStreamEvent


class OpenAITransport:
    def __init__(self, endpoint: Endpoint, extra: dict[str, Any]) -> None:
        self._endpoint, self._extra = endpoint, extra
        # Retries and deadlines are the client's, where the user can see them.
        self._sdk = openai.AsyncOpenAI(
            api_key=endpoint.key,
            base_url=endpoint.base_url,
            max_retries=0,
            timeout=openai.Timeout(None, connect=10),
            http_client=openai.DefaultAsyncHttpxClient(**options_for(endpoint.base_url)),
        )
        self._completions = self._sdk.chat.completions

    def body(self, call: Call) -> dict[str, Any]:
        if call.search:
            return {
                "model": self._endpoint.model,
                "instructions": call.system,
                "input": paragraphs(call.shared, call.user),
                "tools": [{"type": "web_search"}],
                "tool_choice": "required",
                "max_tool_calls": MAX_SEARCHES,
                "include": ["web_search_call.action.sources"],
                "max_output_tokens": call.max_tokens,
                "store": False,
                "stream": True,
            }
        # OpenAI rejects `max_tokens` for reasoning models. Ollama ignores its replacement.
        options: dict[str, Any] = (
            {"max_completion_tokens": call.max_tokens, "store": False}
            if self._endpoint.is_official
            else {"max_tokens": call.max_tokens}
        )
        if call.tools:
            functions = (
                {"name": it.name, "description": it.about, "parameters": it.schema, "strict": True}
                for it in call.tools
            )
            options["tools"] = [{"type": "function", "function": each} for each in functions]
            options["tool_choice"] = "auto" if call.may_call else "none"
        return {
            "model": self._endpoint.model,
            "messages": [
                {"role": "system", "content": call.system},
                # These servers cache a repeated beginning by themselves.
                {"role": "user", "content": _content(call)},
                *(message for each in call.rounds for message in _replayed(each)),
            ],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": call.schema},
            },
            "stream": True,
            "stream_options": {"include_usage": True},
            **options,
            **self._extra,
        }

    async def send(self, call: Call, on_text: Callable[[str], None]) -> Ending:
        ending, body = Ending(), self.body(call)
        role = {ROLE_HEADER: call.role}
        try:
            if call.search:
                async with await self._sdk.responses.create(
                    stream=True, extra_headers=role, extra_body=body
                ) as events:
                    async for event in events:
                        self._read_search(event, ending, on_text)
            else:
                async with await self._completions.create(
                    model=body["model"],
                    messages=[],
                    stream=True,
                    extra_headers=role,
                    extra_body=body,
                ) as chunks:
                    async for chunk in chunks:
                        _read(chunk, ending, on_text)
        except openai.APIStatusError as error:
            headers = error.response.headers
            raise rejected(self._endpoint, error.status_code, error.body, headers) from None
        except openai.APIConnectionError:
            raise unreachable(self._endpoint) from None
        except openai.APIError as error:
            raise rejected(self._endpoint, 200, error.message, {}) from None
        except (json.JSONDecodeError, UnicodeDecodeError):
            raise garbled(self._endpoint) from None
        return ending

    async def close(self) -> None:
        await self._sdk.close()

    def _read_search(
        self, event: "ResponseStreamEvent", ending: Ending, on_text: Callable[[str], None]
    ) -> None:
        ending.stop = "cut"
        on_text(event.delta if event.type == "response.output_text.delta" else "")
        # The SDK raises for neither of the first two.
        if event.type == "error":
            raise rejected(self._endpoint, 200, event.message, {})
        if event.type == "response.failed":
            error = event.response.error
            raise rejected(self._endpoint, 200, error and error.message, {})
        if event.type == "response.output_item.done" and event.item.type == "web_search_call":
            if (action := event.item.action) and action.type == "search":
                queries = json.dumps(action.queries or [action.query], ensure_ascii=False)
                ending.calls.append(ToolCall(event.item.id, "web_search", queries))
                ending.links += [source.url for source in action.sources or () if source.url]
                ending.searches += 1
        elif event.type == "response.completed" or event.type == "response.incomplete":
            ending.stop = "done" if event.type == "response.completed" else "length"
            if usage := event.response.usage:
                ending.input, ending.output = usage.input_tokens, usage.output_tokens
                details = usage.input_tokens_details
                ending.cached = details.cached_tokens if details else 0


def _content(call: Call) -> str | list[dict[str, Any]]:
    text = paragraphs(call.shared, call.user)
    images = [{"type": "image_url", "image_url": {"url": it}} for it in call.images]
    return [*images, {"type": "text", "text": text}] if images else text


def _replayed(round_: Round) -> Iterator[dict[str, Any]]:
    calls = round_.ending.calls
    made = [
        {"id": it.id, "type": "function", **it.extra}
        | {"function": {"name": it.name, "arguments": json.dumps(it.input, ensure_ascii=False)}}
        for it in calls
    ]
    yield {"role": "assistant", "content": None, "tool_calls": made}
    for call, result in zip(calls, round_.results, strict=True):
        yield {"role": "tool", "tool_call_id": call.id, "content": result}


def _add(piece: ChoiceDeltaToolCall, calls: list[ToolCall]) -> None:
    """Some servers give every call the index 0, or none, and some give no id.

    So a piece starts a new call if it has another id, or names a tool after a finished call.
    """
    name, text = (piece.function.name, piece.function.arguments) if piece.function else ("", "")
    known = (each for each in reversed(calls) if piece.index in (None, each.index))
    call = next((each for each in known if piece.id in (None, "", each.id)), None)
    if not call or (name and call.is_whole):
        taken = not piece.id or any(each.id == piece.id for each in calls)
        id_ = f"call_{secrets.token_hex(6)}" if taken else str(piece.id)
        calls.append(call := ToolCall(id_, "", index=piece.index))
    call.name = call.name or name or ""
    call.arguments += json.dumps(text) if isinstance(text, dict) else text or ""
    call.extra |= piece.model_extra or {}  # Gemini wants its thought signature back


def _read(chunk: ChatCompletionChunk, ending: Ending, on_text: Callable[[str], None]) -> None:
    if ending.stop == "no-stream":
        ending.stop = "cut"
    if usage := chunk.usage:
        ending.input, ending.output = usage.prompt_tokens, usage.completion_tokens
        details = usage.prompt_tokens_details
        ending.cached = (details and details.cached_tokens) or 0
    for choice in chunk.choices or ():
        delta = choice.delta
        for piece in (delta and delta.tool_calls) or ():
            _add(piece, ending.calls)
        # Reasoning comes under a name of each server's choosing. An opening chunk has none.
        if delta and (delta.content or delta.tool_calls or delta.model_extra):
            extra = delta.model_extra or {}
            ending.thought += str(extra.get("reasoning_content") or extra.get("reasoning") or "")
            on_text(delta.content or "")
        # A refusal still finishes with "stop".
        if (delta and delta.refusal) or choice.finish_reason == "content_filter":
            ending.stop = "refusal"
        elif ending.stop == "cut" and choice.finish_reason == "length":
            ending.stop = "length"
        elif ending.stop == "cut" and choice.finish_reason in ("stop", "eos", "tool_calls"):
            ending.stop = "done"
