"""A column of dates or amounts. Its cells together show how each is to be read."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import pairwise
from unicodedata import normalize

from engine.memory.budget.statements.statement import DoubtError
from engine.workspace.errors import UserError
from engine.workspace.text import tr
from vault.dates import find_day, on_clock, read_date

SYMBOLS = {"€": "EUR", "£": "GBP", "₹": "INR", "₩": "KRW", "₽": "RUB", "円": "JPY", "zł": "PLN"}
WHOLE_UNITS = ("JPY", "KRW")  # so that 1,234 can only be a thousand and more

_IN_FIGURES = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?:[T ,]+\d\d?:.*)?")
_IN_WORDS = re.compile(
    r"(?i)(\d\d?[-. ]*[^\W\d]{3,9}[-. ]*|[a-z]{3,9}\.? \d\d?,? )(\d{4}|\d\d)\b.*"
)
_UNIT = r"(?:[A-Z]{0,3}[$€£¥₹₩₽₺円元]|[A-Z]{3}|zł|Kč|kr\.?|Ft)?"
_AMOUNT = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+△▲])? *(?P<unit>{_UNIT}) *(?P<inner>[-+(])? *"
    rf"(?P<number>[.,]?\d[\d.,' ]*?) *(?P<after>{_UNIT}) *(?P<last>[-+)]|[CcDd][Rr]|[SH])?"
)


def plain(cell: str) -> str:
    """Without what a spreadsheet or a typographer adds."""
    if not cell.isascii():
        cell = normalize("NFKC", cell).translate({0x2212: "-", 0x2013: "-", 0x2019: "'"})
    cell = cell.strip()
    return cell[2:-1].strip() if cell.startswith('="') else cell.removeprefix("'")


def is_like_a_date(cell: str) -> bool:
    return bool(
        re.match(r"\d{1,4}[-/.年] ?\d\d?[-/.月] ?\d|(19|20)\d{6}$", cell) or _IN_WORDS.match(cell)
    )


def is_like_an_amount(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell)) and not is_like_a_date(cell)


def date_shape(cells: Collection[str]) -> str:
    """Such as `00/00/0000`. A spreadsheet that swaps days and months also changes this."""
    found = list(filter(None, map(_IN_FIGURES.fullmatch, cells)))
    shapes = {(it[2], len(it[4])) for it in found}
    # It rewrites what it could read as a date, perhaps wrongly, and leaves the rest as text.
    if len(shapes) > 1 or 0 < len(found) < len(cells):
        raise UserError(
            tr("Its dates are written in several ways, as after a spreadsheet has saved it."),
            hint=tr("Import the file as the bank gave it."),
        )
    part = "00" if all(len(it[1]) == len(it[3]) == 2 for it in found) else "0"
    return "".join(mark.join((part, part, "0" * year)) for mark, year in shapes)


def date_order(cells: Iterable[str], told: str) -> str:
    found = list(filter(None, map(_IN_FIGURES.fullmatch, cells)))
    proofs = {
        "day-first" if int(it[1]) > 12 else "month-first"
        for it in found
        if max(int(it[1]), int(it[3])) > 12
    }
    doubtful = next((it[0] for it in found if int(it[1]) != int(it[3])), "")
    if told or proofs or not doubtful:
        return told or min(proofs, default="")
    if found[0][2] == ".":  # nobody writes the month first with full stops
        return "day-first"
    raise DoubtError(
        tr("“{text}” could have the day or the month first.", text=doubtful),
        "order",
        {"day-first": tr("The day is first"), "month-first": tr("The month is first")},
        hint=tr("Add --day-first or --month-first."),
    )


def date_reader(order: str) -> Callable[[str], date | None]:
    @cache
    def read(cell: str) -> date | None:
        if found := _IN_FIGURES.fullmatch(cell):
            month, day = (found[1], found[3]) if order == "month-first" else (found[3], found[1])
            with suppress(ValueError):
                return date(_year(found[4]), int(month), int(day))
            return None
        if found := _IN_WORDS.fullmatch(cell):
            return on_clock(read_date(f"{found[1]}{_year(found[2])}"), None)
        return (find_day(cell) or on_clock(read_date(cell), None)) if is_like_a_date(cell) else None

    return read


def look_swapped(days: Sequence[date]) -> bool:
    """Whether a spreadsheet has exchanged day and month wherever it could.

    Either that put the rows out of order, or it spread the start of one month over a year.
    """

    def is_in_order(dates: Sequence[date]) -> bool:
        return len({a < b for a, b in pairwise(dates) if a != b}) < 2

    other = [it.replace(month=it.day, day=it.month) if it.day <= 12 else it for it in days]
    if not is_in_order(other) or max(other) - min(other) >= max(days) - min(days):
        return False
    months = sorted({it.month for it in days})
    is_uneven = len({b - a for a, b in pairwise(months)}) > 1
    return not is_in_order(days) or (is_uneven and len({(it.year, it.day) for it in days}) == 1)


def _year(figures: str) -> int:
    return int(figures) + (0 if len(figures) == 4 else 2000 if int(figures) < 70 else 1900)


def decimal_mark(cells: Iterable[str], told: str) -> str:
    """`point` or `comma`. Empty if no amount has either."""
    proofs, doubtful = set(), ""
    for found in filter(None, map(_AMOUNT.fullmatch, cells)):
        if not (marks := re.findall("[.,]", number := found["number"])):
            continue
        last, other = ("point", "comma") if marks[-1] == "." else ("comma", "point")
        whole, _, places = number.rpartition(marks[-1])
        if marks[-1] in whole:
            proofs.add(other)
        elif marks[1:] or len(places) != 3 or not re.fullmatch(r"[1-9]\d{0,2}", whole):
            proofs.add(last)
        else:
            doubtful = doubtful or number
    if told or proofs or not doubtful:
        return told or max(proofs, default="")
    raise DoubtError(
        tr("“{text}” could have three decimals, or be in thousands.", text=doubtful),
        "decimal",
        {"point": tr("Decimals follow a point"), "comma": tr("Decimals follow a comma")},
        hint=tr("Add --decimal-point or --decimal-comma."),
    )


def amount_reader(mark: str) -> Callable[[str], Decimal | None]:
    """What it gives is signed as the cell is, by a minus, brackets or a mark of debit."""
    point, group = (",", ".") if mark == "comma" else (".", ",")
    shape = re.compile(
        rf"(?:\d{{0,15}}|\d{{1,3}}(?:[{group}' ]\d{{2,3}})*[{group}' ]\d{{3}})"
        rf"(?:[{point}]\d{{1,8}})?"
    )
    table = str.maketrans({group: "", "'": "", " ": "", point: "."})

    def read(cell: str) -> Decimal | None:
        if not (found := _AMOUNT.fullmatch(cell)) or not shape.fullmatch(found["number"]):
            return None
        signs = (found["open"], found["sign"], found["inner"], (found["last"] or "").upper())
        is_negative = any(it in ("(", "-", "△", "▲", "DR", "S") for it in signs)
        return Decimal(found["number"].translate(table)) * (-1 if is_negative else 1)

    return read


def side_of(cell: str) -> int:
    """1 if the amount itself is marked as a credit, -1 as a debit, and otherwise 0."""
    ending = cell[-2:].upper().lstrip("0123456789 ")
    return {"CR": 1, "H": 1, "DR": -1, "S": -1}.get(ending, 0) if not cell[-3:].isalpha() else 0


def currency_in(cell: str) -> str:
    unit = (found["unit"] or found["after"]) if (found := _AMOUNT.fullmatch(cell)) else ""
    return unit if len(unit) == 3 and unit.isalpha() else SYMBOLS.get(unit, "")
