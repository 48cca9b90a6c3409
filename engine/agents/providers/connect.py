"""Opening a model: its transport, and the limits that it has to be used within."""

import asyncio
import importlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial

from msgspec import structs

from engine.agents.providers import prices
from engine.agents.providers.dialect import Dialect, known, remedy, remember
from engine.agents.providers.endpoint import LOCAL, Endpoint, is_loopback, not_local
from engine.agents.providers.local import server as local
from engine.agents.providers.offered import listing
from engine.agents.providers.transport import Call, Ending, ModelError, Transport
from engine.workspace.settings import ProviderSettings, Settings

UNKNOWN_CONTEXT = 32_768


@dataclass(frozen=True, slots=True)
class Limits:
    """Times are in seconds."""

    context: int = UNKNOWN_CONTEXT
    reply: int = 16_000  # hosted models think within this allowance too
    concurrency: int = 16
    first_text: float = 180
    silence: float = 45
    deadline: float = 600
    # Small local models ramble or write one word unless the schema bounds each string.
    bound_strings: bool = False
    # Ollama and llama-server hold a reply to its schema, which leaves no way to call a tool.
    native_tools: bool = True
    served: int | None = None  # the context that a server has, if it may cut a prompt to that

    @property
    def room(self) -> int:
        """Tokens for a prompt. The rest of the context is kept for the reply."""
        return self.context - min(self.reply, self.context // 3)


# On a CPU, a request may wait for minutes while the server reads the other five prompts.
ON_THIS_MACHINE = Limits(
    reply=3000, first_text=1800, silence=600, deadline=3600, bound_strings=True, native_tools=False
)


@dataclass(slots=True)
class Connection:
    name: str
    transport: Transport
    usual: Limits
    cost: Callable[[Ending], float | None] = lambda _: None
    is_local: bool = False  # it costs nothing, so no cap applies
    endpoint: Endpoint | None = None
    dialect: Dialect = field(default_factory=Dialect)
    is_news: bool = False  # its dialect has changed since that was last remembered

    @property
    def limits(self) -> Limits:
        usual, dialect = self.usual, self.dialect
        own = self.endpoint.settings if self.endpoint else ProviderSettings()
        return replace(
            usual,
            context=own.context_tokens or dialect.context or usual.context,
            reply=min(usual.reply, dialect.reply or usual.reply),
            concurrency=own.concurrency or (1 if dialect.one_at_a_time else usual.concurrency),
            native_tools=usual.native_tools and (dialect.tools or bool(own.tools)),
        )

    def adapt(self, call: Call, error: ModelError) -> bool:
        """False if the refusal names nothing that could be put another way."""
        change = remedy(call.dialect, self.transport.body(call), error.refusal)
        if self.name.startswith("anthropic:"):
            change = {key: change[key] for key in change.keys() & {"context", "reply"}}
        elif call.dialect.responses and error.status == 404 and not self._is_official:
            change = {"responses": False, "tools": False}  # it only passed on another's advice
        self.dialect = structs.replace(self.dialect, **change)
        self.is_news |= bool(change)
        return bool(change)

    def succeeded(self) -> None:
        """A form is remembered only once it has worked."""
        if self.is_news and self.endpoint:
            remember(self.endpoint, self.dialect)
        self.is_news = False

    @property
    def _is_official(self) -> bool:
        return bool(self.endpoint and self.endpoint.is_official)


async def connect(endpoint: Endpoint, settings: Settings) -> Connection:
    # In a thread: importing an SDK or loading a local model would stall the other runs.
    return await asyncio.to_thread(_connect, endpoint, settings)


def warm_up(spec: str) -> None:
    """Pay for the imports now, before the first message needs them."""
    sdk = "anthropic" if spec.startswith("anthropic:") else "openai"
    for module in (f"engine.agents.providers.{sdk}_api", f"{sdk}.resources", "genai_prices.data"):
        importlib.import_module(module)


def _connect(endpoint: Endpoint, settings: Settings) -> Connection:
    dialect, listed = known(endpoint), prices.context_window(endpoint)
    limits = Limits(context=listed or UNKNOWN_CONTEXT)
    is_local = endpoint.provider == LOCAL
    transport: Transport
    if endpoint.provider == "anthropic":
        from engine.agents.providers.anthropic_api import AnthropicTransport

        transport = AnthropicTransport(endpoint)
    else:
        from engine.agents.providers.openai_api import OpenAITransport

        extra = {}
        server = _server(endpoint, dialect, is_listed=bool(listed))
        if server and server.is_in_the_cloud(endpoint.model):
            if is_local:
                raise not_local(endpoint.model)
        elif server:
            context, slots = server.capacity(endpoint.model)
            limits = replace(ON_THIS_MACHINE, context=context, concurrency=slots, served=context)
            extra, is_local = server.request_options, is_local or is_loopback(server.url)
            dialect = structs.replace(dialect, context=None)  # it is asked afresh each time
        elif not (listed or endpoint.is_official or dialect.is_plain):
            dialect = _as_listed(endpoint, dialect)
        transport = OpenAITransport(endpoint, extra)

    own = endpoint.settings
    limits = replace(
        limits,
        first_text=own.timeout or limits.first_text,
        silence=own.timeout or limits.silence,
        deadline=max(limits.deadline, 4 * (own.timeout or 0)),
        native_tools=limits.native_tools if own.tools is None else own.tools,
    )
    price = settings.prices.get(endpoint.model)
    name = f"{endpoint.provider}:{endpoint.model}"
    cost = partial(prices.cost, endpoint, own=price)
    return Connection(name, transport, limits, cost, is_local, endpoint, dialect)


def _server(endpoint: Endpoint, dialect: Dialect, *, is_listed: bool) -> local.Server | None:
    root, headers = endpoint.base_url.removesuffix("/v1"), endpoint.headers
    if endpoint.provider == LOCAL:
        if server := local.identify(root, headers):
            return server
        # The machine may have restarted since setup.
        return None if endpoint.settings.base_url else local.start_ollama()
    may_be_one = is_loopback(root) or not (is_listed or endpoint.is_official or dialect.is_plain)
    return local.identify(root, headers) if may_be_one else None


def _as_listed(endpoint: Endpoint, dialect: Dialect) -> Dialect:
    """With what the server's own list says of the model."""
    try:
        entry = next((it for it in listing(endpoint) if it["id"] == endpoint.model), {})
    except ModelError:  # it may be down, and is asked again
        return dialect
    sizes = (entry.get(key) for key in ("max_model_len", "context_length", "context_window"))
    context = next((it for it in sizes if isinstance(it, int) and it >= 1024), dialect.context)
    # One that constrains decoding itself, and so says this, cannot call a tool beside a schema.
    tools = dialect.tools and "max_model_len" not in entry
    dialect = structs.replace(dialect, context=context, tools=tools, is_plain=True)
    remember(endpoint, dialect)
    return dialect
