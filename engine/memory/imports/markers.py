"""ChatGPT's placeholders between private-use characters, as the text that its app draws."""

import re
from collections import Counter
from typing import Any

import msgspec

from engine.memory.imports.conversation import Skipped

# An answer that was stopped can end inside one. Older citations are in brackets, with a dagger.
_MARKER = re.compile(
    "\ue200([^\ue200\ue201]*)\ue201|\ue200([^\ue200\n]*)\\Z|【\\d[^【】†]*†[^【】]*】"
)
_STRAY = re.compile("[\ue200-\ue206]")
_SOURCE_ID = re.compile(r"turn\d+[a-z]+\d+")
_ADDRESS = re.compile(r"https?://\S+")
_PICTURES = ("i", "image_group")


def drawn(text: str, references: object, skipped: Counter[Skipped]) -> str:
    """`references` is the message's `content_references`, which say what some stand for."""
    listed = references if isinstance(references, list) else []
    known = {str(it.get("matched_text")): it for it in listed if isinstance(it, dict)}

    def replaced(marker: re.Match[str]) -> str:
        kind, *fields = (marker[1] or "cite").split("\ue202")
        if kind in _PICTURES:
            skipped["attachments"] += 1
            return "[image]"
        if not (words := _words(kind, fields, known.get(marker[0], {}))):
            skipped["markers"] += 1
        return words

    return _STRAY.sub("", _MARKER.sub(replaced, text))


def decoded(text: str) -> Any:
    """None if it is not JSON."""
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return None


def _words(kind: str, fields: list[str], reference: dict[str, Any]) -> str:
    if isinstance(alt := reference.get("alt"), str) and alt.strip():
        return alt
    label = "" if kind.endswith("cite") or not fields else fields[0].strip()
    if isinstance(data := decoded(label), list | dict):
        return _name(data)
    if _SOURCE_ID.match(label):
        label = ""
    addresses = (*fields[1:], str(reference.get("url")))
    if address := next(filter(_ADDRESS.fullmatch, addresses), None):
        return f"[{label}]({address})" if label else f" ({address})"
    return label


def _name(data: object) -> str:
    match data:
        case [_, str(name), *_] | {"name": str(name)} | {"product_name": str(name)}:
            return name
        case {"selections": list(products)}:
            return ", ".join(filter(None, map(_name, products)))
        case dict(widgets):  # a formula is the `content` of a widget, whose name keeps changing
            contents = (it.get("content") for it in widgets.values() if isinstance(it, dict))
            return " ".join(it for it in contents if isinstance(it, str))
    return ""
