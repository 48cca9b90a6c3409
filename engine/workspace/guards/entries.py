"""Withholding one entry of a file that has many sources, such as a log, a thread list or SOUL."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from engine.workspace.guards import sketches
from engine.workspace.guards.privacy import Privacy
from engine.workspace.guards.prompt import Passage
from vault import daily, sources
from vault.markdown import sections
from vault.notes import Note
from vault.records import PATTERNS
from vault.soul import SOUL

_LINK = re.compile(r"\[\[([^\[\]|#\n]+)")


def without_private_entries(passages: Iterable[Passage], privacy: Privacy) -> Iterator[Passage]:
    """The entries are found in the file, since a passage may have only a part of one."""
    files: dict[str, tuple[set[str], set[str]]] = {}
    for passage in passages:
        if passage.source:
            if passage.source not in files:
                note = privacy.tree.note(passage.source) or Note(passage.source)
                withheld = withheld_lines(note, privacy)
                files[passage.source] = withheld, set(note.text.split("\n")) - withheld
            if files[passage.source][0]:
                text = sketches.without(passage.text, *files[passage.source])
                passage = replace(passage, text=text)
        yield passage


def withheld_lines(note: Note, privacy: Privacy) -> set[str]:
    privacy.inheritance.look()
    return {*_inheriting(note, privacy), *_naming(note, privacy), *_citing(note, privacy)}


def _inheriting(note: Note, privacy: Privacy) -> Iterator[str]:
    """What hidden work added to this file, or to one that this file quotes."""
    inheritance = privacy.inheritance
    writes = (each for path in privacy.ancestry(note.path) for each in inheritance.writes(path))
    hidden = (it for it in writes if not it.whole and privacy.bars(inheritance.marks([it.origin])))
    if added := {sketch for each in hidden for sketch in each.lines}:
        known = {number for sketch in added for number in sketch}
        for line in note.text.split("\n"):
            found = sketches.hashes(line) & known
            if found and any(sketches.is_among(sketch, found) for sketch in added):
                yield line


def _naming(note: Note, privacy: Privacy) -> Iterator[str]:
    """A log's entry names what was recalled for it, for a machine that has no record of ours."""
    for entry in daily.entries(note) if sources.ENTRY_FIELD in note.text else ():
        if entry.sources and privacy.hides_source(*entry.sources):
            yield from entry.text.split("\n")


def _citing(note: Note, privacy: Privacy) -> Iterator[str]:
    """SOUL and the patterns link to the decisions that they quote."""

    def cites_one(text: str) -> bool:
        return any(privacy.hides_source(f"{target}.md") for target in _LINK.findall(text))

    if note.path in (SOUL, PATTERNS):
        yield from filter(cites_one, note.body.split("\n"))
    if note.path == PATTERNS:
        lines = note.body.split("\n")
        for entry in filter(lambda each: cites_one(each.body), sections(note.body, 3)):
            yield from lines[entry.lines.start : entry.lines.stop]
