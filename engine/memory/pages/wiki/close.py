"""The wiki's part of a session's close. It may be killed anywhere, and run again from the top."""

import asyncio
from collections.abc import Sequence

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet, together
from engine.memory.closed_session import ClosedSession, Harvest
from engine.memory.pages.wiki import methods
from engine.memory.pages.wiki.briefs import Candidates, Practice, PracticeBrief, WikiBrief
from engine.memory.pages.wiki.concepts import ConceptFiles, ConceptGraph
from engine.memory.pages.wiki.criteria import Judge
from engine.memory.pages.wiki.entries import related, shown
from engine.memory.pages.wiki.overlap import SessionText, owner_names
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.text import some, tr
from engine.workspace.workspace import Workspace
from vault.locks import locked
from vault.markdown import literal
from vault.writer import Writer

WIKI_STEP, PRACTICE_STEP = "wiki", "methods"
ENTRIES_SHOWN = 12
LOCK_WAIT = 120  # seconds


async def at_close(cabinet: Cabinet, sitting: ClosedSession, writer: Writer) -> Harvest:
    workspace = cabinet.workspace
    if "wiki" in workspace.layout.offers:
        return Harvest(())
    record = await asyncio.to_thread(_public, workspace, sitting.record)
    found, seen, shelf = await _examine(cabinet, record)

    def failure(step: str) -> str:
        return tr(
            "not examined. {reason}", reason=literal(cabinet.recorder.run.steps[step].headline)
        )

    def write() -> Harvest:
        parts = (workspace, sitting, writer, SessionText.of(record), owner_names(workspace))
        judge, library, graph = Judge(*parts), methods.Library(*parts), ConceptGraph(*parts)
        entries = judge.results(found.candidates) if found else []
        uses = library.results(seen) if seen else []
        ideas = graph.results(
            ConceptFiles.read(workspace.tree, shelf), seen.concepts if seen else []
        )
        fields = {
            "wiki_written": [note.path for note in judge.written],
            "methods_used": sorted(set(library.used)),
            "methods_discovered": sorted(set(library.discovered)),
            "concepts_activated": sorted(set(graph.activated)),
            "concepts_discovered": sorted(set(graph.discovered)),
        }
        written, used, new_methods, activated, new_concepts = map(len, fields.values())
        wiki_told = some(
            (written, tr("{n} written", n=written)),
            (len(entries) - written, tr("{n} passed over", n=len(entries) - written)),
        )
        methods_told = some(
            (used, tr("{n} used", n=used)), (new_methods, tr("{n} new", n=new_methods))
        )
        concepts_told = some(
            (activated, tr("{n} activated", n=activated)),
            (new_concepts, tr("{n} new", n=new_concepts)),
            (not seen, tr("new ones were not looked for")),
        )
        checklist = (
            _line(tr("Wiki"), wiki_told if found else failure(WIKI_STEP), entries),
            _line(tr("Methods"), methods_told if seen else failure(PRACTICE_STEP), uses),
            _line(tr("Concepts"), concepts_told, ideas),
        )
        return Harvest(tuple(filter(None, checklist)), fields)

    def write_alone() -> Harvest:
        # Each edit is safe by itself. This keeps a note from being moved under another close.
        try:
            with locked(made_private(workspace.state) / "wiki.lock", LOCK_WAIT):
                return write()
        except TimeoutError:
            raise UserError(
                tr("Another close is still writing to the wiki."),
                hint=tr("Try again when it has finished."),
            ) from None

    return await asyncio.to_thread(write_alone)


async def _examine(
    cabinet: Cabinet, record: Passages
) -> tuple[Candidates | None, Practice | None, ConceptFiles | None]:
    if not record:
        return Candidates([]), Practice([], [], []), None
    workspace = cabinet.workspace
    wiki = await asyncio.to_thread(_near, workspace, record)
    known = await asyncio.to_thread(methods.known, workspace)
    found = asyncio.create_task(cabinet.try_ask(WIKI_STEP, WikiBrief(record, wiki)))
    seen = asyncio.create_task(cabinet.try_ask(PRACTICE_STEP, PracticeBrief(record, known)))
    shelf = asyncio.create_task(asyncio.to_thread(ConceptFiles.read, workspace.tree))
    await together([found, seen, shelf])
    return found.result(), seen.result(), shelf.result()


def _public(workspace: Workspace, record: Passages) -> Passages:
    """A note may have been made private since the close began."""
    hidden = set(filter(workspace.privacy.hides_file, {it.source for it in record if it.source}))
    return tuple(each for each in record if each.text.strip() and each.source not in hidden)


def _near(workspace: Workspace, record: Passages) -> Passages:
    text = "\n".join(passage.text for passage in record)
    return shown(workspace, related(workspace, text, ENTRIES_SHOWN))


def _line(label: str, value: str, details: Sequence[str]) -> str:
    head = tr("{label}: {value}", label=label, value=value).strip()
    return "\n  - ".join([head, *details]) if value or details else ""
