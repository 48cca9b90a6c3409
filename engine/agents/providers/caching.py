"""Taking turns at a provider's prompt cache."""

import asyncio
from contextlib import suppress

from engine.agents.providers.context_fit import tokens
from engine.agents.providers.transport import Call

SMALLEST_CACHED = 1024  # tokens
CACHE_WAIT = 5  # seconds


def is_cacheable(call: Call) -> bool:
    """The tools come before the messages, and so count towards the provider's minimum."""
    prefix = call.system + call.shared + (str(call.tools) if call.tools else "")
    return bool(call.shared) and tokens(prefix) >= SMALLEST_CACHED


class CacheTurns:
    def __init__(self) -> None:
        self._prefixes: dict[str, asyncio.Event] = {}

    async def wait(self, call: Call) -> asyncio.Event:
        """A prefix can be read from the cache only once the reply that wrote it has begun.

        Six domains sent at the same instant would each pay to write it, so five wait for the first.
        """
        begun = asyncio.Event()
        if is_cacheable(call) and (first := self._prefixes.setdefault(call.shared, begun)) != begun:
            with suppress(TimeoutError):
                await asyncio.wait_for(first.wait(), CACHE_WAIT)
        return begun
