"""What the client needs from an API, and the ways a call can go wrong."""

import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from typing import Any, Literal, Protocol

import msgspec

from engine.agents.providers.dialect import Dialect
from engine.agents.providers.endpoint import Endpoint
from engine.workspace.errors import UserError
from engine.workspace.settings import HOSTED
from engine.workspace.text import one_line, tr

ROLE_HEADER = "X-LifeOS-Role"
WORKSPACE_HEADER = "anthropic-workspace-id"
MAX_SEARCHES = 2  # in one request; each is charged for

# Only some servers say so with a 402: OpenAI's is a 429, and Anthropic's a 400.
_NO_CREDIT = re.compile(
    r"insufficient[_ ](?:quota|balance|credit|funds)|credit balance|billing_error|out of credit"
    r"|(?:no|not enough) credits?\b|余额不足"
)


@dataclass(frozen=True, slots=True)
class ToolSpec:
    name: str
    about: str
    schema: dict[str, Any]

    @property
    def function(self) -> dict[str, Any]:
        """As both of OpenAI's APIs name its parts."""
        return {"name": self.name, "description": self.about, "parameters": self.schema}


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

    stop: Literal["no-stream", "cut", "done", "length", "refusal", "overflow", "unfit"] = (
        "no-stream"
    )
    input: int | None = None
    output: int | None = None
    cached: int = 0  # of the input, read from the provider's cache
    stored: int = 0  # and written to it
    calls: list[ToolCall] = field(default_factory=list)
    blocks: list[dict[str, Any]] = field(default_factory=list)  # as they came, to be sent back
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
    dialect: Dialect = field(default_factory=Dialect)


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
    status = 0  # of HTTP
    refusal = ""  # the server's own words, where another form of request might do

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


class UnusableError(ModelError):
    """The model answered, and not in the form that was asked for."""


def unusable(cause: str, detail: str) -> ModelError:
    hint = tr("Try again. If it keeps happening, use a stronger model.")
    return UnusableError(cause, detail, hint=hint, attempts=2)


def not_as_asked() -> ModelError:
    return unusable(tr("invalid reply"), tr("it is not the JSON that was asked for."))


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
    # The server checked the model's reply itself. The body quotes it, so its words prove nothing.
    if "json_validate_failed" in str(body):
        return not_as_asked()
    said = one_line(_message(body), 300)
    code = tr("an error in mid-stream") if status == 200 else f"HTTP {status}"
    detail = tr("{host} answered with {code} ({said}).", host=endpoint.host, code=code, said=said)
    cause, hint, attempts = _diagnosis(endpoint, status, str(body).lower())
    wait = _retry_after(headers)
    error = ModelError(cause, detail, hint=hint, attempts=attempts, wait=wait, outage=True)
    error.status = status
    if status not in (401, 402, 403, 429) and not _is_about_the_account(str(body).lower()):
        # No two servers refuse tools in the same words, or with the same status.
        error.may_lack_tools = status in (400, 422) or "tool" in said.lower()
        error.refusal = f"{_message(body)} {body}"
    return error


def _is_about_the_account(said: str) -> bool:
    return WORKSPACE_HEADER in said or bool(_NO_CREDIT.search(said))


def _diagnosis(endpoint: Endpoint, status: int, said: str) -> tuple[str, str, int]:
    if status == 402 or _NO_CREDIT.search(said):
        hint = tr("Add credit to your account at {host}, or use another model.", host=endpoint.host)
        return tr("no credit"), hint, 1
    if WORKSPACE_HEADER in said:
        hint = tr(
            "This key spans workspaces. Set {setting} under [providers.{provider}].",
            setting=f'headers = {{ {WORKSPACE_HEADER} = "wrkspc_…" }}',
            provider=endpoint.provider,
        )
        return tr("no workspace"), hint, 1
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
    hint = tr("`lifeos-tui models check` says what this model can do.")
    return tr("request rejected"), hint, 1


def _message(body: object) -> str:
    if isinstance(body, dict):
        return _message(body.get("error") or body.get("message") or str(body.get("detail", "")))
    if isinstance(body, list) and body:
        return _message(body[0])
    return str(body or tr("no message"))


def _retry_after(headers: Mapping[str, str]) -> float | None:
    value = headers.get("retry-after", "")
    with suppress(ValueError):
        return max(0.0, float(value))
    with suppress(ValueError):
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    return None
