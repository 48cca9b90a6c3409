"""New tasks and notes, in the place and the form that the vault keeps them."""

from collections.abc import Iterable, Mapping
from datetime import date

from engine.rules.approvals.edits import CreateNote
from engine.workspace.guards.secrets import mask
from engine.workspace.settings import all_keys
from engine.workspace.text import one_line, paragraphs, printable
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.layouts.base import NOTES, TASKS
from vault.markdown import slug
from vault.projects import Project

TITLE_CHARS = 200


def redact(words: str) -> str:
    """Vaults get synced, so a key pasted into a message is not filed with it."""
    return mask(printable(words), all_keys())


def new_task(
    workspace: Workspace,
    title: str,
    body: str = "",
    *,
    due: date | None = None,
    project: Project | None = None,
    quoting: Iterable[str] = (),
) -> CreateNote:
    """`quoting` holds the paths of the notes it draws on. It is private if one of them is."""
    folder = (project and project.place_for("tasks")) or TASKS
    fields = {"status": "todo", "due_date": due, "project": project.id if project else None}
    return _draft(workspace, folder, title, body, fields, quoting)


def new_note(
    workspace: Workspace,
    title: str,
    body: str,
    *,
    project: Project | None = None,
    quoting: Iterable[str] = (),
) -> CreateNote:
    folder = (project and project.place_for("research")) or NOTES
    return _draft(workspace, folder, title, body, {}, quoting)


def _draft(
    workspace: Workspace,
    folder: str,
    title: str,
    body: str,
    fields: Mapping[str, object],
    quoting: Iterable[str],
) -> CreateNote:
    title = one_line(redact(title), TITLE_CHARS)
    marks = workspace.privacy.marks_at(quoting)
    fields = {"title": title, **fields, "created": workspace.today(), **marks}
    text = paragraphs(frontmatter.dump(fields), redact(body))
    return CreateNote(f"{workspace.tree.own(folder)}/{slug(title)}.md", f"{text}\n")
