"""What a run recalls. It is looked up once and journaled, so a resumed run is told the same."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from html import unescape
from itertools import filterfalse
from typing import TypeVar

from engine.agents.brief import Passages
from engine.agents.cabinet import Cabinet
from engine.cabinet.deliberation.cortex import salient
from engine.cabinet.deliberation.dossier import Present, own_words
from engine.cabinet.deliberation.gathering import Gathered, gather, recalled_event, room_for
from engine.cabinet.deliberation.track_record import track_record
from engine.memory import context, search
from engine.memory.context import is_repeat
from engine.memory.occasion import Occasion
from engine.memory.recall import Recalled, is_worth_recalling, recall
from engine.runs.events import ToolUsed
from engine.runs.requests import Ask
from engine.runs.stages import CLARIFY, DOMAINS, FRAMING, RECALL, Domain
from engine.runs.state import Run
from engine.workspace.errors import EXPLAINED, explain
from engine.workspace.guards.prompt import Passage
from engine.workspace.searching import catch_up
from engine.workspace.text import later, series, tr

TURN, CORTEX = "triage", "cortex"
SUPPRESSED_FOR = 120 * 60  # seconds
MOST_NAMED = 20  # notes behind one answer. One that drew on more repeats little of each
EXPRESS_PARTS = 3  # an express analysis gets one such part of the room, to stay quick
DECISION_PATIENCE = 100  # times as long as a chat turn waits for the index

_LABELS = {RECALL: "recalled_from_their_notes", CORTEX: "salient_in_their_past"}
_TOLD = {RECALL: later("Recalled {notes}"), CORTEX: later("From your past: {notes}")}

T = TypeVar("T")

# It is told whether it may search by meaning.
Look = Callable[..., Sequence[Recalled]]


def _frozen(run: Run, step: str, tool: str = RECALL) -> Passages:
    return tuple(
        Passage(_LABELS[tool], text, path)
        for used in run.tools
        if (used.step, used.tool) == (step, tool)
        for path, text in zip(used.paths, used.extracts, strict=True)
    )


class Recollection:
    def __init__(self, cabinet: Cabinet, ask: Ask) -> None:
        self._workspace, self._recorder, self._ask = cabinet.workspace, cabinet.recorder, ask
        self._failures: list[Exception] = []
        self._is_indexed: bool | None = None  # until it has been tried
        self._limits = cabinet.client.limits

    async def regions(self, occasion: Occasion, sent: Passages) -> Passages:
        await asyncio.to_thread(self._catch_up)
        known = await asyncio.to_thread(
            context.gather, self._workspace, occasion, sent, self._failures.append
        )
        self._recorder.emit(*self._warnings(TURN))
        # Unlike the other regions it is chosen by the message, so the answer draws on it.
        if pages := tuple(it.source for it in known if it.label == "dossier" and it.source):
            self._recorder.emit(ToolUsed(step=TURN, tool="dossier", paths=pages))
        return known

    async def for_turn(self, sent: Passages) -> Passages:
        """A note behind a recent answer is only named: that answer is still in the prompt."""
        run, ask = self._recorder.run, self._ask
        recent = (turn for turn in ask.history if run.start.at - turn.at < SUPPRESSED_FOR)
        sources = (turn.sources for turn in recent if len(turn.sources) <= MOST_NAMED)
        earlier = list(dict.fromkeys(path for each in sources for path in each))

        def is_known(it: Recalled) -> bool:
            return it.path in (*earlier, ask.about)

        def is_sent(it: Passage) -> bool:
            return is_repeat(it.source, unescape(it.text.partition("\n")[2]), sent)

        if is_worth_recalling(ask.text):
            await self._freeze(TURN, RECALL, self._notes(f"{ask.text}\n{ask.context}", is_known))
        named = (Passage("notes_behind_earlier_answers", path, path) for path in earlier)
        # One that a region holds already still counts as recalled, and the user is shown it.
        return *filterfalse(is_sent, _frozen(run, TURN)), *named

    async def evidence(self, present: Present, domains: Sequence[Domain] = DOMAINS) -> Gathered:
        """Gathered once, on all of the user's words."""
        if not (known := Gathered.of(self._recorder.run)).own:
            known = await self._gathered(present, domains)
            self._recorder.emit(*self._warnings(FRAMING), *known.events())
        return known

    async def for_question(self, present: Present) -> Passages:
        """What the notes say already, so that a clarifying question does not ask for it."""
        digest = await self.digest(await self._gathered(present, DOMAINS), "router")
        self._recorder.emit(recalled_event(CLARIFY, digest))
        return digest

    async def digest(self, gathered: Gathered, role: str) -> Passages:
        return gathered.digest(room_for(await self._limits(role)))

    async def with_past(self, present: Present) -> Present:
        """The user's past is for the router alone."""
        if not self._ask.sample:
            await asyncio.to_thread(self._catch_up)
            await self._freeze(FRAMING, CORTEX, partial(salient, self._workspace, self._words()))
            found = await asyncio.to_thread(
                self._whatever_fails, lambda **_: track_record(self._workspace)
            )
            present = replace(present, record=found or ())
        return replace(present, salient=_frozen(self._recorder.run, FRAMING, CORTEX))

    def _words(self) -> str:
        return "\n".join(each.text for each in own_words(self._ask, self._recorder.run))

    async def _gathered(self, present: Present, domains: Sequence[Domain]) -> Gathered:
        parts = 1 if len(domains) == len(DOMAINS) else EXPRESS_PARTS
        rooms = {domain: room_for(await self._limits(domain)) // parts for domain in domains}
        used = [each for each in self._recorder.run.tools if each.step == TURN]

        def look(*, by_meaning: bool) -> Gathered:
            self._is_indexed = catch_up(self._workspace, patience=DECISION_PATIENCE)
            if by_meaning:
                search.embed_a_little(self._workspace)
            sent = present.for_domains
            return gather(self._workspace, self._words(), rooms, sent, used, by_meaning=by_meaning)

        return await asyncio.to_thread(self._whatever_fails, look) or Gathered()

    def _catch_up(self) -> None:
        if self._is_indexed is None:
            try:
                self._is_indexed = catch_up(self._workspace)
            except Exception as error:
                self._failures.append(error)

    def _notes(self, text: str, skip: Callable[[Recalled], bool]) -> Look:
        def look(*, by_meaning: bool) -> Sequence[Recalled]:
            self._catch_up()
            if by_meaning:
                search.embed_a_little(self._workspace)
            return recall(self._workspace, text, skip=skip, catch_up=False, by_meaning=by_meaning)

        return look

    async def _freeze(self, step: str, tool: str, look: Look) -> None:
        before = self._recorder.run.tools
        if any((used.step, used.tool) == (step, tool) for used in before):
            return
        found = await asyncio.to_thread(self._whatever_fails, look) or ()
        paths = tuple(each.path for each in found)
        is_news = found and paths not in (used.paths for used in before)
        told = tr(_TOLD[tool], notes=series(dict.fromkeys(paths))) if is_news else ""
        extracts = tuple(each.cited for each in found)
        used = ToolUsed(step=step, tool=tool, told=told, paths=paths, extracts=extracts)
        self._recorder.emit(*self._warnings(step), used)

    def _whatever_fails(self, look: Callable[..., T]) -> T | None:
        """A broken model leaves the words to search by, and a broken index leaves the turn."""
        for by_meaning in (True, False):
            try:
                return look(by_meaning=by_meaning)
            except Exception as error:
                self._failures.append(error)
        return None

    def _warnings(self, step: str) -> list[ToolUsed]:
        """What has gone wrong since the last were given, unless the run has said so already."""
        words = []
        if self._is_indexed is False:
            words.append(tr("The vault is still being indexed, so recall may have missed notes."))
        while self._failures:
            if not isinstance(error := self._failures.pop(), EXPLAINED):
                logging.error("Memory failed", exc_info=error)
            reason, hint = explain(error)
            words.append(
                tr("Part of memory was left out. {reason} {hint}", reason=reason, hint=hint)
            )
        said = {used.told for used in self._recorder.run.tools}
        return [
            ToolUsed(step=step, tool="memory", told=each, failed=True)
            for each in dict.fromkeys(words)
            if each not in said
        ]
