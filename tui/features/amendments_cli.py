"""`amendments list`, `show` and `rollback`."""

import sys

import click

from engine.rules import amendments
from engine.status.views.beliefs import can_roll_back, of_amendment
from engine.workspace.text import term
from tui import output
from tui.options import Options, json_option

group = click.Group("amendments", help="List and roll back changes to the identity files.")

id_argument = click.argument("id_", metavar="ID")


@group.command("list")
@json_option
@click.pass_obj
def list_amendments(options: Options, json: bool) -> None:
    """List every amendment, the latest first."""
    workspace = options.workspace()
    found, problems = amendments.read(workspace)
    if json:
        output.as_json(
            [
                {"id": it.id, "path": it.path, "state": it.state, "text": it.text}
                | {"source": it.source, "evidence": it.evidence, "history": it.moves}
                | {"can_roll_back": can_roll_back(workspace, it)}
                for it in found
            ]
        )
    else:
        output.columns((each.id, term(each.state), each.path, each.text) for each in found)
    for problem in problems:
        output.aside(problem.reason)
    sys.exit(1 if problems else 0)


@group.command()
@id_argument
@click.pass_obj
def show(options: Options, id_: str) -> None:
    """Print its history and its diff."""
    workspace = options.workspace()
    messages = of_amendment(workspace, amendments.find(workspace, id_))
    output.data("\n\n".join(map(output.spoken, messages)))


@group.command()
@id_argument
@click.pass_obj
def rollback(options: Options, id_: str) -> None:
    """Put its file back, if that has not changed since."""
    output.data(amendments.roll_back(options.workspace(), id_))
