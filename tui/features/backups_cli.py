"""`backup list` and `backup restore`."""

from pathlib import Path

import click

from engine.upkeep.jobs.archives import BackupArchive, archives, kept_in
from engine.upkeep.jobs.backup import amount
from engine.upkeep.jobs.restore import find_archive, restore
from engine.workspace.errors import UsageError
from engine.workspace.settings import load_settings
from engine.workspace.text import tr
from engine.workspace.workspace import NoVaultError
from tui import output
from tui.options import Options, json_option
from vault.errors import VaultError

group = click.Group("backup", help="List the vault's backups, and unpack one.")


@group.command("list")
@json_option
@click.pass_obj
def list_backups(options: Options, json: bool) -> None:
    """List this vault's backups, newest first."""
    found, _ = _archives(options)
    if json:
        output.as_json([{"path": each.path, "bytes": each.size} for each in found])
    elif found:
        output.columns((each.path, amount(each.size)) for each in found)
    else:
        output.aside(tr("This vault has no backup yet."))


@group.command("restore")
@click.argument("named", metavar="[ARCHIVE]", nargs=-1)
@click.argument("folder")
@click.pass_obj
def restore_backup(options: Options, named: tuple[str, ...], folder: str) -> None:
    """Unpack a backup, by default the newest, into a new or empty folder outside the vault."""
    if len(named) > 1 or not folder or (not named and folder.endswith(".tar.gz")):
        raise UsageError(
            tr("Name one folder to restore into, after the archive if you give one."),
            hint=tr("For example: lifeos-tui backup restore ~/restored"),
        )
    name = named[0] if named else None
    file = Path(name) if name and Path(name).is_file() else None
    try:
        found, root = _archives(options)
    except (NoVaultError, VaultError):
        if not file:
            raise
        found, root = [], None
    output.data(restore(file or find_archive(found, root or Path(), name), Path(folder), root))


def _archives(options: Options) -> tuple[list[BackupArchive], Path | None]:
    """And the vault's folder, if it is there. Losing the vault is what a backup is for."""
    try:
        workspace = options.workspace()
    except VaultError:
        settings = load_settings()
        lost = Path(options.vault or settings.vault or "").expanduser().resolve()
        if not (found := kept_in(settings.backups_of(lost))):
            raise
        return found, None
    return archives(workspace), workspace.tree.root
