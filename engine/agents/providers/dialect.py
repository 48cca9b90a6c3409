"""The form of request that one server takes for one model, learned from what it refuses."""

import hashlib
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, field

from engine.agents.providers.endpoint import Endpoint
from engine.workspace.folders import cache_folder, made_private
from engine.workspace.state_file import StateFile

TRUSTED_FOR = 30 * 86_400  # seconds, since servers are upgraded
# A request works without any of these.
OPTIONAL = (
    *("stream_options", "store", "strict", "prompt_cache"),
    *("reasoning_effort", "chat_template_kwargs"),
)

_OF_TOOLS = re.compile(r"\btools?\b|tool[_ -](?:choice|use|call)|function")
_OF_FORMAT = re.compile(r"response_format|json_schema|json_object|json mode|structured output")
_CONTEXT = re.compile(
    r"(?:maximum context length is|context length of only|context size \(|n_ctx\W+"
    r"|too large for model with)\s*(\d{4,7})"
    r"|tokens > (\d{4,7}) maximum"
)


class Dialect(Struct, frozen=True):
    format: int = 1
    responses: bool = False  # OpenAI's Responses API, and not Chat Completions
    limit: Literal["max_tokens", "max_completion_tokens"] = "max_tokens"
    schema: Literal["json_schema", "json_object", "none"] = "json_schema"
    tools: bool = True  # it calls them beside a schema
    without: tuple[str, ...] = ()  # of `OPTIONAL`
    reply: int | None = None  # tokens, at most
    context: int | None = None
    one_at_a_time: bool = False  # its slots share one context
    is_plain: bool = False  # it has been asked, and is none of the local servers
    at: float = field(default_factory=time.time)


def remedy(sent: Dialect, body: dict[str, Any], refusal: str) -> dict[str, Any]:
    """The fields of a dialect that would answer this refusal of `body`. Empty if none would."""
    said, has_tools = refusal.lower(), "tools" in body
    if "context size has been exceeded" in said and not sent.one_at_a_time:
        return {"one_at_a_time": True}
    if found := _CONTEXT.search(said):
        context = int(found[1] or found[2])
        return {"context": context} if context != sent.context else {}
    if re.search(r"/responses|responses api", said) and "messages" in body:
        return {"responses": True}
    if change := _of_the_limit(sent, body, said):
        return change
    if has_tools and _OF_TOOLS.search(said) and "strict" not in said:
        return {"tools": False}
    if _OF_FORMAT.search(said) and "response_format" in body:
        return {"schema": "json_object" if sent.schema == "json_schema" else "none"}
    named = [it for it in OPTIONAL if re.search(rf"\b{it}", said) and f"'{it}" in str(body)]
    return {"without": (*sent.without, *named)} if named else {}


def _of_the_limit(sent: Dialect, body: dict[str, Any], said: str) -> dict[str, Any]:
    names = ("max_tokens", "max_completion_tokens", "max_output_tokens")
    if not any(name in said for name in names):
        return {}
    asked = next(body[name] for name in names if name in body)
    figures = (int(it.replace(",", "")) for it in re.findall(r"(?<![\w-])\d[\d,]{2,8}\b", said))
    if smaller := [it for it in figures if 1000 <= it < asked]:
        return {"reply": max(smaller)}
    if sent.limit in body and sent.limit in said:
        return {"limit": names[sent.limit == names[0]]}
    return {}


_KNOWN = StateFile("{}.json", Dialect, if_damaged="reset")


def known(endpoint: Endpoint) -> Dialect:
    with suppress(OSError):
        found = _KNOWN.find(_folder(), _key(endpoint))
        if found and time.time() - found.at < TRUSTED_FOR:
            return found
    return usual(endpoint)


def usual(endpoint: Endpoint) -> Dialect:
    return Dialect(responses=endpoint.provider == "openai" and endpoint.is_official)


def remember(endpoint: Endpoint, dialect: Dialect) -> None:
    with suppress(OSError):  # it is only learned again
        _KNOWN.write(made_private(_folder()), dialect, _key(endpoint))


def _folder() -> Path:
    return cache_folder() / "servers"


def _key(endpoint: Endpoint) -> str:
    return hashlib.sha256(f"{endpoint.base_url} {endpoint.model}".encode()).hexdigest()[:16]
