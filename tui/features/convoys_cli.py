"""`convoy` and its verbs, and `worker`."""

import sys
import time
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click
from msgspec.structs import replace

from engine.cabinet.runner import Runner
from engine.convoys import answers, wording
from engine.convoys import wording as graph
from engine.convoys.homie import import_homie
from engine.convoys.kinds import Goal
from engine.convoys.model import Convoy, Task
from engine.convoys.plan import read_plan
from engine.convoys.results import file_results
from engine.convoys.store import Convoys, Signal
from engine.convoys.summary import Status
from engine.rules.approvals.queue import Approvals
from engine.workspace.errors import UsageError, UserError
from engine.workspace.faults import log_discreetly
from engine.workspace.text import one_line, printable, term, tr
from tui import output
from tui.features.status_cli import glance_json
from tui.follow import follow
from tui.options import Options, json_option

POLL = 0.1  # seconds
REVIVALS = 3  # of a worker that dies with nothing done
SEAT_PATIENCE = 8  # seconds; an idle worker in the background leaves within this

group = click.Group("convoy", help="Name one by its id, or `last`.")

plan_option = click.option("--file", type=Path, metavar="PLAN.toml", help="The plan to read.")
key_option = click.option("--key", metavar="KEY", help="Act only once, however often this is sent.")


def on_convoy(verb: Callable[..., None]) -> Callable[..., None]:
    """Gives `verb` the store and the convoy's id."""

    @click.argument("name", metavar="ID")
    @click.pass_obj
    @wraps(verb)
    def command(options: Options, /, name: str, **given: Any) -> None:
        with Convoys(options.workspace()) as store:
            verb(store, store.find(name), **given)

    return command


@group.command()
@plan_option
@click.option("--decision", metavar="DECISION", help="Take this decision's action items.")
@click.option("--title", help="Call it this, whatever the plan says.")
@json_option
@click.pass_obj
def create(
    options: Options, file: Path | None, decision: str | None, title: str | None, json: bool
) -> None:
    """Create a convoy. Nothing runs until `run` or `resume`."""
    with Convoys(options.workspace()) as store:
        if file and not decision:
            plan = read_plan(file)
            id_ = store.create(replace(plan, title=one_line(printable(title or plan.title))))
        elif decision and not (file or title):
            from engine.cabinet.decisions.decision import find
            from engine.convoys.ready_plans import convoy_of

            id_ = convoy_of(find(store.workspace, decision), store)
        else:
            raise UsageError(
                tr("A convoy is made from one plan file, or from one decision."),
                hint=tr("Give --file, or --decision alone. `convoy draft` takes a goal."),
            )
        _print(store.read(id_), json=json)


@group.command()
@click.argument("goal")
@json_option
@click.pass_obj
def draft(options: Options, goal: str, json: bool) -> None:
    """Have a model draft a plan for a goal. It waits in the approvals."""
    runner = Runner(options.workspace())
    follow(runner, runner.start(Goal(text=goal)), json=json)


@group.command("list")
@click.option("--status", type=click.Choice(get_args(Status)), help="List only these.")
@json_option
@click.pass_obj
def list_convoys(options: Options, status: str | None, json: bool) -> None:
    """List the convoys, newest first."""
    found = [it for it in Convoys(options.workspace()).listed() if status in (None, it.status)]
    if json:
        output.as_json(list(map(glance_json, found)))
    else:
        output.columns(
            (it.id, term(it.status), f"{it.done}/{it.total}", it.title, it.blocker) for it in found
        )


@group.command()
@on_convoy
@click.argument("task", required=False)
@json_option
def show(store: Convoys, id_: int, task: str | None, json: bool) -> None:
    """Draw a convoy, or print one task's result."""
    convoy = store.read(id_)
    if not task:
        _print(convoy, json=json)
        return
    said = store.output(id_, task)
    if json:
        output.as_json(_task_json(convoy, convoy.tasks[task]) | {"output": said})
    else:
        output.aside(_line(convoy, convoy.tasks[task]))
        output.data(said)


@group.command()
@on_convoy
@click.option("--yes", is_flag=True, help="Approve every command of it that needs a yes.")
@json_option
def run(store: Convoys, id_: int, yes: bool, json: bool) -> None:
    """Start or resume a convoy, and wait for its end. It goes on if you stop waiting."""
    if not store.read(id_).is_final:
        store.resume(id_)
        for proposal, _ in list(answers.waiting(store.workspace, id_)) if yes else ():
            output.aside(Approvals(store.workspace).accept(proposal))
    _print(convoy := awaited(store, id_), json=json)
    sys.exit(0 if convoy.status == "completed" else 1)


@group.command()
@on_convoy
@plan_option
@json_option
def add(store: Convoys, id_: int, file: Path | None, json: bool) -> None:
    """Add the tasks of a plan file. They may come after those it has."""
    if not file:
        raise UsageError(tr("There are no tasks to add."), hint=tr("Give --file PLAN.toml."))
    store.add(id_, read_plan(file).tasks)
    _print(store.read(id_), json=json)


@group.command()
@on_convoy
@json_option
def resume(store: Convoys, id_: int, json: bool) -> None:
    """Start or resume a convoy, and leave it to run."""
    store.resume(id_)
    _report(store, id_, json=json)


@group.command()
@on_convoy
@json_option
def pause(store: Convoys, id_: int, json: bool) -> None:
    """Start no more of its tasks. Those that have begun finish."""
    store.pause(id_)
    _report(store, id_, json=json)


@group.command()
@on_convoy
@json_option
def cancel(store: Convoys, id_: int, json: bool) -> None:
    """Stop its work, and end it for good."""
    store.cancel(id_)
    _report(store, id_, json=json)


@group.command()
@on_convoy
@click.argument("task", required=False)
@json_option
def retry(store: Convoys, id_: int, task: str | None, json: bool) -> None:
    """Try a failed task again, or every one, with what was cancelled for it."""
    store.retry(id_, task)
    _report(store, id_, json=json)


@group.command()
@on_convoy
@click.argument("task")
@click.option("--result", default="", help="What later tasks are told.")
@key_option
@json_option
def complete(store: Convoys, id_: int, task: str, result: str, key: str | None, json: bool) -> None:
    """Mark a task as done."""
    _end(store, id_, task, "completed", result, key)
    _report(store, id_, json=json)


@group.command()
@on_convoy
@click.argument("task")
@click.option("--error", default="", help="What went wrong.")
@key_option
@json_option
def fail(store: Convoys, id_: int, task: str, error: str, key: str | None, json: bool) -> None:
    """Mark a task as failed, which cancels those that depend on it."""
    _end(store, id_, task, "failed", error, key)
    _report(store, id_, json=json)


@group.command("file")
@on_convoy
@click.argument("task", required=False)
def file_them(store: Convoys, id_: int, task: str | None) -> None:
    """Save its results, or one task's, as a note."""
    output.data(file_results(store, id_, task))


@group.command()
@on_convoy
def delete(store: Convoys, id_: int) -> None:
    """Forget a draft or an ended convoy, with its results."""
    store.delete(id_)


@group.command("import")
@click.argument("file", type=Path)
@json_option
@click.pass_obj
def import_them(options: Options, file: Path, json: bool) -> None:
    """Bring in the convoys, mail and teams of Homie's orchestration.db. It is only read."""
    with Convoys(options.workspace()) as store:
        report = import_homie(store, file)
    for reason in report.skipped:
        output.aside(reason)
    if json:
        output.as_json(report)
    else:
        output.data(str(report))
    sys.exit(1 if report.skipped else 0)


@click.command()
@click.pass_obj
def worker(options: Options) -> None:
    """Work on this vault's convoys until stopped. Other machines need Postgres."""
    from engine.convoys.worker import Worker

    store = Convoys(options.workspace())
    store.workspace.tree.check()
    try:
        seat = store.place.take_seat(SEAT_PATIENCE)
    except TimeoutError:
        raise UserError(
            tr("This vault has a worker on this machine already."),
            hint=tr("One is enough. Start this one when that has finished."),
        ) from None
    log_discreetly()
    hand = Worker(store.workspace, seat)
    where = store.place.schema if store.place.url else store.place.file
    words = tr("Worker {id} is ready, on {where}.", id=hand.id, where=where)
    hand.work(until_idle=False, ready=lambda: output.aside(words))


def awaited(store: Convoys, id_: int) -> Convoy:
    """As it stands at its end, or when the user stops waiting."""
    try:
        convoy = convoy if (convoy := store.read(id_)).is_final else _watch(store, id_)
    except KeyboardInterrupt:
        output.aside(tr("It goes on. `lifeos-tui convoy cancel {id}` stops it.", id=id_))
        return store.read(id_)
    if convoy.status == "failed":
        output.aside(tr("`lifeos-tui convoy retry {id}` tries what failed again.", id=id_))
    return convoy


def _watch(store: Convoys, id_: int) -> Convoy:
    """Until it ends, or until only a yes could move it."""
    before: Convoy | None = None
    revivals = 0
    while True:
        convoy = store.read(id_, before)
        if not before or convoy.version != before.version:
            _narrate(before, convoy)
        glance = convoy.glance
        if convoy.is_final:
            return store.read(id_)
        if glance.unapproved and not (glance.moving or glance.manual):
            output.aside(tr("Accept it with `lifeos-tui approvals`, or run again with --yes."))
            return convoy
        revivals = 0 if before and glance.done > before.glance.done else revivals
        if glance.is_stranded:
            if (revivals := revivals + 1) > REVIVALS:
                raise UserError(
                    tr("The convoy's worker keeps stopping."),
                    hint=tr("{path} says why.", path=store.place.log),
                )
            store.place.summon()
        before = convoy
        time.sleep(POLL)


def _narrate(before: Convoy | None, convoy: Convoy) -> None:
    if before and before.status != convoy.status == "paused":
        output.aside(wording.standing(convoy))
    for task in convoy.tasks.values():
        old = before.tasks.get(task.id) if before else None
        is_news = not old or (old.status, old.failures) != (task.status, task.failures)
        if is_news and (task.status not in ("pending", "ready") or task.failures):
            output.aside(_line(convoy, task))
            if task.kind == "manual" and task.status == "waiting":
                words = tr("`lifeos-tui convoy complete {id} {task}`", id=convoy.id, task=task.id)
                output.aside(f"  {task.label}\n  {words}")


def _end(store: Convoys, id_: int, task: str, event: Signal, text: str, key: str | None) -> None:
    if key is not None and store.callback(id_, task, event, key, text) == "already_processed":
        output.aside(tr("That key was used before, so nothing was done."))
        return
    if key is None:
        (store.complete if event == "completed" else store.fail)(id_, task, text)
    if store.read(id_).tasks[task].status != event:
        raise UserError(
            tr("Task {task} has already ended.", task=task),
            hint=tr("See `lifeos-tui convoy show {id}`.", id=id_),
        )


def _line(convoy: Convoy, task: Task) -> str:
    said = tr("{label}: {value}", label=task.id, value=wording.state(convoy, task))
    return f"{said}  {wording.trouble(task)}".strip()


def _report(store: Convoys, id_: int, *, json: bool) -> None:
    _print(store.read(id_), json=json, whole=False)


def _print(convoy: Convoy, *, json: bool, whole: bool = True) -> None:
    if json:
        tasks = [_task_json(convoy, task) for task in convoy.tasks.values()]
        output.as_json(glance_json(convoy.glance) | {"status": convoy.status, "tasks": tasks})
        return
    output.data(f"{convoy.id}  {convoy.title}  {wording.standing(convoy)}")
    for id_, lanes in graph.drawn(convoy.tasks) if whole else ():
        task = convoy.tasks[id_]
        mark = wording.MARKS[convoy.status_of(task)]
        about = "" if wording.trouble(task) else one_line(task.label, 60)
        output.data(f"{lanes.replace(graph.NODE, mark)} {_line(convoy, task)}  {about}".rstrip())


def _task_json(convoy: Convoy, task: Task) -> dict[str, object]:
    names = ("id", "kind", "title", "text", "after", "attempts", "error", "cause", "worker", "run")
    return {name: getattr(task, name) for name in (*names, "agent", "path", "started", "ended")} | {
        "status": convoy.status_of(task),
        "needs_approval": bool(task.hold) and not task.is_final,
    }
