"""The knowledge base, and the wiki's migrations."""

import asyncio
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from engine.memory.pages.knowledge import ingest as sources
from engine.memory.pages.knowledge import merges, overview
from engine.memory.pages.knowledge.catalogue import Catalogue, PageMerge
from engine.memory.pages.knowledge.dossiers import DossierReader
from engine.memory.pages.knowledge.overview import Dispute
from engine.memory.pages.wiki import migrations
from engine.runs.transcript import Message
from engine.status.views import knowledge as words
from engine.workspace.text import counted, later, tr
from engine.workspace.workspace import Workspace
from screens.dialogs.forms import AskForText, Pick
from screens.pages.listing import Acts, Listing
from screens.widgets.rows import Row
from tui.app import Console
from tui.flows import flow


class _Entity(NamedTuple):
    path: str


_Subject = _Entity | PageMerge | Dispute


@flow
async def ingest(app: Console, file: str = "") -> None:
    if not file:
        lead = tr("A Markdown, text or PDF file. Its text is kept, and no model is asked.")
        if not (file := await app.answer_to(AskForText(tr("Ingest"), lead, "~/article.md")) or ""):
            return
    done = await asyncio.to_thread(sources.ingest, app.workspace, _typed_path(file))
    app.tell(Message("", done.said), *(Message("", each, "warning") for each in done.warnings))
    app.reread()


@flow
async def knowledge(app: Console, name: str = "") -> None:
    workspace = app.workspace

    def dossier(name: str) -> list[Message]:
        catalogue = Catalogue.read(workspace)
        found = DossierReader(workspace).dossier(catalogue, catalogue.find(name))
        return list(words.of_dossier(found, workspace.today()))

    def rows() -> tuple[str, list[Row]]:
        catalogue = Catalogue.read(workspace)
        found = overview.entities(workspace, catalogue)
        return tr("Knowledge: {entities}", entities=counted(len(found), "entity", "entities")), [
            *(Row(it.name, tr("contradiction"), "bad", it) for it in overview.disputes(found)),
            *(_merge_row(it) for it in catalogue.merges if it.state == "followed"),
            *(
                Row(it.name, counted(len(it.claims), "claim"), "muted", _Entity(it.path))
                for it in found
            ),
            *(_merge_row(it) for it in catalogue.merges if it.state != "followed"),
        ]

    def preview(subject: _Subject) -> Iterable[Message]:
        if isinstance(subject, _Entity):
            return dossier(subject.path)
        return (
            words.of_merge(subject) if isinstance(subject, PageMerge) else words.of_dispute(subject)
        )

    def decide(how: Callable[[Workspace, str, str], str], subject: _Subject) -> None:
        if isinstance(subject, PageMerge):
            app.change(partial(how, workspace, subject.holder.path, subject.other.path))
        else:
            app.decline(tr("That key is for the row of a merge."))

    if name:
        app.read(tr("Dossier"), await asyncio.to_thread(dossier, name))
        return
    acts: Acts = {
        "open": lambda subject: app.read(tr("Knowledge"), preview(subject)),
        "edit": lambda it: app.edit(it.holder.path if isinstance(it, PageMerge) else it.path),
        ("approve", later("same")): partial(decide, merges.merge),
        ("reject", later("not the same")): partial(decide, merges.unmerge),
    }
    empty = later("No pages yet. /ingest a file, or run the compile job.")
    app.push_screen(Listing(rows, preview, acts, empty=empty))


@flow
async def migrate(app: Console, name: str | None = None) -> None:
    options = [
        (tr("Confidence: numbers become words"), "confidence"),
        (tr("Obsidian: callouts, wikilinks and properties"), "obsidian"),
    ]
    if not (name := name or await app.answer_to(Pick(later("Migrate the wiki"), options))):
        return
    workspace = app.workspace
    plan = await asyncio.to_thread(migrations.plan, workspace, name)
    diffs = await asyncio.to_thread(
        lambda: [Message(edit.path, edit.diff(workspace), "diff") for edit in plan.edits]
    )
    told = [
        Message("", plan.summary, "aside"),
        *(Message(each.path, each.reason, "warning") for each in plan.left),
    ]

    if plan.edits:
        apply = partial(app.change, partial(plan.apply, workspace))
        app.read(tr("Migrate the wiki: {name}", name=name), told + diffs, (later("apply"), apply))
    else:
        app.tell(*told)


def _merge_row(merge: PageMerge) -> Row:
    title, state = words.merge_title(merge), words.merge_state(merge)
    return Row(title, state, "good" if merge.state == "followed" else "muted", merge)


def _typed_path(text: str) -> Path:
    """A terminal quotes or escapes the path of a file that is dropped on it."""
    path = Path(text.strip("\"'").replace("\\ ", " "))
    return path.expanduser() if path.parts[:1] == ("~",) else path
