"""The latest notes and values, chosen by name and `stat`, and cut down for the archiver."""

from collections.abc import Iterable
from datetime import date

from engine.agents.brief import Passages
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.secrets import mask
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault.dates import find_day
from vault.layouts.base import DECISIONS
from vault.notes import Note
from vault.records import day_of
from vault.soul import SOUL, Dimension
from vault.tree import is_note

MAX_READ = 500


def within(day: date | None, today: date, days: int) -> bool:
    return day is not None and 0 <= (today - day).days <= days


def newest(workspace: Workspace, folders: Iterable[str], since: date = date.min) -> list[Note]:
    """Private ones too. A note is as old as the date in its name, or else as its last change."""
    dated = [
        (day, path, entry)
        for folder in folders
        for path, entry in workspace.tree.walk(folder, lambda *_: None)
        if is_note(path)
        and (
            day := find_day(entry.name)
            or workspace.moment(entry.stat(follow_symlinks=False).st_mtime).date()
        )
        >= since
    ]
    notes = (workspace.tree.note(*each[1:]) for each in sorted(dated, reverse=True)[:MAX_READ])
    return [note for note in notes if note and note.text and not note.deleted]


def decisions(workspace: Workspace, today: date, days: int) -> list[Note]:
    """Those of the last `days` that are not private, newest first."""
    owned = (f"{folder}/decisions" for folder in workspace.tree.folders("projects"))
    notes = newest(workspace, [DECISIONS, *owned], date.fromordinal(today.toordinal() - days))
    found = [note for note in notes if within(day_of(note), today, days)]
    return sorted(
        workspace.privacy.public(found), key=lambda note: day_of(note) or today, reverse=True
    )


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
