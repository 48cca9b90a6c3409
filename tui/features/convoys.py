"""Making convoys, and steering one from its screen."""

from asyncio import to_thread
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

from engine.cabinet.decisions import decision as past
from engine.convoys import wording
from engine.convoys.homie import import_homie
from engine.convoys.kinds import Goal
from engine.convoys.model import Convoy, Task
from engine.convoys.plan import plan_from, read_plan
from engine.convoys.ready_plans import convoy_of
from engine.convoys.results import file_results
from engine.convoys.store import Convoys
from engine.convoys.summary import Glance
from engine.runs.transcript import Message
from engine.workspace.text import later, term, tr
from screens.dialogs.base import Confirm
from screens.dialogs.forms import AskForText
from screens.pages.convoy import ConvoyScreen, EndingQuestion, NewTask
from screens.pages.listing import Listing
from screens.panes.monitors import glance_row
from screens.widgets.rows import Row
from tui.app import Console
from tui.features.approvals import approvals
from tui.flows import flow

PREVIEWED = 200  # tasks


def convoy(app: Console, what: str = "") -> None:
    """A goal, a plan file, Homie's database, or with none of them the last decision."""
    if not (what := what.strip()):
        _without_a_goal(app)
    elif _names_file(app, what, ".toml"):
        _from_file(app, _plan_file(app, what))
    elif _names_file(app, what, ".db"):
        _from_homie(app, _plan_file(app, what))
    else:
        with app.attempt():
            app.conversation.start(Goal(text=what))


def convoys(app: Console) -> None:
    store = Convoys(app.workspace)

    def rows() -> tuple[str, list[Row]]:
        return tr("Convoys"), list(map(glance_row, store.listed()))

    def preview(glance: Glance) -> Iterator[Message]:
        found = store.read(glance.id)
        yield Message("", wording.standing(found), "aside")
        shown = list(found.tasks.values())[:PREVIEWED]
        lines = (f"{wording.MARKS[found.status_of(it)]} {it.id} · {it.label}" for it in shown)
        yield Message("", "\n".join(lines), "verbatim")

    empty = later("No convoys yet. /convoy makes one.")
    app.push_screen(Listing(rows, preview, {"open": lambda it: show(app, it.id)}, empty=empty))


@flow
async def _without_a_goal(app: Console) -> None:
    lead = tr("A goal for a model to plan, or the path of a plan file.")
    if await to_thread(past.listed, app.workspace):
        from_decision(app, None)
    elif answer := await app.answer_to(AskForText(later("Convoy"), lead, "plan.toml")):
        convoy(app, answer)


@flow
async def from_decision(app: Console, path: str | None) -> None:
    def make() -> int:
        decision = past.at(app.workspace, path) if path else past.find(app.workspace, "last")
        with Convoys(app.workspace) as store:
            if store.read(id_ := convoy_of(decision, store)).status == "draft":
                store.resume(id_)  # its steps are all manual, so nothing runs
            return id_

    show(app, await to_thread(make))


@flow
async def _from_file(app: Console, file: Path) -> None:
    with Convoys(app.workspace) as store:
        show(app, await to_thread(lambda: store.create(read_plan(file))))


@flow
async def _from_homie(app: Console, file: Path) -> None:
    with Convoys(app.workspace) as store:
        report = await to_thread(import_homie, store, file)
    app.tell(
        *(Message("", it, "warning") for it in report.skipped), Message("", str(report), "aside")
    )


def show(app: Console, id_: int) -> None:
    store = Convoys(app.workspace)

    def source(known: Convoy | None, task: str | None) -> tuple[Convoy, str]:
        return store.read(id_, known), store.output(id_, task) if task else ""

    acts: dict[str, Callable[..., object]] = {
        "open": _read,
        "toggle_convoy": _toggle,
        "cancel_convoy": _cancel,
        "retry_branch": _retry,
        "complete_task": partial(_end, is_done=True),
        "fail_task": partial(_end, is_done=False),
        "add_task": _add,
        "file_results": _file,
        "review_commands": lambda app, *_: approvals(app),
    }
    bound = {name: partial(act, app, store) for name, act in acts.items()}
    app.push_screen(ConvoyScreen(source, bound), lambda _: store.database.close())


@flow
async def _read(app: Console, store: Convoys, convoy: Convoy, task: Task) -> None:
    output = await to_thread(store.output, convoy.id, task.id)
    app.read(task.id, wording.described(task, output))


def _toggle(app: Console, store: Convoys, convoy: Convoy, _: Task) -> None:
    if convoy.status == "active" and not convoy.glance.is_stranded:
        _do(app, partial(store.pause, convoy.id), tr("Paused. Tasks that have begun will finish."))
    else:
        _do(app, partial(store.resume, convoy.id), tr("It goes on even if you quit."))


@flow
async def _cancel(app: Console, store: Convoys, convoy: Convoy, _: Task) -> None:
    question = tr("Stop its work, and end “{title}” for good?", title=convoy.title)
    if await app.answer_to(Confirm(later("Cancel the convoy"), question, yes=later("cancel it"))):
        _do(app, partial(store.cancel, convoy.id), term("cancelled").capitalize())


def _retry(app: Console, store: Convoys, convoy: Convoy, task: Task) -> None:
    branch = task.id if task.status == "failed" or task.cause else None
    _do(app, partial(store.retry, convoy.id, branch), tr("It goes on even if you quit."))


@flow
async def _end(app: Console, store: Convoys, convoy: Convoy, task: Task, *, is_done: bool) -> None:
    if task.is_final:
        app.decline(tr("Task {task} has already ended.", task=task.id))
        return
    if is_done:
        dialog = EndingQuestion(
            later("Mark as done"), task.label, later("its result, for later tasks")
        )
    else:
        dialog = EndingQuestion(later("Mark as failed"), task.label, later("what went wrong"))
    if (text := await app.answer_to(dialog)) is not None:
        end = store.complete if is_done else store.fail
        await to_thread(end, convoy.id, task.id, text)
        app.reread()


@flow
async def _add(app: Console, store: Convoys, convoy: Convoy, task: Task) -> None:
    free = next(str(n) for n in count(len(convoy.tasks) + 1) if str(n) not in convoy.tasks)
    if written := await app.answer_to(NewTask(free, task.id)):
        planned = plan_from({"task": [written]}).tasks
        _do(app, partial(store.add, convoy.id, planned), tr("Added {task}.", task=planned[0].id))


def _file(app: Console, store: Convoys, convoy: Convoy, _: Task) -> None:
    app.change(lambda: tr("Saved as {path}", path=file_results(store, convoy.id)))


def _do(app: Console, operation: Callable[[], None], words: str) -> None:
    def work() -> str:
        operation()
        return words

    app.change(work)


def _names_file(app: Console, what: str, suffix: str) -> bool:
    return what.lower().endswith(suffix) and (" " not in what or _plan_file(app, what).exists())


def _plan_file(app: Console, name: str) -> Path:
    """In the working directory, else in the vault."""
    file = Path(name).expanduser()
    return file if file.exists() else app.workspace.tree.root / file
