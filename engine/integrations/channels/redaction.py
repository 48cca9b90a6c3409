"""Redact what goes to a chat service, beyond what the gate does with a reply's sources."""

import re

from engine.workspace.guards.outbound import scan
from engine.workspace.settings import all_keys
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.links import name_of
from vault.tree import is_note

_WIKILINK = re.compile(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]")


def without_private_names(workspace: Workspace, text: str) -> str:
    """A public note may link to a private one, and an error may give its path."""
    linked = {name_of(target.strip()) for target in _WIKILINK.findall(text)}
    if not linked and ".md" not in text:
        return text
    paths = (path for path, _ in workspace.tree.walk(on_error=lambda *_: None) if is_note(path))
    named = (path for path in paths if path in text or name_of(path) in linked)
    hidden = sorted(filter(workspace.privacy.hides_file, named), key=len, reverse=True)
    names, blank = set(map(name_of, hidden)), tr("[a private note]")
    text = _WIKILINK.sub(lambda it: blank if name_of(it[1].strip()) in names else it[0], text)
    for path in hidden:
        text = text.replace(path, blank)
    return text


def sanitized(line: str) -> str:
    """For a line of a list, so that one address in one title does not hold back all the rest."""
    return scan(line, all_keys()).sanitized
