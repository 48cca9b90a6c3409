"""`approvals list`, `show`, `accept`, `decline` and `defer`."""

import sys

import click

from engine.rules.approvals.queue import Approvals
from engine.status.views.details import of_proposal
from tui import output
from tui.options import Options, json_option

group = click.Group("approvals")

ids_argument = click.argument("ids", metavar="ID…", nargs=-1, required=True)


@group.command("list")
@json_option
@click.pass_obj
def list_waiting(options: Options, json: bool) -> None:
    """List what waits for you, oldest first."""
    waiting, problems = Approvals(options.workspace()).read()
    if json:
        output.as_json(
            [
                {"id": it.id, "title": it.title, "source": it.source, "why": it.why}
                | {"paths": [edit.path for edit in it.edits]}
                for it in waiting
            ]
        )
    else:
        output.columns((each.id, each.source, each.title) for each in waiting)
    for problem in problems:
        output.aside(problem.reason)
    sys.exit(1 if problems else 0)


@group.command()
@ids_argument
@click.pass_obj
def show(options: Options, ids: tuple[str, ...]) -> None:
    """Print what a proposal would change."""
    queue = Approvals(options.workspace())
    for proposal in list(map(queue.find, ids)):
        output.data("\n\n".join(map(output.spoken, of_proposal(queue.workspace, proposal))))


@group.command()
@ids_argument
@click.pass_obj
def accept(options: Options, ids: tuple[str, ...]) -> None:
    """Make the change. It can be undone."""
    queue = Approvals(options.workspace())
    for proposal in list(map(queue.find, dict.fromkeys(ids))):
        output.data(queue.accept(proposal))


@group.command()
@ids_argument
@click.pass_obj
def override(options: Options, ids: tuple[str, ...]) -> None:
    """Let a held text go as it is, unsanitized."""
    queue = Approvals(options.workspace())
    for proposal in list(map(queue.find, dict.fromkeys(ids))):
        output.data(queue.override(proposal))


@group.command()
@ids_argument
@click.pass_obj
def decline(options: Options, ids: tuple[str, ...]) -> None:
    """Drop a proposal. It is not made again."""
    queue = Approvals(options.workspace())
    for proposal in list(map(queue.find, dict.fromkeys(ids))):
        output.data(queue.decline(proposal))


@group.command()
@ids_argument
@click.pass_obj
def defer(options: Options, ids: tuple[str, ...]) -> None:
    """Put a draft in the inbox, to edit there."""
    queue = Approvals(options.workspace())
    for proposal in list(map(queue.find, dict.fromkeys(ids))):
        output.data(queue.defer(proposal))
