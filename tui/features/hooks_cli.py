"""`hooks`: memory for coding agents."""

from contextlib import suppress
from pathlib import Path

import click

from engine.integrations.hooks import failures
from engine.integrations.hooks import install as installing
from engine.integrations.hooks.install import HookLocation
from engine.workspace.errors import EXPLAINED, UsageError, explain
from engine.workspace.text import tr
from tui import output
from tui.options import Options, json_option

folder_argument = click.argument(
    "folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path)
)
user_option = click.option("--user", is_flag=True, help="For every project, with no AGENTS.md.")
whole_vault_option = click.option(
    "--whole-vault", is_flag=True, help="Give every public note, and not only the project's."
)


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def hooks(context: click.Context, json: bool) -> None:
    """By itself, it says where the hooks are, and what has failed unseen."""
    if context.invoked_subcommand:
        return
    places = {
        it.settings: it.is_installed
        for it in (HookLocation.of_project(Path()), HookLocation.of_user())
    }
    if json:
        rows = [{"path": str(path), "installed": is_in} for path, is_in in places.items()]
        output.as_json({"settings": rows, "failures": failures.waiting()})
        return
    output.columns(
        (tr("installed") if is_in else tr("not installed"), path) for path, is_in in places.items()
    )
    for line in failures.waiting():
        output.data(line)


@hooks.command()
@folder_argument
@user_option
@whole_vault_option
@click.pass_obj
def install(options: Options, folder: Path | None, user: bool, whole_vault: bool) -> None:
    """Give Claude Code this vault's memory in a project, and tell other agents of it."""
    workspace = options.workspace()
    chosen = {"model": options.model, "theme": options.theme, "locality": options.locality}
    chosen["whole-vault"] = "yes" * whole_vault
    _report(installing.install(_place(folder, user), workspace, chosen))
    output.aside(installing.consequences(workspace, whole_vault=whole_vault))


@hooks.command()
@folder_argument
@user_option
@click.pass_obj
def remove(options: Options, folder: Path | None, user: bool) -> None:
    """Take the hooks and the AGENTS.md block out again."""
    workspace = None
    with suppress(*EXPLAINED):  # that the vault has gone is a good reason to remove them
        workspace = options.workspace()
    _report(installing.remove(_place(folder, user), workspace))


@hooks.command()
@click.argument("words", nargs=-1)
@whole_vault_option
@click.pass_obj
def context(options: Options, words: tuple[str, ...], whole_vault: bool) -> None:
    """Print what an agent is told as it begins, or with WORDS what it finds. Nothing private."""
    from engine.integrations.hooks.reach import ProjectScope
    from engine.integrations.hooks.session import opening
    from engine.integrations.mcp.tools import search
    from engine.workspace.searching import catch_up

    workspace = options.workspace()
    reach = ProjectScope.of(workspace, Path.cwd(), whole_vault=whole_vault)
    if words:
        output.data(search(workspace, " ".join(words), reach.globs(workspace)))
        return
    catch_up(workspace)
    output.data(opening(workspace, reach, lambda it: output.aside(" ".join(explain(it)))))


def _place(folder: Path | None, user: bool) -> HookLocation:
    if folder and user:
        raise UsageError(tr("--user takes no folder."), hint=tr("Give one or the other."))
    return HookLocation.of_user() if user else HookLocation.of_project(folder or Path())


def _report(changed: list[Path]) -> None:
    for path in changed:
        output.data(tr("Changed {path}", path=path))
    if not changed:
        output.data(tr("Nothing needed changing."))
