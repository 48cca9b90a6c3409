"""What recent triggers tell the cabinet."""

from collections.abc import Iterator
from datetime import datetime

from engine.agents.brief import Passages
from engine.memory.dream import journal
from engine.memory.dream.journal import DreamTrigger, FiredTrigger
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.secrets import mask
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault.wiki import wiki_folder

ENTRY_CHARS = 800
MAX_HITS = 3

_TOLD = {
    "advisor": (DreamTrigger.MISMATCH, "Recent decisions went against what drives them"),
    "planner": (DreamTrigger.UNUSED, "A recent decision overlooked an entry of their own wiki"),
    "reviewer": (
        DreamTrigger.EMOTIONAL,
        "Recent decisions were made in strong feeling, and in haste",
    ),
}


def for_roles(workspace: Workspace, role: str, now: datetime | None = None) -> Passages:
    if role not in _TOLD:
        return ()
    (trigger, preface), now = _TOLD[role], now or workspace.now()
    # A note that has turned private since takes with it whatever was said of it.
    found = {
        hit: dream.note.path
        for dream in journal.recent(workspace)
        if now - dream.at <= journal.RECENT and not workspace.privacy.hides(dream.note)
        for hit in dream.hits
        if hit.trigger is trigger and not any(map(workspace.privacy.hides_file, hit.paths))
    }
    latest = list(found)[:MAX_HITS]
    return (
        *(Passage("noticed_lately", f"- {preface}: {hit.signal}", found[hit]) for hit in latest),
        *dict.fromkeys(entry for hit in latest for entry in _entries(workspace, hit)),
    )


def _entries(workspace: Workspace, hit: FiredTrigger) -> Iterator[Passage]:
    for path in hit.paths:
        if path.startswith(f"{wiki_folder(workspace.layout)}/") and (
            note := workspace.tree.note(path)
        ):
            text = one_line(mask(note.body[: ENTRY_CHARS * 2]), ENTRY_CHARS)
            yield Passage("overlooked_entry", f"- {note.title}: {text}", path)
