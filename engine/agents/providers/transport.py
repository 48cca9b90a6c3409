"""What the client needs from an API, and the ways a call can go wrong."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any, Literal, Protocol

import msgspec

from engine.agents.providers.endpoint import Endpoint
from engine.workspace.errors import UserError
from engine.workspace.settings import HOSTED
from engine.workspace.text import one_line, tr

ROLE_HEADER = "X-LifeOS-Role"
MAX_SEARCHES = 2  # in one request; each is charged for


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    about: str
    schema: dict[str, Any]


@dataclass(slots=True)
class ToolCall:
    id: str
    name: str
    arguments: str = ""  # JSON, as far as it has arrived
    index: int | None = None
    extra: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.name} {self.arguments}"

    @property
    def input(self) -> dict[str, Any]:
        """Empty unless the arguments are a whole object, which is all that an API takes back."""
        with suppress(msgspec.DecodeError, RecursionError):
            return msgspec.json.decode(self.arguments, type=dict[str, Any])
        return {}

    @property
    def is_whole(self) -> bool:
        return bool(self.input) or self.arguments.strip() == "{}"


@dataclass(slots=True)
class Ending:
    """How a stream ended. The SDKs end quietly on a cut body, and on a web page."""

    stop: Literal["no-stream", "cut", "done", "length", "refusal", "overflow"] = "no-stream"
    input: int | None = None
    output: int | None = None
    cached: int = 0  # of the input, read from the provider's cache
    stored: int = 0  # and written to it
    calls: list[ToolCall] = field(default_factory=list)
    blocks: list[dict[str, Any]] = field(default_factory=list)  # whatever came before the calls
    searches: int = 0
    links: list[str] = field(default_factory=list)  # what those searches found
    thought: str = ""


@dataclass(frozen=True, slots=True)
class Round:
    """A reply that called tools, and the result of each call."""

    ending: Ending
    results: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Call:
    step: str
    role: str
    system: str
    user: str
    schema: dict[str, Any]
    max_tokens: int
    shared: str = ""  # comes before `user`, and other calls begin with it too
    tools: tuple[ToolSpec, ...] = ()
    rounds: tuple[Round, ...] = ()
    may_call: bool = False
    search: bool = False  # the provider searches the web, and the reply is held to no schema
    sources: tuple[str, ...] = ()  # the notes that it draws on
    images: tuple[str, ...] = ()  # data URLs


class Transport(Protocol):
    def body(self, call: Call) -> dict[str, Any]:
        """Exactly what `send` sends."""

    async def send(self, call: Call, on_text: Callable[[str], None]) -> Ending:
        """Stream one reply. `on_text("")` is a sign of life from a model that is thinking."""

    async def close(self) -> None: ...


class ModelError(UserError):
    """A call that gave no usable reply.

    `cause` is short enough for a scoreboard row. `attempts` is how many this fault deserves.
    An `outage` would strike the next request too.
    """

    may_lack_tools = False

    def __init__(
        self,
        cause: str,
        detail: str,
        *,
        hint: str,
        attempts: int = 1,
        wait: float | None = None,
        outage: bool = False,
    ) -> None:
        super().__init__(tr("{label}: {value}", label=cause, value=detail), hint=hint)
        self.cause, self.attempts, self.wait, self.outage = cause, attempts, wait, outage


def unreachable(endpoint: Endpoint) -> ModelError:
    return ModelError(
        tr("no connection"),
        tr("{host} could not be reached, or dropped the connection.", host=endpoint.host),
        hint=tr("Check the network, and that the server is running."),
        attempts=3,
        outage=True,
    )


def garbled(endpoint: Endpoint) -> ModelError:
    return ModelError(
        tr("garbled stream"),
        tr("{host} sent something that is not a model's reply.", host=endpoint.host),
        hint=tr("Check that the base URL is right for this provider."),
        attempts=2,
    )


def rejected(
    endpoint: Endpoint, status: int, body: object, headers: Mapping[str, str]
) -> ModelError:
    """An HTTP error, or an error event in a stream, which arrives with status 200."""
    said = one_line(_message(body), 300)
    code = tr("an error in mid-stream") if status == 200 else f"HTTP {status}"
    detail = tr("{host} answered with {code} ({said}).", host=endpoint.host, code=code, said=said)
    cause, hint, attempts = _diagnosis(endpoint, status)
    wait = _retry_after(headers)
    error = ModelError(cause, detail, hint=hint, attempts=attempts, wait=wait, outage=True)
    # No two servers refuse tools in the same words, or with the same status.
    error.may_lack_tools = status in (400, 422) or "tool" in said.lower()
    return error


def _diagnosis(endpoint: Endpoint, status: int) -> tuple[str, str, int]:
    if status in (401, 403):
        hint = tr("Enter a working key with /setup.")
        if hosted := HOSTED.get(endpoint.provider):
            hint = tr("Check {name}, or enter a working key with /setup.", name=hosted.key_variable)
        return tr("key refused"), hint, 1
    if status == 404:
        hint = tr("Check the base URL and the model name {name!r}.", name=endpoint.model)
        return tr("not found"), hint, 1
    if status == 429:
        hint = tr("Wait a little, check your credit, or lower `concurrency` in the settings.")
        return tr("rate limited"), hint, 5
    if status in (200, 408, 409) or status >= 500:
        hint = tr("The fault is the server's. Try again later, or use another model.")
        return tr("server error"), hint, 3
    hint = tr("The model must support streaming and JSON Schema output.")
    return tr("request rejected"), hint, 1


def _message(body: object) -> str:
    if isinstance(body, dict):
        return _message(body.get("error") or body.get("message"))
    return str(body or tr("no message"))


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
