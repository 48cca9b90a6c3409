"""A decision's tripwires: dated signs that it is going wrong. They live in its own note."""

import re
from collections.abc import Iterable, Iterator
from datetime import date, datetime, time
from decimal import Decimal
from typing import Literal, NamedTuple

from vault.dates import find_day
from vault.document import Document
from vault.markdown import unescaped
from vault.notes import Note
from vault.patterns import lazy
from vault.threads.base import Found, Thread, ThreadFile
from vault.wording import tr

TripwireState = Literal["offered", "kept", "happened", "did-not-happen", "skipped"]

ASKED_AT = time(9)
ENOUGH = 10  # answers, for their figures to say much

_LINE = lazy(
    r"[-*+] (?P<day>\d{4}-\d\d-\d\d) · (?P<chance>\d\d?)% · (?P<sign>.+?)"
    r"(?: \[cash_below:: *(?P<cash>-?\d+) (?P<currency>\S+)\])?"
    r"(?: \[tripwire:: *(?P<state>kept|happened|did-not-happen|skipped)\])? *"
)


class Tripwire(NamedTuple):
    line: int
    day: date
    chance: int  # in a hundred, that it is seen by then
    sign: str
    cash_below: Decimal | None
    currency: str
    state: str


def written(day: date, chance: int, sign: str, cash_below: int, currency: str) -> str:
    cash = f" [cash_below:: {cash_below} {currency}]" if cash_below and currency else ""
    return f"- {day} · {chance}% · {sign}{cash}"


def tripwires_in(note: Note) -> Iterator[Tripwire]:
    for number, line in enumerate(note.text.split("\n") if "% · " in note.text else ()):
        if (found := _LINE.fullmatch(line)) and (day := find_day(found["day"])):
            cash = Decimal(found["cash"]) if found["cash"] else None
            sign, state = unescaped(found["sign"]), found["state"] or "offered"
            yield Tripwire(
                number, day, int(found["chance"]), sign, cash, found["currency"] or "", state
            )


class Answers(NamedTuple):
    """How the probabilities of the tripwires that were answered have held."""

    answered: int
    expected: float
    happened: int
    brier: float

    @property
    def are_enough(self) -> bool:
        return self.answered >= ENOUGH


def answers_in(notes: Iterable[Note]) -> Answers:
    found = [
        (it.chance, it.state == "happened")
        for note in notes
        for it in tripwires_in(note)
        if it.state in ("happened", "did-not-happen")
    ]
    errors = sum((chance / 100 - happened) ** 2 for chance, happened in found)
    expected, seen = sum(it for it, _ in found) / 100, sum(it for _, it in found)
    return Answers(len(found), expected, seen, round(errors / max(1, len(found)), 3))


def set_state(document: Document, line: int, state: TripwireState) -> None:
    bare = re.sub(r" \[tripwire::[^\]]*\] *$", "", document.read(range(line, line + 1))[0])
    document.replace(line, f"{bare.rstrip()} [tripwire:: {state}]")


class TripwireThreads(ThreadFile):
    """Resolved with no answer, one is skipped, and so counts for nothing."""

    def read(self, note: Note) -> Found:
        for each in tripwires_in(note):
            if each.state != "offered":
                # One that code has found to be so is news to the user.
                is_news = each.state == "kept" or (
                    each.state == "happened" and each.cash_below is not None
                )
                yield Thread(
                    each.sign,
                    "tripwire" if each.state == "kept" else each.state,
                    note.path,
                    range(each.line, each.line + 1),
                    self,
                    due=each.day,
                    detail=tr(
                        "A tripwire of “{title}”, given {n}%.", title=note.title, n=each.chance
                    ),
                    resolved=each.state != "kept",
                    reminder=datetime.combine(each.day, ASKED_AT) if is_news else None,
                )

    def resolve(self, document: Document, thread: Thread, now: datetime) -> None:
        set_state(document, thread.lines.start, "skipped")

    def reopen(self, document: Document, thread: Thread, now: datetime) -> None:
        set_state(document, thread.lines.start, "kept")
