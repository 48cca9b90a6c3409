"""The owner's daily note. It is written to only when they ask."""

from engine.rules.approvals.drafts import redact
from engine.upkeep.inbox.capture import MAX_CAPTURE, caveat
from engine.workspace.errors import UsageError
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.daily_notes import daily_notes
from vault.threads.base import add_item


def path_of(workspace: Workspace) -> str:
    return daily_notes(workspace.tree).path(workspace.today())


def begin(workspace: Workspace) -> str:
    """Its path. As in Obsidian, opening one that is not there makes it from the template."""
    if not workspace.tree.has(path := path_of(workspace)):
        opening = daily_notes(workspace.tree).opening(workspace.now())
        workspace.writer(label=tr("Daily note")).edit(path, lambda _: None, template=opening)
    return path


def add(workspace: Workspace, text: str) -> str:
    if not 0 < len(text.strip()) <= MAX_CAPTURE:
        raise UsageError(
            tr("A line for the daily note has 1 to {limit:,} characters.", limit=MAX_CAPTURE),
            hint=tr("Type a few words."),
        )
    path, line = path_of(workspace), workspace.layout.conformed(redact(text)).strip()
    is_new = not workspace.tree.has(path)
    opening = daily_notes(workspace.tree).opening(workspace.now()) if is_new else ""
    writer = workspace.writer(label=tr("{label}: {value}", label=tr("Daily note"), value=path))
    writer.edit(path, lambda document: add_item(document, line), template=opening)
    unrun = (
        tr("The template's Templater commands were left for Obsidian.") if "<%" in opening else ""
    )
    return one_line(" ".join([tr("Added to {path}.", path=path), caveat(text), unrun]))
