"""What every action needs in order to answer the user."""

import asyncio
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from textual import work
from textual.app import SuspendNotSupported
from textual.screen import Screen

from engine.runs.transcript import Message
from engine.status.views.details import complaint
from engine.workspace.errors import EXPLAINED, UserError
from engine.workspace.text import one_line, tr
from screens.keys import remark
from screens.panel import Panel
from screens.reader import Act, Page, Reader
from tui.editor import editor_command, run_editor
from tui.following import FollowingApp

T = TypeVar("T")


class LiveApp(FollowingApp):
    def tell(self, *messages: Message) -> None:
        """Say something where the user is looking."""
        if self._closing_down:
            return
        if isinstance(self.screen, Panel):
            self.screen.tell(messages)
            return
        for message in messages:
            self.conversation.note(message)
            if self.screen is not self.view and message.tone in ("warning", "error"):
                remark(self.screen, one_line(message.plain, 240))  # the chat is covered
        self.view.chat.follow()
        self.sync()

    def say(self, words: str) -> None:
        self.tell(Message("", words, "aside"))

    def decline(self, reason: str, hint: str = "") -> None:
        """A key that cannot act says why."""
        self.tell(Message("", f"{reason} {hint}", "warning"))

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Do what the user asked, or say why it cannot be done."""
        try:
            yield
        except EXPLAINED as error:
            self.tell(*complaint(error))
        else:
            self.tell()

    def ask(self, text: str, **how: Any) -> None:
        """With no text, the last message is put again in this new way."""
        if text := text or self.conversation.last_said:
            with self.attempt():
                self.conversation.ask(text, **how)
        else:
            self.decline(
                tr("Nothing has been asked yet."), tr("Put the question after the command.")
            )

    def read(self, title: str, messages: Iterable[Message], act: Act | None = None) -> None:
        self.push_screen(Reader([Page(title, list(messages).copy, act)]))

    async def answer_to(self, dialog: Screen[T | None]) -> T | None:
        """For a `flow`. None if the user backs out."""
        return await self.push_screen_wait(dialog)

    def come_back(self) -> None:
        """To the chat, from whatever is open over it."""
        while self.screen is not self.view:
            self.pop_screen()
        self.view.chat.follow()
        self.sync()

    @work(group="changes")
    async def change(self, write: Callable[[], str]) -> None:
        """In a thread, because a write may have to wait for a lock or a slow disk."""
        try:
            self.say(await asyncio.to_thread(write))
        except EXPLAINED as error:
            self.tell(*complaint(error))
        self._standing_as_of = None
        self.reread()

    def edit(self, path: str, line: int = 1) -> None:
        with self.attempt():
            command = editor_command(self.workspace.tree.locate(path), line)
            try:
                with self.suspend():
                    failure = run_editor(command)
            except SuspendNotSupported:
                raise UserError(
                    tr("This terminal cannot run an editor."), hint=tr("Open {path}.", path=path)
                ) from None
            self.reread()
            if failure:
                raise failure
