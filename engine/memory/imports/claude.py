"""Claude keeps a conversation as a list of messages, each made of blocks."""

from msgspec import Struct, convert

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


class _Block(Struct):
    type: str = "text"
    text: str | None = None


class _File(Struct):
    file_name: str | None = None


class _Message(Struct):
    uuid: str | None = None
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


def read(raw: object) -> ImportedConversation:
    record = convert(raw, _Record)
    identity = record.uuid or record.created_at
    turns = tuple(
        ImportedTurn(
            key_of("Claude", identity, it.uuid or n, text), who, text, timestamp(it.created_at)
        )
        for n, it in enumerate(record.chat_messages)
        if (who := speaker_of(it.sender)) and (text := _said(it))
    )
    return ImportedConversation("Claude", record.name or "", began(record.created_at, turns), turns)


def _said(message: _Message) -> str:
    # Where there are blocks, `text` repeats them with the thinking and the tools mixed in.
    blocks = message.content or [_Block(text=message.text)]
    names = (it.file_name for it in (*(message.attachments or ()), *(message.files or ())))
    return paragraphs(
        *(block.text for block in blocks if block.type in ("text", "voice_note")),
        *(f"[file: {name}]" for name in dict.fromkeys(names) if name),
    )
