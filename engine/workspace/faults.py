"""A fault in our own code, told so that the telling can be sent to a stranger.

An exception's message and a frame's variables may hold a note or a key. Neither is told.
"""

import logging
import traceback
from collections.abc import Iterator
from typing import Any


def trace(error: BaseException) -> str:
    """Each exception's type and the lines of code that led to it, causes first."""
    return "".join(_told(error, set())).rstrip()


def _told(error: BaseException, seen: set[int]) -> Iterator[str]:
    if id(error) in seen:
        return
    seen.add(id(error))
    members = error.exceptions if isinstance(error, BaseExceptionGroup) else ()
    for earlier in filter(None, (error.__cause__ or error.__context__, *members)):
        yield from _told(earlier, seen)
    yield "Traceback (most recent call last):\n"
    yield from traceback.format_tb(error.__traceback__)
    yield f"{type(error).__module__}.{type(error).__qualname__}\n\n".removeprefix("builtins.")


class _Discreet(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return trace(ei[1]) if ei[1] else ""


def log_discreetly() -> None:
    """To stderr, which is a worker's log."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Discreet("%(asctime)s %(message)s"))
    logging.basicConfig(handlers=[handler])
