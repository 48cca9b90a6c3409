"""The inbox's files: what waits in it, what becomes of an item, and the manifest that counts."""

from datetime import date, timedelta
from pathlib import PurePosixPath
from typing import Any, Literal, get_args

import msgspec

from vault.document import Document
from vault.errors import ChangedError
from vault.history import digest
from vault.layouts import Layout
from vault.layouts.base import INBOX, TO_PROCESS
from vault.notes import Note
from vault.tree import Tree
from vault.wording import tr
from vault.writer import Writer

ARCHIVE = f"{INBOX}/archive"
MANIFEST = f"{INBOX}/manifest.json"
DEFER_DAYS = 14

Outcome = Literal["accepted", "updated", "merged", "archived", "rejected", "deferred"]


class _Manifest(msgspec.Struct):
    seen: list[str] = []
    counts_by_run: dict[str, dict[str, int]] = {}


def waiting(layout: Layout) -> list[Note]:
    notes = layout.tree.notes(*{layout.inbox(), layout.tree.own(TO_PROCESS)})
    kept = (
        note
        for note in notes
        if note.stem.lower() not in ("readme", "inbox") and not _is_archived(note)
    )
    return sorted(kept, key=lambda note: (note.stem, note.path))


def seen(tree: Tree) -> set[str]:
    """File names. A malformed manifest has seen nothing."""
    return set((_parsed(tree.read(MANIFEST)) or {}).get("seen", ()))


def settle(writer: Writer, path: str, expected: str, outcome: Outcome, today: date) -> str:
    """Returns where the item now is."""

    def defer(document: Document) -> None:
        if digest(bytes(document)) != expected:
            raise ChangedError(path)
        document.set_field("defer_until", str(today + timedelta(DEFER_DAYS)))

    if outcome != "deferred":
        return writer.move(path, f"{ARCHIVE}/{PurePosixPath(path).name}", expected=expected)
    writer.edit(path, defer)
    return path


def described(tree: Tree, path: str, outcome: Outcome, today: date) -> str:
    if outcome == "deferred":
        return f"+defer_until: {today + timedelta(DEFER_DAYS)}"
    return tr("{path} moves to {folder}", path=path, folder=f"{tree.own(ARCHIVE)}/")


def count(writer: Writer, tree: Tree, path: str, outcome: Outcome, run: str) -> None:
    """Keys that other tools keep in the manifest stay. A malformed one is set aside."""
    data = tree.read(MANIFEST)
    expected = None if data is None else digest(data)
    if (manifest := _parsed(data)) is None and expected:
        stamp = run[:19].replace(":", "").replace("-", "")
        writer.move(MANIFEST, f"{MANIFEST}.broken-{stamp}", expected=expected)
        expected = None
    manifest = manifest or {}
    manifest["seen"] = list(dict.fromkeys([*manifest.get("seen", ()), PurePosixPath(path).name]))
    manifest["last_run"] = run
    runs = manifest.setdefault("counts_by_run", {})
    counts = runs.setdefault(run, dict.fromkeys(get_args(Outcome), 0))
    counts[outcome] = counts.get(outcome, 0) + 1
    text = msgspec.json.format(msgspec.json.encode(manifest))
    writer.restore(MANIFEST, text + b"\n", expected=expected)


def _parsed(data: bytes | None) -> dict[str, Any] | None:
    try:
        manifest = msgspec.json.decode((data or b"").decode("utf-8-sig"), type=dict[str, Any])
        msgspec.convert(manifest, _Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        return None
    return manifest


def _is_archived(note: Note) -> bool:
    return any(part.lower().strip("_") == "archive" for part in note.path.split("/")[:-1])
