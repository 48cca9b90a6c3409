"""What a vault has for Notion, as text for the gate."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from string import capwords

from engine.upkeep.sync.notion.blocks import flattened
from engine.workspace import threads
from engine.workspace.text import one_line, printable, term, tr
from engine.workspace.workspace import Workspace
from vault import records
from vault.comments import uncommented
from vault.fields import as_word
from vault.layouts.base import JOURNAL, TASKS
from vault.notes import Note
from vault.threads.decisions import decided_on, outcome_of

TITLE, STAMP = "Title", "lifeos-tui"
VALUE_CHARS = 500
_RULE = "\n\n---\n\n"

# Each database's columns, besides its title and the stamp. The names are Life OS's.
COLUMNS = {
    "inbox": {"Source": "select", "Status": "select", "Time": "date"},
    "tasks": {"Status": "select", "Priority": "select", "Due Date": "date"},
    "decisions": {"Status": "select", "Date": "date", "Score": "number", "Outcome": "select"},
    "journal": {"Date": "date", "Tags": "multi_select"},
}
MIRRORED = ("tasks", "decisions", "journal")
PLACE = {"Project": "select", "Path": "rich_text"}  # in each that is mirrored


@dataclass(frozen=True, slots=True)
class Copy:
    values: dict[str, str]
    body: str

    @property
    def text(self) -> str:
        """One text, so that the user is asked about a note once."""
        lines = (f"{name}: {value}" for name, value in self.values.items() if value)
        return "\n".join(lines) + _RULE + self.body

    @classmethod
    def read(cls, text: str) -> "Copy":
        """From what the gate gives back."""
        head, _, body = text.partition(_RULE)
        return cls(dict(line.partition(": ")[::2] for line in head.split("\n")), body)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def notes_for(workspace: Workspace, part: str) -> list[Note]:
    """Private ones too. Sessions, daily logs, concepts and snapshots are in no part."""
    tree, layout = workspace.tree, workspace.layout
    if part == "tasks":
        found = records.tasks(tree) if "projects" in layout.keeps else tree.notes(TASKS)
    elif part == "decisions":
        found = tree.notes(*layout.decision_folders())
    else:
        found = tree.notes(JOURNAL, *(f"{each.folder}/journal" for each in workspace.projects()))
    return list(filter(records.is_entry, found))


def copy_of(note: Note, part: str) -> Copy:
    fields, folders = note.fields, note.path.split("/")
    owner = folders[1] if folders[0] in ("projects", "areas") else ""
    values = {
        TITLE: note.title,
        "Status": _label(fields.word("status")),
        "Priority": _label(fields.word("priority")),
        "Due Date": fields.day("due_date", "due"),
        "Date": decided_on(note) if part == "decisions" else records.day_of(note),
        "Score": fields.number("score", "overall_score"),
        "Outcome": _label(as_word(outcome_of(note))),
        "Tags": ", ".join([fields.text("journal_type", "type"), *fields.items("tags")]).strip(", "),
        "Project": owner or fields.text("project", "area"),
        "Path": note.path,
    }
    wanted = (TITLE, *COLUMNS[part], *PLACE)
    return Copy(
        {name: one_line(printable(str(values[name] or "")), VALUE_CHARS) for name in wanted},
        flattened(uncommented(note.body)),
    )


def status_lines(workspace: Workspace) -> Iterator[tuple[str, Note | None]]:
    """Each line and its note. With no date or age in it, an answer at the gate keeps applying."""

    def line(title: str, *facts: object) -> str:
        return printable(one_line(" · ".join([f"- {title}", *map(str, filter(None, facts))])))

    yield f"## {tr('Open threads')}", None
    for thread in threads.listed(workspace):
        note = workspace.tree.note(thread.path) or Note(thread.path)
        yield line(thread.title, term(thread.state), thread.due), note
    if projects := [each for each in workspace.projects() if not each.finished]:
        yield f"## {tr('Projects')}", None
    for project in projects:
        deadline = project.note.fields.text("deadline")
        yield line(project.name, term(project.status), deadline), project.note


def _label(word: str) -> str:
    return "To Do" if word == "todo" else capwords(word.replace("-", " "))
