"""user-patterns.md, which is only ever added to."""

import re
from collections.abc import Iterable
from datetime import date

from engine.memory.statements import content, repeats
from engine.rules.approvals.drafts import redact
from engine.workspace.text import one_line, tr
from engine.workspace.workspace import Workspace
from vault import frontmatter
from vault.document import Document
from vault.markdown import literal, sections, unescaped, wikilink
from vault.notes import Note

NAME_CHARS = 60
PATTERN_CHARS = 400

_DATE = re.compile(r"^\[?\d{4}-\d\d-\d\d\]?\W*")


def observed(note: Note) -> list[str]:
    """What each entry says: its observation, or else its name."""
    return [
        frontmatter.salvage(each.body).text("observation") or _DATE.sub("", each.title)
        for each in sections(note.body, 3)
    ]


def is_known(note: Note, pattern: str) -> bool:
    names = (_DATE.sub("", each.title) for each in sections(note.body, 3))
    said, known = _tidy(pattern), map(unescaped, (*observed(note), *names))
    return not content(said) or any(said == each or repeats(said, each) for each in known)


def entry(pattern: str, day: date, source: str, paths: Iterable[str]) -> str:
    said = _tidy(pattern)
    return (
        f"### {day} — {literal(one_line(said, NAME_CHARS))}\n"
        f"Source: {source}\nObservation: {literal(said)}\n"
        f"Evidence: {', '.join(map(wikilink, paths))}\nStatus: New discovery\n"
    )


def opening(workspace: Workspace, path: str, day: date) -> str:
    needs_fields = workspace.layout.required_fields(path)
    fields = frontmatter.dump({"tags": ["patterns"], "date": day}) if needs_fields else ""
    return f"{fields}# {tr('Patterns')}\n"


def keep(document: Document, pattern: str, text: str) -> None:
    if not is_known(document.note, pattern):
        gap = [""] * (document.end_of_text(range(len(document))) == len(document))
        document.insert(len(document), [*gap, *text.splitlines()])


def _tidy(pattern: str) -> str:
    return one_line(redact(pattern), PATTERN_CHARS)
