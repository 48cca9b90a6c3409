"""The verdict: one screen, put together in code from findings that have been checked."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest

from engine.cabinet.deliberation.catalogue import PORTFOLIOS
from engine.cabinet.deliberation.checking import clipped
from engine.cabinet.deliberation.present import LIGHTS, cited, labelled
from engine.cabinet.deliberation.replies import Action, DomainReport, FinalReview, Finding, Ruling
from engine.cabinet.deliberation.scoring import Tally
from engine.runs.stages import Domain
from engine.runs.state import seat
from engine.workspace.text import counted, paragraphs, series, tr
from themes import Theme
from vault.fields import as_word
from vault.markdown import bullets, literal

FACTS, UNKNOWNS, ACTIONS = 4, 3, 3
# With these it comes to about 300 words at most. The reports below it have each line whole.
SENTENCE_CHARS, LINE_CHARS, QUOTE_CHARS = 200, 120, 100


@dataclass(frozen=True)
class Verdict:
    theme: Theme
    reports: Mapping[Domain, DomainReport]
    tally: Tally
    review: FinalReview | None
    ruling: Ruling | None
    soul_conflicts: tuple[str, ...]
    tripwires: tuple[str, ...] = ()  # as lines of the note

    def summary(self) -> str:
        """For the chat, where more would scroll the recommendation out of view."""
        fact = next(self._facts(), None)
        unknown = next(self._unknowns(), "") if self.tally.lacks_evidence else ""
        return paragraphs(
            self._conflict(),
            self._recommendation(),
            labelled(tr("Find out"), unknown) if unknown else _fact(fact) if fact else "",
            tr(
                "It sets {tripwires}. /tripwires keeps them.",
                tripwires=counted(len(self.tripwires), "tripwire"),
            )
            * bool(self.tripwires),
        )

    def page(self) -> str:
        facts = bullets(map(_fact, list(self._facts())[:FACTS]))
        unknown = tr("What to find out") if self.tally.lacks_evidence else tr("Unknown")
        change = self.review.would_change if self.review else ""
        actions = (
            f"{n}. {_line(it.action.replace(' – ', ', '))} – {_line(it.deadline)}"
            for n, it in enumerate(self._actions()[:ACTIONS], start=1)
        )
        return paragraphs(
            self._conflict(),
            self._recommendation(),
            self._council(),
            _part(tr("Deciding facts"), facts or tr("No finding rests on a checked quotation.")),
            _part(unknown, bullets(list(self._unknowns())[:UNKNOWNS])),
            _part(tr("What would change the answer"), _line(change, SENTENCE_CHARS)),
            _part(tr("Action items"), "\n".join(actions)),
            _part(tr("Tripwires"), "\n".join(self.tripwires)),
        )

    @property
    def _doubters(self) -> list[tuple[Domain, DomainReport]]:
        """The lowest score first."""
        return sorted(self.reports.items(), key=lambda it: it[1].score)

    def _conflict(self) -> str:
        values = series(map(literal, self.soul_conflicts))
        words = tr("this cuts against a core value of yours: {values}.", values=values)
        return values and labelled(tr("SOUL conflict"), words)

    def _recommendation(self) -> str:
        """The reviewer's sentence is used only where it could not soften the rating."""
        domain, lowest = self._doubters[0]
        is_too_hopeful = self.review and self.review.says_go and not self.tally.says_go
        if self.tally.is_fatal or (is_too_hopeful and not self.tally.lacks_evidence):
            reason = _line(lowest.headline or lowest.report)
            words = tr("{label}: {value}", label=seat(self.theme, domain), value=reason)
        elif self.tally.lacks_evidence:
            counts = {"n": self.tally.in_the_dark, "of": len(self.reports)}
            words = tr("{n} of {of} domains found too little to go on.", **counts)
        elif self.review:
            words = _line(self.review.conclusion, SENTENCE_CHARS)
        else:
            words = tr("The final review is missing.")
        return f"**{tr('{sentence}.', sentence=self.tally.rating)}** {words}"

    def _council(self) -> str:
        if not self.ruling or self.tally.is_fatal or self.tally.lacks_evidence:
            return ""
        return labelled(self.theme.title("council"), _line(self.ruling.recommendation))

    def _facts(self) -> Iterator[Finding]:
        """What must be fixed, then a worry and a strength in turn. Each passage is given once."""
        found = [it for _, each in self._doubters for it in each.findings if it.check == "verified"]
        must, should, strength, could = (
            [it for it in found if it.kind == level]
            for level in ("must", "should", "strength", "could")
        )
        mixed = (it for pair in zip_longest(should, reversed(strength)) for it in pair if it)
        given: list[str] = []
        for finding in (*must, *mixed, *could):
            said = as_word(finding.quote)
            if not any(said in other or other in said for other in given):
                given.append(said)
                yield finding

    def _unknowns(self) -> Iterator[str]:
        """One from each domain before any has a second, and first from those that knew least."""
        ranked = sorted(self._doubters, key=lambda it: not it[1].too_little_known)
        lists = (
            each.missing or [tr(PORTFOLIOS[domain].remit).capitalize()] * each.too_little_known
            for domain, each in ranked
        )
        lines = (it for row in zip_longest(*lists) for it in row if it)
        return map(_line, {as_word(it): it for it in lines}.values())

    def _actions(self) -> list[Action]:
        """As the reviewer ranked them, made up from those of the most doubtful domains."""
        rows = zip_longest(*(each.actions for _, each in self._doubters))
        ranked = (
            *(self.review.actions if self.review else ()),
            *(it for row in rows for it in row),
        )
        distinct: dict[str, Action] = {}
        for each in filter(None, ranked):
            distinct.setdefault(as_word(each.action), each)
        return list(distinct.values())


def _part(heading: str, body: str) -> str:
    return body and f"## {heading}\n\n{body}"


def _fact(finding: Finding) -> str:
    is_repeat = as_word(finding.text) in as_word(finding.quote[:QUOTE_CHARS])
    words = (
        LIGHTS[finding.kind],
        "" if is_repeat else _line(finding.text),
        cited(finding, QUOTE_CHARS),
    )
    return " ".join(filter(None, words))


def _line(text: str, limit: int = LINE_CHARS) -> str:
    return literal(clipped(text, limit))
