"""A conversation, whichever service it was held with."""

import hashlib
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct

from vault.fields import as_word

KEY_CHARS = 16

Speaker = Literal["User", "Assistant"]
Time = float | str | None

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
