"""Patterns that are compiled on first use. The recall hook is a new process for every prompt."""

import re
from typing import Any, cast


class _Lazy:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> Any:
        setattr(self, name, found := getattr(re.compile(*self._source), name))
        return found


def lazy(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """For a long one, or one with a large class of characters: those take milliseconds each."""
    return cast(re.Pattern[str], _Lazy(pattern, flags))
