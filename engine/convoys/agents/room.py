"""One turn in the room. Code says who speaks, and asks a model only if nobody was named."""

from collections.abc import Sequence

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet, together
from engine.agents.providers.spending_caps import CapError
from engine.convoys.agents.briefs import FloorBrief, Mind, PersonaSpeechBrief, Speech
from engine.convoys.agents.persona_context import mind_of, tools_of
from engine.convoys.agents.personas import Persona, persona_named, remember
from engine.convoys.kinds import Room, RoomLine
from engine.rules.approvals.drafts import redact
from engine.runs.events import StepFinished, StepQueued, ToolUsed
from engine.runs.stages import DIALOGUE
from engine.workspace.errors import UserError
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, tr
from vault.errors import VaultError
from vault.fields import as_word
from vault.markdown import bullets, contained, literal

FLOOR = "floor"
SPEECH = "@"  # and then a persona's id, to make the id of its step
FLOOR_PATIENCE = 20  # seconds
INTERJECTORS = 2
FACT_CHARS = 300


async def hold_room(cabinet: Cabinet, room: Room) -> None:
    cabinet.recorder.enter(DIALOGUE)
    seated = {id_: persona_named(cabinet.workspace, id_) for id_ in room.speakers or room.seated}

    async def speak(id_: str, *before: RoomLine) -> Speech | None:
        return await _speech(cabinet, room, seated[id_], before)

    if room.speakers:
        # All at once, so that nobody's words are shaped by the order of the seats.
        await together(map(speak, room.speakers))
        return
    first, *others = await _floor(cabinet, room, list(seated.values()))
    before = [RoomLine(first, said.report)] if (said := await speak(first)) else []
    await together(speak(id_, *before) for id_ in others)


async def _floor(cabinet: Cabinet, room: Room, seated: Sequence[Persona]) -> list[str]:
    if (step := cabinet.recorder.run.steps.get(FLOOR)) and step.status == "done":
        return list(step.reply)
    ids = [each.id for each in seated]
    roster = Passage("personas", bullets(f"{it.id}: {it.about}" for it in seated), essential=True)
    brief = FloorBrief(Mind("router"), (roster, *_talk(room, "")))
    cabinet.recorder.emit(StepQueued(step=FLOOR, role="router"))
    try:
        async with cabinet.client.within(FLOOR_PATIENCE):
            floor = await cabinet.consult(FLOOR, brief)
        named, fault = map(as_word, (floor.speaker, *floor.interjectors)), ""
        chosen = [id_ for id_ in dict.fromkeys(named) if id_ in ids][: 1 + INTERJECTORS]
    except CapError:
        raise
    except UserError as error:
        chosen, fault = [], str(error)
    words = tr("Nobody was picked, so {name} answers. {reason}", name=seated[0].name, reason=fault)
    text, chosen = "" if chosen else literal(words), chosen or ids[:1]
    cabinet.recorder.emit(StepFinished(step=FLOOR, headline=text, text=text, reply=chosen))
    return chosen


async def _speech(
    cabinet: Cabinet, room: Room, persona: Persona, before: Sequence[RoomLine]
) -> Speech | None:
    """None if it failed. That is on the record, and the others go on."""
    step = SPEECH + persona.id

    async def kept(speech: Speech) -> Speech:
        if fact := one_line(contained(redact(speech.remember)), FACT_CHARS):
            _keep(cabinet, step, persona, fact)
        return speech

    tools = tools_of(cabinet, step, persona)
    mind = mind_of(cabinet, step, persona, room.letters)
    brief = PersonaSpeechBrief(mind, _talk(room, persona.id, before))
    try:
        return await cabinet.ask(step, brief, tools=tools, review=kept)
    except CapError:
        raise
    except UserError:
        return None


def _keep(cabinet: Cabinet, step: str, persona: Persona, fact: str) -> None:
    told, failed = tr("{name} will remember: {fact}", name=persona.name, fact=fact), False
    try:
        remember(cabinet.workspace, persona, fact, cabinet.recorder.run.id)
    except VaultError as error:
        told, failed = str(error), True
    cabinet.recorder.emit(ToolUsed(step=step, tool="remember", told=told, failed=failed))


def _talk(room: Room, listener: str, since: Sequence[RoomLine] = ()) -> Passages:
    def heard(it: RoomLine) -> Passage:
        if not it.by:
            return Passage("they_said", it.text)
        if it.by == listener:
            return Passage("you_said", it.text, origins=(it.run,))
        return Passage("another_said", f"{it.by}: {it.text}", origins=(it.run,))

    last = Passage("they_said_last", room.text, essential=True)
    return *map(heard, room.history), last, *map(heard, since)
