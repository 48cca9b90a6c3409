"""The opening context: what every turn is told, whatever it is about.

The owner's profile, values and projects are not here, because the dossier sends them.
Within a region the most needed comes first, since the envelope cuts each to its budget.
"""

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from itertools import islice

from engine.agents.brief import Passages
from engine.memory.continuity.handoff import path_for
from engine.memory.occasion import Occasion
from engine.workspace import threads
from engine.workspace.errors import EXPLAINED
from engine.workspace.guards.prompt import Passage
from engine.workspace.workspace import Workspace
from vault import daily, identity
from vault.cards import Card, in_force

MAX_CARDS = 150
MAX_THREADS = 50
DAILY_LINES = 25
DAILY_DAYS = timedelta(days=3)


def opening_context(workspace: Workspace, occasion: Occasion) -> Passages:
    found: list[Passage] = []
    for source in (_cards, _threads, _handoff, _own_files, _daily_tail):
        with suppress(*EXPLAINED):  # the monitors say what is wrong with the vault
            found += source(workspace, occasion)
    return tuple(found)


def _cards(workspace: Workspace, _: Occasion) -> Iterator[Passage]:
    """Corrections first, then the most repeated, then the latest. Recall finds the others."""

    def line(card: Card) -> str:
        if not card.is_pitfall:
            return f"- {card.text}"
        return f"- Their correction{f' (on “{card.about}”)' if card.about else ''}: {card.text}"

    # One answer marked wrong is left to recall, and to the reviewer of drafts.
    standing = (it for it in in_force(workspace.layout) if not it.about or it.hits > 1)
    ranked = sorted(standing, key=lambda it: (not it.is_pitfall, -it.hits))
    for card in islice((it for it in ranked if not workspace.privacy.hides(it.note)), MAX_CARDS):
        about_them = card.note.fields.word("type") == "user"
        yield Passage("user_model" if about_them else "durable_memory", line(card), card.path)


def _threads(workspace: Workspace, _: Occasion) -> Iterator[Passage]:
    for thread in threads.most_pressing(threads.read(workspace).near, workspace.today())[
        :MAX_THREADS
    ]:
        due = f", due {thread.due}" if thread.due else ""
        line = f"- Open {thread.kind}: {thread.title} ({thread.status}{due})"
        yield Passage("working_memory", line, thread.path)


def own_handoff(workspace: Workspace, project: str | None) -> str:
    """Its path, in this locality."""
    ending, _ = daily.apart(False, [workspace.locality] if workspace.locality else [])
    return path_for(workspace, project, ending)


def _handoff(workspace: Workspace, occasion: Occasion) -> Iterator[Passage]:
    if note := workspace.tree.note(own_handoff(workspace, occasion.project)):
        yield Passage("continuity", note.body.partition("## RECENT DIALOGUE")[0], note.path)


def _own_files(workspace: Workspace, _: Occasion) -> Iterator[Passage]:
    for extract in identity.extracts(workspace.layout):
        yield Passage(*extract)


def _daily_tail(workspace: Workspace, _: Occasion) -> Iterator[Passage]:
    """The latest first, so that it is the older ones that are cut."""
    logs, left = daily.logs(workspace.layout, workspace.today() - DAILY_DAYS), DAILY_LINES
    public = (log for log in logs if not workspace.privacy.hides(log))
    for entry in reversed([entry for log in public for entry in daily.entries(log)]):
        if not (lines := list(filter(None, entry.text.split("\n")))[:left]):
            return
        left -= len(lines)
        yield Passage("continuity", f"{entry.day} {entry.time}: " + "\n".join(lines), entry.path)
