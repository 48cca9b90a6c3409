"""One service as it is being served: its connection, its chats, and who may be heard."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from engine.integrations.channels.adapter import Adapter, backoff
from engine.integrations.channels.records import (
    REMEMBERED,
    ChatRecord,
    IncomingMessage,
    Records,
    ShownProposal,
    State,
)
from engine.integrations.channels.services import Service
from engine.workspace.errors import UserError
from engine.workspace.guards.secrets import mask
from engine.workspace.settings import load_keys, load_settings
from engine.workspace.text import one_line, printable, tr
from engine.workspace.workspace import Workspace

MAX_REPORT = 400  # characters

Report = Callable[[str], None]


class Channel:
    def __init__(
        self, workspace: Workspace, service: Service, adapter: Adapter, report: Report
    ) -> None:
        self.service, self.adapter = service, adapter
        self.records = Records(workspace.state, service)
        self.standing = self.records.standing()
        self.is_up = asyncio.Event()
        self._workspace, self._report = workspace, report
        self._keys = [key.strip() for key in load_keys().values()]  # those that the adapter has

    async def workspace(self) -> Workspace:
        """With the settings as they are now. While they cannot be read, nothing is done."""
        waits = backoff()
        while True:
            try:
                return self._reread()
            except UserError as error:
                self.report(f"{error} {error.hint}")
                await asyncio.sleep(next(waits))

    def allowed(self) -> list[str]:
        with suppress(UserError):  # it is recorded on the last good list, and judged again later
            self._reread()
        return self.service.allowed(self._workspace.settings)

    def allows(self, sender: str) -> bool:
        return sender in self.allowed()

    def chat(self, heard: IncomingMessage) -> ChatRecord:
        return self.standing.chats.setdefault(heard.place, ChatRecord())

    def delivered(self, to: IncomingMessage, shown: Mapping[str, ShownProposal]) -> None:
        chat, oldest = self.chat(to), time.time() - REMEMBERED
        chat.shown = {id_: it for id_, it in chat.shown.items() if it.at > oldest} | dict(shown)
        self.standing.undelivered = ""
        self.save()

    def undelivered(self, reason: str) -> None:
        self.standing.undelivered = self._told(reason)
        self.save()
        self.report(tr("A reply was refused: {reason}", reason=reason))

    def enter(self, state: State, problem: str = "") -> None:
        (self.is_up.set if state == "listening" else self.is_up.clear)()
        self.standing.state, self.standing.problem = state, self._told(problem)
        self.save()

    def report(self, words: str) -> None:
        self._report(tr("{label}: {value}", label=self.service.title, value=self._told(words)))

    def save(self) -> None:
        self.records.keep_standing(self.standing)

    def _reread(self) -> Workspace:
        self._workspace = replace(self._workspace, settings=load_settings())
        return self._workspace

    def _told(self, words: str) -> str:
        """A library's error may quote a URL, and Telegram's token is in every one."""
        return one_line(printable(mask(words, self._keys)), MAX_REPORT)
