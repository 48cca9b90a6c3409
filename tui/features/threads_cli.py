"""`threads list`, `add`, `resolve`, `reopen` and `edit`."""

from datetime import date
from typing import get_args

import click

from engine.workspace import threads
from engine.workspace.text import term
from engine.workspace.threads import Thread, ThreadKind
from tui import output
from tui.editor import editor_command, run_editor
from tui.options import Options, json_option

group = click.Group(
    "threads", help="List, add, resolve and reopen threads. N is a number from `threads list`."
)

number_argument = click.argument("number", metavar="N")


@group.command("list")
@click.option("--resolved", is_flag=True, help="List the resolved ones.")
@json_option
@click.pass_obj
def list_threads(options: Options, resolved: bool, json: bool) -> None:
    """List the open threads, hypotheses and questions."""
    workspace = options.workspace()
    listed = threads.listed(workspace, resolved=resolved)
    if json:
        output.as_json(list(map(thread_json, listed)))
    else:
        output.columns(thread_rows(listed, workspace.today()))


@group.command()
@click.argument("text")
@click.option("--kind", type=click.Choice(get_args(ThreadKind)), default="thread")
@click.pass_obj
def add(options: Options, text: str, kind: ThreadKind) -> None:
    """Add a thread to the vault's own thread file, or else to WORKING.md."""
    output.data(threads.add(options.workspace(), text, kind))


@group.command()
@number_argument
@click.pass_obj
def resolve(options: Options, number: str) -> None:
    """Resolve an open thread."""
    workspace = options.workspace()
    output.data(threads.toggle(workspace, threads.numbered(workspace, number)))


@group.command()
@number_argument
@click.pass_obj
def reopen(options: Options, number: str) -> None:
    """Reopen a thread, by its number in `threads list --resolved`."""
    workspace = options.workspace()
    output.data(threads.toggle(workspace, threads.numbered(workspace, number, resolved=True)))


@group.command()
@number_argument
@click.pass_obj
def edit(options: Options, number: str) -> None:
    """Open a thread's note in $EDITOR."""
    workspace = options.workspace()
    thread = threads.numbered(workspace, number)
    command = editor_command(workspace.tree.locate(thread.path), thread.lines.start + 1)
    if failure := run_editor(command):
        raise failure


def thread_json(thread: Thread) -> dict[str, object]:
    names = ("title", "status", "path", "kind", "opened", "due")
    return {name: getattr(thread, name) for name in names}


def thread_rows(listed: list[Thread], today: date) -> list[tuple[object, ...]]:
    return [
        (number, " ".join(threads.timing(thread, today)), f"{thread.title} ({term(thread.state)})")
        for number, thread in enumerate(listed, start=1)
    ]
