"""`handoff` and `summarise`, and the watchdog after `ask`."""

import sys
from typing import NoReturn

import click

from engine.agents.providers.roles import check_cast
from engine.cabinet.chat import conversations
from engine.cabinet.runner import Runner
from engine.runs.state import Run
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.text import tr
from tui import output
from tui.commands import Options, json_option
from tui.commands.follow import follow, watch


@click.command()
@click.argument("name", metavar="[ID]", default="last")
@json_option
@click.pass_obj
def handoff(options: Options, name: str, json: bool) -> None:
    """Write a conversation's handoff, from which it then goes on."""
    runner = Runner(options.workspace())
    id_ = conversations.find(runner.store, name)
    request = conversations.context_of(runner.store, id_).handoff()
    check_cast(runner.workspace)
    _follow_to_path(runner, runner.start(request, id_), json)


@click.command()
@json_option
@click.pass_obj
def summarise(options: Options, json: bool) -> None:
    """Bring the daily log up to date with the last week's conversations."""
    runner = Runner(options.workspace())
    if request := conversations.summary_due(runner.workspace, runner.store):
        check_cast(runner.workspace)
        follow(runner, runner.start(request), json=json)
    output.aside(tr("Nothing for the daily log"))


def _follow_to_path(runner: Runner, run: Run, json: bool) -> NoReturn:
    completed = watch(runner, run, json=json)
    if completed and not json:
        output.data("\n".join(step.path for step in run.steps.values() if step.path))
    sys.exit(0 if completed else 1)


def follow_turn(runner: Runner, run: Run, *, json: bool) -> NoReturn:
    """A handoff that the turn makes due is left to the worker, and cannot change the exit code."""
    completed = watch(runner, run, json=json)
    try:
        if started := conversations.watch(runner, run.start.conversation):
            output.aside(
                tr("The context is full, so run {id} is writing a handoff.", id=started.id)
            )
    except EXPLAINED as error:
        output.aside(" ".join(explain(error)))
    sys.exit(0 if completed else 1)
