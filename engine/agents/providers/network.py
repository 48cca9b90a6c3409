"""How an HTTP client is set up for a server that the user has named."""

import ssl
from collections.abc import AsyncIterator, Callable
from contextvars import ContextVar
from functools import cache
from typing import Any

import httpx2

from engine.agents.providers.endpoint import is_loopback


def options_for(url: str) -> dict[str, Any]:
    """A proxy in the environment is not for a server on this machine."""
    trust_env = not is_loopback(url)
    return {"trust_env": trust_env, "verify": _certificates(trust_env)}


@cache  # reading them takes 30 ms, and each run makes up to three clients
def _certificates(trust_env: bool) -> ssl.SSLContext:
    return httpx2.create_ssl_context(trust_env=trust_env)


# Told whenever bytes arrive for the request under way. The SDKs drop pings and comments.
ON_BYTES = ContextVar[Callable[[], None] | None]("on_bytes", default=None)


def watched_options_for(url: str) -> dict[str, Any]:
    return options_for(url) | {"event_hooks": {"response": [_watch]}}


async def _watch(response: httpx2.Response) -> None:
    if (told := ON_BYTES.get()) and isinstance(response.stream, httpx2.AsyncByteStream):
        response.stream = _Watched(response.stream, told)


class _Watched(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, told: Callable[[], None]) -> None:
        self._stream, self._told = stream, told

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._told()
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
