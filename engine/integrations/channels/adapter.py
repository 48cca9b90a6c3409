"""What an adapter must do, and what it may ask of the ingress.

An adapter raises `UserError` for what only the user can mend, which stops its channel. Any error
not named here is taken for a dropped connection, and what it interrupted is tried again.
"""

import re
from bisect import bisect_right
from collections.abc import Awaitable, Callable, Iterable, Iterator
from typing import Protocol

from markdown_it import MarkdownIt

from engine.integrations.channels.records import IncomingMessage
from engine.workspace.errors import UserError
from engine.workspace.text import tr
from vault.markdown import prose_lines, unmarked

FIRST_BACKOFF = 1.0  # seconds
LONGEST_BACKOFF = 120.0

# The direct messages between a sender and the bot, since a time.
History = Callable[[str, float], Awaitable[Iterable[IncomingMessage]]]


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
    def hear(self, heard: IncomingMessage) -> None:
        """Once this returns the message is on disk, and may be acknowledged."""

    async def catch_up(self, history: History) -> None:
        """For a service that keeps nothing back for a bot that is away."""

    def connected(self) -> None: ...

    def dropped(self, reason: str) -> None: ...

    def undelivered(self, reason: str) -> None: ...


class Adapter(Protocol):
    async def listen(self, ear: Ear) -> None:
        """For as long as the connection lasts."""

    async def send(self, to: IncomingMessage, text: str, nonce: str) -> None:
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


_PARSER = MarkdownIt("commonmark", {"html": False})
_FENCE = re.compile(r"\s*(?:`{3,}[^`]*|~{3,}.*)")
_BREAKS = (r"\n\n", r"\n", r"[.!?] |[。！？]", r" ")  # best first


def plain(markdown: str) -> str:
    """Without the marks of emphasis, headings and fences, which no two services read alike."""
    lines = zip(markdown.split("\n"), prose_lines(markdown), strict=False)
    return "\n".join(
        unmarked(_PARSER.parseInline(re.sub(r"^#{1,6} +", "", line))[0]) if prose else line
        for line, prose in lines
        if not _FENCE.fullmatch(line)
    )


def units(text: str) -> int:
    """UTF-16, in which an emoji is two. No service counts more than that."""
    return len(text.encode("utf-16-le")) // 2


def parts(text: str, limit: int, escape: Callable[[str], str]) -> Iterator[str]:
    """Each is escaped on its own and measured afterwards, so that no escape is cut in two."""
    while text.strip():
        end = _end_of_part(text, limit, escape)
        if part := text[:end].rstrip().lstrip("\n"):
            yield escape(part)
        text = text[end:]


def _end_of_part(text: str, limit: int, escape: Callable[[str], str]) -> int:
    lengths = range(1, min(len(text), limit) + 1)
    fits = bisect_right(lengths, limit, key=lambda length: units(escape(text[:length])))
    if fits < len(text):
        for pattern in _BREAKS:
            if found := list(re.compile(pattern).finditer(text, fits // 2, fits)):
                return found[-1].end()
    return fits
