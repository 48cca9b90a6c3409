"""What can wait for the user's yes. A feature subclasses one of these, and names it below."""

from msgspec import Struct

from engine.workspace.tagged import TaggedFamily
from engine.workspace.workspace import Workspace
from vault.writer import Writer


class Approval(Struct, frozen=True, tag_field="edit"):
    """A change as data, so that it can be shown, kept waiting, and made later."""

    path: str

    def make(self, workspace: Workspace, writer: Writer) -> str:
        """Returns the path that was written."""
        raise NotImplementedError

    def diff(self, workspace: Workspace) -> str:
        raise NotImplementedError

    def declined(self, workspace: Workspace) -> None:
        """For one that must record a no."""


class Consent(Struct, frozen=True, tag_field="asks"):
    """Leave to do something other than change a note, and so something that undo cannot reverse."""

    text: str  # exactly what is being agreed to

    def answer(self, workspace: Workspace, *, yes: bool) -> str:
        """Safe to repeat. Returns what came of it, in words."""
        raise NotImplementedError


APPROVALS = TaggedFamily(
    Approval,
    {
        "engine.rules.approvals.edits": (
            "thread task create append replace move field supersede mark "
            "wiki-entry wiki-log inbox-item"
        ),
        "engine.rules.approvals.filing": "text lines change-task relink",
        "engine.memory.facts.cards.edits": "correct-card",
        "engine.rules.approvals.sends": "send",
        "engine.rules.approvals.identity": "anchor amendment",
        "engine.memory.claims": "drop-belief",
        "engine.memory.skills.acceptance": "skill",
        "engine.upkeep.sync.answers": "sync-version sync-deletion sync-target",
    },
)
CONSENTS = TaggedFamily(
    Consent,
    {"engine.cabinet.services.consent": "service-call", "engine.convoys.answers": "command convoy"},
)
