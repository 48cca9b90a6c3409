"""Projects and areas, in Life OS and in a plain vault."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import PurePosixPath

from vault.conventions import PROJECTS, TEMPLATES, folders_named, is_in_templates, plain_name
from vault.errors import VaultError
from vault.fields import Fields
from vault.notes import Note
from vault.tree import Tree, is_note

_NOT_PROJECTS = {
    "archive",
    "archives",
    "done",
    "index",
    "readme",
    "attachments",
    *PROJECTS,
    *TEMPLATES,
}


@dataclass(frozen=True, slots=True)
class Project:
    """A project or an area, known by its folder. A lone note's is its path without `.md`."""

    folder: str
    note: Note
    takes_records: bool = True  # of ours, such as its decisions

    def place_for(self, kind: str) -> str | None:
        return f"{self.folder}/{kind}" if self.takes_records else None

    def holds(self, path: str) -> bool:
        return path == self.note.path or path.startswith(f"{self.folder}/")

    @property
    def deadline(self) -> date | None:
        return self.note.fields.day("deadline", "due", "due_date")

    @property
    def id(self) -> str:
        return PurePosixPath(self.folder).name

    @property
    def name(self) -> str:
        return self.note.fields.text("name", "title") or self.id

    @property
    def active(self) -> bool:
        return self.status in ("active", "planning", "", "in-progress", "ongoing", "doing")

    @property
    def role(self) -> str:
        """Its place in a strategic line, in words."""
        line, role = self.strategic.text("line"), self.strategic.text("role")
        return f"{role or 'part'} of the line {line}" if line else role

    @property
    def status(self) -> str:
        return self.note.fields.word("status")

    @property
    def finished(self) -> bool:
        return self.status in ("done", "dropped", "completed", "cancelled", "archived")

    @property
    def strategic(self) -> Fields:
        return self.note.fields.child("strategic")


def found_in(tree: Tree, declared: Iterable[str]) -> list[Project]:
    """In a plain vault: what is in a projects folder, and the notes that call themselves one."""
    found: dict[str, Project] = {}
    for home in folders_named(tree, PROJECTS, tree.own_folder):
        for folder in tree.folders(home):
            name = folder.rpartition("/")[2]
            paths = (f"{folder}/{each}.md" for each in (name, "index", "README"))
            note = next(filter(None, map(tree.note, paths)), None)
            if plain_name(folder) not in _NOT_PROJECTS and (note or _holds_notes(tree, folder)):
                found[folder] = Project(folder, note or Note(f"{folder}/{name}.md"), False)
        lone = (it for it in tree.files(home) if plain_name(it[:-3]) not in _NOT_PROJECTS)
        declared = [*filter(is_note, lone), *declared]
    taken = {each.note.path for each in found.values()}
    for path in declared:
        if not (path in taken or is_in_templates(path)) and (note := tree.note(path)):
            found[path[:-3]] = Project(path[:-3], note, False)
    return [each for each in found.values() if not each.note.deleted]


def _holds_notes(tree: Tree, folder: str) -> bool:
    with suppress(VaultError):
        return any(map(is_note, tree.files(folder)))
    return False
