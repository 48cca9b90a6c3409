"""ChatGPT keeps a conversation as a tree, with a branch for each edit and each second try."""

import re
from typing import Any

from msgspec import Struct, convert, field

from engine.memory.imports.conversation import (
    ImportedConversation,
    ImportedTurn,
    Time,
    began,
    key_of,
    speaker_of,
    timestamp,
)
from engine.workspace.text import paragraphs

# Citations are placeholders between private-use characters, which only its own app can draw.
_CITATION = re.compile("\ue200(?:file)?cite[^\ue201]{0,500}\ue201|[\ue200-\ue206]")


class _Author(Struct):
    role: str | None = None


class _Content(Struct):
    parts: list[Any] | None = None  # thoughts, code to run and custom instructions have none


class _Message(Struct):
    author: _Author = field(default_factory=_Author)
    content: _Content | None = None
    create_time: Time = None
    recipient: str | None = None
    metadata: dict[str, Any] | None = None


class _Node(Struct):
    message: _Message | None = None
    parent: str | None = None


class _Record(Struct):
    mapping: dict[str, _Node]
    title: str | None = None
    create_time: Time = None
    current_node: str | None = None
    conversation_id: str | None = None
    id: str | None = None


def read(raw: object) -> ImportedConversation:
    record = convert(raw, _Record)
    identity = record.conversation_id or record.id or record.create_time
    turns = tuple(
        ImportedTurn(
            key_of("ChatGPT", identity, id_, text), speaker, text, timestamp(message.create_time)
        )
        for id_ in _branch(record)
        if (message := record.mapping[id_].message)
        and (speaker := speaker_of(message.author.role))
        and (text := _said(message))
    )
    return ImportedConversation(
        "ChatGPT", record.title or "", began(record.create_time, turns), turns
    )


def _branch(record: _Record) -> list[str]:
    """The one that was on screen. If the export does not say which, the one written last."""
    nodes, id_ = record.mapping, record.current_node
    if id_ not in nodes:
        parents = {node.parent for node in nodes.values()}
        leaves = [each for each in reversed(nodes) if each not in parents]
        id_ = max(leaves, key=lambda leaf: _written(nodes[leaf]), default=None)
    path: dict[str, None] = {}
    while id_ in nodes and id_ not in path:
        path[id_] = None
        id_ = nodes[id_].parent
    return list(reversed(path))


def _written(node: _Node) -> float:
    return (timestamp(node.message.create_time) if node.message else None) or 0


def _said(message: _Message) -> str:
    is_hidden = (message.metadata or {}).get("is_visually_hidden_from_conversation")
    if is_hidden or message.recipient not in (None, "all") or not message.content:
        return ""
    return _CITATION.sub("", paragraphs(*map(_part, message.content.parts or ())))


def _part(part: object) -> str:
    match part:
        case str(text) | {"text": str(text)}:  # the second is what was said aloud
            return text
        case {"content_type": "image_asset_pointer"}:
            return "[image]"
    return ""
