"""`map`, and its subcommands that set lines, roles and flows."""

from collections.abc import Callable
from typing import TypeVar

import click

from engine.memory.strategy import edits
from engine.memory.strategy.flows import URGENCY
from engine.memory.strategy.health import ROLES
from engine.memory.strategy.overview import NO_MAP, Overview, arrow, as_data, overview, standing
from engine.workspace.text import term, tr
from tui import output
from tui.options import Options, json_option

F = TypeVar("F", bound=Callable[..., None])


@click.group("map", invoke_without_command=True)
@json_option
@click.pass_context
def group(context: click.Context, json: bool) -> None:
    if context.invoked_subcommand:
        return
    workspace = context.obj.workspace()
    view = overview(workspace, workspace.today())
    if json:
        output.as_json(as_data(view))
    elif view:
        _print(view)
    if not (view and view.chart.strands):
        output.aside(tr(NO_MAP))
        output.aside(tr("Add one with `lifeos-tui map add-line NAME --purpose TEXT`."))


def _line_options(command: F) -> F:
    options = (
        click.option("--area", help="The area of life that it serves."),
        click.option("--window", "time_window", metavar="DATE", help="Its last day."),
        click.option("--driving-force", help="What really moves you, if that differs."),
        click.option("--purpose", help="What it is for."),
    )
    for option in options:
        command = option(command)
    return command


@group.command("add-line")
@click.argument("name")
@_line_options
@click.pass_obj
def add_line(options: Options, /, **fields: str | None) -> None:
    """Add a line. It needs a purpose."""
    output.data(edits.new_line(options.workspace(), _given(fields)))


@group.command("edit-line")
@click.argument("line")
@click.option("--name", help="A new name. Its id stays the same.")
@_line_options
@click.pass_obj
def edit_line(options: Options, /, line: str, **fields: str | None) -> None:
    """Change a line. An empty value removes that field."""
    output.data(edits.edit_line(options.workspace(), line, _given(fields)))


@group.command()
@click.argument("project")
@click.argument("line")
@click.argument("role", type=click.Choice(list(ROLES), case_sensitive=False))
@click.option("--yes", is_flag=True, help="Make the line's present critical path an enabler.")
@click.pass_obj
def place(options: Options, project: str, line: str, role: str, yes: bool) -> None:
    """Put a project in a line, with a role."""
    output.data(edits.place(options.workspace(), project, line, role, demote=yes))


@group.command()
@click.argument("project")
@click.pass_obj
def unplace(options: Options, project: str) -> None:
    """Take a project out of its line."""
    output.data(edits.unplace(options.workspace(), project))


@group.command("add-flow")
@click.argument("source")
@click.argument("target")
@click.argument("kind", type=click.Choice(list(URGENCY), case_sensitive=False))
@click.option("--description", default="", help="What flows, in a few words.")
@click.pass_obj
def add_flow(options: Options, source: str, target: str, kind: str, description: str) -> None:
    """Say that one project feeds another."""
    output.data(edits.add_flow(options.workspace(), source, target, kind, description))


@group.command("remove-flow")
@click.argument("source")
@click.argument("target")
@click.argument("kind", type=click.Choice(list(URGENCY), case_sensitive=False), required=False)
@click.pass_obj
def remove_flow(options: Options, source: str, target: str, kind: str | None) -> None:
    """Remove a flow. With no type, every flow from SOURCE to TARGET goes."""
    output.data(edits.remove_flow(options.workspace(), source, target, kind))


def _given(fields: dict[str, str | None]) -> dict[str, str]:
    return {key: value for key, value in fields.items() if value is not None}


def _print(view: Overview) -> None:
    chart = view.chart
    _block(tr("Today"), [[view.action.words]] if view.action else [])
    for strand in chart.strands:
        rows = [
            [it.project.name, term(it.role), term(it.archetype), it.why] for it in strand.members
        ]
        _block(f"{strand.line.name} ({standing(strand)})", rows or [[strand.line.purpose]])
    _block(tr("Flows"), [[arrow(flow), flow.description] for flow in chart.flows])
    _block(tr("Blind spots"), [["!!" if spot.alert else "-", spot.text] for spot in view.spots])
    for problem in chart.problems:
        output.aside(f"{problem.path}: {problem.reason}")
    if view.caveat:
        output.aside(view.caveat)


def _block(heading: str, rows: list[list[str]]) -> None:
    if rows:
        output.data(heading)
        output.columns(rows, indent="  ")
