"""What comes again and again, and what that and everyday spending will do to the cash."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import count, pairwise, takewhile
from statistics import median_low

from dateutil.relativedelta import relativedelta

from engine.memory.budget.books import ARRIVES, Books, payee_key, total
from engine.memory.budget.files import Transaction
from engine.memory.budget.journal import INCOME, TRANSFER

MONTH = Decimal("30.4375")  # days
# The usual gap in days, and by how much one may miss it.
PERIODS = {7: 1, 14: 1, 15: 3, 30: 4, 91: 7, 365: 10}
MONTHS = {30: 1, 91: 3, 365: 12}
STEADY = Decimal("0.35")  # how far from the usual amount a payment may be
RECENT, FEWEST_DAYS = 180, 28  # of history, for everyday spending
HORIZON = 365


@dataclass(frozen=True)
class Flow:
    """Money that comes or goes every `period` days, or with none just once."""

    name: str
    category: str
    amount: Decimal
    period: int
    last: date  # the latest time, from which the next are counted
    start: date = date.min
    end: date = date.max

    @property
    def monthly(self) -> Decimal:
        months = MONTHS.get(self.period) or (
            Decimal("0.5") if self.period == 15 else self.period / MONTH
        )
        return self.amount / months if self.period else Decimal()

    def days(self, after: date, until: date) -> Iterator[date]:
        def nth(n: int) -> date:
            if months := MONTHS.get(self.period):
                return self.last + relativedelta(months=n * months)
            return self.last + timedelta(
                round(n * MONTH / 2) if self.period == 15 else n * self.period
            )

        coming = (
            takewhile(lambda it: it <= until, map(nth, count(1))) if self.period else [self.last]
        )
        return (it for it in coming if after < it <= until and self.start <= it < self.end)


@dataclass(frozen=True)
class Outlook:
    """For one currency."""

    currency: str
    cash: Decimal | None
    as_of: date  # of the account whose figures are oldest
    today: date
    flows: tuple[Flow, ...]  # those with a period of 1 are the averages of all that is irregular
    history: int  # days

    @property
    def bills(self) -> list[Flow]:
        return sorted((it for it in self.flows if it.period > 1), key=lambda it: it.monthly)

    @property
    def spending(self) -> Decimal:
        """In a month, once every what-if has begun."""
        return -sum((it.monthly for it in self._lasting if it.amount < 0), Decimal())

    @property
    def income(self) -> Decimal:
        return sum((it.monthly for it in self._lasting if it.amount > 0), Decimal())

    @property
    def _lasting(self) -> list[Flow]:
        return [it for it in self.flows if it.end == date.max]

    @property
    def runway(self) -> float | None:
        """The months that the cash would last with no income. None if too little is known."""
        if self.cash is None or self.spending <= 0 or self.history < FEWEST_DAYS:
            return None
        cash = self.cash + sum(it.amount for it in self.flows if not it.period)
        return round(float(max(cash, Decimal()) / self.spending), 1)

    def course(self) -> list[tuple[date, Decimal]]:
        """The cash at the end of each day, for a year from today."""
        if (cash := self.cash) is None:
            return []
        until, moves = self.today + timedelta(HORIZON), defaultdict[date, Decimal](Decimal)
        for flow in self.flows:
            for day in flow.days(self.as_of, until):
                moves[day] += flow.amount
        found = []
        for n in range((until - self.as_of).days + 1):
            cash += moves[day := self.as_of + timedelta(n)]
            found.append((day, cash))
        return [it for it in found if it[0] >= self.today]


def outlook(books: Books, currency: str) -> Outlook:
    held = books.at_hand(currency)
    loans = {it.name for it in books.holdings if it.kind == "loan"}
    repaid = {
        (it.day, -it.amount)
        for it in books.rows
        if it.account in loans and it.category == TRANSFER and it.amount > 0
    }

    def moves_cash(row: Transaction) -> bool:
        is_repayment = (
            any((row.day + timedelta(n), row.amount) in repaid for n in ARRIVES)
            if repaid
            else False
        )
        return (
            row.currency == currency
            and row.account not in loans
            and (row.category != TRANSFER or is_repayment)
        )

    by_account: defaultdict[str, list[Transaction]] = defaultdict(list)
    for each in filter(moves_cash, books.rows):
        by_account[each.account].append(each)
    ends = {it.name: it.as_of for it in held}
    latest = max(ends.values(), default=books.today)
    flows, history = list[Flow](), 0
    for name, rows in by_account.items():
        # A journal is one record, so an account that is silent in it is no longer used.
        end = latest if rows[0].source == "journal" else ends.get(name, rows[-1].day)
        flows += _flows(rows, end)
        history = max(history, (end - rows[0].day).days + 1)
    active = [
        ends[it] for it, rows in by_account.items() if it in ends and rows[0].source != "journal"
    ]
    as_of = min(active, default=latest)
    return Outlook(
        currency, books.cash(currency), as_of, max(books.today, as_of), tuple(flows), history
    )


def _flows(rows: Sequence[Transaction], end: date) -> Iterator[Flow]:
    groups: defaultdict[tuple[str, bool], list[Transaction]] = defaultdict(list)
    for each in _after_deductions(rows):
        groups[payee_key(each.payee), each.amount > 0].append(each)
    irregular = []
    for group in groups.values():
        if not (flow := _recurring(group)):
            irregular += group
        # Income has stopped once a payment is missed. A bill, to be safe, only after two.
        elif (end - flow.last).days <= flow.period * (1.5 if flow.amount > 0 else 2.5) + 3:
            yield flow
    days = min(RECENT, max(FEWEST_DAYS, (end - rows[0].day).days + 1))
    recent = [it for it in irregular if (end - it.day).days < days]
    for category, is_income in ((INCOME, True), ("", False)):
        if amount := total(it for it in recent if (it.category == INCOME) == is_income):
            yield Flow("", category, amount / days, 1, end)


def _after_deductions(rows: Sequence[Transaction]) -> Iterator[Transaction]:
    """A journal has the gross pay and its taxes, which stop when it does."""
    paid = {
        (it.day, it.payee): it for it in rows if it.source == "journal" and it.category == INCOME
    }
    net = dict.fromkeys(paid, Decimal())
    for each in rows:
        if (each.day, each.payee) in paid:
            net[each.day, each.payee] += each.amount
        else:
            yield each
    yield from (paid[key]._replace(amount=amount) for key, amount in net.items())


def _recurring(rows: Sequence[Transaction]) -> Flow | None:
    """By its latest payments. Two are enough only if they are a year apart."""
    by_day: defaultdict[date, Decimal] = defaultdict(Decimal)
    for each in rows:
        by_day[each.day] += each.amount
    days = sorted(by_day)[-7:]
    if not (gaps := [(after - before).days for before, after in pairwise(days)]):
        return None
    usual = median_low(by_day[it] for it in days[-3:])
    is_steady = 3 * sum(abs(by_day[it] - usual) <= STEADY * abs(usual) for it in days) >= 2 * len(
        days
    )
    for period, slack in PERIODS.items():
        on_time = sum(abs(it - period) <= slack for it in gaps)
        if is_steady and on_time >= (1 if period == 365 else 2) and 4 * on_time >= 3 * len(gaps):
            return Flow(rows[-1].payee, rows[-1].category, usual, period, days[-1])
    return None
