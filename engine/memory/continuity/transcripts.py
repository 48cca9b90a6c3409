"""Claude Code's transcripts: a JSON record a line.

Only what was said is ever passed on. Tool results show which notes the agent has read.
"""

import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from engine.workspace.errors import UserError
from engine.workspace.text import tr

# What Claude Code itself says in the user's place.
_NOT_TYPED = re.compile(
    r"(?s)<((?:local-command|command|bash|task)-[a-z-]+|system-reminder|ide_[a-z_]+)>.*?(?:</\1>|\Z)"
    r"|\[Request interrupted by user[^\]\n]*\]"
)
_PRINTED = re.compile(r"(?s)<bash-stdout>(.*?)(?:</bash-stdout>|\Z)")
_COMMAND = re.compile(r"(?s)<command-(?:name|args)>(.*?)</command-")


class _Block(Struct):
    type: str = ""
    text: str = ""
    input: dict[str, Any] = {}
    content: Any = None  # of a tool's result


class _Message(Struct):
    content: str | list[_Block] = ""


class _Record(Struct, rename="camel"):
    type: str
    message: _Message | None = None
    attachment: Any = None  # there are dozens of kinds, each with its own fields
    cwd: str = ""
    is_meta: bool | None = None
    is_sidechain: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None

    @property
    def blocks(self) -> list[_Block]:
        is_aside = self.is_meta or self.is_sidechain or self.is_compact_summary
        if not self.message or is_aside or self.is_api_error_message:
            return []
        content = self.message.content
        return [_Block("text", content)] if isinstance(content, str) else content


@dataclass
class CodingExchange:
    """A prompt, and what the agent said and opened until the next one."""

    said: str
    answers: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)


def exchanges(file: Path, start: int, end: int) -> list[CodingExchange]:
    """In the lines that end between these bytes. They may begin in the middle of an answer."""
    found = [CodingExchange("")]
    for record in _records(file, start, end):
        text = "\n".join(it.text for it in record.blocks if it.type == "text").strip()
        if record.message:
            found[-1].outputs += _outputs(record.message.content)
        if record.type == "user" and (said := _typed(text)):
            found.append(CodingExchange(said))
        elif record.type == "assistant":
            found[-1].answers += filter(None, [text])
            paths = (it.input.get("file_path") for it in record.blocks if it.type == "tool_use")
            found[-1].files += (path for path in paths if isinstance(path, str))
            commands = (str(it.input.get("command", "")) for it in record.blocks)
            named = (path for command in commands for path in _named(command))
            found[-1].files += (os.path.join(record.cwd, path) for path in named)  # noqa: PTH118
    # A bare `/exit` or `/model` is answered by nobody.
    return [
        it
        for it in found
        if it.answers or it.files or any(it.outputs) or it.said[:1] not in ("", "/")
    ]


def _outputs(content: str | list[_Block]) -> Iterator[str]:
    """A subagent's too, and those of the user's own `!` commands."""
    for block in [_Block("text", content)] if isinstance(content, str) else content:
        yield from _PRINTED.findall(block.text)
        parts = block.content if isinstance(block.content, list) else [{"text": block.content}]
        yield from (str(it.get("text") or "") for it in parts if isinstance(it, dict))


def _named(command: str) -> Iterator[str]:
    """The words of a shell command, any of which may be a file."""
    with suppress(ValueError):  # an open quotation mark
        words = shlex.shlex(command, posix=True, punctuation_chars=True)
        words.whitespace_split = True
        yield from (os.path.expanduser(word) for word in words if "\0" not in word)  # noqa: PTH111


def _typed(text: str) -> str:
    return " ".join([*_COMMAND.findall(text), _NOT_TYPED.sub("", text)]).strip()


def _unqueued(record: _Record) -> _Record:
    """What is typed while the agent works is stored as an attachment, and never as a message."""
    match record.attachment:
        case {"type": "queued_command", "prompt": prompt, **more} if _is_the_users(more):
            message = msgspec.convert({"content": prompt}, _Message)
            return msgspec.structs.replace(record, type="user", message=message)
    return record


def _is_the_users(queued: dict[object, object]) -> bool:
    """Background tasks and other agents speak through the same queue."""
    origin = queued.get("origin")
    is_human = not isinstance(origin, dict) or origin.get("kind") == "human"
    return is_human and queued.get("commandMode") in (None, "prompt") and not queued.get("isMeta")


def _records(file: Path, start: int, end: int) -> Iterator[_Record]:
    decoder, position, understood, strange = msgspec.json.Decoder(_Record), 0, 0, 0
    with file.open("rb") as lines:
        for line in lines:
            position += len(line)
            if position > end:  # one that was half written belongs to the next stretch
                break
            if position <= start or not line.strip():
                continue
            try:
                yield _unqueued(decoder.decode(line.decode("utf-8-sig", errors="replace")))
                understood += 1
            except (msgspec.DecodeError, RecursionError):
                strange += line.endswith(b"\n")
    if strange > understood:
        raise UserError(
            tr("{path} is not a transcript that this version can read.", path=file),
            hint=tr("Upgrade lifeos-tui."),
        )
