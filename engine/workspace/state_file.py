"""Records kept as JSON. Each names its format, so that a later one is refused and not misread."""

from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from engine.workspace.errors import UserError, check_format
from engine.workspace.folders import made_private
from engine.workspace.text import tr
from vault.atomic import write_private

DAMAGE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

T = TypeVar("T")


class _Versioned(Struct):
    format: int = 0


def check(data: bytes | str, known: int, where: object) -> None:
    """Before the rest is read, or a later format would be mistaken for damage."""
    check_format(msgspec.json.decode(data, type=_Versioned).format, known, where)


def decoded(data: bytes | str, shape: type[T], known: int, where: object) -> T:
    """Raises one of DAMAGE, for a caller that has its own answer to that."""
    check(data, known, where)
    return msgspec.json.decode(data, type=shape)


def load(file: Path, shape: type[T], known: int, hint: str = "") -> T:
    """`hint` is for a damaged file that takes more than deleting."""
    try:
        return decoded(file.read_bytes(), shape, known, file)
    except DAMAGE:
        raise UserError(
            tr("The record {path} is damaged.", path=file), hint=hint or tr("Delete that file.")
        ) from None


def save(file: Path, record: Struct) -> None:
    made_private(file.parent)
    write_private(file, msgspec.json.encode(record))
