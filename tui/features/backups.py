"""Unpacking a backup."""

import asyncio
from pathlib import Path, PurePosixPath

from engine.runs.transcript import Message
from engine.upkeep.jobs import restore as backups
from engine.upkeep.jobs.archives import archives
from engine.upkeep.jobs.backup import amount
from engine.workspace.text import tr
from screens.dialogs.forms import AskForText, Pick
from tui.app import Console
from tui.flows import flow


@flow
async def restore(app: Console, folder: str = "") -> None:
    workspace, name = app.workspace, None
    root = workspace.tree.root
    if len(found := archives(workspace)) > 1:
        rows = [(f"{PurePosixPath(it.path).name}  {amount(it.size)}", it.path) for it in found]
        if not (name := await app.answer_to(Pick(tr("Restore which backup?"), rows))):
            return
    archive = backups.find_archive(found, root, name)
    if not folder:
        lead = tr("A new or empty folder outside the vault. The vault stays as it is.")
        asking = AskForText(tr("Restore into"), lead, "", f"{root}-restored")
        if not (typed := await app.answer_to(asking)):
            return
        folder = typed
    app.tell(Message("", tr("Unpacking {archive}…", archive=archive.name), "aside"))
    said = await asyncio.to_thread(backups.restore, archive, Path(folder.strip("\"'")), root)
    app.tell(Message("", said))
