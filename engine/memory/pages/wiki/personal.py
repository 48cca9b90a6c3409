"""The personal data that code can recognise. The rest is left to a model's judgement."""

import re
from collections.abc import Iterable
from unicodedata import normalize

from engine.rules.approvals.drafts import filed
from engine.workspace.text import later, printable, tr
from engine.workspace.workspace import Workspace

_MONEY = r"USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|dollars?|euros?|yen|yuan"
_KIN = "wife|husband|partner|son|daughter|mother|father|mum|mom|dad|sister|brother"
_SIGNS = {
    later("an amount of money"): (
        rf"(?:[$€£¥₹₩]|\b(?:{_MONEY})) ?\d"
        rf"|\d ?(?:[km]|million|thousand|[万千億亿])? ?(?:[$€£¥元円块]|(?:{_MONEY})\b)"
    ),
    later("an email address"): r"[\w.+-]@[\w-]+\.\w",
    later("a phone or account number"): r"\d(?:[ ()-]{0,2}\d){8}|\d{3}\.\d{3}\.\d{4}|\d{8}",
    later("a relative"): rf"\b(?:my|your|our) (?:{_KIN})\b",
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
    if filed(text) != printable(text):
        return tr("a secret")
    text = normalize("NFKC", text)
    for kind, pattern in _SIGNS.items():
        if re.search(pattern, text, re.IGNORECASE):
            return tr(kind)
    # With its capital, or an owner called Will or Baker could keep no entry with that word.
    spellings = (re.escape(each) for name in owner for each in (name.capitalize(), name.upper()))
    if any(re.search(rf"(?<![A-Za-z]){each}(?![A-Za-z])", text) for each in spellings):
        return tr("your name")
    return None
