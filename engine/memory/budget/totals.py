"""All that a model is ever told of the budget: sums by currency, and no payee, account or row."""

from dataclasses import dataclass
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from engine.memory.budget.books import Books, has_books, read_books
from engine.memory.budget.forecast import Outlook, outlook
from engine.memory.budget.plan import read_plan
from engine.workspace.errors import EXPLAINED
from engine.workspace.guards.prompt import MONEY, Passage
from engine.workspace.workspace import Workspace

SHORT_RUNWAY = 6  # months
FRESH = 90  # days, past which code caps no score by these figures
SOME_INCOME = Decimal("0.25")  # of the spending
CATEGORIES = 12


@dataclass(frozen=True)
class Totals:
    passages: tuple[Passage, ...] = ()
    is_short: bool = False  # the runway is under six months, and nothing much comes in
    currency: str = ""  # the one that is mostly spent in


def totals(workspace: Workspace) -> Totals:
    """They are personal, so a model in any other locality gets none."""
    try:
        if workspace.locality not in ("", "personal") or not has_books(workspace):
            return Totals()
        if not read_plan(workspace).share_totals:
            return Totals()
        books = read_books(workspace)
    except EXPLAINED:  # its reason may quote a row. `budget` gives it
        return Totals((Passage("caution", "Their budget could not be read. Say so."),))
    outlooks = [outlook(books, it) for it in books.currencies[:3]]
    if not outlooks:
        return Totals()
    main, lines = outlooks[0], [it for each in outlooks for it in _lines(books, each)]
    is_low = main.runway is not None and main.runway < SHORT_RUNWAY
    is_sure = (books.today - main.as_of).days <= FRESH and not any(
        it.cash and it.cash > 0 for it in outlooks[1:]
    )
    text = "\n".join(["Worked out by code from the accounts that they have imported:", *lines])
    return Totals(
        (Passage(MONEY, text),),
        is_low and is_sure and main.income < SOME_INCOME * main.spending,
        main.currency,
    )


def _lines(books: Books, found: Outlook) -> list[str]:
    def money(amount: Decimal) -> str:
        return f"{amount:,.0f} {found.currency}"

    age = (books.today - found.as_of).days
    cash = "not known" if found.cash is None else money(found.cash)
    lines = [f"- Cash, less what cards owe: {cash}, as of {found.as_of} ({age} days ago)."]
    loans = [
        it.balance
        for it in books.holdings
        if it.kind == "loan" and it.currency == found.currency and it.balance
    ]
    lines += [f"- Loans owed: {money(-sum(loans, Decimal()))}."] * bool(loans)
    if found.flows:
        lines.append(
            f"- A month: {money(found.income)} comes in and {money(found.spending)} goes out, "
            f"going by {found.history} days of records."
        )
    if found.runway is not None:
        lines.append(f"- Runway with no income: {found.runway} months.")
    if course := found.course():
        day, lowest = min(course, key=lambda it: it[1])
        lines.append(
            f"- If nothing changes, the year's lowest cash is {money(lowest)}, in {day:%B %Y}."
        )
    months = max(1, min(found.history // 30, 3))  # whole ones, so that each has its rent
    recent = books.spending(found.as_of - relativedelta(months=months, days=-1), found.as_of)
    spent = [it for it in recent if it.currency == found.currency and it.spent > 0]
    parts = ", ".join(f"{it.category} {money(it.spent / months)}" for it in spent[:CATEGORIES])
    return lines + [f"- Recent spending a month: {parts}."] * bool(parts)
