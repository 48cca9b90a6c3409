"""The arithmetic of a deliberation. No model has a say in it."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import mean, pstdev
from typing import TypeVar

from msgspec.structs import replace

from engine.cabinet.deliberation.catalogue import PORTFOLIOS
from engine.cabinet.deliberation.replies import DomainReport, Mark, Rescore
from engine.runs.stages import Domain
from engine.workspace.text import later, series, tr
from themes import Theme

CAP = 4  # in the circumstance that a domain's `cap` names
MUST_FIX, TOO_LITTLE_KNOWN, IMPERFECT = 5, 6, 8  # the most that a score can be
FATAL, GO = 3, 7
FATAL_HEADROOM = 2
SPLIT = 3
FLAT_SPREAD = 1.0
VETO_MEMORY = 5  # decisions

S = TypeVar("S", DomainReport, Rescore, Mark)

_READINGS = (
    (9, later("act")),
    (GO, later("act once the conditions are met")),
    (5, later("learn more first")),
    (3, later("not advised")),
    (0, later("stop")),
)


def ceiling(domain: Domain, reply: DomainReport | Rescore | Mark) -> tuple[int, str]:
    """The most that its own findings let it score, and why."""
    if reply.cap_applies and (cap := PORTFOLIOS[domain].cap):
        return CAP, tr(cap)
    if reply.must_fix:
        return MUST_FIX, tr("something must be fixed first")
    if reply.too_little_known:
        return TOO_LITTLE_KNOWN, tr("too little is known")
    if isinstance(reply, DomainReport) and (
        reply.missing or any(each.kind == "should" for each in reply.findings)
    ):
        return IMPERFECT, tr("not every condition is shown to be met")
    return 10, ""


def held(domain: Domain, reply: S, *, is_short_of_cash: bool = False) -> S:
    """With a score that its findings allow. `cap_applies` stays set only if there is a cap."""
    applies = reply.cap_applies or (is_short_of_cash and domain == "finance")
    reply = replace(reply, cap_applies=applies and bool(PORTFOLIOS[domain].cap), given=0)
    most, _ = ceiling(domain, reply)
    return replace(reply, score=most, given=reply.score) if reply.score > most else reply


@dataclass(frozen=True, slots=True)
class Tally:
    scores: Sequence[int]
    of: int  # domains that were asked
    in_the_dark: int = 0  # of those that scored, how many knew too little

    @classmethod
    def over(cls, replies: Collection[DomainReport | Rescore | Mark], of: int) -> "Tally":
        return cls([it.score for it in replies], of, sum(it.too_little_known for it in replies))

    @property
    def is_fatal(self) -> bool:
        return min(self.scores, default=10) <= FATAL

    @property
    def lacks_evidence(self) -> bool:
        return self.in_the_dark * 2 > len(self.scores)

    @property
    def composite(self) -> float | None:
        """The mean, unless that would average a fatal score away.

        None if under half reported, or if most knew too little: a mean of guesses is no score.
        """
        if not self.scores or len(self.scores) * 2 < self.of or self.lacks_evidence:
            return None
        most = min(self.scores) + FATAL_HEADROOM if self.is_fatal else 10
        return round(float(min(mean(self.scores), most)), 1)

    @property
    def says_go(self) -> bool:
        return (self.composite or 0) >= GO

    @property
    def rating(self) -> str:
        scores, value = self.scores, self.composite
        partial = tr("{scored} of {of} domains scored", scored=len(scores), of=self.of)
        if value is None:
            why = partial if len(scores) * 2 < self.of else ""
            if self.is_fatal:
                words = tr("Not advised, on a score of {low}", low=min(scores))
                return f"{words} ({why})" if why else words
            if why or not scores:
                return tr("No overall score: only {partial}", partial=partial)
            return tr("Not enough to judge")
        mark = f"{value} / 10" + (f" ({partial})" if len(scores) < self.of else "")
        read_as = min(value, FATAL) if self.is_fatal else value
        reading = tr(next(words for floor, words in _READINGS if read_as >= floor))
        if value < round(mean(scores), 1):
            return tr(
                "{mark}, {reading}, held down by a score of {low}",
                mark=mark,
                reading=reading,
                low=min(scores),
            )
        return tr("{mark}, {reading}", mark=mark, reading=reading)


def poles(scores: Mapping[Domain, int]) -> tuple[Domain, Domain]:
    """The most and the least convinced of at least two domains."""
    ranked = sorted(scores, key=scores.__getitem__)
    return ranked[-1], ranked[0]


def audit_flags(
    theme: Theme,
    reports: Mapping[Domain, DomainReport],
    vetoes: Sequence[int],
    failed: Sequence[str],
) -> Iterator[str]:
    """Signs of lazy work. `vetoes` counts them for this decision, then for each earlier one."""
    scores = [report.score for report in reports.values()]
    if len(scores) > 1:
        if all(7 <= score <= 8 for score in scores):
            yield tr("Every score is 7 or 8.")
        elif min(scores) >= 7:
            yield tr("Every score is 7 or more.")
        elif max(scores) <= 4:
            yield tr("Every score is 4 or less.")
        if (spread := pstdev(scores)) < FLAT_SPREAD:
            yield tr("The scores barely differ (standard deviation {spread:.2f}).", spread=spread)
    for domain, report in reports.items():
        who = theme.title(domain)
        if report.given:
            why = ceiling(domain, report)[1]
            yield tr("{who} gave {score}, though {why}.", who=who, score=report.given, why=why)
        if any(each.check in ("misquoted", "doubtful") for each in report.findings):
            yield tr("{who} made a claim that its evidence does not bear out.", who=who)
    if len(vetoes) >= VETO_MEMORY and not any(vetoes[:VETO_MEMORY]):
        yield tr("The reviewer has vetoed nothing in {n} decisions.", n=VETO_MEMORY)
    if failed:
        yield tr("These steps did not finish: {steps}.", steps=series(failed))
