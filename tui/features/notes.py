"""History, the browser and lint."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial

from engine.runs.transcript import Message
from engine.status import changes
from engine.status.changes import HistoryEntry
from engine.status.setup import adopting
from engine.status.views.notes import with_links
from engine.workspace import library
from engine.workspace.library import Hit, LintFinding
from engine.workspace.searching import find
from engine.workspace.text import counted, later, term, tr
from screens.dialogs.base import Confirm
from screens.dialogs.forms import Ticks
from screens.pages.browser import Browser
from screens.pages.listing import Listing
from screens.widgets.render import Colour
from screens.widgets.rows import Row
from tui.app import Console
from tui.flows import flow
from vault.layouts.base import Adoptable

RESULTS = 100

_LEVELS: dict[str, Colour] = {"error": "bad", "warning": "warn", "info": "muted"}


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
        if words.strip():
            return find(app.workspace, words, RESULTS)
        return app.workspace.index.recent(RESULTS)

    app.push_screen(Browser(hits, partial(with_links, app.workspace), query, path))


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


@flow
async def adopt(app: Console, name: str = "") -> None:
    offers = adopting.offered(app.workspace)
    names: list[str] | None = [name.strip().lower() or "soul"]
    if offers and not name:
        lead = tr("Each writes notes of its own, so none is kept until you tick it.")
        options = [(words, str(each), False) for each, words in offers.items()]
        names = await app.answer_to(Ticks(later("Adopt"), lead, options, yes=later("adopt")))
    for each in names or ():
        app.say(await asyncio.to_thread(adopting.adopt, app.workspace, each))
    app.reread()


@flow
async def offer(app: Console, name: Adoptable, then: Callable[[Console], None]) -> None:
    """For a page that needs what the vault does not keep yet."""
    question = tr("{what}. Keep this in your vault?", what=adopting.offered(app.workspace)[name])
    if await app.answer_to(Confirm(later("Adopt"), question, yes=later("adopt"))):
        await asyncio.to_thread(adopting.adopt, app.workspace, name)
        then(app)


def folder(app: Console, name: str = "") -> None:
    def named() -> str:
        own = adopting.name_folder(app.workspace, name) if name else app.workspace.tree.own_folder
        return tr("lifeos-tui writes in {folder}", folder=f"{own}/")

    app.change(named)
