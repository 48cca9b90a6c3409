"""What the archiver would do with one item. The schema leaves no way to accept without an entry."""

from typing import Literal, cast

from msgspec import Struct

from engine.agents.reply import Line, Reply
from engine.memory.pages.wiki.replies import Entry

Action = Literal["accept", "update", "merge", "archive", "reject", "defer"]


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


class Disposition(Reply, frozen=True):
    reason: Line
    proposal: Accept | Update | Merge | Archive | Reject | Defer

    @property
    def action(self) -> Action:
        return cast(Action, self.proposal.__struct_config__.tag)
