"""From a draft plan to orders. Only review makes an `ApprovedPlan`; dispatch takes nothing else."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from engine.cabinet.deliberation.catalogue import PORTFOLIOS, Scenario
from engine.cabinet.deliberation.replies import Dimension, Plan, Review
from engine.runs.stages import DOMAINS, Domain
from engine.workspace.text import term, tr

MAX_VETOES = 2

_SEAL = object()


@dataclass(frozen=True)
class ApprovedPlan:
    dimensions: tuple[Dimension, ...]
    conditions: tuple[str, ...]
    seal: object = field(repr=False)

    def __post_init__(self) -> None:
        if self.seal is not _SEAL:
            raise TypeError("a plan is approved by `approve`, after a review")

    @property
    def domains(self) -> tuple[Domain, ...]:
        assigned = {dimension.domain for dimension in self.dimensions}
        return tuple(domain for domain in DOMAINS if domain in assigned)


@dataclass(frozen=True)
class Assignment:
    """One domain's part of an approved plan."""

    domain: Domain
    dimensions: tuple[Dimension, ...]
    conditions: tuple[str, ...]


def completed(plan: Plan, scenario: Scenario) -> Plan:
    """The plan, with a standing question for each domain that its scenario needs and it omits."""
    assigned = {dimension.domain for dimension in plan.dimensions}
    added = (standing_question(domain) for domain in scenario.domains if domain not in assigned)
    return replace(plan, dimensions=(*plan.dimensions, *added))


def standing_question(domain: Domain) -> Dimension:
    return Dimension(
        term(domain).capitalize(),
        domain,
        tr("Examine {remit}.", remit=tr(PORTFOLIOS[domain].remit)),
        tr("No finding must be fixed before going ahead."),
    )


def within_limit(review: Review, *, vetoes_left: int) -> Review:
    """Once the vetoes are spent, a further one becomes a condition."""
    if review.verdict != "veto" or vetoes_left:
        return review
    leftover = f"{review.grounds.problem} {review.grounds.direction}".strip()
    conditions = (*review.conditions, leftover)
    return replace(review, verdict="conditional", conditions=conditions, objection=None)


def approve(plan: Plan, review: Review) -> ApprovedPlan | None:
    if review.verdict == "veto":
        return None
    return ApprovedPlan(plan.dimensions, review.conditions, _SEAL)


def assign(plan: ApprovedPlan) -> list[Assignment]:
    """A domain's order is its own questions. No model rewords them, or hints at an answer."""
    return [
        Assignment(
            domain,
            tuple(dimension for dimension in plan.dimensions if dimension.domain == domain),
            plan.conditions,
        )
        for domain in plan.domains
    ]
