"""What is in the inbox, and which of it can be put to a model."""

from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath
from typing import Literal

from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault import inbox
from vault.notes import Note

MAX_ITEM_CHARS = 20_000  # a model that saw only part of an item could not judge it

State = Literal["new", "seen", "deferred", "private", "unreadable", "too long"]


@dataclass(frozen=True, slots=True)
class InboxItem:
    note: Note
    state: State
    detail: str = ""

    @property
    def title(self) -> str:
        opening = self.note.body.strip().partition("\n")[0]
        return one_line(
            opening if self.note.title == self.note.stem and opening else self.note.title, 60
        )

    @property
    def text(self) -> str:
        title = self.note.fields.text("title")
        return (
            self.note.body if title.rstrip("…") in self.note.body else f"{title}\n{self.note.body}"
        )

    @property
    def is_ready(self) -> bool:
        return self.state in ("new", "seen")


def items(workspace: Workspace, today: date) -> list[InboxItem]:
    seen = inbox.seen(workspace.tree)

    def judged(note: Note) -> InboxItem:
        until, written = note.fields.day("defer_until"), note.fields.text("defer_until")
        if until and until > today:
            return InboxItem(note, "deferred", tr("deferred until {day}", day=until))
        if workspace.privacy.hides(note):
            return InboxItem(note, "private", tr("it is private, and was not sent"))
        if note.problem:
            return InboxItem(note, "unreadable", note.problem)
        if written and not until:
            fault = tr(
                "{key} is {value}; write it as YYYY-MM-DD", key="defer_until", value=repr(written)
            )
            return InboxItem(note, "unreadable", fault)
        if len(note.body) > MAX_ITEM_CHARS:
            return InboxItem(note, "too long", tr("over {n:,} characters", n=MAX_ITEM_CHARS))
        return InboxItem(note, "seen" if PurePosixPath(note.path).name in seen else "new")

    return list(map(judged, inbox.waiting(workspace.layout)))
