"""`conversations list`, `show` and `file`."""

import click

from engine.cabinet.chat import conversations
from engine.runs.store import RunStore
from engine.runs.transcript import transcript
from engine.workspace.text import tr
from tui import output
from tui.options import Options, json_option

group = click.Group("conversations", help="ID is an id, the end of one, or `last`.")

id_argument = click.argument("name", metavar="[ID]", default="last")


@group.command("list")
@json_option
@click.pass_obj
def list_conversations(options: Options, json: bool) -> None:
    """List the conversations, the latest first."""
    listed = conversations.listed(RunStore(options.workspace().state))
    if json:
        output.as_json([{"id": it.id, "title": it.title, "messages": it.messages} for it in listed])
    else:
        output.columns((each.id, each.messages, each.title) for each in listed)


@group.command()
@id_argument
@click.pass_obj
def show(options: Options, name: str) -> None:
    """Print a conversation."""
    workspace = options.workspace()
    store = RunStore(workspace.state)
    for run in reversed(conversations.runs_of(store, conversations.find(store, name))):
        output.data("\n".join(map(output.spoken, transcript(run, workspace.theme))) + "\n")


@group.command()
@id_argument
@click.option("--title", default="", help="By default, the question.")
@click.pass_obj
def file(options: Options, name: str, title: str) -> None:
    """Save a conversation's latest answer as a note."""
    workspace = options.workspace()
    store = RunStore(workspace.state)
    runs = conversations.runs_of(store, conversations.find(store, name))
    output.data(tr("Saved as {path}", path=conversations.file_answer(workspace, runs, title)))
