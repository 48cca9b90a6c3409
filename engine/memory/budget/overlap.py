"""Which rows of a statement an account has already."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import NamedTuple

from engine.memory.budget.files import Transaction

SETTLES_IN = 7  # days by which a bank may move a payment when it books it

# By a day's number, since a date in the year 1 or 9999 cannot be shifted.
_Unmatched = defaultdict[tuple[int, Decimal, str], list[Transaction]]


class Overlap(NamedTuple):
    new: list[Transaction]
    moved: int  # how many of its rows are stored under another day
    missing: list[Transaction]  # stored for days that the statement covers, and not in it


def overlap(rows: Sequence[Transaction], stored: Sequence[Transaction]) -> Overlap:
    """Each stored row accounts for one of `rows` at most, so two equal coffees stay two.

    A statement holds the whole of every day but its first and its last. On those, another payee or
    another running balance shows that it is another transaction. Between them, a stored row that
    the statement lacks has been moved, if a new row has its amount on a day nearby.
    """
    if not rows:
        return Overlap([], 0, [])
    left: _Unmatched = defaultdict(list)
    for each in stored:
        left[each.day.toordinal(), each.amount, each.currency].append(each)
    first, last = edges = min(it.day for it in rows), max(it.day for it in rows)

    def is_same(row: Transaction, old: Transaction) -> bool:
        has_moved = None not in (row.balance, old.balance) and row.balance != old.balance
        return _letters(row.payee) == _letters(old.payee) and not (has_moved and row.day in edges)

    def may_be_same(row: Transaction, old: Transaction) -> bool:
        is_level = row.balance is not None and row.balance == old.balance
        return row.day not in edges or row.source != old.source or is_level

    def covered() -> list[Transaction]:
        return [it for each in left.values() for it in each if first < it.day < last]

    new = unplaced = _without(_without(rows, left, is_same), left, may_be_same)
    if not (missing := covered()):
        return Overlap(new, 0, [])
    for days in sorted(range(-SETTLES_IN, SETTLES_IN + 1), key=abs)[1:]:
        new = _without(new, left, lambda _, old: first < old.day < last, days)
    if len(rows) - len(new) < 2:  # one like sum does not show that the two files share any row
        return Overlap(unplaced, 0, missing)
    return Overlap(new, len(unplaced) - len(new), covered())


def _without(
    rows: Sequence[Transaction],
    left: _Unmatched,
    matches: Callable[[Transaction, Transaction], bool],
    shift: int = 0,
) -> list[Transaction]:
    """The rows that match none in `left`, from which each match is taken."""
    unmatched = []
    for row in rows:
        others = left.get((row.day.toordinal() + shift, row.amount, row.currency), [])
        if (at := next((n for n, old in enumerate(others) if matches(row, old)), None)) is None:
            unmatched.append(row)
        else:
            del others[at]
    return unmatched


def _letters(payee: str) -> str:
    """Those that a wrong code page leaves alone, unless there are none."""
    return re.sub("[^a-z0-9]", "", payee.lower()).lstrip("0") or payee
