"""SOUL as it stood at each close, and the small history that outlives those snapshots."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from itertools import count
from typing import NamedTuple

from vault import frontmatter
from vault.dates import find_day
from vault.document import Document
from vault.errors import ChangedError
from vault.fields import Fields, as_word
from vault.history import digest
from vault.layouts.base import ARCHIVES
from vault.markdown import table, unescaped
from vault.notes import Note, parse_note
from vault.own_folder import META
from vault.soul import EMERGING, Dimension
from vault.tree import Tree, is_note
from vault.writer import Writer

FOLDER = f"{ARCHIVES}/soul"
ARCHIVE = f"{FOLDER}/_archive"
HISTORY = f"{ARCHIVES}/soul-history.md"
ARCHIVE_DAYS = 30
DELETE_DAYS = 90

_OLDER_FOLDER = f"{META}/soul-snapshots"
_STAMP = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:[-T]?(\d{4}))?(?:-?(\d+))?")
_COLUMNS = ("date", "dimension", "confidence")


class ConfidencePoint(NamedTuple):
    day: date
    name: str
    confidence: float


@dataclass(frozen=True, slots=True, order=True)
class Snapshot:
    """Known by its file's name, so that listing them reads nothing."""

    day: date
    order: tuple[str, int]
    path: str

    @property
    def id(self) -> str:
        return self.path.rpartition("/")[2][:-3]

    def points(self, tree: Tree) -> list[ConfidencePoint]:
        note = tree.note(self.path) or Note(self.path)
        rows = note.fields.children("dimensions") or _rows(note.body, ("name", "confidence"))
        return list(_points(rows, self.day))


def snapshots(tree: Tree) -> list[Snapshot]:
    """Oldest first."""
    paths = (path for folder in (FOLDER, ARCHIVE, _OLDER_FOLDER) for path in tree.files(folder))
    stamps = ((path, _STAMP.search(path)) for path in paths if is_note(path))
    return sorted(
        Snapshot(day, (stamp[4] or "", int(stamp[5] or 0)), path)
        for path, stamp in stamps
        if stamp and (day := find_day("-".join(stamp.groups()[:3])))
    )


def history(tree: Tree) -> list[ConfidencePoint]:
    """Every confidence on record, oldest first."""
    kept = _compiled(tree.note(HISTORY) or Note(HISTORY))
    return [*kept, *(point for each in snapshots(tree) for point in each.points(tree))]


def take(
    tree: Tree, writer: Writer, held: Sequence[Dimension], at: datetime, session: str, private: bool
) -> str:
    """One for each session, however often it is asked for. Returns its path."""
    listed = [
        {
            "name": each.name,
            "confidence": each.confidence,
            "evidence_count": each.evidence_count,
            "challenges": each.challenges,
            "tier": each.tier,
        }
        for each in held
        if each.confidence >= EMERGING
    ]
    earlier = snapshots(tree)
    for number in count(1):
        name = f"{at:%Y-%m-%d-%H%M}" + (f"-{number}" if number > 1 else "")
        path = tree.own(f"{FOLDER}/{name}.md")
        fields = {
            "snapshot_id": name,
            "captured_at": at.isoformat(timespec="seconds"),
            "session_id": session,
            "previous_snapshot": earlier[-1].id if earlier else None,
            "private": private or None,
            "dimensions": listed,
        }
        # Created under the writer's lock, so that two closes in one minute get a name each.
        owner = writer.edit(
            path, lambda it: it.note.fields.text("session_id"), template=frontmatter.dump(fields)
        )
        if owner == session:
            break
    return path


def retire(tree: Tree, writer: Writer, today: date, private: bool) -> None:
    """Archive and delete by age. One whose figures cannot be read and kept is never deleted."""
    for each in snapshots(tree):
        age, target = (today - each.day).days, f"{ARCHIVE}/{each.id}.md"
        if age < ARCHIVE_DAYS or not each.path.startswith(tree.own(FOLDER)):
            continue
        with suppress(ChangedError, FileNotFoundError):  # another close got to it first
            if (data := tree.read(each.path)) is None or _has_prose(parse_note(each.path, data)):
                continue
            if age >= DELETE_DAYS and (points := each.points(tree)):
                note = tree.note(each.path) or Note(each.path)
                _remember(writer, points, private or note.fields.flag("private"))
            elif each.path == target:
                continue
            elif tree.read(target) != data:
                writer.restore(target, data, expected=None)
            writer.restore(each.path, None, expected=digest(data))


def _has_prose(note: Note) -> bool:
    """A snapshot is headings and a table. Anything else in one is somebody's own remark."""
    return any(line.strip()[:1] not in "#|" for line in note.body.split("\n"))


def _remember(writer: Writer, points: Sequence[ConfidencePoint], private: bool) -> None:
    def add(document: Document) -> None:
        known = _compiled(document.note)
        latest = {as_word(each.name): each.confidence for each in known}
        changed = [each for each in points if latest.get(as_word(each.name)) != each.confidence]
        document.insert(len(document), table(_COLUMNS, changed).split("\n")[2:])
        if private:
            document.set_field("private", "true")

    writer.edit(HISTORY, add, template=f"# SOUL\n\n{table(_COLUMNS, ())}\n")


def _compiled(note: Note) -> list[ConfidencePoint]:
    return list(_points(_rows(note.body, ("date", "name", "confidence")), None))


def _points(rows: Iterable[Fields], day: date | None) -> Iterator[ConfidencePoint]:
    for row in rows:
        name, confidence = row.text("name", "dimension"), row.number("confidence")
        if name and confidence is not None and (when := day or row.day("date")):
            yield ConfidencePoint(when, name, confidence)


def _rows(text: str, keys: Sequence[str]) -> list[Fields]:
    lines = (line.strip() for line in text.split("\n"))
    rows = (re.split(r"(?<!\\)\|", line)[1:] for line in lines if line.startswith("|"))
    return [Fields(dict(zip(keys, map(unescaped, cells), strict=False))) for cells in rows]
