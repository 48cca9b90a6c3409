"""Writing down a thought. It takes no model, and whatever goes wrong the text is kept."""

import secrets
from datetime import datetime
from pathlib import Path

from engine.rules.approvals.drafts import redact
from engine.workspace.errors import EXPLAINED, UsageError, UserError, explain
from engine.workspace.folders import made_private
from engine.workspace.guards.signs import is_flagged
from engine.workspace.text import one_line, paragraphs, printable, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.atomic import write_private
from vault.comments import uncommented
from vault.markdown import slug
from vault.notes import Note, parse_note

MAX_CAPTURE = 100_000  # characters
TITLE_CHARS = 60


def capture(workspace: Workspace, text: str, now: datetime) -> str:
    """Returns the new note's path."""
    if len(text) > MAX_CAPTURE:
        raise UsageError(
            tr("A capture holds at most {limit:,} characters.", limit=MAX_CAPTURE),
            hint=tr(
                "Capture it in parts, or save it as a file in {folder}.",
                folder=workspace.layout.inbox(),
            ),
        )
    try:
        text = printable(parse_note("", text.encode()).text).strip("\n")
    except UnicodeEncodeError:
        raise UsageError(tr("The text is not UTF-8."), hint=tr("Convert it, or type it.")) from None
    if not text.strip():
        raise UsageError(tr("There is nothing to capture."), hint=tr("Type a few words."))

    fields, body, problem = frontmatter.split(text := redact(text))
    opening = uncommented(body).strip().partition("\n")[0].lstrip("# ")
    title = one_line(fields.text("title") or opening, TITLE_CHARS)
    if is_flagged(Note("", text, fields, body)) or problem:
        title = "note"  # its name shows in the history, and in commits
    elif body == text:  # frontmatter of its own stays first, where it still means something
        text = paragraphs(
            frontmatter.dump({"title": title, "created": f"{now:%Y-%m-%dT%H:%M}"}), text
        )
    name = f"{now:%Y-%m-%d-%H%M}-{slug(title)}"
    try:
        writer = workspace.writer(label=tr("Capture: {title}", title=title))
        return writer.create(f"{workspace.layout.inbox()}/{name}.md", f"{text}\n")
    except EXPLAINED as error:
        spare = made_private(workspace.state / "captures") / f"{name}-{secrets.token_hex(2)}.md"
        write_private(spare, f"{text}\n".encode())
        hint = tr("Your text is safe in {path}.", path=spare)
        raise UserError(explain(error)[0], hint=hint) from error


def caveat(text: str) -> str:
    """For whoever captured `text`, who would otherwise think that all of it was kept."""
    is_masked = redact(text) != printable(text)
    return tr("A secret in it was masked, and is not saved.") if is_masked else ""


def draft(workspace: Workspace) -> str:
    """What was last left unsaved in the capture box."""
    file = _draft_file(workspace)
    return file.read_text(encoding="utf-8", errors="replace") if file.exists() else ""


def keep_draft(workspace: Workspace, text: str) -> None:
    if text.strip():
        write_private(_draft_file(workspace), text.encode())
    else:
        _draft_file(workspace).unlink(missing_ok=True)


def _draft_file(workspace: Workspace) -> Path:
    return made_private(workspace.state) / "capture-draft.md"
