"""ChatGPT keeps a conversation as a tree, with a branch for each edit and each second try."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct, ValidationError, convert, field

from engine.memory.imports.conversation import (
    ImportedConversation,
    ImportedTurn,
    Skipped,
    Time,
    began,
    branch,
    key_of,
    speaker_of,
    timestamp,
)
from engine.memory.imports.markers import decoded, drawn
from engine.workspace.text import paragraphs

# A turn's key is made from its text without these. Keys are in vaults, so this must never change.
_NOT_IN_KEY = re.compile("\ue200(?:file)?cite[^\ue201]{0,500}\ue201|[\ue200-\ue206]")
_WIDGET_STATE = "The latest state of the widget is:"
_INTERNAL = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")


class _Author(Struct):
    role: str | None = None


class _Content(Struct):
    content_type: str | None = None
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
    messages = {id_: node.message for id_, node in record.mapping.items() if node.message}
    parents = {id_: node.parent for id_, node in record.mapping.items()}
    times = {id_: message.create_time for id_, message in messages.items()}
    shown = [id_ for id_ in branch(parents, record.current_node, times.get) if id_ in messages]
    skipped = Counter[Skipped]({"other_branches": len(messages) - len(shown)})
    # A report can be stored several times over, and as an ordinary answer too.
    told = {_text(messages[id_]) for id_ in shown if not _why_unseen(messages[id_])}
    turns = []
    for id_ in shown:
        message, at = messages[id_], timestamp(times[id_])
        reports = {_text(it): it for it in _reports(message)}
        if reason := _why_unseen(message):
            skipped[reason] += not reports
        elif (who := speaker_of(message.author.role)) and (text := _said(message, skipped)):
            key = key_of("ChatGPT", identity, id_, _NOT_IN_KEY.sub("", _text(message)))
            turns.append(ImportedTurn(key, who, text, at))
        for stored, report in reports.items():
            if stored not in told and (text := _said(report, skipped)):
                told.add(stored)
                key = key_of("ChatGPT", identity, "report", stored)
                turns.append(ImportedTurn(key, "Assistant", text, at))
    at = began(record.create_time, tuple(turns))
    return ImportedConversation("ChatGPT", record.title or "", at, tuple(turns), skipped=+skipped)


def _why_unseen(message: _Message) -> Skipped | None:
    """None if it is something that one of the two said to the other."""
    content = message.content or _Content()
    if (message.recipient or "").startswith("canmore."):  # the canvas
        return "artifacts"
    if not speaker_of(message.author.role):
        return "attachments" if any(map(_is_image, content.parts or ())) else "internal"
    is_hidden = (message.metadata or {}).get("is_visually_hidden_from_conversation")
    if is_hidden or message.recipient not in (None, "all") or content.content_type in _INTERNAL:
        return "internal"
    return "unknown" if content.parts is None else None


def _reports(message: _Message) -> Iterator[_Message]:
    """Deep research is drawn by a widget, from a state that is kept in a tool's message."""
    states = []
    if isinstance(sdk := (message.metadata or {}).get("chatgpt_sdk"), dict):
        states.append(sdk.get("widget_state"))
        if isinstance(response := sdk.get("tool_response_metadata"), dict):
            states.append(response.get("venus_widget_state"))
    if message.author.role == "tool" and (text := _text(message)).startswith(_WIDGET_STATE):
        states.append(text.removeprefix(_WIDGET_STATE))
    for state in (decoded(it) if isinstance(it, str) else it for it in states):
        if isinstance(state, dict):
            with suppress(ValidationError):  # none yet. Its message is then counted as skipped
                yield convert(state.get("report_message"), _Message)


def _said(message: _Message, skipped: Counter[Skipped]) -> str:
    metadata = message.metadata or {}
    for part in (message.content and message.content.parts) or ():
        if isinstance(part, dict) and not isinstance(part.get("text"), str):
            skipped[
                "attachments" if "asset_pointer" in str(part.get("content_type")) else "unknown"
            ] += 1
    files = metadata.get("attachments")
    names = list(filter(None, map(_file_name, files if isinstance(files, list) else ())))
    skipped["attachments"] += len(names)
    text = drawn(_text(message), metadata.get("content_references"), skipped)
    return paragraphs(text, *(f"[file: {name}]" for name in names))


def _text(message: _Message) -> str:
    return paragraphs(*map(_part, (message.content and message.content.parts) or ()))


def _part(part: object) -> str:
    match part:
        case str(text) | {"text": str(text)}:  # the second is what was said aloud
            return text
    return "[image]" if _is_image(part) else ""


def _is_image(part: object) -> bool:
    return isinstance(part, dict) and part.get("content_type") == "image_asset_pointer"


def _file_name(attachment: object) -> str:
    """A picture is among the message's parts already."""
    match attachment:
        case {"mime_type": str(kind)} if kind.startswith("image/"):
            return ""
        case {"name": str(name)}:
            return name
    return ""
