"""`schedule`: upkeep and sync while the console is closed."""

import signal
import sys
from typing import get_args

import click
import msgspec

from engine.upkeep.scheduling import Kind, alerts, installing
from engine.upkeep.scheduling.status import standing, told
from engine.workspace.text import tr
from tui import output
from tui.features.secret_cli import read_secret
from tui.options import Options, json_option

TIME_LIMIT = 2 * 3600  # seconds

group = click.Group("schedule")


@group.command()
@click.option("--with", "kind", type=click.Choice(get_args(Kind)), help="The scheduler to use.")
@click.pass_obj
def install(options: Options, kind: Kind | None) -> None:
    """Have the system run this vault's schedule."""
    said, *warnings = installing.install(options.workspace(), kind, options.model)
    output.data(said)
    for warning in warnings:
        output.aside(warning)


@group.command()
@click.pass_obj
def remove(options: Options) -> None:
    """Take this vault's schedule out of the system."""
    output.data(installing.remove(options.workspace()))


@group.command("status")
@json_option
@click.pass_obj
def show(options: Options, json: bool) -> None:
    """Say how the schedule stands. Exit 1 if it is in trouble."""
    workspace = options.workspace()
    found = standing(workspace, ask_scheduler=True)
    if json:
        times = {"last_run": found.last_run, "last_success": found.last_success}
        moments = {name: at and workspace.moment(at) for name, at in times.items()}
        output.as_json(msgspec.structs.asdict(found) | moments | {"alerts": alerts.are_on()})
    else:
        for line in (*told(workspace, found), *(each.words for each in found.troubles)):
            output.data(line)
    sys.exit(1 if found.troubles else 0)


@group.command()
@click.option("--by-scheduler", is_flag=True, hidden=True)
@json_option
@click.pass_obj
def run(options: Options, by_scheduler: bool, json: bool) -> None:
    """Do now what the schedule does: due jobs, then sync."""
    from engine.worker.unattended import run_once

    if by_scheduler:
        signal.alarm(TIME_LIMIT)  # it ends the process, as one that hung would block all the rest
    record = run_once(options.workspace(), by_scheduler=by_scheduler)
    notices = record.notices if record else (tr("A scheduled run is still going."),)
    troubles = record.troubles if record else ()
    if json:
        output.as_json({"ran": bool(record), "notices": notices, "troubles": troubles})
    else:
        for line in notices or (() if troubles else [tr("Nothing is due.")]):
            output.data(line)
        for trouble in troubles:
            output.aside(trouble.words)
    sys.exit(0 if record and not troubles else 1)


@group.command("alerts")
@click.argument("switch", type=click.Choice(["on", "off"]))
@click.pass_obj
def switch_alerts(options: Options, switch: str) -> None:
    """Be told when scheduled runs fail. `on` reads an apprise address from standard input."""
    if switch == "off":
        output.data(alerts.turn_off())
    else:
        output.data(alerts.turn_on(options.workspace(), read_secret(tr("Apprise address"))))
