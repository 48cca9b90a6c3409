"""Reading, steering, inspecting and replaying runs."""

from collections.abc import Iterator
from functools import partial

from engine.cabinet.kinds import DELIBERATION
from engine.runs import inspector
from engine.runs.exchanges import Exchange
from engine.runs.follower import Replay
from engine.runs.stages import DOMAINS
from engine.runs.state import Run, seat
from engine.runs.store import RunStore
from engine.runs.transcript import Message, evidence_record, full_record, step_record, transcript
from engine.workspace.errors import UserError
from engine.workspace.text import later, term, tr
from screens.pages.listing import Listing
from screens.pages.reader import Page, Reader
from screens.pages.replay import ReplayScreen
from screens.widgets.rows import Row
from tui.app import Console

LISTED = 200


def go(app: Console) -> None:
    if waiting := app.conversation.waiting:
        resume_run(app, waiting)
    else:
        app.decline(tr("No question is waiting for an answer."))


def report(app: Console) -> None:
    if run := app.conversation.on_the_board or next(iter(app.conversation.runs), None):
        read_run(app, run)
    else:
        app.decline(tr("Nothing has run yet."))


def cancel(app: Console) -> None:
    if run := next((run for run in app.conversation.runs if run.is_open), None):
        _cancel_run(app, run)
    else:
        app.decline(tr("Nothing is running."))


def resume(app: Console) -> None:
    if run := next((run for run in app.conversation.runs if run.is_resumable), None):
        resume_run(app, run)
    else:
        app.decline(tr("Nothing is left unfinished."))


def inspect(app: Console, name: str = "") -> None:
    inspect_run(app, _named(app, name))


def replay(app: Console, name: str = "") -> None:
    _replay_run(app, _named(app, name))


def runs(app: Console) -> None:
    store = app.conversation.runner.store

    def rows() -> tuple[str, list[Row]]:
        # A store of its own, because this is read in a thread while the console polls its runs.
        return tr("Runs"), list(map(row, RunStore(app.workspace.state).recent(LISTED)))

    def row(run: Run) -> Row:
        when = f"{app.workspace.moment(run.start.at):%m-%d %H:%M}"
        return Row(f"{when} {run.title}", term(run.status), "muted", run.id)

    def preview(run_id: str) -> Iterator[Message]:
        return transcript(RunStore(app.workspace.state).run(run_id), app.look)

    acts = {
        "open": lambda run_id: read_run(app, store.run(run_id)),
        "inspect_run": lambda run_id: inspect_run(app, store.run(run_id)),
        "replay_run": lambda run_id: _replay_run(app, store.run(run_id)),
    }
    app.push_screen(Listing(rows, preview, acts, empty=later("No runs yet.")))


def read_run(app: Console, run: Run) -> None:
    can_resume = run.is_resumable or run.status == "waiting"
    page = Page(
        run.title,
        partial(full_record, run, app.look),
        act=(later("resume"), partial(resume_run, app, run)) if can_resume else None,
        stop=partial(_cancel_run, app, run) if run.is_open else None,
    )
    app.push_screen(Reader([page]))


def read_step(app: Console, run: Run, step: str) -> None:
    def record(name: str) -> Iterator[Message]:
        if name in run.steps:
            yield from step_record(run.steps[name], app.look)
        else:
            yield Message("", f"## {seat(app.look, name)}", markdown=True)
        if name in DOMAINS:
            yield from evidence_record(run, name)

    names = [each.id for each in run.abreast] or [*DOMAINS]
    pages = [
        Page(
            run.title, partial(record, it), act=(later("retry"), partial(retry_step, app, run, it))
        )
        for it in names
    ]
    app.push_screen(Reader(pages, names.index(step)))


def inspect_run(app: Console, run: Run, step: str | None = None) -> None:
    log, theme = app.conversation.runner.store.exchanges(run.id), app.look

    def rows() -> tuple[str, list[Row]]:
        found = (each for each in log.read() if step in (None, each.sent.step))
        return tr("Requests: {title}", title=run.title), list(map(row, found))

    def row(each: Exchange) -> Row:
        label = f"{inspector.who(each, run, theme)} · {each.sent.model}"
        failed = each.returned and each.returned.failure
        return Row(label, inspector.outlay(each), "bad" if failed else "muted", each)

    def read(each: Exchange) -> None:
        app.read(inspector.who(each, run, theme), inspector.record(each))

    empty = later("No request of this run is on record.")
    app.push_screen(Listing(rows, inspector.record, {"open": read}, empty=empty))


def resume_run(app: Console, run: Run) -> None:
    app.come_back()
    with app.attempt():
        app.conversation.resume(run)


def retry_step(app: Console, run: Run, step: str) -> None:
    with app.attempt():
        if run.is_open:
            raise UserError(
                tr("This run is still going."), hint=tr("Retry when it ends, or cancel it.")
            )
        app.conversation.resume(run, only=(step,) if run.spec is DELIBERATION else ())


def _cancel_run(app: Console, run: Run) -> None:
    with app.attempt():
        app.conversation.runner.cancel(run.id)


def _replay_run(app: Console, run: Run) -> None:
    app.push_screen(ReplayScreen(Replay(app.conversation.runner.store.path(run.id))))


def _named(app: Console, name: str) -> Run:
    store = app.conversation.runner.store
    asked = (run for run in app.conversation.runs if run.request.in_own_words)
    return (not name and next(asked, None)) or store.run(store.find(name.strip() or "last"))
