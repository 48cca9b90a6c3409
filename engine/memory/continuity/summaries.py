"""Turning the turns past each conversation's checkpoint into entries of the daily log."""

import asyncio
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

from msgspec.structs import replace

from engine.agents.cabinet import Cabinet, together
from engine.agents.providers.spending_caps import CapError
from engine.memory.closed_session import Harvest
from engine.memory.continuity import turns
from engine.memory.continuity.briefs import Summary, SummaryBrief
from engine.memory.continuity.checkpoints import Checkpoint, Checkpoints
from engine.memory.kinds import CARRY, Summarise
from engine.rules.approvals.drafts import redact
from engine.runs.events import StepFinished, StepQueued
from engine.runs.recorder import Recorder
from engine.runs.state import Run
from engine.workspace import threads
from engine.workspace.errors import EXPLAINED, UserError, explain
from engine.workspace.guards.provenance import ORIGIN, origin
from engine.workspace.text import one_line, paragraphs, series, tr
from engine.workspace.workspace import Workspace
from vault import daily
from vault.markdown import bullets, literal, wikilink
from vault.writer import Writer


@contextmanager
def carrying(recorder: Recorder, step: str, if_it_fails: str) -> Iterator[None]:
    """`if_it_fails` says what the failure means for the user, ahead of its cause."""
    recorder.enter(CARRY)
    recorder.emit(StepQueued(step=step, role="archiver"))
    try:
        yield
    except CapError as cap:
        raise CapError(f"{if_it_fails} {cap}", hint=cap.hint) from None
    except EXPLAINED as error:
        reason, hint = explain(error)
        recorder.fail(step, UserError(f"{if_it_fails} {reason}", hint=hint))


STEP = "summary"
CLOSE_STEP = "close-daily"
LABEL = "Session"  # in every language: aethrom's own tools look for it
PATIENCE = 180  # seconds, for the client's three tries
MAX_TURNS = 30  # to an entry
MAX_CHARS = 15_000
TODOS_NEED = 4  # turns in the session
MAX_TODOS = 3
TODO_CHARS = 200


async def summarise(cabinet: Cabinet, request: Summarise) -> None:
    runs = cabinet.runs.read(request.runs)
    recorder, run = cabinet.recorder, cabinet.recorder.run
    with carrying(recorder, STEP, tr("The daily log is behind, and will catch up later.")):
        writer = cabinet.workspace.writer(label=run.title, run=run.id)
        paths = _paths(await _catch_up(cabinet, STEP, runs, writer))
        headline = summarised_in(paths)
        recorder.emit(StepFinished(step=STEP, headline=headline, text=bullets(map(literal, paths))))


async def at_close(cabinet: Cabinet, runs: Sequence[Run], writer: Writer) -> Harvest:
    """Log the tail, and make threads of the session's latest to-dos."""
    workspace = cabinet.workspace
    if not workspace.settings.auto_summaries:
        return Harvest(())
    if not workspace.models_for("router"):
        return Harvest((tr("Daily log: no model is set"),))
    entries = await _catch_up(cabinet, CLOSE_STEP, runs, writer)
    paths = _paths(entries)
    lines = [summarised_in(list(map(wikilink, paths)))] if paths else []
    if len(runs) >= TODOS_NEED:
        # Asked afresh: a note may have been made private since its entry was written.
        public = {run.id for run in runs if not any(turns.confines(workspace, [run]))}
        sound = (it for it in reversed(entries) if not it.private and public.issuperset(it.runs))
        shown = (it for it in sound if not workspace.privacy.hides_work(_origin(it)))
        logs = {_origin(entry): entry.path for entry in entries}
        todos = {todo: _origin(entry) for entry in shown for todo in entry.todos}
        for todo, source in list(todos.items())[:MAX_TODOS]:
            workspace.privacy.inherit(ORIGIN.get(), origins=[source])  # the checklist quotes it
            with origin(source):
                await asyncio.to_thread(_add_to_do, workspace, writer, literal(todo), logs[source])
            lines.append(tr("To do: {title}", title=literal(todo)))
    return Harvest(tuple(lines))


def _add_to_do(workspace: Workspace, writer: Writer, todo: str, log: str) -> None:
    """No thread file is begun in a plain vault unasked. There it is a task in the day's log."""
    layout = workspace.layout
    if layout.writes_little and not workspace.tree.has(layout.thread_list()[0]):
        writer.append(log, f"- [ ] {threads.checked(workspace, todo)}\n")
    else:
        threads.add(workspace, todo, writer=writer)


async def _catch_up(
    cabinet: Cabinet, step: str, runs: Sequence[Run], writer: Writer
) -> list[Checkpoint]:
    """Returns every entry that covers any of `runs`, old or new."""
    workspace, ids = cabinet.workspace, [run.id for run in runs]
    checkpoints = Checkpoints(workspace)

    def keep(fresh: Checkpoint) -> None:
        with checkpoints.lock():
            if not checkpoints.of(fresh.runs):  # or a close got there first
                checkpoints.save(fresh)

    def log() -> list[Checkpoint]:
        with checkpoints.lock():
            for entry in checkpoints.of(ids):
                if not entry.logged:
                    with origin(_origin(entry)):
                        path = _append(workspace, writer, entry) if entry.text else ""
                    checkpoints.save(replace(entry, logged=True, path=path))
            return checkpoints.of(ids)

    async def summed_up(stretch: list[Run]) -> None:
        await asyncio.to_thread(keep, await _entry(cabinet, step, stretch))

    covered = {run for entry in await asyncio.to_thread(log) for run in entry.runs}
    fresh = [run for run in runs if run.id not in covered]
    try:
        await together(map(summed_up, _stretches(workspace, fresh)))
    finally:
        entries = await asyncio.to_thread(log)  # in the order said, and even if one has failed
    return entries


def _stretches(workspace: Workspace, runs: Sequence[Run]) -> Iterator[list[Run]]:
    """The turns of one conversation on one day and in one locality, as many as make an entry."""

    def key(run: Run) -> tuple[str, ...]:
        return (
            run.start.conversation,
            run.start.locality,
            str(workspace.moment(run.start.at).date()),
        )

    for _, group in groupby(sorted(runs, key=key), key):
        stretch, size = list[Run](), 0
        for run in group:
            length = len(turns.told(turn)) if (turn := turns.whole_turn(run)) else 0
            if stretch and (len(stretch) == MAX_TURNS or size + length > MAX_CHARS):
                yield stretch
                stretch, size = [], 0
            stretch.append(run)
            size += length
        yield stretch


async def _entry(cabinet: Cabinet, step: str, runs: Sequence[Run]) -> Checkpoint:
    last = runs[-1]
    workspace = cabinet.workspace.within(last.start.locality)
    entry = Checkpoint(
        runs=tuple(run.id for run in runs),
        at=last.start.at,
        conversation=last.start.conversation,
        project=last.request.project_id or "",
    )
    if not (said := turns.shareable(workspace, filter(None, map(turns.whole_turn, runs)))):
        return entry
    brief = SummaryBrief(tuple(turns.quoted("conversation", turn) for turn in said))
    with origin(_origin(entry)):
        async with cabinet.client.within(PATIENCE):
            reply = await cabinet.consult(step, brief, streamed=False)
    workspace.privacy.inherit(_origin(entry), turns.projects_of(workspace, runs))
    todos = (one_line(redact(todo), TODO_CHARS) for todo in reply.todos)
    private, localities = turns.confines(workspace, runs)
    sources = () if private else turns.drawn_from(workspace, runs)
    entry = replace(entry, private=private, localities=localities, sources=sources)
    return replace(entry, text=redact(entry_text(reply)), todos=tuple(filter(None, todos)))


def _origin(entry: Checkpoint) -> str:
    """Each entry has its own, and keeps it whichever run comes to write it."""
    return f"{entry.runs[0]}/summary"


def entry_text(reply: Summary) -> str:
    lists = {tr("Decisions"): reply.decisions, tr("Lessons"): reply.lessons}
    lists[tr("To-dos")] = reply.todos
    filled = (f"**{name}**\n{bullets(map(one_line, it))}" for name, it in lists.items() if it)
    return paragraphs(reply.report, *filled)


def _append(workspace: Workspace, writer: Writer, entry: Checkpoint) -> str:
    return daily.append(
        writer,
        workspace.layout,
        workspace.moment(entry.at),
        LABEL,
        entry.text,
        private=entry.private,
        localities=entry.localities,
        project=entry.project,
        session=entry.conversation,
        sources=entry.sources,
    )


def _paths(entries: Sequence[Checkpoint]) -> list[str]:
    return list(dict.fromkeys(entry.path for entry in entries if entry.path))


def summarised_in(paths: Sequence[str]) -> str:
    if paths:
        return tr("Summarised in {paths}", paths=series(paths))
    return tr("Nothing for the daily log")
