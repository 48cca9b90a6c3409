"""Which of a domain's findings its evidence bears out, and so whether it knew enough to judge."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from functools import cached_property
from html import unescape
from typing import NamedTuple, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from engine.cabinet.deliberation.replies import DomainReport, Finding, Weighing
from engine.workspace.guards.prompt import MONEY, Passage
from engine.workspace.text import one_line, tr
from vault.fields import caseless
from vault.figures import Amount, Day, amounts_in, days_in
from vault.index.words import WORD
from vault.links import folded, is_a_pattern

CALCULATED = "calculated"  # the label of the calculator's results
THEIR_WORDS = ("their_message", "their_options", "they_added", "changed_fact")
SHORTEST_QUOTE = 2  # words, or twice as many Chinese or Japanese characters
ELIDED = 40  # words that a quotation may skip. They are put back, since one may be "not"
ROUGHLY = Decimal("0.05")  # how far off a figure may be if it says that it is rough
CONSTANTS = (100, 360, 365, 1000)  # any number under the first needs no source to be in a sum

S = TypeVar("S", bound=Struct)

# Fields that are not claims: a name, a proposal, or a quotation, which has a check of its own.
_UNMARKED = {"subject", "deadline", "note", "quote", "value", "challenged_values", "reason"}
_UNMARKED |= {"tripwires"}
_NOT_PROSE = re.compile(r"```.*?```|`[^`\n]*`|\[\[[^\[\]\n]*\]\]|\w+://\S+", re.DOTALL)
_PROSE = re.compile(r"(?m)^(?!#{1,6} )\W*\w")
LINK = re.compile(r"\[\[([^\[\]|#\n]+)[^\[\]\n]*\]\]")
_QUOTED = re.compile(r"“([^”\n]+)”|\"([^\"\n]+)\"|「([^」\n]+)」")
_GAP = re.compile(r"\[?(?:…|\.\.\.)+\]?")
_HEDGED = re.compile(
    r"(?i)(?:about|around|roughly|nearly|almost|approx\w*\.?|over|under|[~≈约約]) ?$"
)


class Quotation(NamedTuple):
    source: str | None  # None for the user's own words
    text: str  # as it stands there


def mark() -> str:
    return f" [{tr('unverified')}]"


def clipped(text: str, limit: int) -> str:
    """One line. A figure at the cut does not lose its mark."""
    whole, short = one_line(text), one_line(text, limit)
    kept = short.removesuffix("…")
    return kept + mark() + "…" if short != whole and whole.startswith(kept + mark()) else short


class Grounds:
    """What one request held."""

    def __init__(self, sent: Sequence[Passage], today: date) -> None:
        self._sent, self._today = [it for it in sent if not it.unchecked], today

    @property
    def has_notes(self) -> bool:
        """Headings alone, as in a new vault, are none."""
        return any(each.source and _PROSE.search(_body(each)) for each in self._sent)

    @property
    def has_context(self) -> bool:
        return any(each.label == "they_added" for each in self._sent)

    def quotation(self, quote: str, note: str = "") -> Quotation | None:
        """Where these words stand, whatever their case and punctuation. `note` is tried first."""
        parts = [it for part in _GAP.split(unescape(quote)) if (it := _words(part))]
        length = sum(1 if word.isascii() or len(word) > 1 else 0.5 for it in parts for word in it)
        quotable = (
            it for it in self._sent if it.source or it.label in (*THEIR_WORDS, "attached", MONEY)
        )
        named = self._named(note)
        for passage in sorted(quotable, key=lambda it: it.source != named):
            if length >= SHORTEST_QUOTE and (text := _found(parts, _body(passage))):
                return Quotation(
                    passage.source or (MONEY if passage.label == MONEY else None), text
                )
        return None

    def marked(self, text: str) -> str:
        """With a mark after each amount, date, link and cited quotation that nothing bears out."""
        prose = _NOT_PROSE.sub(lambda it: " " * len(it[0]), text)
        ends = {it.end for it in amounts_in(prose) if it.is_sum and not self._has(it, prose)}
        days = [it for it in days_in(prose) if it.year or it.day]
        ends |= {it.end for it in days} - {it.end for it in days if self._has_day(it)}
        ends |= {it.end() for it in LINK.finditer(text) if not self._knows(it[1])}
        ends.update(self._misquoted(text))
        for end in sorted(ends, reverse=True):
            if not text.startswith(mark(), end):
                text = text[:end] + mark() + text[end:]
        return text

    def marked_throughout(self, reply: S) -> S:
        def marked(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(marked, value))
            if isinstance(value, Struct):
                return self.marked_throughout(value)
            return self.marked(value) if isinstance(value, str) else value

        names = (it for it in reply.__struct_fields__ if it not in _UNMARKED)
        return replace(reply, **{name: marked(getattr(reply, name)) for name in names})

    def _misquoted(self, text: str) -> Iterator[int]:
        """Only beside a link: elsewhere, words in quotation marks may be a thing to say."""
        for found in _QUOTED.finditer(text):
            before, after = text[: found.start()].rpartition("\n")[2], text[found.end() :]
            links = LINK.findall(before + after.partition("\n")[0])
            if links and len(_words(found[0])) > SHORTEST_QUOTE:
                quoted = (self.quotation(found[0], link) for link in links)
                if not any(it and it.source in (None, *map(self._named, links)) for it in quoted):
                    yield found.end()

    def _named(self, link: str) -> str | None:
        ending = "/" + folded(link.strip("[] ").partition("|")[0]).removesuffix(".md")
        sources = (it.source for it in self._sent if it.source)
        return next((it for it in sources if f"/{folded(it)[:-3]}".endswith(ending)), None)

    def _knows(self, link: str) -> bool:
        name = folded(link).removesuffix(".md").strip()
        is_told = self._named(link) or any(name in folded(it.text) for it in self._sent)
        return bool(is_told) or is_a_pattern(link)

    @cached_property
    def _texts(self) -> list[str]:
        return [it.text for it in self._sent if it.label != CALCULATED]

    @cached_property
    def _amounts(self) -> set[tuple[Decimal, bool]]:
        """Each with whether it is a percentage. A result counts only if its inputs do."""
        known = {
            (value, _is_share(it, text))
            for text in self._texts
            for it in amounts_in(text)
            if not text.startswith(mark(), it.end)
            for value in it.values
        }
        for sum_ in (it.text for it in self._sent if it.label == CALCULATED):
            inputs, _, result = sum_.rpartition("=")
            values = {value for value, _ in known} | set(map(Decimal, CONSTANTS))
            if all(
                max(it.values) < CONSTANTS[0] or it.values & values for it in amounts_in(inputs)
            ):
                for value in (value for it in amounts_in(result) for value in it.values):
                    known |= {(value, False), (value, True), (value * 100, True)}
        return known

    @cached_property
    def _days(self) -> list[Day]:
        texts = [it.text.rpartition("=")[2] for it in self._sent if it.label == CALCULATED]
        return [
            it
            for text in (*self._texts, *texts, str(self._today))
            for it in days_in(text)
            if not text.startswith(mark(), it.end)
        ]

    def _has(self, amount: Amount, text: str) -> bool:
        """Rounding is no invention."""
        is_rough = _HEDGED.search(text[max(0, amount.start - 16) : amount.start])
        return any(
            abs(value - said) <= max(amount.step / 2, ROUGHLY * value if is_rough else 0)
            for value, is_share in self._amounts
            if is_share == _is_share(amount, text)
            for said in amount.values
        )

    def _has_day(self, day: Day) -> bool:
        return any(
            it.month == day.month
            and day.day in (None, it.day)
            and (it.year or day.year) == (day.year or it.year)
            for it in self._days
        )


def _is_share(amount: Amount, text: str) -> bool:
    return text[amount.start : amount.end].endswith(("%", "％", "percent"))


def _body(passage: Passage) -> str:
    """Without the line that names its note."""
    first, _, rest = passage.text.partition("\n")
    is_named = passage.source and first.lstrip("[").startswith(passage.source[:-3])
    return unescape(rest if is_named else passage.text)


_TOKEN = re.compile(rf"\d+(?:[.,]\d+)+|{WORD.pattern}")


def _words(text: str) -> list[str]:
    return [caseless(it) for it in _TOKEN.findall(text)]


def _found(parts: Sequence[list[str]], text: str) -> str:
    spans = list(_TOKEN.finditer(text))
    words = [caseless(it[0]) for it in spans]
    for first in (n for n, word in enumerate(words) if word == parts[0][0]):
        end: int | None = first
        for n, part in enumerate(parts):
            starts = range(end, end + (ELIDED if n else 1)) if end is not None else ()
            end = next(
                (at + len(part) for at in starts if words[at : at + len(part)] == part), None
            )
        if end is not None:
            start, stop = spans[first].start(), spans[end - 1].end()
            start -= text[start - 1 : start] in tuple("$£€¥")
            return one_line(text[start : stop + text.startswith("%", stop)])
    return ""


def checked_report(reply: DomainReport, grounds: Grounds) -> DomainReport:
    """To have been shown notes and found nothing amiss, or lacking, is a judgement too."""
    report = grounds.marked_throughout(reply)
    findings = tuple(_checked(each, grounds) for each in report.findings)
    is_untroubled = grounds.has_notes and not (
        findings or report.missing or mark() in report.report
    )
    has_evidence = is_untroubled or any(each.check == "verified" for each in findings)
    return replace(
        report, findings=findings, too_little_known=report.too_little_known or not has_evidence
    )


def checked_weighing(reply: Weighing, grounds: Grounds) -> Weighing:
    weighing = grounds.marked_throughout(reply)
    if grounds.has_notes or grounds.has_context:
        return weighing
    return weighing.mapped(lambda it: replace(it, too_little_known=True))


def _checked(finding: Finding, grounds: Grounds) -> Finding:
    """Its text is marked already. A true quotation under the wrong name gets the right one."""
    is_marked = mark() in finding.text
    if not finding.quote.strip():
        return replace(finding, note="", quote="", check="doubtful" if is_marked else "")
    if not (found := grounds.quotation(finding.quote, finding.note)):
        return replace(finding, check="misquoted")
    check = "doubtful" if is_marked else "verified"
    return replace(finding, note=found.source or "", quote=found.text, check=check)
