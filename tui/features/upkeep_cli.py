"""`jobs` and `backup`, with their verbs."""

from pathlib import Path

import click

from engine.cabinet.runner import Runner
from engine.status import monitors
from engine.upkeep.jobs.archives import BackupArchive, archives, kept_in
from engine.upkeep.jobs.backup import amount
from engine.upkeep.jobs.own import new_job
from engine.upkeep.jobs.restore import find_archive, restore
from engine.upkeep.jobs.schedule import RESERVED, faulty_jobs, jobs_named, jobs_of
from engine.upkeep.kinds import Upkeep
from engine.upkeep.sync.report import before_jobs
from engine.workspace.errors import UsageError
from engine.workspace.settings import load_settings
from engine.workspace.text import series, tr
from engine.workspace.workspace import NoVaultError
from tui import output
from tui.features.status_cli import job_json
from tui.follow import follow
from tui.options import Options, json_option
from vault.errors import VaultError

group = click.Group("jobs", help="List and run the upkeep jobs.")


@group.command("list")
@json_option
@click.pass_obj
def list_jobs(options: Options, json: bool) -> None:
    """List this vault's jobs."""
    workspace = options.workspace()
    jobs = monitors.status(workspace)[0].jobs
    if json:
        output.as_json(list(map(job_json, jobs)))
    else:
        output.columns((each.job.name, each.words, tr(each.job.about)) for each in jobs)
    for problem in faulty_jobs(workspace):
        output.aside(tr("{label}: {value}", label=problem.path, value=problem.reason))


@group.command()
@click.argument("name")
@click.pass_obj
def new(options: Options, name: str) -> None:
    """Write a job of your own, a prompt with a cadence, and print its path."""
    workspace = options.workspace()
    output.data(new_job(workspace, name, RESERVED | {job.name for job in jobs_of(workspace)}))


@group.command()
@click.argument("names", nargs=-1)
@click.option("--overdue", is_flag=True, help="Each job that is late, has failed or never ran.")
@click.option("--all", "every", is_flag=True, help="Every job.")
@json_option
@click.pass_obj
def run(options: Options, names: tuple[str, ...], overdue: bool, every: bool, json: bool) -> None:
    """Run jobs in parallel."""
    if not (names or overdue or every):
        raise UsageError(tr("No job was named."), hint=tr("Give job names, --overdue or --all."))
    workspace = options.workspace()
    jobs = jobs_named(workspace, names)
    if overdue:
        for line in before_jobs(workspace):
            output.aside(line.words)
        due = monitors.status(workspace)[0].due
        jobs += [status.job for status in due if status.ticked]
        if not every and (left := [each.job.name for each in due if each.job not in jobs]):
            said = tr(
                "Left out until you run them by name, as they call a model: {jobs}",
                jobs=series(left),
            )
            output.aside(said)
    if every:
        jobs += jobs_of(workspace)
    if not jobs:
        output.aside(tr("Nothing is due."))
    runner = Runner(workspace)
    follow(runner, runner.start(Upkeep(tuple(dict.fromkeys(job.name for job in jobs)))), json=json)


backups_group = click.Group("backup", help="List the vault's backups, and unpack one.")


@backups_group.command("list")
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


@backups_group.command("restore")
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
