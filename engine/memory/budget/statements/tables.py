"""A statement in CSV, however its bank lays it out."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import cache
from itertools import pairwise
from typing import Literal

from msgspec.structs import replace

from engine.memory.budget.statements import cells
from engine.memory.budget.statements.columns import ROLES, Table, key, roles_in, table_in, words
from engine.memory.budget.statements.statement import (
    AccountKind,
    DoubtError,
    Entry,
    OwnMoney,
    Reading,
    Statement,
)
from engine.workspace.errors import UserError
from engine.workspace.text import and_more, counted, one_line, series, tr

Row = tuple[int, list[str]]

_SUMS = ("amount", "debit", "credit", "balance", "fee")


def read_table(text: str, how: Reading, is_own_money: OwnMoney) -> Statement:
    """`how` may hold what was remembered, which counts only for a file of the same look."""
    table = table_in(text)
    header = key("".join(table.headers))[:200]
    return _Rows(
        table, how if how.header in ("", header) else Reading(), header, is_own_money
    ).statement()


class _Rows:
    def __init__(self, table: Table, how: Reading, header: str, is_own_money: OwnMoney) -> None:
        self._is_own_money = is_own_money
        self._table, self._how, self._header = table, how, header
        self._roles = roles_in(table, how.columns)
        self._warnings: list[str] = []

    def statement(self) -> Statement:
        rows, how = self._booked(), self._how
        days = {self._cell(row, "date") for _, row in rows}
        shape = cells.date_shape(days)
        order = cells.date_order(days, how.order if how.date_shape in ("", shape) else "")
        sums = {self._cell(row, role) for _, row in rows for role in _SUMS}
        mark = self._decimal_mark(sums)
        self._day, self._amount = cells.date_reader(order), cells.amount_reader(mark)
        sides = self._sides(rows)
        entries = [self._entry(row, side) for row, side in zip(rows, sides, strict=True)]
        self._check_for_a_swap([it.day for it in entries], order)
        entries = self._with_fees(rows, entries)
        spending = "" if any(sides) or "amount" not in self._roles else self._spending(entries)
        entries = self._checked(entries, is_flipped=spending == "positive")
        headers = self._table.headers
        names = {role: at for role, at in self._roles.items() if role in ROLES}
        columns = {
            role: headers[at] if headers.count(headers[at]) == 1 and headers[at] else str(at + 1)
            for role, at in names.items()
        }
        columns |= {role: "" for role, name in how.columns.items() if not name}
        order = order if shape else ""  # or it would hold for dates that nobody has seen
        reading = replace(how, columns=columns, order=order, spending=spending, decimal=mark)
        reading = replace(reading, date_shape=shape, header=self._header)
        balances = {it.currency: (it.day, it.balance) for it in entries if it.balance is not None}
        for currency, (day, balance) in balances.items():  # a bank may print it on some rows only
            own = [it for it in entries if it.currency == currency]
            last = max(n for n, it in enumerate(own) if it.balance is not None)
            later = [it.amount for it in own[last + 1 :] if it.day == day]
            balances[currency] = day, balance + sum(later)
        kind: AccountKind | None = "card" if spending == "positive" else None
        return Statement("csv", entries, "", kind, balances, self._warnings, reading, headers)

    def _cell(self, row: list[str], role: str) -> str:
        at = self._roles.get(role, len(row))
        return row[at] if at < len(row) else ""

    def _check_for_a_swap(self, days: list[date], order: str) -> None:
        if not (days and cells.look_swapped(days)):
            return
        said = tr("Its days and months look swapped, as after a spreadsheet has saved it.")
        if not self._how.order or self._how.date_shape:  # not told so for this very file
            raise DoubtError(
                said,
                "order",
                {order or "day-first": tr("Its dates are right")},
                hint=tr(
                    "Import the file as the bank gave it. If its dates are right, add --day-first "
                    "or --month-first."
                ),
            )
        self._warnings.append(said)

    def _decimal_mark(self, sums: set[str]) -> str:
        """What was remembered settles a doubt, and does not outweigh the file."""
        try:
            return cells.decimal_mark(sums, "" if self._how.header else self._how.decimal)
        except DoubtError:
            units = {cells.currency_in(it) for it in sums} | {self._currency_of_header()}
            if units & {*cells.WHOLE_UNITS} and not any("." in it for it in sums):
                return "point"
            if self._how.header and self._how.decimal:
                return self._how.decimal
            raise

    def _booked(self) -> list[Row]:
        rows, width = self._table.rows, len(self._table.headers)
        dated = [line for line, row in rows if cells.is_like_a_date(self._cell(row, "date"))]
        kept, pending, other = [], 0, []
        sides = self._roles.keys() & {"debit", "credit"}
        is_summary = cache(lambda cell: len(cell) < 30 and key(cell) in words("summary"))
        for line, row in rows:
            day, has_sum = self._cell(row, "date"), any(self._cell(row, it) for it in _SUMS[:3])
            if not words("unbooked").isdisjoint((key(day), key(self._cell(row, "status")))):
                pending += 1
            elif len(sides) == 1 and not has_sum and cells.is_like_a_date(day):
                raise _unreadable(line, tr("it has no amount"))
            elif not has_sum or any(map(is_summary, row)):
                other.append(line)
            elif any(row[width:]):
                raise _unreadable(line, tr("it has more cells than there are columns"))
            elif cells.is_like_a_date(day):
                kept.append((line, row))
            elif re.match(r"\d|#", day) or (dated and dated[0] < line < dated[-1]):
                raise _unreadable(line, tr("“{text}” is not a date", text=one_line(day, 40)))
            else:
                other.append(line)
        if pending:
            self._warnings.append(
                tr("Left out as pending or cancelled: {rows}.", rows=counted(pending, "row"))
            )
        if other:
            lines = series(map(str, other[:9])) + "…" * (len(other) > 9)
            self._warnings.append(tr("Left out, as no transaction: line {lines}.", lines=lines))
        if not (kept or pending):
            raise UserError(
                tr("No row of it has a date and an amount."), hint=tr("Check its period.")
            )
        return kept

    def _sides(self, rows: Sequence[Row]) -> list[int]:
        """Where the bank marks debits or credits, and not by a sign. A blank is the other one."""
        amounts = [self._cell(row, "amount") for _, row in rows]
        marks = dict.fromkeys(words("out"), -1) | dict.fromkeys(words("in"), 1) | {"": 0}
        columns = [[*map(cells.side_of, amounts)]]
        for at in set(range(len(self._table.headers))) - {*self._roles.values()}:
            found = {row[at] if row[at:] else "" for _, row in rows}
            if len(found) <= 3 and all(key(it) in marks for it in found):
                columns.append([marks[key("".join(row[at : at + 1]))] for _, row in rows])
        is_signed = any("-" in it or "(" in it for it in amounts)
        sides = next((it for it in columns if any(it)), [])
        if not sides or is_signed or "amount" not in self._roles:
            return [0] * len(rows)
        if all(sides) or len({*sides}) == 2:
            return [it or -next(filter(None, sides)) for it in sides]
        raise _unreadable(rows[sides.index(0)][0], tr("it is marked as neither debit nor credit"))

    def _figure(self, line: int, row: list[str], role: str) -> Decimal | None:
        if (cell := self._cell(row, role)) in ("", "-"):
            return None
        if (amount := self._amount(cell)) is None:
            raise _unreadable(line, tr("“{text}” is not an amount", text=one_line(cell, 40)))
        return amount

    def _entry(self, numbered: Row, side: int) -> Entry:
        line, row = numbered
        if not (day := self._day(cell := self._cell(row, "date"))):
            raise _unreadable(line, tr("“{text}” is not a date", text=one_line(cell, 40)))
        amount, out, in_, balance = (self._figure(line, row, role) for role in _SUMS[:4])
        if amount is None:
            amount = abs(in_ or Decimal()) - abs(out or Decimal())
        written = "".join(self._cell(row, role) for role in _SUMS[:3])
        currency = self._cell(row, "currency").upper()
        currency = cells.SYMBOLS.get(currency, currency) or cells.currency_in(written)
        payee, memo = self._cell(row, "payee"), self._cell(row, "memo")
        amount = abs(amount) * side if side else amount
        payee = (amount > 0 and self._cell(row, "payer")) or payee
        return Entry(
            day,
            amount,
            currency or self._currency_of_header(),
            payee or memo,
            memo if payee else "",
            balance,
        )

    def _currency_of_header(self) -> str:
        at = next(self._roles[it] for it in _SUMS[:3] if it in self._roles)
        found = re.search(r"(?<=[ (\[])(?:[A-Z]{3}|[€£円])(?=[)\]]?$)", self._table.headers[at])
        return cells.SYMBOLS.get(found[0], found[0]) if found and found[0] != "AMT" else ""

    def _with_fees(self, rows: Sequence[Row], entries: list[Entry]) -> list[Entry]:
        """Only the balances can show whether an amount has its fee in it already."""
        fees = (
            [abs(self._figure(*row, "fee") or Decimal()) for row in rows]
            if "fee" in self._roles
            else []
        )
        if not any(fees):
            return entries
        net = [it._replace(amount=it.amount - fee) for it, fee in zip(entries, fees, strict=True)]
        if all(it.balance is None for it in entries):
            self._warnings.append(tr("Its column of fees is not added to the amounts."))
        return min(entries, net, key=lambda it: len(_in_order(it)[1]))

    def _spending(self, entries: Sequence[Entry]) -> Literal["negative", "positive"]:
        """Spending is most of the rows of any everyday account. A card may show it as positive."""
        if self._how.spending:
            return self._how.spending
        minus, plus = (
            [it for it in entries if it.amount < 0],
            [it for it in entries if it.amount > 0],
        )

        def mention(kind: str, among: list[Entry]) -> bool:
            return any(word in key(it.payee + it.memo) for it in among for word in words(kind))

        has_pluses = sum("+" in self._cell(row, "amount") for _, row in self._table.rows) >= len(
            plus
        )
        is_usual = len(minus) > len(plus) or has_pluses or mention("earned", plus)
        if (
            not entries
            or (is_usual and not mention("repaid", minus))
            or (plus and self._is_own_money(plus))
        ):
            return "negative"
        example = (plus or entries)[0]
        raise DoubtError(
            tr(
                "“{payee}”, {amount}, could be money in or money out.",
                payee=one_line(example.payee, 40),
                amount=example.amount,
            ),
            "spending",
            {
                "negative": tr("A minus is money out"),
                "positive": tr("A minus is money in, as on a card"),
            },
            hint=tr(
                "Add --spending-negative if a minus is money out, or else --spending-positive."
            ),
        )

    def _checked(self, entries: list[Entry], *, is_flipped: bool) -> list[Entry]:
        """Oldest first. A card's balance may be printed as what is owed."""
        entries = [it._replace(amount=-it.amount) for it in entries] if is_flipped else entries
        owed = [it._replace(balance=it.balance and -it.balance) for it in entries]
        readings = map(_in_order, (owed, entries) if is_flipped else (entries, owed))
        entries, gaps = min(readings, key=lambda it: len(it[1]))
        for day, gap in gaps[:1]:
            said = tr(
                "On {day}, its own balance disagrees with its rows by {gap}.", day=day, gap=gap
            )
            self._warnings.append(said + and_more(len(gaps) - 1))
        return entries


def _in_order(entries: list[Entry]) -> tuple[list[Entry], list[tuple[object, Decimal]]]:
    """Oldest first, with each day on which the running balance jumps."""
    steps = sum((b.day > a.day) - (b.day < a.day) for a, b in pairwise(entries))
    ways = [entries, entries[::-1]]
    ways = ways if not steps else [ways[steps < 0]]
    return min(((it, _gaps(it)) for it in ways), key=lambda it: len(it[1]))


def _gaps(entries: Sequence[Entry]) -> list[tuple[object, Decimal]]:
    running: dict[str, Decimal] = {}
    gaps: list[tuple[object, Decimal]] = []
    for each in entries:
        if each.currency in running:
            running[each.currency] += each.amount
        if each.balance is not None:
            if gap := each.balance - running.get(each.currency, each.balance):
                gaps.append((each.day, gap))
            running[each.currency] = each.balance
    return gaps


def _unreadable(line: int, why: str) -> UserError:
    return UserError(
        tr("{sentence}.", sentence=tr("line {line}: {problem}", line=line, problem=why)),
        hint=tr("Import the file as the bank gave it, or name its columns with --column."),
    )
