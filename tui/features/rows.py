"""What a key does to a row of the monitors, or to the note in the browser."""

from functools import partial

from engine.runs.state import Run
from engine.status.monitors import Glance, Thread, Violation
from engine.status.views import details
from engine.upkeep.jobs.job import JobStatus
from engine.workspace.library import Hit
from engine.workspace.text import later, tr
from screens.pages.listing import Listing
from screens.panes.monitors import MoreThreads
from screens.widgets.rows import Rows
from tui.app import Console
from tui.features import guards, runs, threads, upkeep


def act_on(app: Console, action: str, subject: object) -> None:
    match action, subject:
        case "add_thread", _:
            threads.ask_for_thread(app)
        case "toggle_thread", Thread() as thread:
            threads.toggle_thread(app, thread)
        case "edit", Thread() as thread:
            threads.edit_thread(app, thread)
        case "reschedule", Thread() as thread:
            threads.reschedule(app, thread)
        case "open", MoreThreads(query=query):
            threads.list_threads(app, query)
        case "open", Hit(path=path, snippet=snippet, matched=matched):
            threads.read_note(app, path, at="".join(snippet[a:z] for a, z in matched[:1]))
        case "edit", Hit(path=path):
            app.edit(path)
        case "open", Run() as run:
            runs.read_run(app, run)
        case "open", Glance(id=id_):
            from tui.features.convoys import show  # it loads the database's library

            show(app, id_)
        case "open", JobStatus(job=job) as status:
            act = (later("run"), partial(upkeep.run_jobs, app, (job.name,)))
            app.read(tr(job.title), details.of_job(app.workspace, status), act)
        case "open", (JobStatus(), *_):
            upkeep.upkeep(app)
        case "open", Thread() as thread:
            threads.read_thread(app, thread)
        case "open", Violation() as violation:
            guards.read_violation(app, violation)
        case "toggle_thread", Violation() as violation:
            guards.toggle_violation(app, violation)
        case "open", tuple() as problems:
            app.read(tr("Not fully read"), details.of_problems(problems))
        case "open", _:
            pass
        case _:
            app.decline(tr("There is nothing here to do that to."))


def filter_rows(app: Console, rows: Rows) -> None:
    """In a full list, whose keys do what they do in the pane."""
    if rows.id == "threads":
        threads.list_threads(app, filtering=True)
        return

    def act(action: str, subject: object) -> None:
        app.pop_screen()
        rows.post_message(Rows.Chosen(action, subject))

    acts = {name: partial(act, name) for name in ("open", *rows.actions)}
    empty = later("Nothing matches.")
    app.push_screen(Listing(lambda: rows.listed, None, acts, empty=empty, filtering=True))
