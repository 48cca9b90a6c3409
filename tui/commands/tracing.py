"""`trace`: sending a run's spans now, which also shows whether tracing is set up."""

import click

from engine.runs.store import RunStore
from engine.worker import tracing
from engine.workspace.text import tr
from tui import output
from tui.commands import Options


@click.command()
@click.argument("run", default="last")
@click.pass_obj
def trace(options: Options, run: str) -> None:
    """Send a run's trace to the collector. The default is the latest run."""
    workspace = options.workspace()
    sent = tracing.trace(workspace, RunStore(workspace.state).find(run))
    output.data(tr("Spans sent: {n}", n=sent))
