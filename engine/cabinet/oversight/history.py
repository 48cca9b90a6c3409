"""The ledger, read back: when and why behaviour changed, and how well corrections hold."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median
from typing import get_args

from engine.cabinet.oversight.corrections import by_ref, card_of, complaint_of
from engine.rules import ledger
from engine.rules.anchor import Anchors, difference
from engine.rules.anchors import left_by
from engine.rules.ledger import Kind, LedgerEntry
from engine.workspace.text import series, term, tr
from engine.workspace.workspace import Workspace

DAY = 86_400  # seconds
QUIET_DAYS = 14  # without a repeat, for a complaint to count as repaired
CHANGES: tuple[Kind, ...] = tuple(kind for kind in get_args(Kind) if kind != "turn")


@dataclass(frozen=True, slots=True)
class ExplainedEntry:
    """An entry, with what it only points to."""

    entry: LedgerEntry
    reason: str = ""  # the user's
    sides: tuple[Anchors, Anchors] | None = None

    @property
    def line(self) -> str:
        return (
            self.reason if self.entry.kind == "correction" and self.reason else self.entry.summary
        )

    @property
    def kind(self) -> str:
        return term(self.entry.kind.replace("_", " "))

    @property
    def diff(self) -> str:
        return difference(*self.sides) if self.sides else ""

    def facts(self, workspace: Workspace) -> Iterator[tuple[str, str]]:
        entry = self.entry
        yield tr("When"), f"{workspace.moment(entry.time):%Y-%m-%d %H:%M}"
        yield (
            tr("By"),
            tr("you") if entry.actor == ledger.USER else workspace.theme.title(entry.actor),
        )
        yield tr("Why"), self.reason
        yield tr("Locality"), entry.locality and term(entry.locality)
        yield tr("Repeats entry"), str(entry.data.get("repeats", ""))
        yield tr("Refers to"), series(entry.refs)
        if entry.kind == "turn":
            yield tr("Models"), series(entry.data.get("models", ()))
            yield tr("Anchors"), series(entry.data.get("anchors", ()))
            yield from (
                (name, series(paths)) for name, paths in entry.data.get("envelope", {}).items()
            )


@dataclass(frozen=True, slots=True)
class LedgerHealth:
    corrections: int
    repeats: int
    repeat_rate: float | None
    repaired: int  # of the complaints that were made more than once
    unrepaired: int
    days_to_repair: float | None  # the median

    @property
    def told(self) -> str:
        if self.repeat_rate is None:
            return tr("No corrections yet")
        rate = tr(
            "Repeat corrections: {n} of {total}, {rate:.0%}",
            n=self.repeats,
            total=self.corrections,
            rate=self.repeat_rate,
        )
        if self.days_to_repair is not None:
            repair = tr("time to repair: {days:.1f} d", days=self.days_to_repair)
        else:
            repair = tr("none repaired yet") if self.unrepaired else ""
        return " · ".join(filter(None, (rate, repair)))


def story(
    workspace: Workspace, about: str = "", kinds: tuple[Kind, ...] = CHANGES
) -> list[ExplainedEntry]:
    """Newest first: the entries that have every word of `about`."""
    known, told = by_ref(workspace), []
    before: Anchors = ()
    for entry in ledger.entries(workspace, *kinds):
        if entry.kind == "anchor_change":
            told.append(ExplainedEntry(entry, entry.data.get("why", ""), (before, left_by(entry))))
            before = left_by(entry)
        else:
            card = card_of(entry, known)
            told.append(ExplainedEntry(entry, card.text if card else ""))

    def mentions(it: ExplainedEntry) -> bool:
        entry = it.entry
        text = " ".join((entry.kind, entry.locality, entry.summary, it.reason, *entry.refs))
        return all(word in text.casefold() for word in about.casefold().split())

    return list(filter(mentions, reversed(told)))


def health(workspace: Workspace) -> LedgerHealth:
    """A complaint is repaired by its anchor, or at its last repeat if a long quiet followed."""
    complaints: defaultdict[int, list[float]] = defaultdict(list)
    anchored: dict[str, float] = {}
    for entry in ledger.entries(workspace, "correction", "anchor_change"):
        if entry.kind == "correction":
            complaints[complaint_of(entry)].append(entry.time)
        else:
            anchored |= dict.fromkeys(entry.refs, entry.time)
    repeated = {id_: times for id_, times in complaints.items() if len(times) > 1}
    spans = []
    for id_, (first, *_, last) in repeated.items():
        if (mended := anchored.get(f"complaint:{id_}", 0)) >= last:
            spans.append(mended - first)
        elif time.time() - last >= QUIET_DAYS * DAY:
            spans.append(last - first)
    total = sum(map(len, complaints.values()))
    repeats = total - len(complaints)
    return LedgerHealth(
        corrections=total,
        repeats=repeats,
        repeat_rate=repeats / total if total else None,
        repaired=len(spans),
        unrepaired=len(repeated) - len(spans),
        days_to_repair=median(spans) / DAY if spans else None,
    )
