"""backup: a local archive of the vault, read back before it counts."""

import gzip
import os
import tarfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from engine.upkeep.jobs.archives import free_name, kept_in, surplus
from engine.upkeep.jobs.job import JobContext, JobReport, in_thread
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.text import counted, paragraphs, series, tr
from engine.workspace.workspace import Workspace
from vault.atomic import draft_for, flush, publish, sweep_drafts
from vault.errors import VaultError
from vault.layouts.base import ARCHIVES
from vault.tree import Tree

CHUNK_BYTES = 1 << 20


@in_thread
def make_backup(ctx: JobContext) -> JobReport:
    # Everything visible, not a list of known folders: a note in a folder of the user's own making
    # is no easier to replace.
    workspace, tree = ctx.workspace, ctx.workspace.tree
    paths = [
        path
        for path, _ in tree.walk()
        if not (path.startswith(f"{ARCHIVES}/backup-") and path.endswith(".tar.gz"))
    ]
    folders, shelf = [*_bare_folders(tree)], _folder(workspace)
    sweep_drafts(shelf)
    with draft_for(shelf / "backup", 0o600) as (draft, file):
        packed = _pack(ctx, folders + paths, file)
        flush(file)
        _verify(file, packed)
        publish(draft, archive := free_name(shelf, ctx.now))
    for each in (old := [it for it in surplus(kept_in(shelf)) if it.path != str(archive)]):
        Path(each.path).unlink(missing_ok=True)

    files = counted(len(set(packed) - set(folders)), "file")
    summary = tr("Archived {files} ({size})", files=files, size=amount(archive.stat().st_size))
    if linked := [path for path in paths if (tree.root / path).is_dir()]:
        summary = tr(
            "{said}. Left out, as linked folders: {paths}", said=summary, paths=series(linked)
        )
    return ctx.report(
        summary,
        paragraphs(
            tr(
                "`{path}` was read back and is whole. Hidden files and folders are not in it, "
                "and links are stored as links.",
                path=archive,
            ),
            tr("Older ones thinned out: {n}.", n=len(old)) if old else "",
            tr("To unpack it, use /restore or `lifeos-tui backup restore FOLDER`."),
        ),
    )


def _folder(workspace: Workspace) -> Path:
    chosen = workspace.settings.backups
    if workspace.backups.resolve().is_relative_to(workspace.tree.root):
        raise UserError(
            tr(
                "Backups would go to {folder}, which is inside the vault.", folder=workspace.backups
            ),
            hint=tr("Set `backups` in config.toml to a folder outside it."),
        )
    # Or a disk that is not plugged in would be stood in for by a folder on this one.
    if chosen and not Path(chosen).expanduser().is_dir():
        raise UserError(
            tr("The folder for backups, {folder}, is not there.", folder=chosen),
            hint=tr("Mount it or create it, or change `backups` in config.toml."),
        )
    return made_private(workspace.backups)


def amount(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:,.1f} kB"


def _bare_folders(tree: Tree, parent: str = "") -> Iterator[str]:
    """No file's path implies these, and a vault's layout can hang on an empty `projects/`."""
    for folder in tree.folders(parent):
        if not (tree.root / folder).is_symlink():
            yield from _bare_folders(tree, folder)
            if not tree.files(folder):
                yield folder


def _pack(ctx: JobContext, paths: Sequence[str], file: BinaryIO) -> list[str]:
    packed = []
    with tarfile.open(fileobj=file, mode="w:gz", compresslevel=6) as archive:
        for done, path in enumerate(paths):
            ctx.progress(done, len(paths))
            source = ctx.workspace.tree.root / path
            try:
                if source.is_symlink() or source.is_dir():
                    archive.add(source, path, recursive=False)
                elif source.is_file():
                    # Sized from the open file: another job may replace it by name meanwhile.
                    with source.open("rb") as content:
                        archive.addfile(archive.gettarinfo(arcname=path, fileobj=content), content)
                else:
                    continue
            except (FileNotFoundError, PermissionError) as error:
                if not os.path.lexists(source):
                    continue  # deleted since the walk
                raise VaultError(
                    tr(
                        "No backup was made, because {path} cannot be read: {reason}.",
                        path=path,
                        reason=error.strerror,
                    ),
                    hint=tr("Make it readable, or move it out of the vault."),
                ) from None
            packed.append(path)
    return packed


def _verify(file: BinaryIO, expected: Sequence[str]) -> None:
    file.seek(0)
    with gzip.open(file) as content:
        with tarfile.open(fileobj=content, mode="r|") as archive:
            names = [member.name for member in archive]
        while content.read(CHUNK_BYTES):
            pass  # gzip checks its checksum only at the very end
    if names != list(expected):
        raise VaultError(tr("The backup did not read back as written."), hint=tr("Check the disk."))
