"""The notes that a conversation drew on."""

import asyncio
from functools import partial

from engine.memory import semantic
from engine.status.views.notes import with_links
from engine.workspace import library
from engine.workspace.library import Hit
from engine.workspace.searching import find
from engine.workspace.text import counted, later, tr
from screens.dialogs.base import Confirm
from screens.pages.browser import Browser
from tui.app import Console
from tui.features.notes import RESULTS
from tui.features.threads import read_note
from tui.flows import flow


def recalled(app: Console) -> None:
    workspace = app.workspace
    paths = [path for run in app.conversation.runs for used in run.tools for path in used.paths]

    def hits(words: str) -> list[Hit]:
        if words.strip():
            return find(workspace, words, RESULTS)
        return [Hit(path, path.removesuffix(".md")) for path in dict.fromkeys(paths)]

    if paths:
        read = partial(with_links, workspace)
        app.push_screen(Browser(hits, read, unasked=later("Recalled notes")))
    else:
        app.decline(tr("No note has been recalled in this conversation."))


@flow
async def read_cited(app: Console, target: str, quote: str) -> None:
    """A link to a heading opens at that heading, unless it comes with a quotation."""
    name, _, heading = target.partition("#")
    note = await asyncio.to_thread(library.linked, app.workspace, name.strip())
    read_note(app, note.path, at=quote or heading)


@flow
async def index(app: Console) -> None:
    workspace = app.workspace
    if name := await asyncio.to_thread(semantic.missing_model, workspace):
        question = tr("Download {name} from Hugging Face, to search by meaning?", name=name)
        asking = Confirm(later("Search by meaning"), question, yes=later("yes, download"))
        if await app.answer_to(asking):
            app.say(tr("Downloading {name}", name=name))
            await asyncio.to_thread(semantic.download, name)
    done = await asyncio.to_thread(workspace.index.refresh)
    app.say(tr("The index is up to date: {files}.", files=counted(done.files, "file")))
    app.background.reindex()
