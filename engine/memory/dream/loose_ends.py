"""DREAM's first stage, N1-N2: find what has been left unfiled or unfinished."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from engine.memory.dream.material import Material, is_entry, is_own
from engine.memory.soul import recent
from engine.workspace.text import tr
from vault.fields import as_word
from vault.index.index import Index
from vault.layouts.base import META
from vault.links import links_in
from vault.markdown import wikilink
from vault.notes import Note

MAX_LINKED = 50  # wiki entries whose links are looked up
MAX_NAMED = 10


class LooseEnds(NamedTuple):
    number: int
    lines: list[str]  # one for each kind
    paths: list[str]  # of the notes that those name


def loose_ends(material: Material) -> LooseEnds:
    workspace, today = material.workspace, material.today
    inbox = workspace.privacy.public(
        recent.newest(workspace, ["inbox", f"{META}/inbox/to-process"])
    )
    tasks = [
        each for each in material.tasks if each.fields.word("status") not in ("done", "cancelled")
    ]
    tasks = workspace.privacy.public(tasks)
    entries = [note for note in material.changed if is_entry(note.path)][:MAX_LINKED]
    kinds = {
        tr("Waiting in the inbox"): [
            note for note in inbox if (note.fields.day("defer_until") or today) <= today
        ],
        tr("Tasks past their date"): [
            note for note in tasks if (note.fields.day("due_date", "due") or today) < today
        ],
        tr("Tasks with the same title"): _twins(tasks),
        tr("Wiki entries with no links"): [it for it in entries if _is_orphan(workspace.index, it)],
    }
    lines = [
        f"**{kind}** ({len(notes)}): "
        + ", ".join(wikilink(note.path) for note in notes[:MAX_NAMED])
        + "…" * (len(notes) > MAX_NAMED)
        for kind, notes in kinds.items()
        if notes
    ]
    named = [note.path for notes in kinds.values() for note in notes[:MAX_NAMED]]
    return LooseEnds(sum(map(len, kinds.values())), lines, named)


def _is_orphan(index: Index, note: Note) -> bool:
    """A report that lists it, such as the last dream, does not make it any less of one."""
    if links_in(note):
        return False
    return not any(is_own(edge.source) for edge in index.links_to(note.path))


def _twins(tasks: Iterable[Note]) -> list[Note]:
    by_title = defaultdict(list)
    for task in tasks:
        by_title[as_word(task.title)].append(task)
    return [task for same in by_title.values() if len(same) > 1 for task in same]
