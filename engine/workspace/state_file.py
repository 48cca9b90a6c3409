"""Records kept as JSON. Each names its format, so that a later one is refused and not misread."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

import msgspec
from msgspec import Raw, Struct

from engine.workspace.errors import UserError, check_format
from engine.workspace.folders import made_private
from engine.workspace.text import tr
from vault.atomic import write_private
from vault.locks import locked
from vault.notes import Problem

DAMAGE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)

LOCK_WAIT = 40  # seconds; longer than a write to the vault may wait for its own lock

T = TypeVar("T")


class _Versioned(Struct):
    format: int = 0


def check(data: bytes | str, known: int, where: object) -> None:
    """Before the rest is read, or a later format would be mistaken for damage."""
    found: object = msgspec.json.decode(data, type=_Versioned | list[Raw])
    # A bare list has no room for a number, so a later format of one would be an object.
    check_format(found.format if isinstance(found, _Versioned) else 0, known, where)


def decoded(data: bytes | str, shape: type[T], known: int, where: object) -> T:
    """Raises one of DAMAGE, for a caller that has its own answer to that."""
    check(data, known, where)
    return msgspec.json.decode(data, type=shape)


@dataclass(frozen=True)
class StateFile(Generic[T]):
    """A JSON record in a folder of ours. `{}` in the name stands for a key, if there are many."""

    name: str
    shape: type[T]
    version: int = 1
    if_damaged: Literal["stop", "reset"] = "stop"
    hint: str = ""  # for damage that takes more than deleting the file

    def path(self, folder: Path, key: str = "") -> Path:
        return folder / self.name.format(key)

    def keys(self, folder: Path) -> list[str]:
        before, _, after = self.name.rpartition("/")[2].partition("{}")
        names = (file.name for file in folder.glob(self.name.format("*")))
        return sorted(name.removeprefix(before).removesuffix(after) for name in names)

    def find(self, folder: Path, key: str = "") -> T | None:
        file = self.path(folder, key)
        try:
            return decoded(file.read_bytes(), self.shape, self.version, file)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except DAMAGE:
            if self.if_damaged == "reset":
                return None
            hint = tr(self.hint) if self.hint else tr("Delete that file.")
            raise UserError(tr("The record {path} is damaged.", path=file), hint=hint) from None

    def read(self, folder: Path, key: str = "") -> T:
        """With no file, the shape's defaults."""
        return self.find(folder, key) or self.shape()

    def read_all(self, folder: Path) -> list[T]:
        return [record for key in self.keys(folder) if (record := self.find(folder, key))]

    def read_sound(self, folder: Path) -> tuple[list[T], list[Problem]]:
        """Every record that can be read, and what is wrong with the others."""
        records, problems = [], []
        for key in self.keys(folder):
            try:
                records.append(self.find(folder, key))
            except UserError as error:
                problems.append(Problem(self.path(folder, key).name, f"{error} {error.hint}"))
        return [record for record in records if record], problems

    def write(self, folder: Path, record: T, key: str = "") -> None:
        file = self.path(folder, key)
        made_private(file.parent)
        write_private(file, msgspec.json.encode(record))

    def locked(self, folder: Path) -> AbstractContextManager[None]:
        """For reading and then writing. Records with keys share one lock."""
        file = self.path(folder)
        name = "lock" if "{}" in self.name else f"{file.stem}.lock"
        return locked(made_private(file.parent) / name, LOCK_WAIT)
