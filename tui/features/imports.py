"""Importing an export."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from engine.memory.imports import importer
from engine.memory.imports.preview import Choices
from engine.runs.transcript import Message
from engine.workspace.errors import UserError
from engine.workspace.text import later, tr
from screens.dialogs.base import ProgressDialog
from screens.dialogs.forms import AskForText
from screens.dialogs.imports import ImportForm
from tui.app import Console
from tui.flows import flow, path_typed

T = TypeVar("T")


@flow
async def import_history(app: Console, file: str = "") -> None:
    lead = tr("A ChatGPT, Claude or Gemini export: its .zip, its folder or its JSON file.")
    if not (typed := file or await app.answer_to(AskForText(later("Import"), lead, ""))):
        return
    with importer.importing(app.workspace, path_typed(typed)) as job:
        await _watched(app, job.read)
        choices = Choices(since=job.suggested_since)
        while True:
            preview = await asyncio.to_thread(job.preview, choices)
            if (chosen := await app.answer_to(ImportForm(preview, choices))) is None:
                return
            if chosen == choices:
                break
            choices = chosen
        result = await _watched(app, lambda progress: job.write(choices, progress))
    app.tell(
        Message("", result.outcome() if result.written else " ".join(result.facts())),
        *(Message("", line, "warning") for line in result.warnings()),
    )


async def _watched(app: Console, work: Callable[[importer.Progress], T]) -> T:
    dialog, loop = ProgressDialog(later("Import")), asyncio.get_running_loop()

    def progress(doing: str, done: int, total: int) -> None:
        if dialog.abandoned or not app.is_running:
            raise UserError(
                tr("The import was stopped."), hint=tr("Import the same file again to go on.")
            )
        loop.call_soon_threadsafe(app.call_later, dialog.show, doing, done, total)

    await app.push_screen(dialog)
    working = asyncio.ensure_future(asyncio.to_thread(work, progress))
    try:
        return await asyncio.shield(working)
    finally:
        # On quitting, the thread must let go of the staged export before that is closed.
        dialog.abandoned = True
        await asyncio.gather(working, return_exceptions=True)
        if app.is_running and dialog.is_active:
            app.pop_screen()
