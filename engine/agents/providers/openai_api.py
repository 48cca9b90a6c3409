"""OpenAI's SDK, and the Chat Completions API that most other servers speak."""

import json
import secrets
from collections.abc import Callable, Iterator
from typing import Any

import openai
from openai.types.chat import ChatCompletionChunk
from openai.types.chat.chat_completion_chunk import ChoiceDeltaToolCall

from engine.agents.providers import openai_responses as responses
from engine.agents.providers.caching import CacheTurns
from engine.agents.providers.endpoint import Endpoint
from engine.agents.providers.network import watched_options_for
from engine.agents.providers.transport import (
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


class OpenAITransport:
    def __init__(self, endpoint: Endpoint, extra: dict[str, Any]) -> None:
        self._endpoint, self._extra = endpoint, extra
        # Retries and deadlines are the client's, where the user can see them.
        self._sdk = openai.AsyncOpenAI(
            api_key=endpoint.key,
            base_url=endpoint.base_url,
            max_retries=0,
            default_headers=endpoint.settings.headers,
            timeout=openai.Timeout(None, connect=10),
            http_client=openai.DefaultAsyncHttpxClient(**watched_options_for(endpoint.base_url)),
        )
        self._completions, self._cache = self._sdk.chat.completions, CacheTurns()

    def body(self, call: Call) -> dict[str, Any]:
        if call.search or call.dialect.responses:
            return responses.body(self._endpoint, call)
        dialect = call.dialect
        strict = {} if "strict" in dialect.without else {"strict": True}
        options: dict[str, Any] = {"stream_options": {"include_usage": True}, **self._extra}
        if dialect.schema == "json_schema":
            form = {"name": "reply", **strict, "schema": call.schema}
            options["response_format"] = {"type": "json_schema", "json_schema": form}
        elif dialect.schema == "json_object":
            options["response_format"] = {"type": "json_object"}
        if call.tools:
            functions = (it.function | strict for it in call.tools)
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
            "stream": True,
            dialect.limit: call.max_tokens,
            **{name: value for name, value in options.items() if name not in dialect.without},
        }

    async def send(self, call: Call, on_text: Callable[[str], None]) -> Ending:
        ending, body = Ending(), self.body(call)
        role = {ROLE_HEADER: call.role}
        try:
            if "input" in body:
                await self._respond(call, body, ending, on_text)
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
            raise rejected(self._endpoint, 200, error.body or error.message, {}) from None
        except (json.JSONDecodeError, UnicodeDecodeError):
            raise garbled(self._endpoint) from None
        return ending

    async def close(self) -> None:
        await self._sdk.close()

    async def _respond(
        self, call: Call, body: dict[str, Any], ending: Ending, on_text: Callable[[str], None]
    ) -> None:
        begun = await self._cache.wait(call)
        try:
            async with await self._sdk.responses.create(
                stream=True, extra_headers={ROLE_HEADER: call.role}, extra_body=body
            ) as events:
                async for event in events:
                    if event.type not in ("response.created", "response.in_progress"):
                        begun.set()
                    responses.read(self._endpoint, event, ending, on_text)
        finally:
            begun.set()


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
    # A server that shows its reasoning under this name refuses a call's result without it.
    thought = {key: text for each in round_.ending.blocks for key, text in each.items()}
    yield {"role": "assistant", "content": None, "tool_calls": made, **thought}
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


def _text_of(content: object, kind: str) -> str:
    """Content may be a list of parts, and a part of thinking holds such a list in turn."""
    if not isinstance(content, list):
        return content if isinstance(content, str) and kind == "text" else ""
    parts = (it.get(kind) for it in content if isinstance(it, dict) and it.get("type") == kind)
    return "".join(_text_of(each, "text") for each in parts)


def _read(chunk: ChatCompletionChunk, ending: Ending, on_text: Callable[[str], None]) -> None:
    if ending.stop == "no-stream":
        ending.stop = "cut"
    if usage := chunk.usage:
        ending.input, ending.output = usage.prompt_tokens, usage.completion_tokens
        details = usage.prompt_tokens_details
        ending.cached = (details and details.cached_tokens) or 0
        ending.stored = (details and details.cache_write_tokens) or 0
    for choice in chunk.choices or ():
        delta = choice.delta
        for piece in (delta and delta.tool_calls) or ():
            _add(piece, ending.calls)
        # Reasoning comes under a name of each server's choosing. An opening chunk has none.
        if delta and (delta.content or delta.tool_calls or delta.model_extra):
            extra = delta.model_extra or {}
            ending.thought += str(extra.get("reasoning_content") or extra.get("reasoning") or "")
            if isinstance(extra.get("reasoning_content"), str):  # wanted back even if empty
                ending.blocks = [{"reasoning_content": ending.thought}]
            ending.thought += _text_of(delta.content, "thinking")
            on_text(_text_of(delta.content, "text"))
        # A refusal still finishes with "stop".
        if (delta and delta.refusal) or choice.finish_reason == "content_filter":
            ending.stop = "refusal"
        elif ending.stop == "cut" and choice.finish_reason == "length":
            ending.stop = "length"
        elif ending.stop == "cut" and choice.finish_reason in ("stop", "eos", "tool_calls"):
            ending.stop = "done"
