"""What the archiver is shown of one item, and what it would do with it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, cast

from msgspec import Struct

from engine.agents.brief import Brief, Passages
from engine.agents.reply import Line, Reply
from engine.memory.pages.wiki.briefs import Entry, entry_rules
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import term
from vault.markdown import literal

Action = Literal["accept", "update", "merge", "archive", "reject", "defer", "task", "file"]


class _Choice(Struct, frozen=True, tag_field="action", tag=str.lower):
    pass


class Accept(_Choice, frozen=True):
    entry: Entry


class Update(_Choice, frozen=True):
    target: str
    entry: Entry


class Merge(_Choice, frozen=True):
    entry: Entry


class Archive(_Choice, frozen=True):
    pass


class Reject(_Choice, frozen=True):
    pass


class Defer(_Choice, frozen=True):
    pass


class Task(_Choice, frozen=True):
    text: Line
    project: str
    due: str


class File(_Choice, frozen=True):
    project: str


class Disposition(Reply, frozen=True):
    reason: Line
    proposal: Accept | Update | Merge | Archive | Reject | Defer | Task | File

    @property
    def action(self) -> Action:
        return cast(Action, self.proposal.__struct_config__.tag)


@dataclass(frozen=True)
class ItemBrief(Brief[Disposition]):
    task = "sort"
    shape = Disposition
    role = "archiver"

    title: str
    items: Passages  # the item, and its twin if it has one
    wiki: Passages
    projects: Passages = ()

    def blanks(self) -> Mapping[str, object]:
        return entry_rules()

    def passages(self) -> Iterable[Passage]:
        return *self.items, *self.wiki, *self.projects

    def headline(self, reply: Disposition) -> str:
        return f"{self.title} → {term(reply.action)}"

    def markdown(self, reply: Disposition) -> str:
        return literal(reply.reason)
