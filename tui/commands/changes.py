"""`history` and `undo`."""

import click

from engine.status import changes
from engine.status.changes import Entry, MovedOnError
from engine.workspace.text import tr
from tui import output
from tui.commands import Options, json_option

# A change's number, or the id of the run that made it.
id_argument = click.argument("name", metavar="[ID]", required=False)


@click.command()
@id_argument
@json_option
@click.pass_obj
def history(options: Options, name: str | None, json: bool) -> None:
    """List what lifeos-tui has changed, newest first. With an id, show that change's diff."""
    workspace = options.workspace()
    entries = [changes.find(workspace, name)] if name else workspace.history.entries()
    if json:
        output.as_json([_as_json(entry, changes.when(workspace, entry)) for entry in entries])
    elif name:
        output.data("\n\n".join(map(output.spoken, changes.diffs(workspace, entries[0]))))
    else:
        output.columns((each.id, changes.when(workspace, each), _label(each)) for each in entries)


@click.command()
@id_argument
@click.pass_obj
def undo(options: Options, name: str | None) -> None:
    """Take back your last action, or the change named. It refuses if a file has moved on."""
    workspace = options.workspace()
    try:
        output.data(changes.undo(workspace, changes.find(workspace, name)))
    except MovedOnError as error:
        output.aside(error.diff)
        raise


def _label(entry: Entry) -> str:
    return tr("{change} (undone)", change=entry.label) if entry.undone else entry.label


def _as_json(entry: Entry, when: str) -> dict[str, object]:
    return {
        "id": entry.id,
        "run": entry.changes[0].run,
        "time": when,
        "label": entry.label,
        "paths": list(entry.files),
        "undone": entry.undone,
    }
