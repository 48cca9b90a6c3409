"""`capture`, `inbox list` and `inbox process`."""

import sys

import click

from engine.upkeep.inbox import capture as capturing
from engine.upkeep.inbox import table
from engine.upkeep.inbox.items import items
from engine.upkeep.kinds import ProcessInbox
from engine.workspace.text import term
from tui import output
from tui.options import Options, json_option

UTF8_BYTES = 4  # at most, to a character

group = click.Group("inbox")


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.pass_obj
def capture(options: Options, words: tuple[str, ...]) -> None:
    """With - as the text, it is read from standard input."""
    workspace, text = options.workspace(), " ".join(words)
    if text == "-":
        data = sys.stdin.buffer.read(capturing.MAX_CAPTURE * UTF8_BYTES + 1)
        text = data.decode(errors="surrogateescape")
    output.data(capturing.capture(workspace, text, workspace.now()))
    if caveat := capturing.caveat(text):
        output.aside(caveat)


@group.command("list")
@json_option
@click.pass_obj
def list_items(options: Options, json: bool) -> None:
    """List what is in the inbox."""
    workspace = options.workspace()
    found = items(workspace, workspace.today())
    if json:
        output.as_json(
            [
                {"path": it.note.path, "title": it.title, "state": it.state, "detail": it.detail}
                | {"private": workspace.privacy.is_private(it.note)}
                for it in found
            ]
        )
    else:
        output.columns((term(it.state), it.note.path, it.detail or it.title) for it in found)


@group.command()
@click.option("--yes", is_flag=True, help="Accept the whole table.")
@json_option
@click.pass_obj
def process(options: Options, yes: bool, json: bool) -> None:
    """Propose what to do with each item. Nothing is changed until it is accepted."""
    # Imported here, so that a capture does not wait for them.
    from engine.cabinet.runner import Runner
    from tui.follow import follow

    runner = Runner(options.workspace())
    run = runner.start(ProcessInbox())
    try:
        follow(runner, run, json=json)
    except SystemExit:
        if yes and (shown := table.shown_by(runner.workspace, run)):
            told, failures = table.accept_all(runner.workspace, shown)
            output.aside("\n".join([*failures, told]))
            if failures:
                sys.exit(1)
        raise
