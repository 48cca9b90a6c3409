"""The command line. Exit 0 is success, 1 a failure or an incomplete result, 2 wrong usage."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from importlib import import_module
from inspect import cleandoc
from io import TextIOWrapper
from pathlib import Path

import click

from engine.workspace.errors import EXPLAINED, UsageError, explain
from engine.workspace.text import paragraphs, tr
from engine.workspace.workspace import is_address, vault_meant
from keybindings import BY_COMMAND
from keybindings.table import COMMAND_LINE_ONLY, EVERYDAY_COMMANDS
from tui import output
from tui.language import choose_language, translate_help
from tui.options import Options

COMMANDS = COMMAND_LINE_ONLY | {name: it.cli for name, it in BY_COMMAND.items() if it.cli}


class _Commands(click.Group):
    """Imports only the command that was asked for, so that none pays for another's start-up."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        found = vars(import_module(f"tui.features.{COMMANDS[cmd_name]}_cli")).values()
        command = next(it for it in found if isinstance(it, click.Command) and it.name == cmd_name)
        translate_help(command, ctx)
        if cmd_name not in COMMAND_LINE_ONLY:
            # Its docstring has only what the command line adds to the console's words.
            said = tr(BY_COMMAND[cmd_name].help)
            command = copy(command)
            command.short_help = said + ("." if said.isascii() else "。")
            command.help = paragraphs(command.short_help, cleandoc(command.help or ""))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, names in EVERYDAY_COMMANDS.items():
            with formatter.section(tr(heading)):
                formatter.write_dl(self.summaries(ctx, names, formatter.width))
        formatter.write_paragraph()
        rest = len(COMMANDS) - sum(map(len, EVERYDAY_COMMANDS.values()))
        formatter.write_text(tr("`lifeos-tui commands` lists these and {n} more.", n=rest))

    def summaries(
        self, ctx: click.Context, names: Sequence[str], width: int
    ) -> list[tuple[str, str]]:
        commands = ((name, self.get_command(ctx, name)) for name in names)
        room = width - 6 - max(map(len, names))
        return [(name, it.get_short_help_str(room)) for name, it in commands if it]

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        ctx.meta["words"] = list(args)  # as typed, for a vault on another machine
        return super().resolve_command(ctx, args)


@click.group(cls=_Commands, invoke_without_command=True)
@click.option(
    "--vault",
    envvar="LIFEOS_VAULT",
    metavar="PLACE",
    help="A folder, [user@]host:path or a saved name.",
)
@click.option("--model", envvar="LIFEOS_MODEL", metavar="PROVIDER:NAME", help="The model to ask.")
@click.option("--theme", metavar="ID", help="One of those that `themes` lists.")
@click.option("--locality", envvar="LIFEOS_LOCALITY", metavar="NAME", help="Such as work, or none.")
@click.option("--install", is_flag=True, help="Install this version on the vault's host.")
@click.version_option(package_name="lifeos-tui")
@click.pass_context
def lifeos(
    context: click.Context,
    vault: str | None,
    model: str | None,
    theme: str | None,
    locality: str | None,
    install: bool,
) -> None:
    """A console over your Markdown vault. With no command, it opens."""
    if vault == "":
        # An unset shell variable must not quietly become the default vault.
        raise UsageError(tr("--vault is empty."), hint=tr("Give it the vault's folder."))
    with suppress(*EXPLAINED):  # the command says what is wrong with the settings
        vault = vault_meant(vault)
    context.obj = Options(Path(vault) if vault else None, model, theme, locality)
    if vault and is_address(vault):
        from tui.remote.launcher import reach

        reach(context, vault, may_install=install)
    elif install:
        raise UsageError(
            tr("--install is for a vault on another machine."), hint=tr("Leave it out.")
        )
    if context.invoked_subcommand is None:
        from tui.features.launch_cli import console

        console(context.obj)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # cron and ssh may offer only ASCII
    # A lenient first reading, because --help and usage errors come before any option takes effect.
    early = lifeos.make_context("lifeos-tui", sys.argv[1:], resilient_parsing=True)
    choose_language(early.params.get("theme"))
    translate_help(lifeos, early)
    try:
        lifeos(prog_name="lifeos-tui")
    except EXPLAINED as error:
        output.aside("\n".join(explain(error)))
        sys.exit(2 if isinstance(error, UsageError) else 1)
