"""The entries that bear on a text, found through the index so that a large wiki costs no more."""

from collections.abc import Iterable

from engine.agents.brief import Passages
from engine.memory.pages.wiki.entries import domains
from engine.memory.pages.wiki.overlap import keywords
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line
from engine.workspace.workspace import Workspace
from vault.notes import Note
from vault.records import is_entry
from vault.wiki import wiki_folder

EXTRACT_CHARS = 500
_NEVER_ENTRIES = 4  # the index and the log match nearly everything


def related(workspace: Workspace, text: str, limit: int) -> list[Note]:
    """Nearest first, private ones included."""
    folder = wiki_folder(workspace.layout)
    hits = workspace.index.like(keywords(text), folder, limit + _NEVER_ENTRIES)
    notes = filter(None, (workspace.tree.note(hit.path) for hit in hits))
    return [note for note in notes if is_entry(note) and not note.deleted][:limit]


def shown(workspace: Workspace, notes: Iterable[Note]) -> Passages:
    """These entries and the wiki's domains, for a model."""
    hidden = workspace.privacy
    public = [name for name, path in domains(workspace).items() if not hidden.hides_path(path)]
    return Passage("their_wiki_domains", ", ".join(public)), *(
        Passage("their_wiki", f"{it.path}: {it.title}\n{one_line(it.body, EXTRACT_CHARS)}", it.path)
        for it in notes
        if not hidden.hides(it)
    )


def entry_named(workspace: Workspace, name: str | None) -> Note | None:
    """The entry that a model means by a path, if there is one that it could have been shown."""
    path = (name or "").strip("[]` ").removesuffix(".md") + ".md"
    if not (path.startswith(f"{wiki_folder(workspace.layout)}/") and path.isprintable()):
        return None
    if workspace.privacy.hides_file(path) or not (note := workspace.tree.note(path)):
        return None
    return note if is_entry(note) and not note.deleted else None
