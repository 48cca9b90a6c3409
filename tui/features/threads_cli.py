"""`threads`, `today` and `remind`."""

from datetime import date
from typing import get_args

import click

from engine.upkeep.inbox import today as daily
from engine.upkeep.reminders import asking
from engine.workspace import threads
from engine.workspace.text import counted, series, term, tr
from engine.workspace.threads import Thread, ThreadKind
from engine.workspace.workspace import Workspace
from tui import output
from tui.editor import editor_command, run_editor
from tui.features.notes_cli import refresh_index
from tui.options import Options, json_option

group = click.Group(
    "threads", help="List, add, resolve and reopen threads. N is a number from `threads list`."
)


number_argument = click.argument("number", metavar="N")


def _indexed(options: Options) -> Workspace:
    """However long that takes: a number must not come to mean another task."""
    refresh_index(workspace := options.workspace())
    return workspace


@group.command("list")
@click.option("--resolved", is_flag=True, help="List the resolved ones.")
@click.option("--all", "every", is_flag=True, help="Add the tasks that are not due within a week.")
@json_option
@click.pass_obj
def list_threads(options: Options, resolved: bool, every: bool, json: bool) -> None:
    """List the open threads, hypotheses and questions, and the tasks that are pressing."""
    workspace = _indexed(options)
    found = threads.read(workspace, everything=resolved or every)
    listed = found.resolved if resolved else found.near + found.later
    if json:
        output.as_json(threads_json(listed))
    else:
        output.columns(thread_rows(listed, workspace.today()))
        if found.later_count and not (resolved or every):
            output.aside(more_tasks(found.later_count))
    for problem in found.problems:
        output.aside(tr("{label}: {value}", label=problem.path, value=problem.reason))


@group.command()
@click.argument("text")
@click.option("--kind", type=click.Choice(get_args(ThreadKind)), default="thread")
@click.option("--due", metavar="WHEN", default="", help="A date, or words such as fri.")
@click.pass_obj
def add(options: Options, text: str, kind: ThreadKind, due: str) -> None:
    """Add a thread to the vault's own thread file, or else to WORKING.md."""
    output.data(threads.add(options.workspace(), text, kind, due))


@group.command()
@number_argument
@click.argument("when", nargs=-1, required=True)
@click.pass_obj
def due(options: Options, number: str, when: tuple[str, ...]) -> None:
    """Move a thread to another day. WHEN is a date, words such as next week, or none."""
    workspace = _indexed(options)
    output.data(threads.reschedule(workspace, threads.numbered(workspace, number), " ".join(when)))


@group.command()
@number_argument
@click.pass_obj
def resolve(options: Options, number: str) -> None:
    """Resolve an open thread."""
    workspace = _indexed(options)
    output.data(threads.toggle(workspace, threads.numbered(workspace, number)))


@group.command()
@number_argument
@click.pass_obj
def reopen(options: Options, number: str) -> None:
    """Reopen a thread, by its number in `threads list --resolved`."""
    workspace = _indexed(options)
    output.data(threads.toggle(workspace, threads.numbered(workspace, number, resolved=True)))


@group.command()
@number_argument
@click.pass_obj
def edit(options: Options, number: str) -> None:
    """Open a thread's note in $EDITOR."""
    workspace = _indexed(options)
    thread = threads.numbered(workspace, number)
    command = editor_command(workspace.tree.locate(thread.path), thread.lines.start + 1)
    if failure := run_editor(command):
        raise failure


@click.command(context_settings={"ignore_unknown_options": True})  # a task begins with a dash
@click.argument("text", nargs=-1)
@click.pass_obj
def today(options: Options, text: tuple[str, ...]) -> None:
    """With no text, it prints the note, and makes none."""
    workspace = options.workspace()
    if text:
        output.data(daily.add(workspace, " ".join(text)))
    elif note := workspace.tree.note(path := daily.path_of(workspace)):
        output.data(note.text.rstrip("\n"))
        output.aside(f"{path}: {note.problem}" if note.problem else path)
    else:
        output.aside(tr("There is no {path} yet.", path=path))


@click.command()
@click.argument("words", metavar="WHEN to WHAT", nargs=-1, required=True)
@click.pass_obj
def remind(options: Options, words: tuple[str, ...]) -> None:
    """Such as: on Friday at 9 to ring the bank."""
    output.data(asking.remind(options.workspace(), " ".join(words)))


def more_tasks(count: int) -> str:
    return tr("{tasks}: `lifeos-tui threads list --all`", tasks=counted(count, "other task"))


def threads_json(listed: list[Thread]) -> list[dict[str, object]]:
    names = ("title", "status", "path", "kind", "opened", "due", "scheduled", "start")
    return [
        {"number": number, "line": thread.lines.start + 1}
        | {name: getattr(thread, name) for name in names}
        | {"priority": thread.priority or None, "recurrence": thread.recurrence or None}
        | {"reminder": thread.reminder and f"{thread.reminder:%Y-%m-%dT%H:%M}"}
        for number, thread in enumerate(listed, start=1)
    ]


def thread_rows(listed: list[Thread], today: date) -> list[tuple[object, ...]]:
    return [
        (number, " ".join(threads.timing(thread, today)), f"{thread.title} ({_where(thread)})")
        for number, thread in enumerate(listed, start=1)
    ]


def _where(thread: Thread) -> str:
    state = "" if thread.is_checkbox and thread.status == "todo" else term(thread.state)
    return series(filter(None, (state, thread.path * thread.is_checkbox)))
