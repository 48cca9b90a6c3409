"""What each researcher is shown. None sees a note, and no angle sees another's work."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from engine.agents.brief import Brief
from engine.agents.reply import Reply
from engine.cabinet.research import replies
from engine.cabinet.research.evidence import Findings, FoundFact
from engine.cabinet.research.fetch import WebPage
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import tr

R = TypeVar("R", bound=Reply)

COUNTER = "counter-search"

_CHARGES = {
    "academic": "what peer-reviewed studies and scholars have established, and how firmly",
    "practitioner": "what people who do this for a living have learnt, including what goes wrong",
    "contrarian": "the strongest criticisms, failed replications and exceptions",
    "origin": "where the idea came from, who first put it forward, and how it has changed",
    "adjacent": "what neighbouring fields know that bears on it, and the alternatives to it",
    "mechanistic": "the chain of cause and effect by which it works, or would have to",
    "data-statistics": "the figures: effect sizes, base rates, samples and their uncertainty",
    "meta-review": "what systematic reviews and surveys of the whole field conclude",
    COUNTER: "credible evidence that the thesis is wrong or overstated",
}


@dataclass(frozen=True, slots=True)
class AngleQuestion:
    topic: str
    angle: str
    name: str
    thesis: str = ""  # for the counter-search to attack


class _Researcher(Brief[R]):
    @property
    def role(self) -> str:
        return "researcher"


@dataclass(frozen=True)
class _OnQuestion(_Researcher[R]):
    question: AngleQuestion

    @property
    def name(self) -> str:
        return self.question.name

    def blanks(self) -> Mapping[str, object]:
        return {"angle": self.question.angle, "charge": _CHARGES[self.question.angle]}

    def passages(self) -> Iterator[Passage]:
        yield Passage("topic", self.question.topic, essential=True)
        yield Passage("thesis", self.question.thesis, essential=True)


class LeadsBrief(_OnQuestion[replies.Leads]):
    task, shape = "leads", replies.Leads


class SearchBrief(LeadsBrief):
    task = "search"


@dataclass(frozen=True)
class AngleBrief(_OnQuestion[replies.AngleReport]):
    task, shape = "angle", replies.AngleReport

    pages: Sequence[WebPage]

    def passages(self) -> Iterator[Passage]:
        yield from super().passages()
        for number, page in enumerate(self.pages, 1):
            # One label for all, so that a page can neither close its fence nor another's.
            yield Passage("web_pages", f"Page {number}, from {page.url}\n{page.text}")


class CounterBrief(AngleBrief):
    task, shape = "counter", replies.CounterReport


@dataclass(frozen=True)
class ResearchSynthesisBrief(_Researcher[replies.Synthesis]):
    task, shape = "synthesis", replies.Synthesis

    topic: str
    findings: Mapping[str, Findings]

    @property
    def name(self) -> str:
        return tr("Synthesis")

    @property
    def facts(self) -> list[FoundFact]:
        return [fact for found in self.findings.values() for fact in found.facts]

    def headline(self, reply: replies.Synthesis) -> str:
        return reply.title or reply.report

    def passages(self) -> Iterator[Passage]:
        yield Passage("topic", self.topic, essential=True)
        for number, fact in enumerate(self.facts, 1):
            yield Passage("facts", f"{number}. {fact.claim}{' (quoted)' if fact.url else ''}")
        for angle, found in self.findings.items():
            yield Passage("reports", f"{angle}: {found.report}")


@dataclass(frozen=True)
class CitationsBrief(_Researcher[replies.CitationCheck]):
    """It has neither the topic nor the thesis, so it has no conclusion to defend."""

    task, shape = "citations", replies.CitationCheck

    facts: Sequence[FoundFact]

    @property
    def name(self) -> str:
        return tr("Citation check")

    def passages(self) -> Iterator[Passage]:
        for number, fact in enumerate(self.facts, 1):
            text = f"{number}. Claim: {fact.claim}\nQuoted: {fact.quotation}\nPage: {fact.excerpt}"
            yield Passage("citations", text)
