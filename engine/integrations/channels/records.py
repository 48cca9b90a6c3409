"""What has been heard and answered, in the state folder, so that a restart goes on from it."""

import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Literal

from msgspec import Struct, field

from engine.integrations.channels.services import Service
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.state_file import StateFile
from engine.workspace.text import tr
from vault.history import digest
from vault.locks import is_held, locked

FORMAT = 1
REMEMBERED = 30 * 24 * 3600  # seconds. WhatsApp, the most insistent, repeats itself for 7 days
LOCK_WAIT = 1  # second; whoever asks if it is running holds the lock for an instant

_QUOTATION = re.compile(r"(?m)^(?:[/!／！]\w+)? *>")
State = Literal["connecting", "listening", "stopped", "failed"]


class IncomingMessage(Struct, frozen=True, kw_only=True):
    """A message, in the terms that all services share."""

    id: str
    sent: int | float  # as the service gave it, or `key` would change when it is read back
    sender: str
    alias: str = ""  # another id that the service has for the sender
    chat: str
    thread: str = ""
    direct: bool  # only its sender and the bot can read this chat
    text: str = ""  # the sender's own words
    forwarded: str = ""  # somebody else's
    quoting: bool = False  # part of `text` is set as a quotation, by marks that are not in it
    attached: bool = False  # a photo, a recording or a file came with it

    @property
    def is_all_their_own(self) -> bool:
        return not (self.forwarded or self.quoting or _QUOTATION.search(self.text))

    @property
    def place(self) -> str:
        return f"{self.chat}:{self.thread}"

    @property
    def key(self) -> str:
        """With the time, because a new Telegram bot counts its messages from 1 again."""
        return digest(f"{self.chat}:{self.id}:{self.sent}".encode())[:32]


class OutgoingReply(Struct, frozen=True):
    text: str
    sources: tuple[str, ...] = ()  # the notes that it draws on
    shows: dict[str, str] = {}  # the fingerprint of each proposal that it puts to the user


class PendingDelivery(Struct, kw_only=True):
    format: int = FORMAT
    heard: IncomingMessage
    received: float = field(default_factory=time.time)
    tries: int = 0  # over one, part of the work may have been done already
    run: str = ""
    reply: OutgoingReply | None = None
    sent: dict[str, int] = {}  # how many parts have gone, by the digest of their text


_PENDING = StateFile("pending/{}.json", PendingDelivery, FORMAT)


class ShownProposal(Struct, frozen=True):
    fingerprint: str
    at: float


class ChatRecord(Struct):
    conversation: str | None = None
    shown: dict[str, ShownProposal] = {}


class ChannelStatus(Struct, kw_only=True):
    format: int = FORMAT
    state: State = "stopped"
    problem: str = ""
    last_heard: float | None = None
    latest: IncomingMessage | None = None  # without its words: where a reminder is to go
    stranger: str = ""  # the latest sender who was not heard: at first, the owner
    undelivered: str = ""  # why the service refused the latest reply
    caught_up: float | None = None  # every message before this has been heard
    chats: dict[str, ChatRecord] = {}


_STATUS = StateFile("standing.json", ChannelStatus, FORMAT)


class Records:
    def __init__(self, state: Path, service: Service) -> None:
        self._service, self._folder = service, state / "channels" / service.name

    @property
    def is_running(self) -> bool:
        return (lock := self._folder / "lock").exists() and is_held(lock)

    @contextmanager
    def claimed(self) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(made_private(self._folder) / "lock", LOCK_WAIT))
            except TimeoutError:
                raise UserError(
                    tr("{service} is being served already.", service=self._service.title),
                    hint=tr("Stop the other `lifeos-tui channels run` first."),
                ) from None
            for mark in self._folder.glob("answered/*"):
                if mark.stat().st_mtime < time.time() - REMEMBERED:
                    mark.unlink()
            yield

    def standing(self) -> ChannelStatus:
        return _STATUS.read(self._folder)

    def keep_standing(self, standing: ChannelStatus) -> None:
        _STATUS.write(self._folder, standing)

    def knows(self, heard: IncomingMessage) -> bool:
        return self._file(heard).exists() or self._mark(heard).exists()

    def has_finished(self, heard: IncomingMessage) -> bool:
        return self._mark(heard).exists()

    def forget(self, heard: IncomingMessage) -> None:
        self._mark(heard).unlink(missing_ok=True)

    def keep(self, delivery: PendingDelivery) -> None:
        _PENDING.write(self._folder, delivery, delivery.heard.key)

    def finish(self, delivery: PendingDelivery) -> None:
        """Only the fact of it is kept, and none of its words."""
        made_private((mark := self._mark(delivery.heard)).parent)
        self._file(delivery.heard).replace(mark)
        mark.write_bytes(b"")

    def count_pending(self) -> int:
        return len(_PENDING.keys(self._folder))

    def pending(self) -> list[PendingDelivery]:
        """Oldest first."""
        return sorted(_PENDING.read_all(self._folder), key=lambda each: each.received)

    def _file(self, heard: IncomingMessage) -> Path:
        return _PENDING.path(self._folder, heard.key)

    def _mark(self, heard: IncomingMessage) -> Path:
        return self._folder / "answered" / heard.key
