"""The one way out to Notion. A text passes the gate, and a write the anchors and the ledger."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from engine.rules import enforcer, ledger
from engine.rules.anchors import trusted
from engine.rules.approvals.outbound import gate_of
from engine.rules.enforcer import CrossedError
from engine.upkeep.sync.notion import NAME
from engine.upkeep.sync.notion.api import Api, every
from engine.upkeep.sync.notion.blocks import Json, batches, blocks
from engine.upkeep.sync.notion.copies import digest
from engine.workspace.guards.gate import Clearance, Gate
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.notes import Note

ACTOR = "notion"


@dataclass
class Outlet:
    workspace: Workspace
    api: Api
    stopped_before: dict[str, str] = field(default_factory=dict)
    stopped: dict[str, str] = field(default_factory=dict)

    def clear(self, text: str, note: Note | None = None) -> Clearance:
        """What may go of `text`, which is drawn from `note`."""
        # A bright line is put on the ledger when it is crossed, and not again at every sync.
        key = digest(f"{self._anchors}{note and note.path}{text}")
        if reason := self.stopped_before.get(key) or self._crossing(text, note):
            self.stopped[key] = reason
            return Clearance("blocked", None, reason)
        return self._gate.clear(NAME, text, sources=[note.path] if note else ())

    def write(self, what: str, about: str, call: Callable[..., Any], **request: Any) -> Json:
        """Every text in `request` has been cleared, or is a constant of ours.

        It is ledgered first, since a write whose answer is lost may still have been made.
        """
        enforcer.clear(self.workspace, actor=ACTOR)
        summary = tr("To Notion: {what}", what=what)
        ledger.record(self.workspace, "outward_action", summary, actor=ACTOR, refs=[about])
        made: Json = call(**request)
        return made

    def fill(self, page: str, about: str, flat: str) -> None:
        append = self.api.blocks.children.append
        for batch in batches(blocks(flat)):
            self.write(tr("text for a page"), about, append, block_id=page, children=batch)

    def is_typed(self, item: Json) -> bool:
        """Whether a page or a block was last changed by anybody but us."""
        return bool(item.get("last_edited_by", {}).get("id") != self._bot)

    def typed_in(self, page: str) -> list[Json]:
        return list(filter(self.is_typed, every(self.api.blocks.children.list, block_id=page)))

    def empty(
        self, page: str, about: str, *, typed_too: bool = False, keep: Collection[str] = ()
    ) -> None:
        """Pages and databases inside it stay, and so does whatever was typed there."""
        api, what = self.api, tr("clearing a page")
        found = every(api.blocks.children.list, block_id=page)
        # Ours are never nested, and one that is may hold a page.
        ours = [it for it in found if not (it["type"].startswith("child_") or it["has_children"])]
        ours = [it for it in ours if it["id"] not in keep and (typed_too or not self.is_typed(it))]
        if found and ours == found:
            self.write(what, about, api.pages.update, page_id=page, erase_content=True)
        else:
            for block in ours:
                self.write(what, about, api.blocks.delete, block_id=block["id"])

    def _crossing(self, text: str, note: Note | None) -> str:
        """A note is held to the anchors of its own localities, wherever the user is now."""
        workspace = self.workspace
        try:
            for locality in (note and workspace.privacy.localities(note)) or {""}:
                enforcer.clear(workspace.within(locality), text, actor=ACTOR)
        except CrossedError as error:
            return str(error)
        return ""

    @cached_property
    def _bot(self) -> str:
        me: Any = self.api.users.me()
        return str(me["id"])

    @cached_property
    def _gate(self) -> Gate:
        return gate_of(self.workspace, ACTOR)

    @cached_property
    def _anchors(self) -> str:
        return repr(trusted(self.workspace))
