"""Opening the console. Textual is imported only here, so that other commands start quickly."""

import os
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

import click

from engine.workspace.errors import UsageError, UserError
from engine.workspace.settings import load_settings
from engine.workspace.text import tr
from engine.workspace.theming import theme_named
from engine.workspace.workspace import NoVaultError, Workspace
from tui import output
from tui.options import HOST, VISIT, Options
from tui.starting import uncollected

if TYPE_CHECKING:
    from tui.app import Console


def console(options: Options) -> None:
    workspace = None
    with suppress(NoVaultError):
        workspace = options.workspace()
    need_terminal()
    if token := os.environ.pop(VISIT, None):
        from tui.remote.visit import Visit

        visit = Visit(token)
        with visit.taken_over() as left:
            app = _console(left.onto(workspace) if left and workspace else workspace, options)
            visit.run(app, left)
    else:
        app = _console(workspace, options)
        app.run()
    if app.view.is_mounted and any(run.status == "running" for run in app.conversation.runs):
        output.aside(tr("A run is still going. It will finish, and be here when you come back."))
    sys.exit(app.return_code or 0)


@click.command()
@click.pass_obj
def demo(options: Options) -> None:
    """Open a throwaway sample vault, and replay a written sample deliberation."""
    need_terminal()
    from engine.cabinet.sample import demo_workspace

    # An exit, so that closing the terminal still removes the copy.
    signal.signal(signal.SIGHUP, lambda *_: sys.exit(1))
    with demo_workspace(options.model, options.theme) as workspace:
        app = _console_class()(workspace, workspace.theme, demo=True)
        try:
            app.run()
        finally:
            runner = app.conversation.runner
            for run in app.conversation.runs:
                with suppress(UserError):
                    runner.cancel(run.id)
            runner.close(wait=True)
    sys.exit(app.return_code or 0)


def _console(workspace: Workspace | None, options: Options) -> "Console":
    theme = workspace.theme if workspace else theme_named(options.theme or load_settings().theme)
    app = _console_class()(workspace, theme, model=options.model)
    app.host = os.environ.pop(HOST, "")
    return app


def _console_class() -> "type[Console]":
    with uncollected():
        from tui.app import Console

    return Console


def need_terminal() -> None:
    is_in_browser = "web_driver" in os.environ.get("TEXTUAL_DRIVER", "")
    if not (is_in_browser or (sys.stdin.isatty() and sys.stdout.isatty())):
        raise UsageError(
            tr("The console needs a terminal."),
            hint=tr("In a script, use a command such as `lifeos-tui status`. --help lists them."),
        )
