"""Unpacking a backup into a folder of its own. The vault is never written to."""

import gzip
import os
import shutil
import tarfile
import zlib
from collections.abc import Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from engine.upkeep.jobs.archives import BackupArchive
from engine.upkeep.jobs.backup import CHUNK_BYTES
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import counted, tr
from vault.tree import printable_path

_DAMAGE = (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError)
_CLASH = (FileExistsError, NotADirectoryError, IsADirectoryError)


def find_archive(found: Sequence[BackupArchive], root: Path, name: str | None = None) -> Path:
    """The one that `backup list` calls `name`, or else the newest. `root` is the vault's."""
    for archive in found:
        if name in (None, archive.path, PurePosixPath(archive.path).name):
            return root / archive.path
    if name is None:
        raise UserError(tr("This vault has no backup yet."), hint=tr("The backup job makes one."))
    raise UsageError(
        tr("There is no backup {name}.", name=name), hint=tr("`lifeos-tui backup list` names them.")
    )


def restore(archive: Path, folder: Path, vault: Path | None) -> str:
    """Nothing appears in `folder` until the whole archive has been read and found sound."""
    folder = Path(os.path.realpath(os.path.expanduser(folder)))  # noqa: PTH111
    _check_free(folder, vault)
    # On the folder's own disk, so that the last step is a rename.
    nearest = next(each for each in (folder, *folder.parents) if each.exists())
    with TemporaryDirectory(prefix=".lifeos-restore-", dir=nearest) as scratch:
        draft = Path(scratch, "vault")
        draft.mkdir(mode=0o700)
        files = _unpacked(archive, draft)
        if folder == nearest:
            # Filled rather than replaced: it may be a mount point, or a shell's working directory.
            for child in list(draft.iterdir()):
                child.rename(folder / child.name)
        else:
            folder.parent.mkdir(parents=True, exist_ok=True)
            draft.rename(folder)
    return tr(
        "Restored {files} from {archive} into {folder}.",
        files=counted(files, "file"),
        archive=archive.name,
        folder=folder,
    )


def _check_free(folder: Path, vault: Path | None) -> None:
    # By identity, since a disk that ignores case has many spellings of the vault's path.
    there = (each for each in (folder, *folder.parents) if each.exists())
    if vault and any(map(vault.samefile, there)):
        raise UsageError(
            tr("{folder} is inside the vault.", folder=folder),
            hint=tr("Restore into a new folder outside it, then copy back what you need."),
        )
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(
            tr("{folder} is there already, and is not an empty folder.", folder=folder),
            hint=tr("Name a new folder. Nothing is ever overwritten."),
        )


def _unpacked(archive: Path, draft: Path) -> int:
    try:
        with gzip.open(archive) as content:
            with tarfile.open(fileobj=content, mode="r:") as tar:
                files = _extract(tar, draft, archive)
            # tarfile takes a broken header for the end, and gzip checks its sum only at its own.
            rest = iter(lambda: content.read(CHUNK_BYTES), b"")
            if {any(chunk) for chunk in rest} != {False}:
                raise EOFError
    except _DAMAGE:
        raise UserError(
            tr("{archive} is damaged, cut short or not a backup.", archive=archive.name),
            hint=tr("Nothing was restored. Try an older backup."),
        ) from None
    return files


def _extract(tar: tarfile.TarFile, draft: Path, archive: Path) -> int:
    """Not `extractall`: its safe filter refuses the outward links that a vault may hold.

    Links are made last, when every folder exists, so nothing is ever written through one.
    """
    links, files, name = [], 0, ""
    try:
        for member in tar:
            target = _inside(draft, name := member.name)
            (target if member.isdir() else target.parent).mkdir(parents=True, exist_ok=True)
            if member.issym():
                links.append((member, target))
            elif not member.isdir():
                _write(tar, member, target, draft)
                files += 1
        for member, target in links:
            name = member.name
            target.symlink_to(member.linkname)
    except (ValueError, OverflowError, *_CLASH):
        raise UserError(
            tr(
                "{archive} holds {name}, which cannot be unpacked safely.",
                archive=archive.name,
                name=repr(printable_path(name)),
            ),
            hint=tr("Nothing was restored. Try an older backup."),
        ) from None
    return files + len(links)


def _inside(draft: Path, name: str) -> Path:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts:
        raise ValueError(name)
    return draft / path


def _write(tar: tarfile.TarFile, member: tarfile.TarInfo, target: Path, draft: Path) -> None:
    source = tar.extractfile(member) if member.isfile() else None
    if member.islnk() and (first := _inside(draft, member.linkname)).is_file():
        source = first.open("rb")  # a second name for a file that came earlier
    if not source:
        raise ValueError(member.name)
    with source, target.open("xb") as file:
        shutil.copyfileobj(source, file)
    target.chmod(member.mode & 0o777 | 0o400)
    os.utime(target, (member.mtime, member.mtime))
