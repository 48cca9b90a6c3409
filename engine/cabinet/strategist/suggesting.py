"""Proposing a company, from the topic and from where the user's values pull against their life."""

from collections.abc import Iterator

from msgspec.structs import replace

from engine.cabinet.kinds import Mode
from engine.cabinet.strategist.catalogue import listed
from engine.cabinet.strategist.company import SEATS, fitting
from engine.cabinet.strategist.replies import Suggestion
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault import soul

MAX_VALUES = 8
PART_CHARS = 400
PROSE_CHARS = 4000


def tensions(workspace: Workspace) -> Iterator[Passage]:
    note = workspace.tree.note(soul.SOUL) if "soul" in workspace.layout.keeps else None
    if not note or workspace.privacy.hides(note):
        return
    if not (dimensions := soul.dimensions(note)):
        yield Passage("their_values", one_line(note.body, PROSE_CHARS), note.path)
    held = [each for each in dimensions if each.confidence >= soul.SECONDARY]
    for each in sorted(held, key=lambda it: not (it.gap or it.should_be))[:MAX_VALUES]:
        parts = {"In practice": each.what_is, "Their aim": each.should_be, "Tension": each.gap}
        told = (f"{label}: {one_line(text, PART_CHARS)}" for label, text in parts.items() if text)
        yield Passage("their_values", " ".join([f"- {each.name}.", *told]), note.path)


def seatable(suggestion: Suggestion, wanted: Mode | None) -> Suggestion:
    """Only listed thinkers, in a form that seats them: the `wanted` one, if there are enough."""
    names = [*dict.fromkeys(each.name for each in map(listed, suggestion.thinkers) if each)]
    if not names:
        raise UserError(
            tr("The model suggested nobody from the list."),
            hint=tr("Try again, or choose the thinkers yourself."),
        )
    names = names[: max(SEATS[wanted or "roundtable"])]
    mode = fitting(len(names), wanted, suggestion.mode)
    return replace(suggestion, thinkers=tuple(names), mode=mode)
