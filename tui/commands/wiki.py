"""`wiki migrate`."""

import click

from engine.memory.pages.wiki import migrations
from engine.workspace.text import tr
from tui import output
from tui.commands import Options, json_option

group = click.Group("wiki", help="Bring the wiki's entries up to date.")


@group.command()
@click.argument("name", type=click.Choice(list(migrations.MIGRATIONS)))
@click.option("--yes", is_flag=True, help="Make the changes.")
@json_option
@click.pass_obj
def migrate(options: Options, name: str, yes: bool, json: bool) -> None:
    """Show what a migration would change. Nothing is changed without --yes."""
    workspace = options.workspace()
    plan = migrations.plan(workspace, name)
    changes = [{"path": edit.path, "diff": edit.diff(workspace)} for edit in plan.edits]
    if not json:
        for change in changes:
            output.data("{path}\n{diff}\n".format_map(change))
        for each in plan.left:
            output.aside(tr("{label}: {value}", label=each.path, value=each.reason))
    output.aside(plan.summary)
    if plan.edits:
        output.aside(
            plan.apply(workspace) if yes else tr("Nothing was changed. Add --yes to go ahead.")
        )
    if json:
        output.as_json({"changes": changes, "left": plan.left, "applied": yes and bool(changes)})
