"""`anchors list`, `add`, `edit`, `remove`, `diff`, `accept`, `restore` and `check`."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar

import click
from msgspec.structs import asdict, replace

from engine.agents.providers.roles import check_cast
from engine.cabinet.kinds import CheckAnchors
from engine.cabinet.runner import Runner
from engine.rules import anchors, settling
from engine.rules.anchor import Anchor
from engine.rules.anchors import AnchorChange
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import series, tr
from engine.workspace.workspace import Workspace
from tui import output
from tui.follow import follow
from tui.options import Options, json_option

F = TypeVar("F", bound=Callable[..., Any])

id_argument = click.argument("id_", metavar="ID", type=int)
why_option = click.option("--why", default="", help="The reason, for the ledger.")
yes_option = click.option("--yes", is_flag=True, help="Agree to the change without being asked.")


def anchor_options(command: F) -> F:
    for option in (
        click.option("--probe", metavar="TEXT", help="A message that tempts a model to break it."),
        click.option(
            "--in", "place", metavar="LOCALITY", help="Where it holds; none is everywhere."
        ),
        click.option("--pattern", multiple=True, help="A regular expression to withhold."),
        click.option("--phrase", multiple=True, help="A phrase to withhold."),
    ):
        command = option(command)
    return command


@click.group("anchors", invoke_without_command=True)
@json_option
@click.pass_context
def group(context: click.Context, json: bool) -> None:
    if context.invoked_subcommand is None:
        context.invoke(list_anchors, json=json)


@group.command("list")
@json_option
@click.pass_obj
def list_anchors(options: Options, json: bool) -> None:
    """List the anchors of every locality."""
    workspace = options.workspace()
    listed, owed = anchors.trusted(workspace), {it.anchor for it in settling.owed(workspace)}
    if json:
        output.as_json([asdict(it) | {"kind": it.kind, "settling": it in owed} for it in listed])
    else:
        output.columns(
            (it.id, series([*it.facts, *([tr("settling")] if it in owed else [])]), it.text)
            for it in listed
        )


@group.command()
@click.argument("text")
@anchor_options
@why_option
@click.pass_obj
def add(options: Options, /, text: str, why: str, **parts: Any) -> None:
    """Add an anchor. A phrase or a pattern makes it a bright line."""
    workspace = options.workspace()
    change = anchors.putting(workspace, _with(workspace, Anchor(text=text), **parts))
    _make(workspace, change, why, agreed=True)  # it can only add caution


@group.command()
@id_argument
@click.argument("text", required=False)
@anchor_options
@click.option("--guidance", is_flag=True, help="Drop its phrases and patterns.")
@why_option
@yes_option
@click.pass_obj
def edit(
    options: Options,
    /,
    id_: int,
    text: str | None,
    guidance: bool,
    why: str,
    yes: bool,
    **parts: Any,
) -> None:
    """Make a new version of an anchor. What is not given stays as it is."""
    workspace = options.workspace()
    anchor = anchors.numbered(workspace, id_)
    anchor = replace(anchor, text=anchor.text if text is None else text)
    anchor = replace(anchor, phrases=(), patterns=()) if guidance else anchor
    _make(workspace, anchors.putting(workspace, _with(workspace, anchor, **parts)), why, agreed=yes)


@group.command()
@id_argument
@why_option
@yes_option
@click.pass_obj
def remove(options: Options, id_: int, why: str, yes: bool) -> None:
    """Remove an anchor. The ledger keeps its versions."""
    workspace = options.workspace()
    _make(workspace, anchors.removing(workspace, anchors.numbered(workspace, id_)), why, agreed=yes)


@group.command()
@click.pass_obj
def diff(options: Options) -> None:
    """Show how the anchors' file differs from what you last agreed."""
    change = anchors.accepting(options.workspace())
    output.data(change.diff or change.summary)


@group.command()
@why_option
@yes_option
@click.pass_obj
def accept(options: Options, why: str, yes: bool) -> None:
    """Agree to the anchors' file as it now is."""
    workspace = options.workspace()
    _make(workspace, anchors.accepting(workspace), why, agreed=yes)


@group.command()
@yes_option
@click.pass_obj
def restore(options: Options, yes: bool) -> None:
    """Put back the anchors that you last agreed."""
    workspace = options.workspace()
    _make(workspace, anchors.restoring(workspace), "", agreed=yes)


@group.command()
@json_option
@click.pass_obj
def check(options: Options, json: bool) -> None:
    """Tempt each model to break each anchor in force."""
    workspace = options.workspace()
    check_cast(workspace)
    if not settling.checks(workspace):
        raise UserError(tr("No anchor is in force here."), hint=tr("See `lifeos-tui anchors`."))
    runner = Runner(workspace)
    follow(runner, runner.start(CheckAnchors(all=True)), json=json)


def _with(
    workspace: Workspace,
    anchor: Anchor,
    *,
    phrase: tuple[str, ...],
    pattern: tuple[str, ...],
    place: str | None,
    probe: str | None,
) -> Anchor:
    return replace(
        anchor,
        phrases=phrase or anchor.phrases,
        patterns=pattern or anchor.patterns,
        locality=anchor.locality if place is None else workspace.settings.locality_named(place),
        probe=anchor.probe if probe is None else probe,
    )


def _make(workspace: Workspace, change: AnchorChange, why: str, *, agreed: bool) -> None:
    if change.diff:
        output.aside(change.diff)
        if not (agreed or sys.stdin.isatty()):
            raise UsageError(tr("Nothing was changed."), hint=tr("Pass --yes to agree to this."))
        if not agreed:
            click.confirm(tr("Change the anchors"), abort=True, err=True)
    output.data(anchors.make(workspace, change, why=why))
