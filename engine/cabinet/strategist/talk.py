"""One session with the thinkers. It is one run, which waits for the user between its rounds."""

from collections.abc import Iterator
from typing import TypeVar

from msgspec.structs import replace

from engine.agents.brief import Brief
from engine.agents.cabinet import Cabinet, together
from engine.agents.reply import Reply
from engine.cabinet.kinds import PARTING, Mode, StrategistTalk
from engine.cabinet.strategist import briefs
from engine.cabinet.strategist.briefs import Speech, Suggestion, TalkRemark, View
from engine.cabinet.strategist.catalogue import Thinker, folded, listed
from engine.cabinet.strategist.company import SEATS, Company, changed, fitting, gather, is_change
from engine.cabinet.strategist.entry import IMITATIONS, file_entry, truly_theirs
from engine.runs.events import QuestionAsked, StepFinished, StepQueued
from engine.runs.stages import ARCHIVE, DIALOGUE
from engine.runs.state import Run
from engine.workspace.errors import UsageError, UserError, explain
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, paragraphs, series, term, tr
from engine.workspace.workspace import Workspace
from themes.triggers import trigger_in
from vault import soul
from vault.markdown import literal

MAX_VALUES = 8
PART_CHARS = 400
PROSE_CHARS = 4000


def tensions(workspace: Workspace) -> Iterator[Passage]:
    note = workspace.tree.note(soul.SOUL) if "soul" in workspace.layout.keeps else None
    if not note or workspace.privacy.hides(note):
        return
    if not (dimensions := soul.dimensions(note)):
        yield Passage("their_values", one_line(note.body, PROSE_CHARS), note.path)
    held = [each for each in dimensions if each.confidence >= soul.SECONDARY]
    for each in sorted(held, key=lambda it: not (it.gap or it.should_be))[:MAX_VALUES]:
        parts = {"In practice": each.what_is, "Their aim": each.should_be, "Tension": each.gap}
        told = (f"{label}: {one_line(text, PART_CHARS)}" for label, text in parts.items() if text)
        yield Passage("their_values", " ".join([f"- {each.name}.", *told]), note.path)


def seatable(suggestion: Suggestion, wanted: Mode | None) -> Suggestion:
    """Only listed thinkers, in a form that seats them: the `wanted` one, if there are enough."""
    names = [*dict.fromkeys(each.name for each in map(listed, suggestion.thinkers) if each)]
    if not names:
        raise UserError(
            tr("The model suggested nobody from the list."),
            hint=tr("Try again, or choose the thinkers yourself."),
        )
    names = names[: max(SEATS[wanted or "roundtable"])]
    mode = fitting(len(names), wanted, suggestion.mode)
    return replace(suggestion, thinkers=tuple(names), mode=mode)


R = TypeVar("R", bound=Reply)

PHASES = ("opening", "rebuttal", "closing")
YES = set(map(folded, ("y", "yes", "ok", "okay", "sure", "go", "好", "好的", "可以", "是", "はい")))


class _Waiting(Exception):
    """The user has the floor."""


async def talk(cabinet: Cabinet, request: StrategistTalk) -> None:
    await Symposium(cabinet, request).hold()


class Symposium:
    """Runs from the top each time. Steps that have finished answer from the journal."""

    def __init__(self, cabinet: Cabinet, request: StrategistTalk) -> None:
        self._cabinet, self._request = cabinet, request
        self._recorder, self._theme = cabinet.recorder, cabinet.workspace.theme
        self._topic = Passage("their_topic", request.text, essential=True)
        self._record: list[TalkRemark] = []
        self._round, self._floors = 1, 0
        # Resumed after its end, a session has nothing left to do but ask whoever failed.
        self._mending = bool(self._recorder.run.steps_in(PARTING))

    async def hold(self) -> None:
        self._recorder.enter(DIALOGUE)
        request = self._request
        try:
            named = gather(request.thinkers, request.mode) if request.thinkers else None
            if company := named or await self._suggested():
                await self._converse(company)
        except _Waiting:
            return
        if self._speakers:
            await self._close()

    @property
    def _speakers(self) -> list[Thinker]:
        return list(dict.fromkeys(each.by for each in self._record if each.by))

    async def _suggested(self) -> Company | None:
        """None if the user calls it off."""
        wanted = self._request.mode
        material = (
            *tensions(self._cabinet.workspace),
            self._topic,
            Passage("form_they_asked_for", wanted or ""),
        )
        while True:
            suggestion = await self._cabinet.ask(
                f"suggestion/{self._floors + 1}",
                briefs.SuggestionBrief(material),
                enforce=lambda it: seatable(it, None if self._floors else wanted),
            )
            company = gather(suggestion.thinkers, suggestion.mode)
            if not self._request.keep_open or (self._floors and suggestion.settled):
                return company
            question = tr(
                "Begin with {company}? Say yes, or what to change.",
                company=company.shown(self._theme.language),
            )
            answer, company = self._listen(question, company)
            if self._adjourns(answer):
                return None
            if not answer or is_change(answer) or folded(answer) in YES:
                return company
            self._record.append(TalkRemark(self._round, answer))
            material += (
                Passage("you_suggested", f"{company.mode}: {', '.join(company.names)}"),
                Passage("they_answered", answer, essential=True),
            )

    async def _converse(self, company: Company) -> None:
        newly_seated = True
        while True:
            debating = newly_seated and company.mode == "debate"
            if newly_seated:
                self._introduce(company)
            for occasion in PHASES if debating else (company.mode,):
                heard = await self._speak(company, occasion)
                if not self._speakers:
                    return  # with nothing said there is nothing to lose, and the run fails
            if company.mode == "roundtable" and len(heard) > 1:
                material = (
                    self._topic,
                    *(it.whole() for it in self._record if it.round == self._round),
                )
                await self._hear(f"synthesis/{self._round}", briefs.TalkSynthesisBrief(material))
            if not self._request.keep_open:
                return
            question = tr("You are the judge. Who has it right?") if debating else tr("Your turn.")
            answer, company = self._listen(question, company)
            if not answer or self._adjourns(answer):
                return
            self._round += 1
            if not (newly_seated := is_change(answer)):
                self._record.append(TalkRemark(self._round, answer))

    async def _speak(self, company: Company, occasion: str) -> list[TalkRemark]:
        """Everybody at once, so that nobody's words are shaped by the order of the seats."""

        async def speech(seat: int, thinker: Thinker) -> Speech | None:
            name = thinker.shown(self._theme.language)
            title = series((name, term(occasion))) if occasion in PHASES else name
            brief = briefs.SpeechBrief(self._view(thinker), title, occasion)
            return await self._hear(f"{occasion}-{seat}/{self._round}", brief)

        speeches = await together(speech(*each) for each in enumerate(company.thinkers, 1))
        heard = [
            TalkRemark(self._round, said.report, thinker, said.gist)
            for thinker, said in zip(company.thinkers, speeches, strict=True)
            if said
        ]
        self._record += heard
        return heard

    async def _hear(self, step: str, brief: Brief[R]) -> R | None:
        """Once the user has had the floor, a round is history, with whatever gaps it had."""
        floor = self._recorder.run.steps.get(f"floor/{self._floors + 1}")
        if floor and floor.answer is not None and not self._mending:
            return self._cabinet.recall(step, brief.shape)
        return await self._cabinet.try_ask(step, brief)

    def _listen(self, question: str, company: Company) -> tuple[str, Company]:
        """The user's answer, and the company after it. Raises until they have given one."""
        self._floors += 1
        step = f"floor/{self._floors}"
        self._say(step, "", company)
        answer = self._recorder.run.steps[step].answer
        if answer is None:
            self._recorder.emit(QuestionAsked(step=step, question=question))
            raise _Waiting
        answer = "" if answer.strip().casefold() == "/go" else answer.strip()
        try:
            return answer, changed(company, answer) if is_change(answer) else company
        except UsageError as error:
            return self._listen(" ".join(explain(error)), company)

    def _introduce(self, company: Company) -> None:
        words = tr("With {company}.", company=company.shown(self._theme.language))
        caveat = tr(IMITATIONS) if self._round == 1 else ""
        self._say(f"company/{self._round}", literal(paragraphs(words, caveat)), company)

    def _say(self, step: str, text: str, company: Company) -> None:
        """A step of the strategist's that takes no model."""
        if step not in self._recorder.run.steps:
            seated = {"thinkers": company.names, "mode": company.mode}
            self._recorder.emit(
                StepQueued(step=step, role="strategist"),
                StepFinished(step=step, headline=text, text=text, reply=seated),
            )

    def _adjourns(self, answer: str) -> bool:
        trigger = trigger_in(answer, self._theme, (), chosen=True)
        return bool(trigger and trigger.intent == "adjourn")

    def _view(self, thinker: Thinker) -> View:
        return View.of(thinker, self._topic, self._record, self._round)

    async def _close(self) -> None:
        self._recorder.enter(PARTING)
        partings = await together(
            self._cabinet.try_ask(
                f"thinker-{seat}/parting",
                briefs.PartingBrief(self._view(thinker), thinker.shown(self._theme.language)),
            )
            for seat, thinker in enumerate(self._speakers, 1)
        )
        self._recorder.enter(ARCHIVE)
        entry = await self._cabinet.ask(
            "entry",
            briefs.EntryBrief((self._topic, *(each.whole() for each in self._record))),
            enforce=lambda it: truly_theirs(it, self._record),
        )
        farewells = dict(zip(self._speakers, partings, strict=True))
        file_entry(self._cabinet, self._request.text, entry, farewells)


def company_of(run: Run) -> Company:
    """Those who are seated, or proposed, in a session that is waiting."""
    seated = run.questions[-1].reply
    return gather(seated["thinkers"], seated["mode"])
