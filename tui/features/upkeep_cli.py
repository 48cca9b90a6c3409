"""`jobs`, and `jobs run`."""

import click

from engine.cabinet.runner import Runner
from engine.status import monitors
from engine.upkeep.jobs.own import new_job
from engine.upkeep.jobs.schedule import RESERVED, faulty_jobs, jobs_named, jobs_of
from engine.upkeep.kinds import Upkeep
from engine.upkeep.sync.report import before_jobs
from engine.workspace.errors import UsageError
from engine.workspace.text import series, tr
from tui import output
from tui.features.status_cli import job_json
from tui.follow import follow
from tui.options import Options, json_option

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
