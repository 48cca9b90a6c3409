"""Threads that have a time: setting one, and telling the user once when it comes."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from engine.workspace.threads import Thread

TOO_LATE = timedelta(days=7)  # after which it is only a late thread


def fallen_due(threads: Iterable[Thread], now: datetime) -> list[Thread]:
    """By the wall clock, so that nine o'clock is still nine after the clocks have changed."""
    wall = now.replace(tzinfo=None)
    return [it for it in threads if it.reminder and wall - TOO_LATE < it.reminder <= wall]
