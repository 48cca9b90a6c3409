"""What the strategist and the thinkers see and reply. A thinker's brief holds only passages."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, TypeVar

from msgspec import Meta

from engine.agents.brief import Brief, Passages
from engine.agents.reply import UP_TO_THREE, Line, Prose, Reply, Short
from engine.cabinet.kinds import Mode
from engine.cabinet.strategist.catalogue import FIELDS, Thinker
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import one_line, tr
from vault.markdown import bullets

_Listed = Annotated[str, Meta(extra_json_schema={"enum": [each.name for each in FIELDS]})]


class Suggestion(Reply, frozen=True):
    report: Short
    thinkers: Annotated[tuple[_Listed, ...], Meta(extra_json_schema={"minItems": 1, "maxItems": 4})]
    mode: Mode
    settled: bool = False


class Speech(Reply, frozen=True):
    report: Prose
    gist: Short  # all that the other thinkers learn of it


class Words(Reply, frozen=True):
    report: Short


class Entry(Reply, frozen=True):
    report: Prose
    insights: Annotated[tuple[Line, ...], UP_TO_THREE] = ()
    open_questions: Annotated[tuple[Line, ...], UP_TO_THREE] = ()


R = TypeVar("R", bound=Reply)

GIST_CHARS = 400
# Anthropic reuses a prefix only if it is the very same, so the shared part grows in strides.
STRIDE = 3  # rounds

AIMS = {
    "one-on-one": "You are alone with them. Take up what they said last.",
    "roundtable": "You are at a roundtable. Offer what only you would see, and where another "
    "speaker's point matters, build on it or dispute it by name.",
    "opening": "This is your opening in a debate, which they will judge. Take the position that "
    "your own thought leads to, and give its strongest ground.",
    "rebuttal": "This is your rebuttal in a debate. Answer your opponent's best point.",
    "closing": "This is your closing in a debate. In three sentences, say what you concede, what "
    "you still hold, and what they must weigh as the judge.",
    "debate": "The debate is over, and they are its judge. Take up what they said last, without "
    "pleading your case again.",
}


@dataclass(frozen=True, slots=True)
class TalkRemark:
    round: int
    text: str
    by: Thinker | None = None  # None is the user
    gist: str = ""

    def whole(self) -> Passage:
        if self.by:
            return Passage("thinker_said", f"{self.by.name}: {self.text}")
        return Passage("they_said", self.text)

    def heard_by(self, thinker: Thinker, now: int) -> Passage:
        if not self.by:
            return Passage("they_said", self.text, essential=self.round == now)
        if self.by == thinker:
            return Passage("you_said", self.text)
        return Passage("another_in_summary", f"{self.by.name}: {one_line(self.gist, GIST_CHARS)}")


@dataclass(frozen=True, slots=True)
class View:
    """The session as one thinker knows it."""

    thinker: Thinker
    earlier: Passages
    lately: Passages

    @classmethod
    def of(cls, thinker: Thinker, topic: Passage, record: Sequence[TalkRemark], now: int) -> "View":
        heard = [each.heard_by(thinker, now) for each in record]
        cut = sum(each.round <= (now - 1) // STRIDE * STRIDE for each in record)
        return cls(thinker, (topic, *heard[:cut]), tuple(heard[cut:]))


@dataclass(frozen=True)
class _ThinkerBrief(Brief[R]):
    view: View
    title: str

    @property
    def role(self) -> str:
        return "thinker"

    @property
    def name(self) -> str:
        return self.title

    def shared(self) -> Iterable[Passage]:
        return self.view.earlier

    def passages(self) -> Iterable[Passage]:
        # The name may be anything that the user typed, so it stays out of the instructions.
        thinker = self.view.thinker
        persona = Passage("persona", f"{thinker.name}\n{thinker.thinks}", essential=True)
        return *self.view.lately, persona


@dataclass(frozen=True)
class SpeechBrief(_ThinkerBrief[Speech]):
    task, shape = "speech", Speech
    occasion: str

    def blanks(self) -> Mapping[str, object]:
        return {"aim": AIMS[self.occasion]}


class PartingBrief(_ThinkerBrief[Words]):
    task, shape = "parting", Words


@dataclass(frozen=True)
class _StrategistBrief(Brief[R]):
    material: Passages

    @property
    def role(self) -> str:
        return "strategist"

    def passages(self) -> Iterable[Passage]:
        return self.material


@dataclass(frozen=True)
class SuggestionBrief(_StrategistBrief[Suggestion]):
    task, shape = "suggestion", Suggestion

    def shared(self) -> Iterable[Passage]:
        yield Passage("thinkers", bullets(f"{each.name}: {each.thinks}" for each in FIELDS))


class TalkSynthesisBrief(_StrategistBrief[Words]):
    task, shape = "synthesis", Words


class EntryBrief(_StrategistBrief[Entry]):
    task, shape = "entry", Entry

    def headline(self, reply: Entry) -> str:
        return tr("Drafted the journal entry.")
