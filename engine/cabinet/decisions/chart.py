"""Scores against outcomes, in ASCII, whose width no terminal or language disputes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import mean, variance
from typing import Literal

from engine.cabinet.decisions.decision import Decision
from engine.cabinet.decisions.outcomes import OUTCOMES, Outcome
from engine.cabinet.decisions.tripwires import how_they_held
from engine.runs.stages import DOMAINS
from engine.workspace.text import cells_in, counted, later, paragraphs, series, term, tr
from themes import Theme
from vault.threads.tripwires import Answers, answers_in

ENOUGH = 5  # good outcomes, and as many bad ones, before anything is said of a score
CLEAR_GAP = 1.0  # points
# Standard errors. More than the usual two, because seven gaps are looked at, on small samples.
CLEAR_ERRORS = 3.5
NAME_CELLS = 16

Verdict = Literal["too-few", "unclear", "higher-before-good", "higher-before-bad"]

_MARKS = {"good": "+", "neutral": "o", "bad": "x"}
_AXIS = "1   3   5   7    10"  # two cells to a point
_VERDICTS: dict[Verdict, str] = {
    "higher-before-good": later("Clearly higher before good outcomes: {names}."),
    "higher-before-bad": later("Clearly higher before bad outcomes: {names}."),
    "unclear": later("No clear difference: {names}."),
    "too-few": later("Too few to judge, with under {n} good or {n} bad outcomes: {names}."),
}


@dataclass(frozen=True)
class OutcomeScores:
    """The scores that came before each outcome, from one domain or overall."""

    name: str
    scores: Mapping[Outcome, Sequence[float]]

    @property
    def n(self) -> int:
        return sum(map(len, self.scores.values()))

    @property
    def means(self) -> dict[Outcome, float]:
        return {outcome: round(mean(it), 1) for outcome, it in self.scores.items() if it}

    @property
    def verdict(self) -> Verdict:
        good, bad = self.scores["good"], self.scores["bad"]
        if min(len(good), len(bad)) < ENOUGH:
            return "too-few"
        gap = mean(good) - mean(bad)
        error = sqrt(variance(good) / len(good) + variance(bad) / len(bad))
        if abs(gap) < max(CLEAR_GAP, CLEAR_ERRORS * error):
            return "unclear"
        return "higher-before-good" if gap > 0 else "higher-before-bad"


@dataclass(frozen=True)
class OutcomeChart:
    records: list[OutcomeScores]  # overall first
    decisions: int
    charted: int
    left_out: int  # with an outcome, but with no score or in words of their own
    tripwires: Answers

    def told(self, theme: Theme) -> str:
        overall = self.records[0]
        return paragraphs(
            self._headline(),
            "\n".join(_grid(overall)) if overall.n else "",
            "\n".join(_means(self.records, theme)) if self.charted else "",
            "\n".join(self._readings(theme)),
            how_they_held(self.tripwires),
        )

    def _headline(self) -> str:
        if not self.charted:
            return tr("No scored decision has an outcome yet, so there is nothing to chart.")
        sample = tr(
            "{n} of {decisions} charted.",
            n=f"{self.charted:,}",
            decisions=counted(self.decisions, "decision"),
        )
        means = self.records[0].means
        if "good" not in means or "bad" not in means:
            return sample
        gap = tr(
            "Mean score {good:.1f} before good outcomes, {bad:.1f} before bad.",
            good=means["good"],
            bad=means["bad"],
        )
        return f"{sample}\n{gap}"

    def _readings(self, theme: Theme) -> Iterator[str]:
        shown = [each for each in self.records if each.n]
        for verdict, phrase in _VERDICTS.items():
            if names := [_name(each, theme) for each in shown if each.verdict == verdict]:
                which = tr("all of them") if len(names) == len(shown) > 1 else series(names)
                yield tr(phrase, names=which, n=ENOUGH)
        if self.left_out:
            yield tr(
                "Left out, for having no score or an outcome in other words: {decisions}.",
                decisions=counted(self.left_out, "decision"),
            )


def chart(decisions: Sequence[Decision]) -> OutcomeChart:
    judged = [each for each in decisions if each.outcome in OUTCOMES]
    marks = [(it.outcome, {"overall": it.score, **it.scores}) for it in judged]

    def record(name: str) -> OutcomeScores:
        given = [(outcome, score) for outcome, scores in marks if (score := scores.get(name))]
        return OutcomeScores(
            name, {it: [score for was, score in given if was == it] for it in OUTCOMES}
        )

    charted = sum(any(scores.values()) for _, scores in marks)
    left_out = sum(bool(each.outcome) for each in decisions) - charted
    return OutcomeChart(
        list(map(record, ("overall", *DOMAINS))),
        len(decisions),
        charted,
        left_out,
        answers_in(it.note for it in decisions),
    )


def _grid(overall: OutcomeScores) -> Iterator[str]:
    """How many decisions had each score and each outcome."""
    points = range(1, 11)
    yield _row(tr("Overall score"), "".join(f"{it:>4}" for it in points), f"{'n':>5}")
    for outcome, scores in overall.scores.items():
        counts = Counter(int(score + 0.5) for score in scores)
        cells = "".join(f"{counts[it] or '.':>4}" for it in points)
        yield _row(f"{_MARKS[outcome]} {term(outcome)}", cells, f"{len(scores):>5}")


def _means(records: Sequence[OutcomeScores], theme: Theme) -> Iterator[str]:
    headings = (_fitted(f"{_MARKS[it]} {term(it)}", 10) for it in OUTCOMES)
    yield _row(tr("Mean score (n)"), _AXIS, f"{'n':>4} ", *headings)
    for record in records:
        means = record.means
        cells = (
            f"{means[it]:.1f} ({len(record.scores[it])})" if it in means else "-" for it in OUTCOMES
        )
        padded = (cell.ljust(10) for cell in cells)
        yield _row(_name(record, theme), _axis(record), f"{record.n:>4} ", *padded)
    if any("*" in _axis(record) for record in records):
        yield _row("", f"* {tr('marks that overlap')}")


def _axis(record: OutcomeScores) -> str:
    axis = ["."] * len(_AXIS)
    for outcome, score in record.means.items():
        at = round((score - 1) * 2)
        axis[at] = _MARKS[outcome] if axis[at] == "." else "*"
    return "".join(axis)


def _name(record: OutcomeScores, theme: Theme) -> str:
    return tr("Overall") if record.name == "overall" else theme.short_title(record.name)


def _row(name: str, *cells: str) -> str:
    return " ".join((_fitted(name, NAME_CELLS), *cells)).rstrip()


def _fitted(text: str, cells: int) -> str:
    while (width := cells_in(text)) > cells:
        text = text[:-1]
    return text + " " * (cells - width)
