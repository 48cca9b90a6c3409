"""A conversation, whichever service it was held with."""

import hashlib
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import Literal, TypeVar

from msgspec import Struct

from vault.fields import as_word

KEY_CHARS = 16

Speaker = Literal["User", "Assistant"]
Time = float | str | None
Skipped = Literal["other_branches", "internal", "artifacts", "attachments", "markers", "unknown"]
Id = TypeVar("Id")

_SPEAKERS: dict[str, Speaker] = {"human": "User", "user": "User", "assistant": "Assistant"}


class ImportedTurn(Struct, frozen=True, array_like=True):
    key: str  # the same in every export that holds this turn
    speaker: Speaker
    text: str
    at: float | None = None


class ImportedConversation(Struct, frozen=True, array_like=True):
    service: str
    title: str
    at: float
    turns: tuple[ImportedTurn, ...]
    by_day: bool = False  # a single exchange, to be filed with the others of its day
    earlier: tuple[ImportedTurn, ...] = ()  # those of its turns that are in the vault already
    skipped: dict[Skipped, int] = {}  # how many of each thing in it are in no turn


def key_of(*identity: object) -> str:
    """Keys are stored in vaults, so what goes into one must never change."""
    return hashlib.sha256("\0".join(map(str, identity)).encode()).hexdigest()[:KEY_CHARS]


def speaker_of(role: str | None) -> Speaker | None:
    """None for a tool or the system."""
    return _SPEAKERS.get(as_word(role or ""))


def timestamp(time: Time) -> float | None:
    """From seconds since 1970 or ISO 8601, which is in UTC unless it says otherwise."""
    try:
        if isinstance(time, str):
            moment = datetime.fromisoformat(time.strip())
            time = moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except ValueError:
        return None
    return time if time and 0 < time < datetime(3000, 1, 1, tzinfo=UTC).timestamp() else None


def began(time: Time, turns: tuple[ImportedTurn, ...]) -> float:
    if at := timestamp(time) or next((turn.at for turn in turns if turn.at), None):
        return at
    raise ValueError("the conversation has no date")


def branch(
    parents: Mapping[Id, Id | None], current: Id | None, written: Callable[[Id], Time]
) -> list[Id]:
    """The one that was on screen. If the export does not say which, the one written last."""
    if current not in parents:
        answered = set(parents.values())
        leaves = [each for each in parents if each not in answered]
        current = max(leaves[::-1], key=lambda leaf: timestamp(written(leaf)) or 0, default=None)
    path: dict[Id, None] = {}
    while current is not None and current in parents and current not in path:
        path[current] = None
        current = parents[current]
    return list(reversed(path))
