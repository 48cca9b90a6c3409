"""Where a vault's backups are, in what order, and which of them are kept."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from engine.workspace.workspace import Workspace
from vault.dates import find_day
from vault.layouts.base import ARCHIVES

LATEST_KEPT = 5


MONTHS_KEPT = 12


_TIME = "%Y-%m-%d-%H%M%S"


_NAME = re.compile(r"backup-(\d{4}-\d\d-\d\d-\d{6})Z(?:-(\d+))?\.tar\.gz")


_IN_VAULT = re.compile(r"backup-.*\.tar\.gz")


@dataclass(frozen=True, slots=True)
class BackupArchive:
    path: str  # in full, or from the vault's root for one that is in the vault
    size: int
    made: datetime


def archives(workspace: Workspace) -> list[BackupArchive]:
    """Newest first."""
    found = [*kept_in(workspace.backups), *_in_vault(workspace)]
    return sorted(found, key=lambda each: each.made, reverse=True)


def kept_in(folder: Path) -> list[BackupArchive]:
    """Newest first, by the time in each name, which is UTC: copying a folder resets its times."""
    found = []
    for file in folder.glob("backup-*"):
        with suppress(ValueError, FileNotFoundError):
            if name := _NAME.fullmatch(file.name):
                made = datetime.strptime(name[1], _TIME).replace(tzinfo=UTC)
                made += timedelta(microseconds=int(name[2] or 0))
                found.append(BackupArchive(str(file), file.stat().st_size, made))
    return sorted(found, key=lambda each: each.made, reverse=True)


def free_name(folder: Path, now: datetime) -> Path:
    stem, number = f"backup-{now.astimezone(UTC):{_TIME}}Z", 1
    file = folder / f"{stem}.tar.gz"
    while file.exists():
        file = folder / f"{stem}-{(number := number + 1)}.tar.gz"
    return file


def surplus(newest_first: list[BackupArchive]) -> list[BackupArchive]:
    """All but the latest few, the last of each of the latest months, and the last of each year."""
    months = {(it.made.year, it.made.month): it for it in reversed(newest_first)}
    years = {it.made.year: it for it in reversed(newest_first)}
    kept = {*newest_first[:LATEST_KEPT], *list(months.values())[-MONTHS_KEPT:], *years.values()}
    return [each for each in newest_first if each not in kept]


def _in_vault(workspace: Workspace) -> list[BackupArchive]:
    """Made by Life OS, or by an earlier release. Their names are in local time, and may be bare."""
    tree, found = workspace.tree, []
    paths = [it for it in tree.files(ARCHIVES) if _IN_VAULT.fullmatch(it.rpartition("/")[2])]
    paths.sort(key=lambda path: [*map(int, re.findall(r"\d+", path))])
    for place, path in enumerate(paths):
        day = find_day(path) or workspace.moment(tree.modified(path)).date()
        midnight = datetime.combine(day, datetime.min.time(), workspace.now().tzinfo)
        made = midnight + timedelta(microseconds=place)
        found.append(BackupArchive(path, (tree.root / path).stat().st_size, made))
    return found
