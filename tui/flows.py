"""What the console's features share: actions that wait, and paths as they are typed."""

import os
import re
from collections.abc import Awaitable, Callable
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec

import click

from engine.status.views.details import complaint
from engine.workspace.errors import EXPLAINED, UsageError
from engine.workspace.text import series, tr
from tui.app import Console

P = ParamSpec("P")


def flow(
    steps: Callable[Concatenate[Console, P], Awaitable[None]],
) -> Callable[Concatenate[Console, P], None]:
    """For an action that waits on a dialog or a thread, while the console goes on."""

    @wraps(steps)
    def start(app: Console, /, *args: P.args, **kwargs: P.kwargs) -> None:
        async def explained() -> None:
            try:
                await steps(app, *args, **kwargs)
            except EXPLAINED as error:
                app.tell(*complaint(error))

        app.run_worker(explained(), group="flows")

    return start


def path_typed(text: str) -> Path:
    """Dragging a file onto a terminal quotes its path, or escapes the spaces in it."""
    text = re.sub(r"\\(\W)", r"\1", text.strip().strip("\"'"))
    return Path(os.path.expanduser(text))  # noqa: PTH111 - Path's own raises for an unknown user


def slash_options(command: click.Command, text: str) -> dict[str, Any]:
    """What follows a slash command, read by its command-line twin. Text needs no quotes."""
    options = (it for it in command.params if isinstance(it, click.Option) and it.name != "json")
    known = {name: option for option in options for name in option.opts}
    flags, rest, words = [], "", iter(re.findall(r"\S+\s*", text))
    for word in words:
        name, equals, _ = word.strip().partition("=")
        if not (name.startswith("--") and name[2:3].islower()):
            rest += word
        elif name not in known:
            raise UsageError(
                tr("/{command} has no option {name!r}.", command=command.name, name=name),
                hint=tr("Choose from {known}.", known=series(known)),
            )
        else:
            flags.append(word.strip())
            if not (equals or known[name].is_flag):
                flags.append(next(words, "").strip())
    try:
        given = command.make_context(command.name, [*flags, "--", rest.strip()]).params
    except click.UsageError as error:
        raise UsageError(error.format_message(), hint="") from None
    return {name: value for name, value in given.items() if name != "json"}
