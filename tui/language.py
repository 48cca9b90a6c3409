"""The command line in the theme's language: our own help texts, and click's words around them."""

from contextlib import suppress
from inspect import cleandoc

import click
from click import core, decorators, exceptions, formatting, parser, types

from engine.workspace.errors import EXPLAINED
from engine.workspace.settings import load_settings
from engine.workspace.text import tr
from engine.workspace.theming import theme_named, use


def choose_language(theme: str | None) -> None:
    """A fault is left to the command that needs the theme, so that `themes` can still list them."""
    with suppress(*EXPLAINED):
        use(theme_named(load_settings().theme))
    if theme:
        with suppress(*EXPLAINED):
            use(theme_named(theme))
    # click translates through gettext, which takes only compiled catalogues, chosen by the locale.
    for module in (core, decorators, exceptions, formatting, parser, types):
        vars(module).update(_=tr, ngettext=lambda one, many, n: tr(one if n == 1 else many))
    vars(formatting).update(wrap_text=_wrapped)


def translate_help(command: click.Command, context: click.Context) -> None:
    english = cleandoc(command.help or "")
    if (shown := tr(english)) != english:
        # click would shorten it to whole words, and so a sentence without spaces to nothing.
        command.help, command.short_help = shown, shown.partition("\n")[0]
    for parameter in command.get_params(context):
        if isinstance(parameter, click.Option) and parameter.help:
            parameter.help = tr(parameter.help)
    if isinstance(command, click.Group):
        for each in command.commands.values():
            translate_help(each, context)


def _wrapped(
    text: str,
    width: int = 78,
    initial_indent: str = "",
    subsequent_indent: str = "",
    preserve_paragraphs: bool = False,
) -> str:
    """click's own `wrap_text` counts characters, not cells."""
    if text.isascii():
        return click.wrap_text(text, width, initial_indent, subsequent_indent, preserve_paragraphs)
    from screens.widgets.cells import folded

    room = width - len(subsequent_indent)
    lines = (part.rstrip() for line in text.split("\n") for part in folded(line, room))
    return initial_indent + f"\n{subsequent_indent}".join(lines)
