"""Notes and values, cut down for the archiver."""

from collections.abc import Iterable

from engine.agents.brief import Passages
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.secrets import mask
from engine.workspace.text import one_line
from vault.notes import Note
from vault.records import day_of
from vault.soul import SOUL, Dimension

EXTRACT_CHARS = 700


def held(dimensions: Iterable[Dimension]) -> Passages:
    return tuple(
        Passage("their_values", f"- {each.name}: {_opening(each.what_is)}", SOUL)
        for each in dimensions
    )


def cited(label: str, notes: Iterable[Note]) -> Passages:
    """Extracts that open with their paths, by which a reply refers to them."""

    def extract(note: Note) -> str:
        facts = (day_of(note), note.title, note.fields.text("status"), note.fields.text("question"))
        head = "; ".join(_opening(str(each)) for each in facts if each)
        return f"- {note.path} ({head}): {_opening(note.body)}"

    return tuple(Passage(label, extract(note), note.path) for note in notes)


def _opening(text: str) -> str:
    # Masked before it is cut: half a key would no longer be recognised as one.
    return one_line(mask(text[: EXTRACT_CHARS * 2]), EXTRACT_CHARS)
