"""Threads and tasks, the daily note, and any note as a page whose tasks can be ticked."""

import asyncio
from collections.abc import Callable
from functools import partial

from engine.status.views import details
from engine.status.views.notes import LiveNote
from engine.upkeep.inbox import today as daily
from engine.upkeep.reminders import asking
from engine.workspace import threads
from engine.workspace.searching import catch_up, thread_test
from engine.workspace.text import later, tr
from engine.workspace.threads import Thread, ThreadKind
from screens.dialogs.forms import TASK_BLANKS, WHEN, Form, NewThread
from screens.pages.listing import Acts, Listing
from screens.pages.reader import Page, Reader, TaskActs
from screens.panes.monitors import working_rows
from screens.widgets.rows import Row
from tui.app import Console
from tui.flows import flow

RESOLVED_SHOWN = 500


def working(app: Console, argument: str = "") -> None:
    workspace = app.workspace
    match argument.split(maxsplit=1):
        case []:
            list_threads(app)
        case ["add", text]:
            app.change(partial(threads.add, workspace, text))
        case [("hypothesis" | "question") as kind, text]:
            app.change(partial(threads.add, workspace, text, kind))
        case [("resolve" | "reopen" | "edit" | "due") as verb, rest]:
            _act_by_number(app, verb, *(rest.split(maxsplit=1) if verb == "due" else [rest]))
        case _:
            app.decline(
                tr("/threads cannot {words}.", words=argument),
                tr(
                    "Use add, hypothesis or question with a text; "
                    "or resolve, reopen, due or edit with a number."
                ),
            )


@flow
async def _act_by_number(app: Console, verb: str, number: str, when: str = "") -> None:
    find = partial(threads.numbered, app.workspace, number, resolved=verb == "reopen")
    thread = await asyncio.to_thread(find)
    if when:
        app.change(_indexed(app, partial(threads.reschedule, app.workspace, thread, when)))
    else:
        {"edit": edit_thread, "due": reschedule}.get(verb, toggle_thread)(app, thread)


@flow
async def today(app: Console, text: str = "") -> None:
    if text:
        app.change(partial(daily.add, app.workspace, text))
    else:
        read_note(app, await asyncio.to_thread(daily.begin, app.workspace))


def remind(app: Console, words: str = "") -> None:
    app.change(partial(asking.remind, app.workspace, words))


def ask_for_thread(app: Console) -> None:
    def add(text: str, due: str, kind: ThreadKind) -> str:
        return threads.add(app.workspace, text, kind, due)

    _fill_in(app, NewThread(add))


def reschedule(app: Console, thread: Thread) -> None:
    move = _indexed(app, partial(threads.reschedule, app.workspace, thread))
    _fill_in(app, Form(later("Reschedule"), move, WHEN, lead=thread.title))


def toggle_thread(app: Console, thread: Thread) -> None:
    if threads.awaits_outcome(thread):
        from tui.features.decisions import ask_outcome

        ask_outcome(app, thread.path)
    elif threads.is_tripwire(thread) and not thread.resolved:
        from tui.features.decisions import ask_tripwire

        ask_tripwire(app, thread)
    else:
        app.change(_indexed(app, partial(threads.toggle, app.workspace, thread)))


def edit_thread(app: Console, thread: Thread) -> None:
    app.edit(thread.path, thread.lines.start + 1)


def read_thread(app: Console, thread: Thread) -> None:
    def leaving(act: Callable[[Console, Thread], object]) -> Callable[[int | None], object]:
        return lambda _: (app.pop_screen(), act(app, thread))

    if thread.is_checkbox:
        read_note(app, thread.path, task=thread.lines.start)
        return
    acts = {"toggle_thread": toggle_thread, "reschedule": reschedule, "edit": edit_thread}
    content = list(details.of_thread(thread, app.workspace.today())).copy
    keys = {name: leaving(act) for name, act in acts.items()}
    app.push_screen(Reader([Page(tr("Thread"), content, keys=keys)]))


@flow
async def read_note(app: Console, path: str, *, at: str = "", task: int | None = None) -> None:
    """`at` is a quotation to open it at, and `task` the line of one."""
    note = LiveNote(app.workspace, path, at, task)
    await asyncio.to_thread(note.messages)

    def on_task(act: Callable[[Console, Thread], object]) -> Callable[[int | None], None]:
        def with_task(line: int | None) -> None:
            if thread := note.tasks.get(-1 if line is None else line):
                act(app, thread)
            else:
                app.decline(tr("No task is chosen."), tr("Tab goes to the next."))

        return with_task

    def add(line: int | None) -> None:
        write = _indexed(app, partial(threads.add_task, app.workspace, path, after=line))
        _fill_in(app, Form(later("Add"), write, *TASK_BLANKS, lead=path))

    keys: TaskActs = {
        "toggle_thread": on_task(toggle_thread),
        "reschedule": on_task(reschedule),
        "add_thread": add,
        "edit": lambda line: app.edit(path, (line or 0) + 1),
    }
    app.push_screen(Reader([Page(path, note.messages, at=at, keys=keys, task=task)]))


def list_threads(app: Console, query: str = "", *, filtering: bool = False) -> None:
    workspace = app.workspace

    def rows() -> tuple[str, list[Row]]:
        found = threads.read(workspace, everything=True)
        counts = {"open": len(found.near + found.later), "resolved": len(found.resolved)}
        del found.resolved[RESOLVED_SHOWN:]
        title = tr("Threads: {open} open, {resolved} resolved", **counts)
        title += "" if found.is_whole else f" ({tr('Reading…')})"
        return title, working_rows(found, workspace.today())

    def sift(typed: str) -> Callable[[Row], bool]:
        test = thread_test(workspace, typed)
        return lambda row: isinstance(row.subject, Thread) and test(row.subject)

    acts: Acts = {
        "add_thread": lambda _: ask_for_thread(app),
        ("toggle_thread", later("resolve or reopen")): partial(toggle_thread, app),
        "reschedule": partial(reschedule, app),
        "edit": partial(edit_thread, app),
        "open": partial(read_thread, app),
    }
    listing = Listing(
        rows,
        partial(details.of_thread, today=workspace.today()),
        acts,
        empty=later("No threads yet."),
        rowless=["add_thread"],
        sift=sift,
        query=query,
        filtering=filtering,
        example=later("words, #tag, note:shed, due:fri, before:today"),
    )
    app.push_screen(listing)


@flow
async def _fill_in(app: Console, form: Form) -> None:
    if said := await app.answer_to(form):
        app.say(said)
        app.reread()


def _indexed(app: Console, write: Callable[..., str]) -> Callable[..., str]:
    """Or the panes would be drawn once more with the task as it was."""

    def then_index(*typed: str) -> str:
        said = write(*typed)
        catch_up(app.workspace)
        return said

    return then_index
