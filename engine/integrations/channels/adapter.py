"""What an adapter must do, and what it may ask of the ingress.

An adapter raises `UserError` for what only the user can mend, which stops its channel. Any error
not named here is taken for a dropped connection, and what it interrupted is tried again.
"""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import Protocol

from engine.integrations.channels.records import Heard
from engine.workspace.errors import UserError
from engine.workspace.text import tr

FIRST_BACKOFF = 1.0  # seconds
LONGEST_BACKOFF = 120.0

# The direct messages between a sender and the bot, since a time.
History = Callable[[str, float], Awaitable[Iterable[Heard]]]


class BusyError(Exception):
    """A rate limit. `wait` is in seconds, if the service said."""

    def __init__(self, wait: float = 0) -> None:
        super().__init__(tr("rate limited"))
        self.wait = wait


class RefusedError(Exception):
    """The service will never take this message."""


class BadKeyError(UserError):
    def __init__(self, name: str) -> None:
        super().__init__(
            tr("The key {name} was refused.", name=name),
            hint=tr("Give it with: lifeos-tui secret {name}", name=name),
        )


class Ear(Protocol):
    def hear(self, heard: Heard) -> None:
        """Once this returns the message is on disk, and may be acknowledged."""

    async def catch_up(self, history: History) -> None:
        """For a service that keeps nothing back for a bot that is away."""

    def connected(self) -> None: ...

    def dropped(self, reason: str) -> None: ...

    def undelivered(self, reason: str) -> None: ...


class Adapter(Protocol):
    async def listen(self, ear: Ear) -> None:
        """For as long as the connection lasts."""

    async def send(self, to: Heard, text: str, nonce: str) -> None:
        """`text` is escaped and within the limit. `nonce` is the same at every try."""

    def escape(self, text: str) -> str:
        """So that it reads as written, and mentions nobody."""


def backoff() -> Iterator[float]:
    wait = FIRST_BACKOFF
    while True:
        yield wait
        wait = min(2 * wait, LONGEST_BACKOFF)


def wait_after(error: Exception, waits: Iterator[float]) -> float:
    return max(next(waits), error.wait if isinstance(error, BusyError) else 0)


def cause_of(error: BaseException) -> str:
    return str(error) or type(error).__name__
