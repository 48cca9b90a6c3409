"""Keeping a secret. As an argument, it would show in the process list and the shell's history."""

import sys

import click

from engine.agents.providers.endpoint import save_provider_key
from engine.workspace.errors import UsageError
from engine.workspace.settings import keys_file
from engine.workspace.text import tr
from tui import output

MAX_CHARS = 10_000


@click.command()
@click.argument("name")
@click.option("--remove", is_flag=True, help="Forget it.")
def secret(name: str, remove: bool) -> None:
    """Keep a password, token or private address, typed unseen or read from standard input."""
    save_provider_key(name, None if remove else read_secret(name))
    output.aside(tr("Saved in {path}.", path=keys_file()))


def read_secret(name: str) -> str:
    if sys.stdin.isatty():
        value = str(click.prompt(name, hide_input=True, err=True)).strip()
    elif not (value := sys.stdin.read(MAX_CHARS + 1).removeprefix("\ufeff").strip()):
        raise UsageError(
            tr("{label}: {value}", label=name, value=tr("Standard input is empty.")),
            hint=tr("Pipe it in, or run this in a terminal."),
        )
    if not (0 < len(value) <= MAX_CHARS and value.isprintable()):
        raise UsageError(
            tr("A secret is one line of up to {n:,} characters.", n=MAX_CHARS),
            hint=tr("Copy it again, without quotes or line breaks."),
        )
    return value
