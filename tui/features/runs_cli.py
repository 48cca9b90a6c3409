"""`runs` and its verbs, and `trace`."""

import sys
import time

import click

from engine.cabinet.runner import Runner
from engine.runs import inspector
from engine.runs.follower import POLL_INTERVAL, Replay
from engine.runs.store import RunStore
from engine.runs.transcript import full_record
from engine.worker import tracing
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import series, term, tr
from tui import output
from tui.follow import conclude, follow, narrate, print_result
from tui.options import Options, json_option

group = click.Group("runs", help="ID is a run's id, the end of it, or `last`.")

run_argument = click.argument("run_id", metavar="ID")


@group.command("list")
@json_option
@click.pass_obj
def list_runs(options: Options, json: bool) -> None:
    """List the runs, newest first."""
    store = RunStore(options.workspace().state)
    runs = store.recent(None)
    if json:
        output.as_json(
            [
                {"id": run.id, "kind": run.kind, "status": run.status, "title": run.title}
                for run in runs
            ]
        )
    else:
        output.columns((run.id, term(run.kind), term(run.status), run.title) for run in runs)
    for problem in store.problems.values():
        output.aside(problem.reason)
    sys.exit(1 if store.problems else 0)


@group.command()
@run_argument
@json_option
@click.pass_obj
def show(options: Options, run_id: str, json: bool) -> None:
    """Print every report of a run, whole. With --json, its events."""
    workspace = options.workspace()
    store = RunStore(workspace.state)
    follower = store.follower(store.find(run_id))
    if json:
        for event in (follower.run.start, *follower.read()):
            output.as_json(event)
    else:
        follower.poll()
        output.data("\n\n".join(map(output.spoken, full_record(follower.run, workspace.theme))))


@group.command()
@run_argument
@click.option("--domain", multiple=True, help="Ask this domain again, and no other.")
@click.option("--answer", default="", help="The answer, if it waits on a question.")
@json_option
@click.pass_obj
def resume(options: Options, run_id: str, domain: tuple[str, ...], answer: str, json: bool) -> None:
    """Go on from the finished steps, or reattach to a run that is still going."""
    runner = Runner(options.workspace())
    run = runner.store.run(runner.store.find(run_id))
    if run.status == "completed" and not domain:
        if json:
            output.as_json(run.end)
        conclude(run, runner.workspace.theme, json=json)
        return
    if run.status != "running" or domain:
        runner.resume(run.id, only=domain, answer=answer)
    follow(runner, run, json=json, from_start=False)


@group.command()
@run_argument
@json_option
@click.pass_obj
def cancel(options: Options, run_id: str, json: bool) -> None:
    """Stop a run. What it has finished is kept, and it can be resumed."""
    runner = Runner(options.workspace())
    follower = runner.store.follower(runner.store.find(run_id))
    runner.cancel(follower.run.id)
    for _ in follower.until_it_stops():
        pass
    run = follower.run
    if run.status != "cancelled":
        raise UserError(
            tr("Run {id} stopped first.", id=run.id),
            hint=tr("It is {status}.", status=term(run.status)),
        )
    if json:
        output.as_json(run.end)
    else:
        output.aside(tr("Cancelled {id}.", id=run.id))


@group.command()
@run_argument
@click.argument("step", required=False)
@json_option
@click.pass_obj
def inspect(options: Options, run_id: str, step: str | None, json: bool) -> None:
    """List a run's requests. With a step or a role, print what it was sent and returned."""
    store = RunStore(options.workspace().state)
    recorded = store.exchanges(store.find(run_id)).read()
    found = [each for each in recorded if step in (None, each.sent.step, each.sent.role)]
    if step and not found:
        steps = series(dict.fromkeys(each.sent.step for each in recorded)) or tr("none")
        raise UsageError(
            tr("This run has no request from {step!r}.", step=step),
            hint=tr("Its steps: {steps}.", steps=steps),
        )
    if json:
        output.as_json(found)
    elif step:
        output.data(
            "\n\n".join(output.spoken(it) for each in found for it in inspector.record(each))
        )
    else:
        output.columns((it.sent.step, it.sent.model, inspector.outlay(it)) for it in found)


@group.command()
@run_argument
@click.option("--speed", type=click.FloatRange(0.1), default=1, help="How many times faster.")
@click.pass_obj
def replay(options: Options, run_id: str, speed: float) -> None:
    """Play a run again at its own pace. No model is asked."""
    workspace = options.workspace()
    store = RunStore(workspace.state)
    played = Replay(store.path(store.find(run_id)))
    while not played.is_over:
        time.sleep(POLL_INTERVAL)
        for event in played.advance(POLL_INTERVAL * speed):
            narrate(played.run, event, workspace.theme)
    print_result(played.run, workspace.theme)


@click.command()
@click.argument("run", default="last")
@click.pass_obj
def trace(options: Options, run: str) -> None:
    """Send a run's trace to the collector. The default is the latest run."""
    workspace = options.workspace()
    sent = tracing.trace(workspace, RunStore(workspace.state).find(run))
    output.data(tr("Spans sent: {n}", n=sent))
