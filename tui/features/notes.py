"""Threads, history, the browser and lint."""

from collections.abc import Iterator
from functools import partial

from engine.runs.transcript import Message
from engine.status import changes
from engine.status.changes import HistoryEntry
from engine.status.views import details
from engine.workspace import library, threads
from engine.workspace.errors import UserError
from engine.workspace.library import Hit, LintFinding
from engine.workspace.text import counted, later, term, tr
from engine.workspace.threads import Thread
from screens.dialogs.forms import NewThread
from screens.pages.browser import Browser
from screens.pages.panel import Acts, Listing
from screens.panes.monitors import working_rows
from screens.widgets.render import Colour
from screens.widgets.rows import Row
from tui.app import Console
from tui.flows import flow

RESULTS = 100

_LEVELS: dict[str, Colour] = {"error": "bad", "warning": "warn", "info": "muted"}


def working(app: Console, argument: str = "") -> None:
    workspace = app.workspace
    match argument.split(maxsplit=1):
        case []:
            _list_threads(app)
        case ["add", text]:
            app.change(partial(threads.add, workspace, text))
        case [("hypothesis" | "question") as kind, text]:
            app.change(partial(threads.add, workspace, text, kind))
        case [("resolve" | "reopen") as verb, number]:
            toggle_thread(app, threads.numbered(workspace, number, resolved=verb == "reopen"))
        case ["edit", number]:
            edit_thread(app, threads.numbered(workspace, number))
        case _:
            app.decline(
                tr("/working cannot {words}.", words=argument),
                tr(
                    "Use add, hypothesis or question with a text; "
                    "or resolve, reopen or edit with a number."
                ),
            )


@flow
async def ask_for_thread(app: Console) -> None:
    if answer := await app.answer_to(NewThread()):
        app.change(partial(threads.add, app.workspace, *answer))


def read_thread(app: Console, thread: Thread) -> None:
    app.read(tr("Thread"), details.of_thread(thread, app.workspace.today()))


def toggle_thread(app: Console, thread: Thread) -> None:
    if threads.awaits_outcome(thread):
        from tui.features.decisions import ask_outcome

        ask_outcome(app, thread.path)
    else:
        app.change(partial(threads.toggle, app.workspace, thread))


def edit_thread(app: Console, thread: Thread) -> None:
    app.edit(thread.path, thread.lines.start + 1)


def _list_threads(app: Console) -> None:
    def rows() -> tuple[str, list[Row]]:
        if not (monitors := app.background.monitors):
            raise UserError(tr("The vault cannot be read."), hint=tr("The monitors say why."))
        counts = {"open": len(monitors.threads), "resolved": len(monitors.resolved_threads)}
        return tr("Threads: {open} open, {resolved} resolved", **counts), working_rows(monitors)

    acts: Acts = {
        "add_thread": lambda _: ask_for_thread(app),
        ("toggle_thread", later("resolve or reopen")): partial(toggle_thread, app),
        "edit": partial(edit_thread, app),
        "open": partial(read_thread, app),
    }
    preview = partial(details.of_thread, today=app.workspace.today())
    empty = later("No threads yet.")
    app.push_screen(Listing(rows, preview, acts, empty=empty, rowless=["add_thread"]))


def history(app: Console) -> None:
    workspace, diffs = app.workspace, partial(changes.diffs, app.workspace)

    def rows() -> tuple[str, list[Row]]:
        return tr("History"), list(map(row, workspace.history.entries()))

    def row(entry: HistoryEntry) -> Row:
        note = tr("undone") if entry.undone else counted(len(entry.files), "file")
        return Row(f"{changes.when(workspace, entry)} {entry.label}", note, "muted", entry)

    acts = {
        "undo_change": lambda entry: app.change(partial(changes.undo, workspace, entry)),
        "open": lambda entry: app.read(entry.label, diffs(entry)),
    }
    empty = later("lifeos-tui has changed nothing here yet.")
    app.push_screen(Listing(rows, diffs, acts, empty=empty))


def undo(app: Console, name: str = "") -> None:
    app.change(lambda: changes.undo(app.workspace, changes.find(app.workspace, name or None)))


def search(app: Console, query: str = "", path: str | None = None) -> None:
    def hits(words: str) -> list[Hit]:
        index = app.workspace.index
        return index.search(words, RESULTS, typing=True) if words.strip() else index.recent(RESULTS)

    app.push_screen(Browser(hits, partial(library.page, app.workspace), query, path))


def lint(app: Console) -> None:
    workspace = app.workspace

    def rows() -> tuple[str, list[Row]]:
        app.background.refresh_index()
        findings = library.check(workspace)
        return tr("Lint: {tally}", tally=library.tally(findings)), [
            Row(f"{each.path}: {each.detail}", term(each.level), _LEVELS[each.level], each)
            for each in findings
        ]

    def preview(finding: LintFinding) -> Iterator[Message]:
        yield Message(finding.path, finding.detail)
        yield Message("", f"{term(finding.level)}: {term(finding.check)}", "aside")

    def save() -> str:
        return tr("Saved as {path}", path=library.save_audit(workspace, library.check(workspace)))

    acts = {
        "edit": lambda finding: app.edit(finding.path),
        "save_audit": lambda _: app.change(save),
        "open": lambda finding: search(app, path=finding.path),
    }
    app.push_screen(Listing(rows, preview, acts, empty=later("All clear."), rowless=["save_audit"]))
