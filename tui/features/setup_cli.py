"""`init` and `models`."""

import shlex
import sys

import click

from engine.agents.providers.local import machine
from engine.agents.providers.roles import cast_list, recast, save_cast
from engine.agents.providers.spending_caps import spent_on
from engine.runs.spending import dollars
from engine.status.setup import vaults
from engine.upkeep.sync.sharing import keep_private
from engine.workspace.errors import UserError
from engine.workspace.settings import AGENTS, load_settings, save_settings
from engine.workspace.text import tr
from engine.workspace.withheld import withheld
from engine.workspace.workspace import open_workspace
from tui import output
from tui.options import Options, json_option

models = click.Group("models", help="Choose the models.")


@click.command()
@click.argument("path")
@click.option("--name", default="", help="What to call you.")
@click.option("--about", default="", help="What your life looks like now.")
@click.option("--value", multiple=True, help="Something that matters to you.")
@click.option("--private", multiple=True, metavar="GLOB", help="Notes that no model may be shown.")
def init(
    path: str, name: str, about: str, value: tuple[str, ...], private: tuple[str, ...]
) -> None:
    """Create a vault. It becomes the default if there is none. Existing notes are never touched."""
    folder, settings = vaults.folder_named(path), load_settings()
    owner = vaults.Owner(name, about, value)
    if vaults.is_new(folder):
        vaults.create_vault(folder, owner)
        output.data(tr("Created a vault in {folder}.", folder=folder))
    elif owner != vaults.Owner():
        raise UserError(
            tr("{folder} already has notes.", folder=folder),
            hint=tr("Edit its USER.md and SOUL.md instead."),
        )
    elif not private:
        kept = tr("{folder} already has notes, and was not changed.", folder=folder)
        output.data(f"{kept} {vaults.describe(path)}")
    keep_private(workspace := open_workspace(folder), private)
    more = tr("To keep more from them, run this again with --private FOLDER.")
    output.aside(f"{withheld(workspace).words} {more}")
    if not settings.vault:
        save_settings(vault=str(folder))
        output.aside(tr("It is now the default vault."))


@models.command()
@click.argument("name", required=False)
@click.option("--yes", is_flag=True, help="Install Ollama, or fetch the suggested model, unasked.")
def local(name: str | None, yes: bool) -> None:
    """Use a model on this machine, with no key. It becomes the default.

    NAME is an Ollama name, or a Hugging Face owner/repository.
    """
    from engine.agents.providers.local.server import running, same_model
    from engine.status.setup.local import missing_ollama, set_up

    if command := missing_ollama():
        question = tr("Ollama is not installed. Run `{command}`?", command=shlex.join(command))
        _consent(question, yes=yes)
        output.aside(tr("Installing Ollama…"))
        machine.install(command)
    fit, server = machine.best_fit(), running()
    at_hand = server and (
        server.kind == "llama-server"
        or any(same_model(each, fit.model) for each in server.models())
    )
    if not (name or at_hand):
        size = f"{fit.download:g}"
        question = tr(
            "{model} suits this machine. Fetch its {size} GB?", model=fit.model, size=size
        )
        _consent(question, yes=yes)

    with output.progress(in_bytes=True) as progress:
        ready = set_up(name, progress)
    if ready.server.pid:
        output.aside(
            tr(
                "Started Ollama at {url}, as process {pid}.",
                url=ready.server.url,
                pid=ready.server.pid,
            )
        )
    if ready.warning:
        output.aside(ready.warning)
    output.data(tr("The default model is now {model}.", model=ready.spec))


@models.command("list")
@json_option
@click.pass_obj
def list_models(options: Options, json: bool) -> None:
    """Show each role's models, in the order they are tried, and today's spending."""
    workspace = options.workspace()
    if json:
        output.as_json([{"role": role, "models": workspace.models_for(role)} for role in AGENTS])
    else:
        output.columns(cast_list(workspace))
        output.aside(
            tr(
                "Spent today, where prices are known: {amount}.",
                amount=dollars(spent_on(workspace.today())),
            )
        )


@models.command()
@json_option
@click.pass_obj
def available(options: Options, json: bool) -> None:
    """List the models that your providers offer."""
    from engine.agents.providers.offered import all_offered

    settings = load_settings()
    names, faults = all_offered(settings, options.model or settings.model)
    if json:
        output.as_json(names)
    else:
        output.columns((name,) for name in names)
    for fault in faults:
        output.aside(f"{fault} {fault.hint}")
    sys.exit(0 if names and not faults else 1)


@models.command("check")
@click.argument("names", metavar="[MODEL]…", nargs=-1)
@json_option
@click.pass_obj
def check_models(options: Options, names: tuple[str, ...], json: bool) -> None:
    """Try whether a model streams, keeps a schema and calls a tool, and find its context."""
    import asyncio

    from engine.agents.providers.check import check
    from engine.agents.providers.endpoint import resolve

    settings = load_settings()
    endpoints = [resolve(it, settings) for it in names or [options.model or settings.model or ""]]
    found = [asyncio.run(check(each, settings)) for each in endpoints]
    if json:
        output.as_json(found)
    else:
        output.data("\n".join(line for each in found for line in each.lines))
    sys.exit(0 if all(each.works for each in found) else 1)


@models.command("set")
@click.argument("words", metavar="[ROLE] MODEL…", nargs=-1, required=True)
@click.pass_obj
def set_models(options: Options, words: tuple[str, ...]) -> None:
    """Save the default model, or a role's models in order. `ROLE default` clears a role's."""
    workspace = recast(options.workspace(), words)
    save_cast(workspace, default=not workspace.roles)
    output.columns(cast_list(workspace))


def _consent(question: str, *, yes: bool) -> None:
    if not (yes or (sys.stdin.isatty() and click.confirm(question, err=True))):
        raise UserError(
            tr("{question} Not without a yes.", question=question), hint=tr("Pass --yes to agree.")
        )
