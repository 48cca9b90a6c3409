"""What recent triggers tell the cabinet, and the one briefing that each reaches."""

from collections.abc import Iterator
from datetime import datetime

from engine.agents.brief import Passages
from engine.memory.closed_session import Part
from engine.memory.dream import journal
from engine.memory.dream.journal import Dream, DreamTrigger, FiredTrigger
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.secrets import mask
from engine.workspace.state_file import StateFile
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.markdown import literal
from vault.notes import Note
from vault.wiki import wiki_folder

MAX_SHOWN = 50
# Losing it costs one repeated briefing, which is not worth an error.
SEEN = StateFile("dreams-seen.json", set[str], if_damaged="reset")


def briefing(workspace: Workspace) -> Part:
    seen, dreams = SEEN.read(workspace.state), journal.recent(workspace)
    # What still holds fires again each day, with its figures a little older. The latest will do.
    unseen: dict[str, list[tuple[Dream, FiredTrigger]]] = {}
    for dream in dreams:
        for hit in dream.hits:
            if _key(dream, hit) not in seen:
                same = unseen.setdefault(repr((hit.trigger, hit.paths)), [])
                if not same or same[0][0] is dream:
                    same.append((dream, hit))
    shown = [each for same in unseen.values() for each in same][:MAX_SHOWN]
    broken = [each.note for each in dreams if each.note.problem and each.note.path not in seen]
    lines = (
        *(hit.line for _, hit in shown),
        *(
            "⚠ "
            + literal(
                tr(
                    "{path} cannot be read in full: {problem}.",
                    path=each.path,
                    problem=each.problem,
                )
            )
            for each in broken
        ),
    )
    paths = dict.fromkeys(path for dream, hit in shown for path in (dream.note.path, *hit.paths))
    quoted = (workspace.tree.note(path) or Note(path) for path in paths)
    return Part("DREAM", lines, tuple(quoted))


def mark_seen(workspace: Workspace) -> None:
    dreams = journal.recent(workspace)
    keys = {_key(dream, hit) for dream in dreams for hit in dream.hits}
    keys |= {dream.note.path for dream in dreams}
    if not keys <= SEEN.read(workspace.state):
        SEEN.write(workspace.state, keys)


def _key(dream: Dream, hit: FiredTrigger) -> str:
    """Not the dream alone: a resumed close can add to one that has been seen."""
    return f"{dream.note.path}#{hit.trigger.id}{'s' * hit.soft}"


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
