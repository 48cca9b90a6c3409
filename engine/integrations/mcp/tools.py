"""What the tools do. Their answers are for a model, so only the errors are translated."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from engine.integrations.outside_model import cited, released
from engine.memory.facts.cards.edits import MAX_CHARS
from engine.memory.recall import recall
from engine.rules import enforcer
from engine.rules.approvals.drafts import new_note, redact
from engine.rules.approvals.edits import make_all
from engine.status import monitors
from engine.workspace.errors import UsageError, UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.guards.writes import InboundScan
from engine.workspace.searching import catch_up
from engine.workspace.text import one_line, paragraphs, printable, tr
from engine.workspace.threads import current, most_pressing
from engine.workspace.workspace import Workspace
from vault.index.standing import NoteRank, standing
from vault.markdown import literal
from vault.tree import is_note
from vault.trusted import BlockedError

ACTOR = "mcp"
RESULTS = 8
QUERY_CHARS = 2000
PATH_CHARS = 1000
PAGE_CHARS = 24_000

_PAGED = re.compile(r"(?is)(.*\.md)#([1-9]\d{0,5})")
MAX_THREADS = 200


def search(workspace: Workspace, query: str, within: Sequence[str] = ("*",)) -> str:
    if not 0 < len(query.strip()) <= QUERY_CHARS:
        raise UsageError(
            tr("A query has 1 to {limit} characters.", limit=f"{QUERY_CHARS:,}"),
            hint=tr("Give a few words that the note would hold."),
        )
    found = cited(workspace, recall(workspace, printable(query), limit=RESULTS, within=within))
    return paragraphs(*(each.text for each in found)) or "No note matches."


def read_note(workspace: Workspace, path: str) -> str:
    path = printable(path[:PATH_CHARS]).strip().removeprefix("[[").removesuffix("]]")
    path, page = (paged[1], int(paged[2])) if (paged := _PAGED.fullmatch(path)) else (path, 1)
    path = str(PurePosixPath(path if is_note(path) else f"{path}.md"))
    # Cut only once it is masked: half a key would not be recognised.
    text = _public_text(workspace, path)
    start, pages = (page - 1) * PAGE_CHARS, -(-len(text) // PAGE_CHARS)
    if page > pages:
        # The same for a private note, so that not even its existence is given away.
        raise UserError(tr("There is no such note or page."), hint=tr("Search for its path."))
    more = f"\n\n[Page {page} of {pages}. The next is {path}#{page + 1}]" if page < pages else ""
    return text[start : start + PAGE_CHARS] + more


def _public_text(workspace: Workspace, path: str) -> str:
    if path.startswith("/") or workspace.privacy.hides_path(path):
        return ""
    note = workspace.tree.note(path)
    if not note or note.deleted or standing(note, workspace.tree) is NoteRank.SUPERSEDED:
        return ""
    catch_up(workspace)  # the index says where its links lead
    return "".join(each.text for each in released(workspace, [Passage("note", note.text, path)]))


def remember(workspace: Workspace, text: str) -> str:
    """A note that says whose word it is. A card would be shown to every turn as the owner's."""
    if not 0 < len(text := one_line(text)) <= MAX_CHARS:
        raise UsageError(
            tr("A fact has 1 to {limit} characters.", limit=f"{MAX_CHARS:,}"),
            hint=tr("Say it in a sentence."),
        )
    notice = tr("An assistant noted this. These are not your own words.")
    title = tr("From an assistant: {text}", text=one_line(redact(text), 60))
    note = new_note(workspace, title, paragraphs(f"*{notice}*", literal(redact(text))))
    # The writer scans only the files that are trusted, and this one will be recalled.
    scan = InboundScan(workspace, "")
    try:
        scan.check(note.path, text)
    except BlockedError as error:
        scan.log(error)
        raise UserError(str(error), hint=tr("Nothing was written.")) from None
    enforcer.clear(workspace, text, actor=ACTOR)
    path = make_all(workspace, [note], label=title, automatic=True)[0]
    return f"Saved as {path}, marked as an assistant's word and not the owner's."


def threads(workspace: Workspace) -> str:
    return "\n".join(_thread_lines(workspace)) or "No thread is open."


def _thread_lines(workspace: Workspace) -> list[str]:
    found, lines = current(workspace), []
    for it in most_pressing(found.near, workspace.today())[:MAX_THREADS]:
        due = f", due {it.due}" if it.due else ""
        lines.append(Passage("thread", f"- {it.title} ({it.state}{due}; {it.path})", it.path))
    more = ["Less pressing tasks are not listed."] * bool(
        found.later_count or found.near[MAX_THREADS:]
    )
    unread = ["Not every note has been read for tasks yet."] * (not found.is_whole)
    return [*(each.text for each in released(workspace, lines)), *more, *unread]


def status(workspace: Workspace) -> str:
    """Runs and violations are only counted: their titles may come from anywhere in the vault."""
    found, runs = monitors.status(workspace)
    convoys, unread = monitors.read_convoys(workspace)
    due = (Passage("job", f"- {it.job.name}: {it.state}", it.job.note) for it in found.due)
    going = Counter[str](it.status for it in convoys if it.is_open)
    going.update(it.status for it in runs if it.is_open)
    sections = {
        "Jobs that are due": [each.text for each in released(workspace, due)],
        "Open threads": _thread_lines(workspace),
    }
    return paragraphs(
        *("\n".join([f"{heading}: {len(lines)}", *lines]) for heading, lines in sections.items()),
        "\n".join(
            [f"Open convoys and runs: {going.total()}", *(f"- {k}: {n}" for k, n in going.items())]
        ),
        f"Open violations: {len(found.open_violations)}",
        "Some files could not be read. `lifeos-tui status` tells their owner which."
        if found.problems or unread
        else "",
    )
