"""`session start`, `briefing`, `review` and `close`."""

import sys
from collections.abc import Sequence
from typing import get_args

import click

from engine.cabinet.runner import Runner
from engine.memory.closed_session import Part
from engine.memory.kinds import Period
from engine.runs.store import RunStore
from engine.upkeep import briefing as sections
from engine.upkeep.kinds import PeriodReview
from engine.upkeep.session import marks, opening
from engine.upkeep.session.coverage import close_session
from engine.upkeep.sync import report
from engine.workspace.text import tr
from tui import output
from tui.follow import follow, watch
from tui.options import Options, json_option
from vault.markdown import unescaped

group = click.Group("session", help="Start a session, look back, and close it.")


@group.command()
@click.option("--project", help="The project that what follows belongs to, until the close.")
@json_option
@click.pass_obj
def start(options: Options, project: str | None, json: bool) -> None:
    """Merge outboxes, compile the status and show the briefing. No model is asked."""
    workspace = options.workspace()
    runs = RunStore(workspace.state).recent()
    opened = opening.start(workspace, project, marks.last_seen(workspace), runs)
    marks.bind(workspace, opened.project)
    if json:
        outboxes = [{"name": it.outbox, "merged": it.merged} for it in opened.merged]
        parts = _as_json(opened.parts)
        output.as_json({"project": opened.project, "outboxes": outboxes, "briefing": parts})
    else:
        output.data(unescaped(sections.in_full(opened.parts)))
    sys.exit(0 if all(each.merged for each in opened.merged) and not opened.sync_failed else 1)


@group.command()
@json_option
@click.pass_obj
def briefing(options: Options, json: bool) -> None:
    """Show the briefing, and write nothing."""
    workspace = options.workspace()
    runs = RunStore(workspace.state).recent()
    parts = opening.brief(workspace, marks.last_seen(workspace), runs)
    if json:
        output.as_json(_as_json(parts))
    else:
        output.data(unescaped(sections.in_full(parts)) or tr("Nothing needs your attention."))


@group.command()
@click.argument("period", type=click.Choice(get_args(Period)), default="week")
@json_option
@click.pass_obj
def review(options: Options, period: Period, json: bool) -> None:
    """Look back over a period, beside the one before it."""
    runner = Runner(options.workspace())
    follow(runner, runner.start(PeriodReview(period)), json=json)


@group.command()
@json_option
@click.pass_obj
def close(options: Options, json: bool) -> None:
    """Archive, extract and dream over the runs since the last close."""
    runner = Runner(options.workspace())
    if not (closes := close_session(runner)):
        output.aside(tr("Nothing has finished since the last close."))
        synced = report.harvest(runner.workspace)  # notes may have been edited all the same
        for line in synced.checklist:
            output.aside(unescaped(line))
        sys.exit(1 if synced.failures else 0)
    completed = [watch(runner, run, json=json) for run in closes]
    sys.exit(0 if all(completed) else 1)


def _as_json(parts: Sequence[Part]) -> list[dict[str, object]]:
    return [{"heading": it.heading, "lines": list(map(unescaped, it.lines))} for it in parts]
