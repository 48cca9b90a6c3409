"""The isolation table, as types. A role sees the fields of its brief, and cannot see more."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from msgspec.structs import replace

from engine.agents import brief
from engine.agents.brief import Passages
from engine.agents.reply import Reply
from engine.cabinet.deliberation import present, replies
from engine.cabinet.deliberation.catalogue import PORTFOLIOS, SCENARIOS
from engine.cabinet.deliberation.checking import (
    CALCULATED,
    THEIR_WORDS,
    Grounds,
    checked_report,
    checked_weighing,
)
from engine.cabinet.deliberation.planning import Assignment
from engine.runs.stages import Domain
from engine.workspace.guards.prompt import Passage
from engine.workspace.text import paragraphs, tr
from vault.markdown import bullets

R = TypeVar("R", bound=Reply)

# Each round of a debate: its name, its aim and its length in sentences.
ROUNDS = (
    ("position", "State your case on its strongest fact.", 3),
    ("rebuttal", "Answer the other side's best point, not its weakest.", 5),
    ("closing", "Say what you still hold, and what would change your mind.", 2),
)
TREND_NEEDS = 3  # earlier advisor reports
LOOKUP_ROUNDS = 2  # for a domain
CHAT_ROUNDS = 8

_LOOKED_UP = ("recalled_from_their_notes", "found_in_their_notes", "note", "listed", CALCULATED)
_PERSONAL = re.compile(r"(?i)\b(?:i|me|my|we|our|you|your)\b|\[\[|[我你您私僕]|あなた")


@dataclass(frozen=True)
class Matter:
    """The decision, in the user's words and as the router framed it. It holds no triage."""

    words: Passages
    framing: replies.Framing

    def __iter__(self) -> Iterator[Passage]:
        yield from self.words
        framing = self.framing
        told = paragraphs(framing.subject, framing.background, framing.need)
        yield Passage("background", told, unchecked=True)


@dataclass(frozen=True)
class DomainEvidence:
    """All that one domain is shown of the vault."""

    common: Passages
    own: Passages
    is_searched: bool

    def rest(self) -> Iterator[Passage]:
        yield from self.own
        if not self.is_searched:
            yield Passage("search_failed", "Their notes could not be searched.", essential=True)


class DeliberationBrief(brief.Brief[R]):
    def checked(self, reply: R, sent: Sequence[Passage], today: date) -> R:
        return Grounds(sent, today).marked_throughout(reply)

    def headline(self, reply: R) -> str:
        return present.headline(reply)

    def markdown(self, reply: R) -> str:
        return present.markdown(reply, self.role)


@dataclass(frozen=True)
class _RouterBrief(DeliberationBrief[R]):
    """The router is the one role before the audit that sees the whole setting."""

    setting: Passages
    conversation: Passages

    def shared(self) -> Iterable[Passage]:
        return self.setting

    def passages(self) -> Iterable[Passage]:
        return self.conversation


class TriageBrief(_RouterBrief[replies.Triage]):
    task, shape, rounds = "triage", replies.Triage, CHAT_ROUNDS

    def blanks(self) -> Mapping[str, object]:
        return {"domains": _remits()}

    def checked(
        self, reply: replies.Triage, sent: Sequence[Passage], today: date
    ) -> replies.Triage:
        """The height of a mountain is not something that their notes could bear out."""
        said = " ".join([reply.report, *(it.text for it in sent if it.label in THEIR_WORDS)])
        looked = any(each.label in _LOOKED_UP for each in sent)
        return super().checked(reply, sent, today) if looked or _PERSONAL.search(said) else reply


@dataclass(frozen=True)
class ClarifyBrief(_RouterBrief[replies.Question]):
    task, shape = "clarify", replies.Question
    round: int

    def blanks(self) -> Mapping[str, object]:
        return {"round": self.round}


class FramingBrief(_RouterBrief[replies.Framing]):
    task, shape = "framing", replies.Framing

    def blanks(self) -> Mapping[str, object]:
        return {"scenarios": ", ".join(SCENARIOS)}


class _InquiryBrief(DeliberationBrief[R]):
    def checked(self, reply: R, sent: Sequence[Passage], today: date) -> R:
        """Its figures are tests to be met and not claims. They bear out nothing in turn."""
        return reply


@dataclass(frozen=True)
class PlanBrief(_InquiryBrief[replies.Plan]):
    task, shape, role = "plan", replies.Plan, "planner"
    matter: Matter
    owner: Passages
    strong_values: Passages
    projects: Passages
    flows: Passages
    evidence: Passages
    know_how: Passages
    vetoed: tuple[tuple[replies.Plan, replies.Review], ...]

    def blanks(self) -> Mapping[str, object]:
        needed = ", ".join(SCENARIOS[self.matter.framing.scenario].domains)
        required = f"This kind of decision needs a question for each of: {needed}."
        return {"domains": _remits(), "required": required if needed else "Start from one domain."}

    def passages(self) -> Iterable[Passage]:
        yield from (*self.owner, *self.projects, *self.evidence, *self.matter)
        yield from (*self.strong_values, *self.flows, *self.know_how)
        for plan, review in self.vetoed:
            why = review.grounds
            yield Passage("vetoed_plan", _outline(plan.dimensions))
            yield Passage(
                "objections",
                f"On {why.dimension}: {why.problem}\nRevise: {why.direction}\n"
                f"Missing: {why.missing}\n{review.report}",
            )


@dataclass(frozen=True)
class ReviewBrief(_InquiryBrief[replies.Review]):
    task, shape, role = "review", replies.Review, "reviewer"
    matter: Matter
    plan: replies.Plan
    values: Passages
    flows: Passages
    wiki: Passages
    vetoes_left: int
    noticed: Passages

    def blanks(self) -> Mapping[str, object]:
        last = "This is the last review, so you cannot veto: state what is left as conditions."
        return {
            "probes": " ".join(SCENARIOS[self.matter.framing.scenario].probes),
            "vetoes": "A veto sends it back to be redrawn." if self.vetoes_left else last,
        }

    def passages(self) -> Iterable[Passage]:
        plan = Passage("plan", f"{_outline(self.plan.dimensions)}\n\n{self.plan.report}")
        return *self.matter, plan, *self.values, *self.flows, *self.wiki, *self.noticed


@dataclass(frozen=True)
class _OrderedBrief(DeliberationBrief[R]):
    rounds = LOOKUP_ROUNDS
    matter: Matter
    assignment: Assignment
    evidence: DomainEvidence

    @property
    def role(self) -> Domain:
        return self.assignment.domain

    def blanks(self) -> Mapping[str, object]:
        cap = PORTFOLIOS[self.role].cap
        asked = f"- `cap_applies`: true only if the evidence shows that {cap}.\n" if cap else ""
        return {**_portfolio(self.role), "cap": asked}

    def omitted(self) -> tuple[str, ...]:
        return () if PORTFOLIOS[self.role].cap else ("cap_applies",)

    def shared(self) -> Iterable[Passage]:
        return *self.matter, *self.evidence.common

    def passages(self) -> Iterable[Passage]:
        yield from self.evidence.rest()
        yield Passage("your_order", _outline(self.assignment.dimensions), unchecked=True)
        yield Passage("conditions", bullets(self.assignment.conditions), unchecked=True)


class DomainBrief(_OrderedBrief[replies.DomainReport]):
    task, shape = "domain", replies.DomainReport

    def checked(
        self, reply: replies.DomainReport, sent: Sequence[Passage], today: date
    ) -> replies.DomainReport:
        return checked_report(reply, Grounds(sent, today))


@dataclass(frozen=True)
class RescoreBrief(_OrderedBrief[replies.Rescore]):
    task, shape = "rescore", replies.Rescore
    earlier: replies.DomainReport
    fact: str

    def passages(self) -> Iterable[Passage]:
        yield from super().passages()
        yield Passage("your_earlier_report", _findings(self.earlier))
        yield Passage("changed_fact", self.fact, essential=True)

    def checked(
        self, reply: replies.Rescore, sent: Sequence[Passage], today: date
    ) -> replies.Rescore:
        """A fact that does not move its score leaves it knowing as little as before."""
        earlier, reply = self.earlier, super().checked(reply, sent, today)
        is_in_the_dark = earlier.too_little_known and reply.score in (earlier.score, earlier.given)
        return replace(reply, too_little_known=True) if is_in_the_dark else reply

    def headline(self, reply: replies.Rescore) -> str:
        return tr("(was {score}) {why}", score=self.earlier.score, why=reply.moved_by)


@dataclass(frozen=True)
class WeighBrief(_OrderedBrief[replies.Weighing]):
    task = "weigh"
    options: int

    @property
    def shape(self) -> type[replies.Weighing]:  # type: ignore[override]
        return replies.Weighing if self.options == 2 else replies.WeighingOfThree

    def blanks(self) -> Mapping[str, object]:
        fields = ", ".join(f"`{name}`" for name in self.shape.options())
        return {**super().blanks(), "fields": fields}

    def checked(
        self, reply: replies.Weighing, sent: Sequence[Passage], today: date
    ) -> replies.Weighing:
        return checked_weighing(reply, Grounds(sent, today))


@dataclass(frozen=True)
class OpinionBrief(DeliberationBrief[replies.Opinion]):
    task, shape = "opinion", replies.Opinion
    rounds = LOOKUP_ROUNDS
    domain: Domain
    conversation: Passages
    evidence: DomainEvidence

    @property
    def role(self) -> Domain:
        return self.domain

    def blanks(self) -> Mapping[str, object]:
        return _portfolio(self.domain)

    def shared(self) -> Iterable[Passage]:
        return self.evidence.common

    def passages(self) -> Iterable[Passage]:
        return *self.evidence.rest(), *self.conversation


@dataclass(frozen=True)
class SynthesisBrief(DeliberationBrief[replies.Synthesis]):
    task, shape = "synthesis", replies.Synthesis
    conversation: Passages
    opinions: Mapping[Domain, replies.Opinion]

    def passages(self) -> Iterable[Passage]:
        yield from self.conversation
        yield from (Passage(domain, each.report) for domain, each in self.opinions.items())


@dataclass(frozen=True)
class FinalReviewBrief(DeliberationBrief[replies.FinalReview]):
    task, shape, role = "final_review", replies.FinalReview, "reviewer"
    matter: Matter
    reports: Mapping[Domain, replies.DomainReport]
    missing: tuple[Domain, ...]
    rating: str
    values: Passages
    flows: Passages
    wiki: Passages

    def omitted(self) -> tuple[str, ...]:
        return () if self.values else ("challenged_values",)

    def passages(self) -> Iterable[Passage]:
        yield from self.matter
        yield from (Passage(domain, _findings(each)) for domain, each in self.reports.items())
        yield Passage("did_not_report", ", ".join(self.missing), essential=True)
        yield Passage("overall_rating", self.rating, essential=True)
        yield from (*self.values, *self.flows, *self.wiki)


@dataclass(frozen=True)
class DebateBrief(DeliberationBrief[replies.Statement]):
    """A debater hears the other side's headline and speeches, and never reads its report."""

    task, shape, role = "debate", replies.Statement, "council"
    matter: Matter
    domain: Domain
    in_favour: bool
    own_report: replies.DomainReport
    said: tuple[str, ...]
    heard: tuple[str, ...]

    @property
    def speaker(self) -> str:
        return self.domain

    def blanks(self) -> Mapping[str, object]:
        name, aim, sentences = ROUNDS[len(self.said)]
        side = "for" if self.in_favour else "against"
        return {"side": side, "round": name, "aim": aim, "sentences": sentences}

    def passages(self) -> Iterable[Passage]:
        yield from self.matter
        yield Passage("your_report", _findings(self.own_report))
        yield Passage("you_said", bullets(self.said))
        yield Passage("other_side", bullets(self.heard))


@dataclass(frozen=True)
class RulingBrief(DeliberationBrief[replies.Ruling]):
    task, shape, role, speaker = "ruling", replies.Ruling, "council", "dispatcher"
    matter: Matter
    case_for: tuple[str, ...]
    case_against: tuple[str, ...]

    def passages(self) -> Iterable[Passage]:
        yield from self.matter
        yield Passage("case_for", bullets(self.case_for))
        yield Passage("case_against", bullets(self.case_against))


@dataclass(frozen=True)
class AuditBrief(DeliberationBrief[replies.Audit]):
    task, shape, role = "audit", replies.Audit, "auditor"
    matter: Matter
    flags: tuple[str, ...]
    record: Passages

    def passages(self) -> Iterable[Passage]:
        flags = Passage("flags", bullets(self.flags) or "None.", essential=True)
        return *self.matter, flags, *self.record


@dataclass(frozen=True)
class AdviceBrief(DeliberationBrief[replies.Advice]):
    task, shape, role = "advice", replies.Advice, "advisor"
    words: Passages
    report: str
    values: Passages
    patterns: Passages
    decisions: Passages
    earlier_advice: Passages
    follow_through: str
    noticed: Passages

    def omitted(self) -> tuple[str, ...]:
        return () if self.values else ("values",)

    def blanks(self) -> Mapping[str, object]:
        has_trend = len(self.earlier_advice) >= TREND_NEEDS
        return {
            "length": "eight to fifteen" if self.decisions else "three to eight",
            "trends": "Say what has changed since your earlier reports."
            if has_trend
            else "You have too few earlier reports to claim a trend.",
        }

    def passages(self) -> Iterable[Passage]:
        yield from self.words
        yield Passage("report", self.report)
        yield Passage("follow_through", self.follow_through)
        yield from (*self.values, *self.patterns, *self.decisions, *self.earlier_advice)
        yield from self.noticed


def _remits() -> str:
    return "\n".join(f"  - {domain}: {each.remit}" for domain, each in PORTFOLIOS.items())


def _portfolio(domain: Domain) -> dict[str, str]:
    portfolio = PORTFOLIOS[domain]
    divisions = bullets(f"{name}: {scope}" for name, scope in portfolio.divisions.items())
    return {"remit": portfolio.remit, "divisions": divisions}


def _outline(dimensions: Iterable[replies.Dimension]) -> str:
    return bullets(
        f"{each.name} ({each.domain}, {each.part}): {each.task} Criterion: {each.criterion}"
        for each in dimensions
    )


def _findings(report: replies.DomainReport) -> str:
    """A report without its reasoning. The score is first, where shortening cannot reach it."""

    def told(finding: replies.Finding) -> str:
        if finding.check == "verified":
            return f"“{finding.quote}”"
        return "(This rests on nothing that could be checked.)"

    findings = bullets(f"{each.kind}: {each.text} {told(each)}" for each in report.findings)
    missing = bullets(f"not known: {each}" for each in report.missing)
    caveat = " It knew too little to judge." * report.too_little_known
    return paragraphs(
        f"Score {report.score} of 10.{caveat} {report.headline}", findings, missing, report.report
    )
