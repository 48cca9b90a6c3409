"""The personal data that code can recognise. The rest is left to a model's judgement."""

import re
from collections.abc import Iterable

from engine.rules.approvals.drafts import redact
from engine.workspace.guards.details import any_trace
from engine.workspace.text import later, printable, tr
from engine.workspace.workspace import Workspace

_KINDS = {
    "amount": later("an amount of money"),
    "email": later("an email address"),
    "number": later("a phone or account number"),
    "relative": later("a relative"),
    "name": later("your name"),
}
_NAME_LINE = re.compile(r"^\W*(?:name|姓名|名前)\W*[:：][* ]*(.+)", re.IGNORECASE | re.MULTILINE)
_NO_NAME = re.compile(r"\b(?:user|about|profile|goals)\b", re.IGNORECASE)


def owner_names(workspace: Workspace) -> list[str]:
    """In whole and in part. They are only compared with, so a private profile counts too."""
    names = []
    for note in filter(None, map(workspace.tree.note, workspace.layout.profile_paths())):
        names += [note.title, note.fields.text("name"), *_NAME_LINE.findall(note.body)]
    parts = (re.findall(r"[^\W\d_]{2,}", name) for name in names if not _NO_NAME.search(name))
    return [part for each in parts for part in each if len(part) > 2 or not part.isascii()]


def personal_data(text: str, owner: Iterable[str]) -> str | None:
    """What kind it is. Never the data itself, since the answer goes into a session's summary."""
    if redact(text) != printable(text):
        return tr("a secret")
    found = any_trace(text, owner)
    return tr(_KINDS[found]) if found else None
