"""How much of a claim a note has to be found."""

import re
from enum import IntEnum

from vault.layouts.base import ARCHIVES, OUTBOX, REPORTS, RUNTIME
from vault.notes import Note
from vault.tree import Tree


class NoteRank(IntEnum):
    SUPERSEDED = 0  # only the browser finds it
    UNACCEPTED = 1  # its owner finds it, and it is never recalled
    DERIVED = 2  # it repeats or lists other notes, so it gives way to them
    ORDINARY = 3


# An active skill reaches the model as a skill, so no skill need be recalled as a note.
_UNACCEPTED = re.compile(
    rf"(?:{OUTBOX}|{RUNTIME}|_meta/(?:skills|staging)|_state)/|(?:.*/)?(?:_drafts/|SKILL\.md)"
    r"|(?:_meta/)?agents/.+/(?:SOUL|MEMORY)\.md"  # a persona's, and no other agent's to recall
)
_DERIVED = re.compile(
    rf"(?:{REPORTS}|{ARCHIVES}|_meta/compliance|(?:_meta/)?raw|[Tt]emplates|archive)/"
    r"|(?:.*/)?(?:(?:_a|📦 900-A)rchive/|MOC-|BUILD-LOG|(?:(?:SYNAPSES-)?INDEX|LOG)\.md)"
    r"|(?:_meta/)?(?:knowledge|wiki)/(?:index|log)\.md"
)


def standing(note: Note, tree: Tree) -> NoteRank:
    fields = note.fields
    replaced = fields.flag("superseded") or fields.word("superseded_by") not in ("", "null", "none")
    if replaced or fields.word("status") == "superseded":
        return NoteRank.SUPERSEDED
    if _UNACCEPTED.match(path := tree.usual(note.path)):
        return NoteRank.UNACCEPTED
    return NoteRank.DERIVED if _DERIVED.match(path) else NoteRank.ORDINARY
