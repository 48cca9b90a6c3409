"""Which thinkers take part in a talk, and in what form."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import cast

from engine.cabinet.kinds import Mode
from engine.cabinet.strategist.catalogue import MODES, Thinker, folded, thinker_named
from engine.workspace.errors import UsageError
from engine.workspace.text import series, term, tr

MAX_THINKERS = 4
SEATS: dict[Mode, range] = {
    "one-on-one": range(1, 2),
    "roundtable": range(2, MAX_THINKERS + 1),
    "debate": range(2, 3),
}

_WITH = re.compile(r"\s*/with(?:\s+(.*))?", re.DOTALL | re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r"[,，、;；\n](?! *[JS]r\b)|(?<=\s)(?:and|&)(?=\s)", re.IGNORECASE)
_FIRST_WORD = re.compile(r"([^\s,，、：]*)[:：]?(.*)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Company:
    thinkers: tuple[Thinker, ...]
    mode: Mode

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(thinker.name for thinker in self.thinkers)

    @property
    def command(self) -> str:
        """The answer that brings this company in."""
        return f"/with {self.mode} {', '.join(self.names)}"

    def shown(self, language: str) -> str:
        names = series(thinker.shown(language) for thinker in self.thinkers)
        return tr("{names} ({mode})", names=names, mode=term(self.mode))


def gather(names: Iterable[str], mode: Mode | None = None) -> Company:
    """Each of `names` may hold several. With no `mode`, their number decides it."""
    thinkers = _thinkers(names)
    mode = mode or fitting(len(thinkers))
    if len(thinkers) not in SEATS[mode]:
        raise UsageError(
            tr("The form “{mode}” cannot seat {n}.", mode=term(mode), n=len(thinkers)),
            hint=tr("One-on-one takes one thinker, a debate two, and a roundtable two to four."),
        )
    return Company(thinkers, mode)


def fitting(count: int, *preferred: Mode | None) -> Mode:
    modes = (mode for mode in (*preferred, *SEATS) if mode and count in SEATS[mode])
    return next(modes, "roundtable")


def is_change(answer: str) -> bool:
    return bool(_WITH.fullmatch(answer))


def changed(company: Company, answer: str) -> Company:
    """Apply `/with [mode] [name, …]`. Whichever is left out stays as it was, if it can."""
    words = _WITH.sub(r"\1", answer).strip()
    first, rest = next(iter(_FIRST_WORD.findall(words)))
    mode = cast(Mode | None, MODES.get(folded(first)))
    names = [each.name for each in _thinkers([rest if mode else words])]
    if not (mode or names):
        raise UsageError(
            tr("/with names nobody."), hint=tr("Write it like this: /with debate Kant, Laozi")
        )
    return gather(names or company.names, mode or fitting(len(names), company.mode))


def _thinkers(names: Iterable[str]) -> tuple[Thinker, ...]:
    found: dict[str, Thinker] = {}
    for name in filter(str.strip, _BETWEEN_NAMES.split(",".join(names))):
        thinker = thinker_named(name)
        found.setdefault(folded(thinker.name), thinker)
    return tuple(found.values())
