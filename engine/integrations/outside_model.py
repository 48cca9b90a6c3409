"""Filter, through the gate, what is shown to a model that is not ours."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from html import unescape
from urllib.parse import unquote

from engine.memory.recall import Recalled
from engine.workspace.guards.corrections import Corrections
from engine.workspace.guards.gate import Gate
from engine.workspace.guards.prompt import Passage, Prompt
from engine.workspace.settings import all_keys
from engine.workspace.text import printable
from engine.workspace.workspace import Workspace
from vault.tree import is_note

HIDDEN_LINK = "[link withheld]"

# A passage may end in the middle of a link.
_LINK = re.compile(
    r"!?\[\[(?P<wiki>[^\[\]\n]++)(?:\]\]|$)"
    r"|!?\[[^\[\]\n]*+\]\(<?(?P<plain>(?:[^()<>\"\n]|\([^()\n]*+\))++)[^()\n]*+(?:\)|$)"
)


def released(workspace: Workspace, passages: Iterable[Passage]) -> list[Passage]:
    """Without what is private or corrected, with secrets masked, and naming no private note."""

    def is_of_a_note(passage: Passage) -> bool:
        """A link named `.md` may lead to any kind of file."""
        return not passage.source or is_note(workspace.tree.locate(passage.source).name)

    gate = Gate(workspace.privacy, Corrections(workspace.layout), all_keys())
    clean = tuple(replace(each, text=printable(each.text)) for each in passages)
    kept = gate.release(Prompt("", "", clean)).passages
    gate.record(kept)
    return [replace(each, text=_unlinked(workspace, each)) for each in kept if is_of_a_note(each)]


def cited(workspace: Workspace, recalled: Iterable[Recalled]) -> list[Passage]:
    return released(workspace, (Passage("recalled", it.cited, it.path) for it in recalled))


def _unlinked(workspace: Workspace, passage: Passage) -> str:
    """An index may go on listing a note that has since been made private."""
    if not (passage.source and _LINK.search(passage.text)):
        return passage.text
    leads_to = {it.link.target: it.destination for it in workspace.index.links_from(passage.source)}

    @cache
    def is_hidden(target: str) -> bool:
        note = workspace.tree.note(path) if (path := leads_to.get(target)) else None
        return bool(note and workspace.privacy.hides(note))

    def checked(link: re.Match[str]) -> str:
        written = unescape(link["wiki"] or unquote(link["plain"]))
        target = re.split("[#|]", written)[0].rstrip("\\").strip()
        return HIDDEN_LINK if is_hidden(target) else link[0]

    return _LINK.sub(checked, passage.text)
