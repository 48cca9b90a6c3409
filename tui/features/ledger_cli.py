"""`ledger list`, `show`, `health` and `verify`; and `wrong`, `name` and `localities`."""

import sys
from typing import get_args

import click
from msgspec.structs import asdict

from engine.cabinet.oversight import corrections, history
from engine.cabinet.oversight.history import ExplainedEntry
from engine.rules import ledger, settling
from engine.rules.ledger import Kind
from engine.runs.store import RunStore
from engine.status.views.rules import of_audit, of_entry, of_locality
from engine.workspace.errors import UsageError
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from tui import output
from tui.options import Options, json_option


@click.group("ledger", invoke_without_command=True)
@json_option
@click.pass_context
def group(context: click.Context, json: bool) -> None:
    if context.invoked_subcommand is None:
        context.invoke(list_entries, json=json)


@group.command("list")
@click.argument("words", nargs=-1)
@click.option("--kind", multiple=True, type=click.Choice(get_args(Kind)), help="Only this kind.")
@json_option
@click.pass_obj
def list_entries(
    options: Options, json: bool, words: tuple[str, ...] = (), kind: tuple[Kind, ...] = ()
) -> None:
    """List the changes that mention all the words, newest first."""
    workspace = options.workspace()
    story = history.story(workspace, " ".join(words or ()), kind or history.CHANGES)
    if json:
        output.as_json([_json(workspace, told) for told in story])
        return
    when = (f"{workspace.moment(it.entry.time):%Y-%m-%d %H:%M}" for it in story)
    output.columns(
        (it.entry.id, day, it.kind, it.line) for it, day in zip(story, when, strict=True)
    )
    output.aside(history.health(workspace).told)


@group.command()
@click.argument("id_", metavar="ID", type=int)
@json_option
@click.pass_obj
def show(options: Options, id_: int, json: bool) -> None:
    """Print an entry with its reason and its diff."""
    workspace = options.workspace()
    story = history.story(workspace, kinds=get_args(Kind))
    if not (told := next((it for it in story if it.entry.id == id_), None)):
        raise UsageError(tr("There is no entry {id}.", id=id_), hint=tr("See `lifeos-tui ledger`."))
    if json:
        output.as_json(_json(workspace, told) | {"diff": told.diff})
    else:
        output.data("\n".join(map(output.spoken, of_entry(workspace, told))))


@group.command()
@json_option
@click.pass_obj
def health(options: Options, json: bool) -> None:
    """Show the repeat-correction rate and the time to repair."""
    found = history.health(options.workspace())
    if json:
        output.as_json(found)
    else:
        output.data(found.told)


@group.command()
@json_option
@click.pass_obj
def verify(options: Options, json: bool) -> None:
    """Check that no entry was altered, removed or moved."""
    audit = ledger.verify(options.workspace())
    if json:
        output.as_json(audit)
    else:
        output.data("\n".join(map(output.spoken, of_audit(audit))))
    sys.exit(1 if audit.faults else 0)


@click.command()
@click.argument("reason")
@click.option("--run", "run_id", metavar="ID", help="The run that answered, if not the latest.")
@click.pass_obj
def wrong(options: Options, reason: str, run_id: str | None) -> None:
    workspace = options.workspace()
    store = RunStore(workspace.state)
    run = corrections.answered([store.run(store.find(run_id))] if run_id else store.recent())
    output.data(corrections.mark_wrong(workspace, run, reason))


@click.command()
@click.argument("new", metavar="[NAME]", required=False)
@json_option
@click.pass_obj
def name(options: Options, new: str | None, json: bool) -> None:
    """With no name, it shows the name. `none` retires it."""
    workspace = options.workspace()
    said = settling.give_name(workspace, "" if new == "none" else new) if new else None
    if json:
        output.as_json(settling.read(workspace))
    else:
        output.data(said or settling.told_name(workspace))


@click.command()
@json_option
@click.pass_obj
def localities(options: Options, json: bool) -> None:
    """List the localities, and the notes that belong to each."""
    workspace = options.workspace()
    known = workspace.settings.all_localities.items()
    if json:
        output.as_json(
            [
                {"name": name, "current": name == workspace.locality} | asdict(it)
                for name, it in known
            ]
        )
    else:
        output.columns((name, " ".join(it.notes), it.tone) for name, it in known)
        output.aside(of_locality(workspace))


def _json(workspace: Workspace, told: ExplainedEntry) -> dict[str, object]:
    time = workspace.moment(told.entry.time).isoformat(timespec="seconds")
    return asdict(told.entry) | {"time": time, "reason": told.reason}
