"""The daily log's entry and the project's handoff, for a stretch of a coding agent's session."""

import asyncio
import os
from collections.abc import Sequence
from pathlib import Path

from engine.agents.cabinet import Cabinet
from engine.memory.continuity import handoff, summaries, transcripts, turns
from engine.memory.continuity.briefs import Handoff, HandoffBrief, SummaryBrief
from engine.memory.kinds import CARRY, CodingSessionLog
from engine.rules.approvals.drafts import redact
from engine.rules.approvals.generated import write_generated
from engine.runs.events import StepFinished, StepQueued
from engine.runs.requests import Turn, of_type
from engine.workspace.guards.printed_notes import printed_in_each
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, paragraphs, tr
from engine.workspace.workspace import Workspace
from vault import daily
from vault.markdown import literal
from vault.notes import Note
from vault.sources import FIELD, cited
from vault.threads import handoff as form
from vault.tree import is_note

STEP = "debrief"
TURN_CHARS = 2000  # of a prompt, and of an answer
HANDOFF_CHARS = 30_000  # of the latest turns


class _SummaryBrief(SummaryBrief):
    task = "coding-summary"


class _HandoffBrief(HandoffBrief):
    task = "coding-handoff"


async def log_coding_session(cabinet: Cabinet, request: CodingSessionLog) -> None:
    """Each reply is a step, so a resumed run writes the same words, which the writer ignores."""
    workspace, recorder, run = cabinet.workspace, cabinet.recorder, cabinet.recorder.run
    writer, when = workspace.writer(label=run.title, run=run.id), workspace.moment(run.start.at)
    recorder.enter(CARRY)
    session, latest = await asyncio.to_thread(_turns, workspace, request)
    fresh = turns.shareable(workspace, latest)
    project = (each.note.path for each in workspace.projects() if each.id == request.project)
    seen = {*request.recalled, *project, *(path for turn in session for path in turn.sources)}
    await asyncio.to_thread(workspace.privacy.inherit, run.id, seen)
    private, localities = _confines(workspace, list(filter(None, map(workspace.tree.note, seen))))
    sources = set() if private else seen

    written = []
    for number, stretch in enumerate(_stretches(fresh), 1):
        brief = _SummaryBrief(tuple(Passage("conversation", _told(turn)) for turn in stretch))
        reply = await cabinet.ask(f"summary/{number}", brief)
        lead = tr("With a coding agent, in {project}.", project=literal(request.project))
        written.append(
            await asyncio.to_thread(
                daily.append,
                writer,
                workspace.layout,
                when,
                summaries.LABEL,
                paragraphs(lead, redact(summaries.entry_text(reply))),
                private=private,
                localities=localities,
                project=request.project,
                session=request.session,
                sources=sorted(sources),
            )
        )

    def is_latest() -> bool:
        """A session often ends just after a compaction, and the earlier run may finish last."""
        return not any(
            (log.project, it.locality) == (request.project, run.start.locality)
            and it.run_id > run.id
            for it, log in of_type(CodingSessionLog, cabinet.runs.starts_since(when))
        )

    if fresh and is_latest():
        said = turns.shareable(workspace, session)
        before = handoff.unconfined(workspace, request.project)
        sources.update(before.fields.items(FIELD) if before else ())
        text = handoff.handoff_text(await _handoff(cabinet, before, said), said)
        if is_latest():
            path, head = handoff.place(workspace, request.project, private, localities)
            text = cited(path, head + form.dated(when, text), sources - {path})
            if await asyncio.to_thread(write_generated, workspace, writer, path, text):
                written.append(path)

    headline = summaries.summarised_in(list(dict.fromkeys(written)))
    finished = StepFinished(step=STEP, headline=headline, text="")
    recorder.emit(StepQueued(step=STEP, role="archiver"), finished)


async def _handoff(cabinet: Cabinet, before: Note | None, said: Sequence[Turn]) -> Handoff:
    earlier = [Passage("earlier_handoff", before.body, before.path)] if before else []
    latest = "\n\n".join(map(_told, said))[-HANDOFF_CHARS:]
    return await cabinet.ask("handoff", _HandoffBrief((*earlier, Passage("conversation", latest))))


def _turns(workspace: Workspace, request: CodingSessionLog) -> tuple[list[Turn], list[Turn]]:
    """The whole session's, and this stretch's. Each may repeat any note that was read before it."""
    file, tree = Path(request.transcript), workspace.tree
    whole = transcripts.exchanges(file, 0, request.end)
    printed = printed_in_each(tree, ["\n".join(each.outputs) for each in whole])
    read, sources = set[str](), []
    for each, notes in zip(whole, printed, strict=True):
        files = (Path(os.path.realpath(file)) for file in each.files if is_note(file))
        opened = (it.relative_to(tree.root) for it in files if it.is_relative_to(tree.root))
        read |= {*notes, *(it.as_posix() for it in opened)}
        sources.append(tuple(sorted(read)))

    def turn(each: transcripts.CodingExchange, sources: tuple[str, ...]) -> Turn:
        # Masked before it is cut. An agent's conclusion comes last, so its end is what is kept.
        said = one_line(redact(each.said[: 10 * TURN_CHARS]), TURN_CHARS)
        answered = one_line(redact("\n".join(each.answers)))[-TURN_CHARS:]
        return Turn(said, answered, sources, workspace.locality)

    latest = transcripts.exchanges(file, request.start, request.end)
    theirs = sources[max(0, len(sources) - len(latest)) :]
    return list(map(turn, whole, sources)), list(map(turn, latest, theirs))


def _confines(workspace: Workspace, notes: Sequence[Note]) -> tuple[bool, list[str]]:
    places = {name for note in notes for name in workspace.privacy.localities(note)}
    places = (places | {workspace.locality}) - {""}
    return any(map(workspace.privacy.is_private, notes)), sorted(places)


def _stretches(said: Sequence[Turn]) -> list[list[Turn]]:
    found, size = list[list[Turn]](), 0
    for turn in said:
        size += (length := len(_told(turn)))
        if not found or size > summaries.MAX_CHARS or len(found[-1]) == summaries.MAX_TURNS:
            found.append([])
            size = length
        found[-1].append(turn)
    return found


def _told(turn: Turn) -> str:
    return f"They: {turn.said}\nAgent: {turn.answered}"
