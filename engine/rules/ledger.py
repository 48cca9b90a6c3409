"""The ledger: what changed the agent's behaviour, when, and on whose word.

One entry a line. Each is sealed with a hash of its own bytes, which include the seal before it.
A chain cannot show that its end was cut off, so the last seal is also kept in a file beside it.
It is outside the vault, where no undo, merge or sync can rewrite it.
"""

import hashlib
import os
import re
import time
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, Literal

import msgspec
from msgspec import Struct

from engine.workspace import state_file
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.state_file import StateFile
from engine.workspace.text import one_line, printable, tr
from engine.workspace.workspace import Workspace
from vault.atomic import flush
from vault.locks import acquire

FORMAT = 1
PATIENCE = 10.0  # seconds
SUMMARY_CHARS = 500
USER = "user"  # the actor of whatever the user did themselves

Kind = Literal[
    "turn",
    "decision",
    "correction",
    "anchor_proposal",
    "anchor_change",
    "amendment",
    "outward_action",
    "merge",
    "model_swap",
    "naming",
]

_TURN = re.compile(rb'\{"format":1,"id":\d+,"time":[\d.]+,"kind":"turn"')
_SEALED = re.compile(rb'(\{.*),"hash":"([0-9a-f]{64})"\}')


class LedgerEntry(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    id: int  # counts from 1
    time: float
    kind: str
    locality: str = ""  # empty for all of them
    actor: str
    summary: str
    refs: tuple[str, ...] = ()
    data: dict[str, Any] = {}
    previous: str
    hash: str | msgspec.UnsetType = msgspec.UNSET


class _Head(Struct, frozen=True):
    """The last entry written, and where it ends."""

    id: int = 0
    hash: str = ""
    size: int = 0


_HEAD = StateFile("ledger.head", _Head, if_damaged="reset")


@dataclass(frozen=True, slots=True)
class Fault:
    line: int
    detail: str


@dataclass(frozen=True, slots=True)
class LedgerAudit:
    entries: int
    head: str  # a copy kept elsewhere shows a rewrite of the whole chain
    faults: tuple[Fault, ...]


def record(
    workspace: Workspace,
    kind: Kind,
    summary: str,
    *,
    actor: str,
    refs: Iterable[str] = (),
    locality: str | None = None,
    data: Mapping[str, object] | None = None,
) -> LedgerEntry:
    """`actor` is USER, a role or a job. `refs` are ids and paths.

    An entry can never be taken back, so neither `summary` nor `data` may quote a note or a message.
    """
    with _opened(workspace) as (file, head):
        entry = LedgerEntry(
            id=head.id + 1,
            time=time.time(),
            kind=kind,
            locality=workspace.locality if locality is None else locality,
            actor=actor,
            summary=one_line(printable(summary), SUMMARY_CHARS),
            refs=tuple(map(printable, refs)),
            data=msgspec.to_builtins(dict(data or {})),
            previous=head.hash,
        )
        body = msgspec.json.encode(entry)[:-1]
        seal = hashlib.sha256(body).hexdigest()
        file.write(b'%s,"hash":"%s"}\n' % (body, seal.encode()))
        flush(file)
        _HEAD.write(workspace.state, _Head(entry.id, seal, file.tell()))
    return msgspec.structs.replace(entry, hash=seal)


def entries(workspace: Workspace, *kinds: Kind) -> list[LedgerEntry]:
    """Oldest first, of these kinds or of all. A line whose seal is broken is not an entry."""
    if not (file := ledger_file(workspace)).exists():
        return []
    stat = file.stat()
    found = _read(file, (stat.st_size, stat.st_ctime_ns), turns=not kinds or "turn" in kinds)
    return [entry for entry in found if not kinds or entry.kind in kinds]


def verify(workspace: Workspace) -> LedgerAudit:
    # The head is read first: an entry added meanwhile then only makes the ledger the longer.
    file, head = ledger_file(workspace), _HEAD.find(workspace.state)
    *lines, unfinished = (file.read_bytes() if file.exists() else b"").split(b"\n")
    if _unsealed(unfinished, file):
        lines.append(unfinished)
    faults, seals, last, altered = [], {}, _Head(), False
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        if not (entry := _unsealed(line, file)):
            faults.append(Fault(number, tr("This line was altered.")))
        else:
            if entry.previous != last.hash and not altered:
                said = tr(
                    "Entry {id} does not follow entry {last}: entries were removed, moved or"
                    " rewritten.",
                    id=entry.id,
                    last=last.id,
                )
                faults.append(Fault(number, said))
            seals[entry.id], last = entry.hash, _Head(entry.id, str(entry.hash))
        altered = not entry
    if head and seals.get(head.id) != head.hash and not altered:
        said = tr("Entry {id} was the last one written, and it is gone or replaced.", id=head.id)
        faults.append(Fault(len(lines) + 1, said))
    elif not head and len(seals) > 1:
        said = tr(
            "{path} is missing, so a cut end would not show.", path=_HEAD.path(workspace.state)
        )
        faults.append(Fault(len(lines) + 1, said))
    return LedgerAudit(len(seals), last.hash, tuple(faults))


def ledger_file(workspace: Workspace) -> Path:
    return workspace.state / "ledger.jsonl"


@lru_cache(maxsize=1)
def _read(file: Path, version: object, *, turns: bool) -> tuple[LedgerEntry, ...]:
    """A run asks several times. Most lines are turns, and passing over those saves hashing them."""
    with file.open("rb") as lines:
        wanted = (line for line in lines if turns or not _TURN.match(line))
        return tuple(filter(None, (_unsealed(line, file) for line in wanted)))


@contextmanager
def _opened(workspace: Workspace) -> Iterator[tuple[BinaryIO, _Head]]:
    """The ledger, locked and ending at a line's end, and the entry that the next must follow."""
    path = made_private(workspace.state) / ledger_file(workspace).name
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        try:
            acquire(file.fileno(), PATIENCE)
        except TimeoutError:
            raise UserError(
                tr("Another process is holding {path}.", path=path), hint=tr("Try again.")
            ) from None
        head = _HEAD.find(workspace.state) or _Head()
        yield file, head if file.seek(0, os.SEEK_END) == head.size else _recovered(file, path, head)


def _recovered(file: BinaryIO, path: Path, head: _Head) -> _Head:
    """After a kill, which can leave half a line, or a whole one that the head does not know of.

    A ledger that was cut short is continued from the head, so that the gap stays to be seen.
    """
    file.seek(0)
    *lines, unfinished = file.read().split(b"\n")
    if _unsealed(unfinished, path):
        lines.append(unfinished)
        file.write(b"\n")
    else:
        file.truncate(file.tell() - len(unfinished))
    last = next(filter(None, (_unsealed(line, path) for line in reversed(lines))), None)
    return _Head(last.id, str(last.hash)) if last and last.id > head.id else head


def _unsealed(line: bytes, path: Path) -> LedgerEntry | None:
    sealed = _SEALED.fullmatch(line.removeprefix(BOM_UTF8).strip())
    if not sealed or hashlib.sha256(sealed[1]).hexdigest().encode() != sealed[2]:
        return None
    try:
        return state_file.decoded(sealed[0], LedgerEntry, FORMAT, path)
    except state_file.DAMAGE:
        return None
