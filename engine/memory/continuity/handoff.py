"""Writing a handoff. Its conversation goes on from it only once this run has completed."""

import asyncio
from collections.abc import Iterator, Sequence

import msgspec

from engine.agents.cabinet import Cabinet
from engine.agents.providers.connect import UNKNOWN_CONTEXT
from engine.memory.continuity import turns
from engine.memory.continuity.briefs import Handoff, HandoffBrief
from engine.memory.continuity.summaries import carrying
from engine.memory.continuity.watchdog import STEP
from engine.memory.kinds import HandOff
from engine.rules.approvals.drafts import redact
from engine.rules.approvals.generated import write_generated
from engine.runs.events import StepFinished
from engine.runs.requests import Ask, CarriedHandoff, Turn, of_type
from engine.runs.state import Run
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import counted, later, one_line, paragraphs, tr
from engine.workspace.workspace import Workspace
from vault import daily
from vault.markdown import bullets, contained, literal, unescaped
from vault.notes import Note
from vault.sources import FIELD, cited
from vault.threads import handoff as form

PATIENCE = 120  # seconds for each request
ROUNDS = 5  # kept word for word
ROUND_CHARS = 300
NO_PROJECT = "general"

_WRITTEN = later("Going on in a fresh context, from a handoff of {turns} in {path}")
_PROPOSED = later("Going on from a handoff of {turns}. Saving it over yours waits for your yes")


def path_for(workspace: Workspace, project: str | None, ending: str = "") -> str:
    return workspace.layout.handoff_for(project or NO_PROJECT, ending)


async def hand_off(cabinet: Cabinet, request: HandOff) -> None:
    runs = cabinet.runs.read(request.runs)
    workspace, recorder = cabinet.workspace, cabinet.recorder
    with carrying(recorder, STEP, tr("No handoff was written, so the context stays as it was.")):
        said = turns.shareable(workspace, filter(None, map(turns.whole_turn, runs)))
        if not said:
            raise UserError(tr("Every turn is left out for privacy."), hint=tr("Type /new."))
        project = next((ask.project for _, ask in of_type(Ask, reversed(runs))), None)
        previous = turns.usable(workspace, request.previous)
        before = Passage("earlier_handoff", previous.text if previous else "")
        earlier = (it.run for it in (*said, previous) if it)
        workspace.privacy.inherit(recorder.run.id, origins=earlier)
        sources = {it for turn in said for it in turn.sources}
        sources.update(previous.sources if previous else ())
        # The project's file is about to be replaced, so the first handoff takes over what it holds.
        if not request.previous and (note := unconfined(workspace, project)):
            before = Passage(before.label, note.body, note.path)
            sources.update(note.fields.items(FIELD))
        reply = await _written(cabinet, said, before, request.room)
        text = handoff_text(reply, said)
        path = await asyncio.to_thread(_save, cabinet, project, text, runs, sources)

        carried = CarriedHandoff(
            unescaped(text), tuple(sorted(sources)), workspace.locality, recorder.run.id
        )
        headline = tr(_WRITTEN if path else _PROPOSED, turns=counted(len(said), "turn"), path=path)
        kept = msgspec.to_builtins(carried)
        recorder.emit(StepFinished(step=STEP, headline=headline, text=text, reply=kept, path=path))


async def _written(
    cabinet: Cabinet, said: Sequence[Turn], before: Passage, room: int | None
) -> Handoff:
    """Turns that outgrew the model are read in parts, each adding to the handoff so far."""
    # A token is reckoned at three bytes, so a part takes two thirds of the room.
    for part in _parts(redact("\n\n".join(map(turns.told, said))), 2 * (room or UNKNOWN_CONTEXT)):
        async with cabinet.client.within(PATIENCE):
            brief = HandoffBrief((before, Passage("conversation", part)))
            reply = await cabinet.consult(STEP, brief)
        before = Passage("earlier_handoff", unescaped(handoff_text(reply, ())))
    return reply


def _parts(text: str, size: int) -> Iterator[str]:
    """Of at most `size` bytes, ending with a line where they can."""
    while len(text.encode()) > size:
        head = text.encode()[:size].decode(errors="ignore")
        head = head[: head.rfind("\n", len(head) // 2) + 1] or head
        yield head
        text = text[len(head) :]
    yield text


def handoff_text(reply: Handoff, said: Sequence[Turn]) -> str:
    def line(text: str, limit: int | None = None) -> str:
        return literal(one_line(redact(text), limit))

    rounds = (
        f"[U] {line(turn.said, ROUND_CHARS)}\n[A] {line(turn.answered, ROUND_CHARS)}"
        for turn in said[-ROUNDS:]
    )
    summary = paragraphs(contained(redact(reply.report)), bullets(map(line, reply.facts)))
    return form.parts(
        summary, line(reply.current), line(reply.next), line(reply.lesson), "\n".join(rounds)
    )


def unconfined(workspace: Workspace, project: str | None) -> Note | None:
    note = workspace.tree.note(path_for(workspace, project))
    return None if not note or workspace.privacy.marks([note]) else note


def _save(
    cabinet: Cabinet, project: str | None, text: str, runs: Sequence[Run], sources: set[str]
) -> str | None:
    """None if the project's file holds somebody else's text."""
    workspace, run = cabinet.workspace, cabinet.recorder.run
    here = [each for each in runs if workspace.locality in ("", each.start.locality)]
    path, head = place(workspace, project, *turns.confines(workspace, here))
    note = head + form.dated(workspace.now(), text)
    text = cited(path, note, {*sources, *turns.projects_of(workspace, here)} - {path})
    writer = workspace.writer(label=run.title, run=run.id)
    return path if write_generated(workspace, writer, path, text) else None


def place(
    workspace: Workspace, project: str | None, private: bool, localities: Sequence[str]
) -> tuple[str, str]:
    """Where a handoff goes, and its frontmatter."""
    # A file that its owner has confined was not read, so it must not be replaced.
    usual = workspace.tree.note(path_for(workspace, project))
    if usual and (workspace.privacy.is_marked(usual) or workspace.privacy.localities(usual)):
        private = private or not localities
    ending, head = daily.apart(private, localities)
    return path_for(workspace, project, ending), head
