"""All the transactions with their categories, and the balances and spending that they come to."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache, cached_property
from itertools import product
from typing import NamedTuple

from engine.memory.budget import files
from engine.memory.budget.files import Transaction
from engine.memory.budget.journal import INCOME, TRANSFER, is_pointed_at, journal_rows
from engine.memory.budget.plan import PLAN, Plan, read_plan
from engine.memory.budget.statements.statement import AccountKind
from engine.workspace.workspace import Workspace
from vault.fields import caseless

OTHER = "other"
IN_TRANSIT = 4  # days that a transfer may take
ARRIVES = range(-1, IN_TRANSIT + 1)  # days after it left, as two banks date it

_LOAN = re.compile("(?i)loan|mortgage")


class Holding(NamedTuple):
    """One account, in one currency."""

    name: str
    currency: str
    kind: AccountKind
    balance: Decimal | None  # None until a statement or the user gives one
    as_of: date


class Spent(NamedTuple):
    category: str
    currency: str
    spent: Decimal
    allocated: Decimal | None


@dataclass(frozen=True)
class Books:
    plan: Plan
    rows: list[Transaction]  # oldest first
    today: date

    @cached_property
    def holdings(self) -> list[Holding]:
        by_account: defaultdict[tuple[str, str], list[Transaction]] = defaultdict(list)
        for name, account in self.plan.accounts.items():
            by_account.update({(name, currency): [] for currency in account.balances})
        for each in self.rows:
            by_account[each.account, each.currency].append(each)
        found = (self._holding(*key, rows) for key, rows in by_account.items() if key[0])
        return sorted(found, key=lambda it: it[:2])

    def _holding(self, name: str, currency: str, rows: list[Transaction]) -> Holding:
        days = [it.day for it in rows[-1:]]
        if name not in self.plan.accounts and rows[0].source == "journal":
            is_spent_from = sum(it.category != TRANSFER for it in rows) > 2 and not _LOAN.search(
                name
            )
            owed: AccountKind = "card" if is_spent_from or "card" in name.lower() else "loan"
            kind = "cash" if name.lower().startswith("asset") else owed
            return Holding(name, currency, kind, total(rows), days[0])
        account = self.plan.accounts.get(name)
        kind, stated = (account.kind, account.balances.get(currency)) if account else ("cash", None)
        if not stated:
            return Holding(name, currency, kind, None, days[0])
        since = total(it for it in rows if it.day > stated.as_of)
        return Holding(name, currency, kind, stated.amount + since, max([stated.as_of, *days]))

    @cached_property
    def currencies(self) -> list[str]:
        """The one that is spent in most often comes first."""
        counts = Counter(it.currency for it in self.rows if it.category != TRANSFER)
        return list(
            dict.fromkeys([*dict(counts.most_common()), *(it.currency for it in self.holdings)])
        )

    def at_hand(self, currency: str) -> list[Holding]:
        """What a card owes is taken from the cash. A loan is not."""
        return [it for it in self.holdings if it.currency == currency and it.kind != "loan"]

    def cash(self, currency: str, on: date = date.max) -> Decimal | None:
        """None if an account that holds cash has no known balance."""
        held = self.at_hand(currency)
        if not held or any(it.balance is None and it.kind == "cash" for it in held):
            return None
        known = {it.name: it.balance for it in held if it.balance is not None}
        later = (
            it
            for it in self.rows
            if it.day > on and it.currency == currency and it.account in known
        )
        return sum(known.values(), Decimal()) - total(later)

    def reaches(self, currency: str, day: date) -> bool:
        """Whether the records of every account cover that day. A journal is one record."""
        held = self.at_hand(currency)
        ends = [it.as_of for it in held if it.name in self.plan.accounts]
        ends += sorted(it.as_of for it in held if it.name not in self.plan.accounts)[-1:]
        return bool(self.rows and ends) and self.rows[0].day <= day <= min(ends)

    @property
    def latest_month(self) -> date:
        return (self.rows[-1].day if self.rows else self.today).replace(day=1)

    def spending(self, first: date, last: date) -> list[Spent]:
        """The largest first. A refund is taken off its category."""
        spent: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
        allocations, months = (
            self.plan.allocations,
            (last.year - first.year) * 12 + last.month - first.month + 1,
        )
        for currency, categories in allocations.items():
            spent.update({(name, currency): Decimal() for name in categories})
        for each in self.rows:
            if first <= each.day <= last and each.category not in (TRANSFER, INCOME):
                spent[each.category, each.currency] -= each.amount
        found = []
        for (name, currency), amount in spent.items():
            allocated = allocations.get(currency, {}).get(name)
            found.append(Spent(name, currency, amount, allocated and allocated * months))
        return sorted(found, key=lambda it: (it.currency, -it.spent))


def total(rows: Iterable[Transaction]) -> Decimal:
    return sum((each.amount for each in rows), Decimal())


def has_books(workspace: Workspace) -> bool:
    return workspace.tree.has(PLAN) or is_pointed_at(workspace)


def read_books(workspace: Workspace) -> Books:
    plan, today = read_plan(workspace), workspace.today()
    ruled = _by_rules(plan)
    rows = [it._replace(category=ruled(f"{it.payee} {it.memo}")) for it in files.stored(workspace)]
    rows.sort(key=lambda it: it.day)
    moved = _transfers(rows)
    rows = [
        it
        if it.category
        else it._replace(category=TRANSFER if n in moved else INCOME if it.amount > 0 else OTHER)
        for n, it in enumerate(rows)
    ]
    rows += (it for it in journal_rows(workspace) if it.day <= today)
    return Books(plan, sorted(rows, key=lambda it: it.day), today)


def payee_key(payee: str) -> str:
    """Without the references and dates that change with each payment."""
    words = (it for it in caseless(payee).split() if not re.search(r"\d", it))
    return " ".join(words) or caseless(payee)


def words_for_a_rule(payee: str) -> str:
    """The longest run of its words that has no figure, which its next payment will have too."""
    return max(re.split(r"\S*\d\S*", payee), key=lambda it: len(it.strip())).strip() or payee


def _by_rules(plan: Plan) -> Callable[[str], str]:
    rules = sorted(
        ((caseless(words), name.casefold()) for words, name in plan.rules.items()),
        key=lambda it: -len(it[0]),
    )

    @cache
    def category(text: str) -> str:
        said = caseless(text) if rules else ""
        return next((name for words, name in rules if words in said), "")

    return category


def _transfers(rows: list[Transaction]) -> set[int]:
    """Where the same sum left one account and reached another, unless a rule says what it was."""
    unruled = [(n, it) for n, it in enumerate(rows) if it.category in ("", TRANSFER)]
    arrivals: defaultdict[tuple[int, Decimal, str], list[int]] = defaultdict(list)
    for number, each in unruled:
        if each.amount > 0:
            arrivals[each.day.toordinal(), each.amount, each.currency].append(number)
    sums, found = {key[1:] for key in arrivals}, set[int]()
    leaving = [(n, it) for n, it in unruled if (-it.amount, it.currency) in sums]
    for days, (number, each) in product(sorted(ARRIVES, key=abs), leaving):
        arrived = arrivals.get((each.day.toordinal() + days, -each.amount, each.currency), ())
        others = [it for it in arrived if it not in found and rows[it].account != each.account]
        if others and number not in found:
            found |= {number, others[0]}
    return found
