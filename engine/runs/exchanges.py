"""Every request of a run as it left the gate, and what came back.

They are kept beside the journal and not in it, because a console reads many journals at launch.
"""

import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from engine.runs.events import TokensSpent


class SentRequest(Struct, frozen=True, kw_only=True, tag="sent"):
    id: str
    step: str
    role: str
    model: str
    request: dict[str, Any]  # the body, in the provider's own form
    sources: tuple[str, ...] = ()  # the notes that it draws on
    at: float = field(default_factory=time.time)


class Returned(Struct, frozen=True, kw_only=True, tag="returned"):
    id: str
    text: str
    tool_calls: tuple[str, ...] = ()
    failure: str = ""
    spent: TokensSpent | None = None
    at: float = field(default_factory=time.time)


@dataclass(frozen=True, slots=True)
class Exchange:
    sent: SentRequest
    returned: Returned | None  # None while it is in flight, or if its worker was killed


@dataclass(frozen=True)
class ExchangeLog:
    path: Path

    def add(self, record: SentRequest | Returned) -> None:
        # The line end goes first, so that half a line from a crash cannot swallow this one.
        with open(self.path, "ab", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(b"\n" + msgspec.json.encode(record))

    def sources(self) -> set[str]:
        """Every note that a model has been shown in this run, and so may repeat."""
        return {path for each in self.read() for path in each.sent.sources}

    def read(self) -> list[Exchange]:
        sent: list[SentRequest] = []
        returned: dict[str, Returned] = {}
        for line in self.path.read_bytes().split(b"\n") if self.path.exists() else ():
            try:
                record: SentRequest | Returned = msgspec.json.decode(
                    line, type=SentRequest | Returned
                )
            except (msgspec.DecodeError, UnicodeDecodeError):
                continue
            if isinstance(record, SentRequest):
                sent.append(record)
            else:
                returned[record.id] = record
        return [Exchange(each, returned.get(each.id)) for each in sent]
