"""What the archiver is shown of one item."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from engine.agents.brief import Brief, Passages
from engine.memory.pages.wiki.briefs import entry_rules
from engine.upkeep.inbox.replies import Disposition
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import term
from vault.markdown import literal


@dataclass(frozen=True)
class ItemBrief(Brief[Disposition]):
    task = "sort"
    shape = Disposition
    role = "archiver"

    title: str
    items: Passages  # the item, and its twin if it has one
    wiki: Passages

    def blanks(self) -> Mapping[str, object]:
        return entry_rules()

    def passages(self) -> Iterable[Passage]:
        return *self.items, *self.wiki

    def headline(self, reply: Disposition) -> str:
        return f"{self.title} → {term(reply.action)}"

    def markdown(self, reply: Disposition) -> str:
        return literal(reply.reason)
