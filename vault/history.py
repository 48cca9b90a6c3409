"""The record of every change made to a vault, with the bytes needed to take it back."""

import hashlib
import time
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Literal

import msgspec

from vault.atomic import write_private
from vault.errors import VaultError
from vault.wording import tr

FORMAT = 1

Hand = Literal["", "sync", "unasked"]  # empty, for a change that the user set going


class Change(msgspec.Struct, frozen=True, kw_only=True):
    """One file before and after, as digests. None means that there was no file."""

    format: int = FORMAT
    at: float = msgspec.field(default_factory=time.time)
    run: str
    label: str
    path: str
    before: str | None
    after: str | None
    folders: tuple[str, ...] = ()  # those made for it, deepest first
    undoes: str | None = None  # an entry's id
    by: Hand = ""

    @property
    def is_from_sync(self) -> bool:
        """A record with no hand in it has only its label to tell."""
        return self.by == "sync" or self.label in ("Sync", tr("Sync"))


class _Versioned(msgspec.Struct):
    format: int


@dataclass
class HistoryEntry:
    """Everything that one run changed."""

    id: str
    changes: list[Change] = field(default_factory=list)
    undone_by: list["HistoryEntry"] = field(default_factory=list, compare=False)

    @property
    def label(self) -> str:
        return "; ".join(dict.fromkeys(change.label for change in self.changes))

    @property
    def is_undo(self) -> bool:
        return self.changes[0].undoes is not None

    @property
    def undone(self) -> bool:
        """An undo that was killed halfway, or was itself undone, does not count."""
        reverted = {path for undo in self.undone_by if not undo.undone for path in undo.files}
        return reverted >= self.files.keys()

    @property
    def files(self) -> dict[str, list[Change]]:
        by_path: dict[str, list[Change]] = {}
        for change in self.changes:
            by_path.setdefault(change.path, []).append(change)
        return by_path


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class History:
    """A folder with one file per change, and a copy of each version under its digest."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._latest: Path | None = None

    def keep(self, data: bytes | None) -> str | None:
        if data is None:
            return None
        name = digest(data)
        if self.copy(name) != data:
            write_private(self.folder / "copies" / name, data)
        return name

    def copy(self, name: str | None) -> bytes | None:
        """The version with this digest, if it was kept and is still whole."""
        file = self.folder / "copies" / str(name)
        data = file.read_bytes() if file.exists() else None
        return data if data is not None and digest(data) == name else None

    def record(self, change: Change) -> Path:
        # Numbered, not timed: a clock that is set back must not reorder the history.
        # Listed only once, or a sync that brings thousands of files would take minutes.
        known = [self._latest] if self._latest and self._latest.exists() else self._records()
        numbers = count(max((int(file.stem) for file in known), default=0) + 1)
        files = (self.folder / "changes" / f"{number}.json" for number in numbers)
        file = self._latest = next(each for each in files if not each.exists())
        write_private(file, msgspec.json.encode(change))
        return file

    def entries(self) -> list[HistoryEntry]:
        """Newest first."""
        entries: dict[str, HistoryEntry] = {}
        by_run: dict[str, HistoryEntry] = {}
        for file in sorted(self._records(), key=lambda file: int(file.stem)):
            change = _decoded(file)
            entry = by_run.get(change.run)
            # A run that is resumed after an undo starts afresh.
            if not entry or entry.undone_by:
                entry = by_run[change.run] = entries[file.stem] = HistoryEntry(file.stem)
                if change.undoes in entries:
                    entries[change.undoes].undone_by.append(entry)
            entry.changes.append(change)
        return list(reversed(entries.values()))

    def latest(self) -> Change | None:
        file = max(self._records(), key=lambda file: int(file.stem), default=None)
        return _decoded(file) if file else None

    def wrote_all_of(self, path: str, version: str | None) -> bool:
        """Whether that version was made here from nothing, with no edit by anybody in between."""
        ours: set[str | None] = {None}
        for file in sorted(self._records(), key=lambda file: int(file.stem)):
            change = _decoded(file)
            if change.path == path and change.before in ours and not change.is_from_sync:
                ours.add(change.after)
        return version in ours

    def _records(self) -> list[Path]:
        return [file for file in self.folder.glob("changes/*.json") if file.stem.isdecimal()]


def _decoded(file: Path) -> Change:
    data = file.read_bytes()
    try:
        if (found := msgspec.json.decode(data, type=_Versioned).format) > FORMAT:
            raise VaultError(
                tr(
                    "{what} is in format {found}, and this version reads up to format {known}.",
                    what=file,
                    found=found,
                    known=FORMAT,
                ),
                hint=tr("Upgrade lifeos-tui."),
            )
        return msgspec.json.decode(data, type=Change)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise VaultError(
            tr("The history record {file} is damaged.", file=file),
            hint=tr("Delete that file. Only the change that it recorded can no longer be undone."),
        ) from None
