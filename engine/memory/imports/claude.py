"""Claude keeps a conversation as a list of messages, with every edit and second try among them."""

from collections import Counter

from msgspec import Struct, convert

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
from engine.workspace.text import paragraphs

_ROOT = "00000000-0000-4000-8000-000000000000"  # the parent of a first message
_SPOKEN = ("text", "voice_note")
_INTERNAL = ("thinking", "tool_use", "tool_result", "token_budget", "flag", "injected_prompt_block")


class _Block(Struct):
    type: str = "text"
    name: str | None = None  # of a tool
    text: str | None = None


class _File(Struct):
    file_name: str | None = None


class _Message(Struct):
    uuid: str | None = None
    parent_message_uuid: str | None = None
    sender: str | None = None
    created_at: Time = None
    text: str | None = None
    content: list[_Block] | None = None
    attachments: list[_File] | None = None
    files: list[_File] | None = None


class _Record(Struct):
    chat_messages: list[_Message]
    uuid: str | None = None
    name: str | None = None
    created_at: Time = None
    current_leaf_message_uuid: str | None = None


def read(raw: object) -> ImportedConversation:
    record = convert(raw, _Record)
    identity, shown, turns = record.uuid or record.created_at, _branch(record), []
    skipped = Counter[Skipped]({"other_branches": len(record.chat_messages) - len(shown)})
    for n in shown:
        it = record.chat_messages[n]
        if not (who := speaker_of(it.sender)):
            skipped["unknown"] += 1
        elif text := _said(it, skipped):
            key = key_of("Claude", identity, it.uuid or n, text)
            turns.append(ImportedTurn(key, who, text, timestamp(it.created_at)))
    at = began(record.created_at, tuple(turns))
    return ImportedConversation("Claude", record.name or "", at, tuple(turns), skipped=+skipped)


def _branch(record: _Record) -> list[int]:
    """Places in the list. Older exports link no message to another, and are read in order."""
    messages = record.chat_messages
    places = {it.uuid: n for n, it in enumerate(messages) if it.uuid}
    if not any(it.parent_message_uuid in places for it in messages):
        return list(range(len(messages)))
    roots = {_ROOT, messages[0].parent_message_uuid} - {None, *places}
    # One whose parent is missing follows the one before it, or all that came earlier would be lost.
    parents = {
        n: None
        if it.parent_message_uuid in roots
        else places.get(it.parent_message_uuid or "", n - 1)
        for n, it in enumerate(messages)
    }
    current = places.get(record.current_leaf_message_uuid or "")
    return branch(parents, current, lambda n: messages[n].created_at)


def _said(message: _Message, skipped: Counter[Skipped]) -> str:
    # Where there are blocks, `text` repeats them with the thinking and the tools mixed in.
    blocks = message.content or [_Block(text=message.text)]
    files = [it.file_name for it in (*(message.attachments or ()), *(message.files or ()))]
    names = [name for name in dict.fromkeys(files) if name]
    skipped.update(_kind(block) for block in blocks if block.type not in _SPOKEN)
    skipped["attachments"] += len(names) + sum(not name for name in files)
    return paragraphs(
        *(block.text for block in blocks if block.type in _SPOKEN),
        *(f"[file: {name}]" for name in names),
    )


def _kind(block: _Block) -> Skipped:
    if block.type == "tool_use" and block.name in ("artifacts", "create_file"):
        return "artifacts"
    return "internal" if block.type in _INTERNAL else "unknown"
