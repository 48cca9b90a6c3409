"""The files in which each layout keeps who its assistant is, its rules and its last session."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from vault.layouts import Layout
from vault.markdown import prose_lines, sections
from vault.records import SESSIONS

RULE_LINES = 60  # as many as aethrom itself loads

_PLACEHOLDER = re.compile(r"- (?:\*\*rule:\*\* *)?\(.*\)\s*")
_END = re.compile(r"(\d{8})-(\d{4})[^/]*\.md\Z")


class Extract(NamedTuple):
    region: str
    text: str
    path: str


def extracts(layout: Layout) -> Iterator[Extract]:
    """Within a region, the one that matters most comes first."""
    for region, path, part in _files(layout):
        if (note := layout.tree.note(path)) and not note.deleted:
            yield Extract(region, part(note.body).strip(), path)


def _files(layout: Layout) -> Iterator[tuple[str, str, Callable[[str], str]]]:
    if layout.keeps_identity_at_root:
        yield "identity", "SOUL.md", str
        yield "self_model", "SELF.md", str
        yield "durable_memory", "MEMORY.md", str
    elif companion := layout.companion_folder():
        yield "identity", f"{companion}/Rules.md", _rules
        yield "identity", f"{companion}/Core.md", str
        yield "self_model", f"{companion}/Journal.md", _last_entry
        yield "continuity", f"{companion}/Last-Session.md", _latest_session
    # A session's name ends with its day and time, after that of the program that held it.
    dated = [
        (it.groups(), it.string)
        for path in layout.tree.files(SESSIONS)
        if (it := _END.search(path))
    ]
    if dated:
        yield "continuity", max(dated)[1], _subject


def _rules(body: str) -> str:
    lines = prose_lines(body)[:RULE_LINES]
    return "\n".join(line for line in lines if line and not _PLACEHOLDER.fullmatch(line))


def _last_entry(body: str) -> str:
    return "".join(f"{entry.title}\n{entry.body}" for entry in sections(body, 2)[-1:])


def _latest_session(body: str) -> str:
    return body.partition("## Previous Sessions")[0]


def _subject(body: str) -> str:
    return "".join(f"Their last session:\n{part.body}" for part in sections(body, 2)[:1])
