"""Golden queries: what recall must go on answering, whatever is amended."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from engine.workspace.errors import UserError
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault.layouts.base import META

# Not a note, or it would itself be recalled as the best answer to each of them.
GOLDEN = f"{META}/golden-queries.txt"
MAX_PINNED = 100
MAX_ASKED = 20
QUERY_CHARS = 300

_BULLET = re.compile(r"^(?:[-*+]|\d+[.)]) ")
_PINNED = re.compile(
    r"(?P<query>[^\[]+?)[\s:：>→=-]*\[\[(?P<note>[^\]|#]+)[^\]]*\]\]\s*(?P<least>[01]?[.,]\d+|[01])?"
)


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    note: str = ""  # for a pinned one, the note that must stay on top
    least: float = 0


def queries(workspace: Workspace, asked: Sequence[str]) -> list[Query]:
    """Those that the owner pinned, and the latest of their own messages."""
    recent = list(dict.fromkeys(one_line(text, QUERY_CHARS) for text in reversed(asked)))
    return [*_pinned(workspace), *map(Query, recent[:MAX_ASKED])]


def _pinned(workspace: Workspace) -> list[Query]:
    if not (note := workspace.tree.note(GOLDEN)):
        return []
    hint = tr("Write each as `your question [[the note]]`, and at most {n}.", n=MAX_PINNED)
    if note.problem:
        raise UserError(f"{GOLDEN}: {note.problem}.", hint=hint)
    pinned: list[Query] = []
    for number, line in enumerate(map(one_line, note.text.split("\n")), 1):
        if not line or line.startswith("#"):
            continue
        found = len(line) <= 2 * QUERY_CHARS and _PINNED.fullmatch(_BULLET.sub("", line))
        if not found or len(pinned) == MAX_PINNED:
            said = tr("Line {line} of {path} is not a golden query.", line=number, path=GOLDEN)
            raise UserError(said, hint=hint)
        least = float((found["least"] or "0").replace(",", "."))
        pinned.append(Query(found["query"], found["note"].strip(), least))
    return pinned
