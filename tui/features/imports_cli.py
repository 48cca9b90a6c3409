"""`import`."""

import sys
from pathlib import Path

import click

from engine.memory.imports.importer import importing
from engine.memory.imports.preview import Choices, day_typed
from engine.workspace.errors import UserError
from engine.workspace.text import tr
from tui import output
from tui.options import Options, json_option


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--since", default="", metavar="DATE", help="The first day to take.")
@click.option("--until", default="", metavar="DATE", help="The last day to take.")
@click.option("--all", "whole", is_flag=True, help="Take all of a large export, not just a year.")
@click.option(
    "--exclude", multiple=True, metavar="WORDS", help="Leave out conversations that mention this."
)
@click.option("--private", is_flag=True, help="Never send them to a model.")
@click.option("--dry-run", is_flag=True, help="Only show what would be imported.")
@click.option("--yes", is_flag=True, help="Import without asking.")
@json_option
@click.pass_obj
def import_history(
    options: Options,
    file: Path,
    since: str,
    until: str,
    whole: bool,
    exclude: tuple[str, ...],
    private: bool,
    dry_run: bool,
    yes: bool,
    json: bool,
) -> None:
    first, last = day_typed(since), day_typed(until)
    choices = Choices(since=first, until=last, exclude=exclude, private=private)
    with importing(options.workspace(), file) as job:
        with output.progress(in_bytes=True) as progress:
            job.read(progress)
        if not (first or last or whole) and (first := job.suggested_since):
            choices = Choices(since=first, exclude=exclude, private=private)
            output.aside(
                tr("This export is large, so it is taken from {day}. --all takes all.", day=first)
            )
        preview = job.preview(choices)
        for line in preview.facts():
            (output.aside if json else output.data)(line)
        for line in preview.warnings():
            output.aside(line)
        if preview.new and not dry_run:
            if not (yes or (sys.stdin.isatty() and click.confirm(tr("Import them?"), err=True))):
                raise UserError(tr("Nothing was imported."), hint=tr("Add --yes to import them."))
            with output.progress() as progress:
                preview = job.write(choices, progress)
    if json:
        output.as_json(preview)
    elif preview.written:
        output.data(preview.outcome())
    sys.exit(1 if preview.truncated else 0)
