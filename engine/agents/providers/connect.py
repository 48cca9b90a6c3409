"""Opening a model: its transport, and the limits that it has to be used within."""

import asyncio
import importlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from engine.agents.providers import prices
from engine.agents.providers.endpoint import LOCAL, Endpoint, is_loopback
from engine.agents.providers.local import server as local
from engine.agents.providers.transport import Ending, Transport
from engine.workspace.settings import Settings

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

    @property
    def room(self) -> int:
        """Tokens for a prompt. The rest of the context is kept for the reply."""
        return self.context - min(self.reply, self.context // 3)


# On a CPU, a request may wait for minutes while the server reads the other five prompts.
ON_THIS_MACHINE = Limits(
    reply=3000, first_text=1800, silence=600, deadline=3600, bound_strings=True, native_tools=False
)


@dataclass(frozen=True, slots=True)
class Connection:
    name: str
    transport: Transport
    limits: Limits
    cost: Callable[[Ending], float | None] = lambda _: None
    is_local: bool = False  # it costs nothing, so no cap applies


async def connect(endpoint: Endpoint, settings: Settings) -> Connection:
    # In a thread: importing an SDK or loading a local model would stall the other runs.
    return await asyncio.to_thread(_connect, endpoint, settings)


def warm_up(spec: str) -> None:
    """Pay for the imports now, before the first message needs them."""
    sdk = "anthropic" if spec.startswith("anthropic:") else "openai"
    for module in (f"engine.agents.providers.{sdk}_api", f"{sdk}.resources", "genai_prices.data"):
        importlib.import_module(module)


def _connect(endpoint: Endpoint, settings: Settings) -> Connection:
    limits = Limits(context=prices.context_window(endpoint) or UNKNOWN_CONTEXT)
    is_local = endpoint.provider == LOCAL
    transport: Transport
    if endpoint.provider == "anthropic":
        from engine.agents.providers.anthropic_api import AnthropicTransport

        transport = AnthropicTransport(endpoint)
    else:
        from engine.agents.providers.openai_api import OpenAITransport

        extra = {}
        if server := _local_server(endpoint):
            context, slots = server.capacity(endpoint.model)
            limits = replace(ON_THIS_MACHINE, context=context, concurrency=slots)
            extra, is_local = server.request_options, True
        transport = OpenAITransport(endpoint, extra)

    own = endpoint.settings
    limits = replace(
        limits,
        context=own.context_tokens or limits.context,
        concurrency=own.concurrency or limits.concurrency,
        first_text=own.timeout or limits.first_text,
        silence=own.timeout or limits.silence,
        deadline=max(limits.deadline, 4 * (own.timeout or 0)),
        native_tools=limits.native_tools if own.tools is None else own.tools,
    )
    price = settings.prices.get(endpoint.model)
    name = f"{endpoint.provider}:{endpoint.model}"
    return Connection(name, transport, limits, partial(prices.cost, endpoint, own=price), is_local)


def _local_server(endpoint: Endpoint) -> local.Server | None:
    root = endpoint.base_url.removesuffix("/v1")
    if endpoint.provider == LOCAL:
        if server := local.identify(root):
            return server
        # The machine may have restarted since setup.
        return None if endpoint.settings.base_url else local.start_ollama()
    return local.identify(root) if is_loopback(root) else None
