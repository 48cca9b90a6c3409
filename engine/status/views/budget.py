"""The budget and the forecast, as lines of text."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from dateutil.relativedelta import relativedelta

from engine.memory.budget.books import Books, Holding, Spent
from engine.memory.budget.files import Transaction
from engine.memory.budget.forecast import HORIZON, Flow, Outlook, outlook
from engine.memory.budget.importing import Batch, Preview
from engine.memory.budget.statements.cells import WHOLE_UNITS
from engine.workspace.text import cells_in, counted, later, one_line, paragraphs, series, tr

BAR, WIDE, TALL = 16, 53, 8  # cells
ROW, NAME = 64, 20  # characters of a row, and the fewest that its name is cut to
SAMPLED = 4  # rows of a preview

_OFTEN = {7: later("weekly"), 14: later("every two weeks"), 15: later("twice a month")}
_OFTEN |= {30: later("monthly"), 91: later("quarterly"), 365: later("yearly")}
_EIGHTHS = " ▁▂▃▄▅▆▇█"


def money(amount: Decimal | None, currency: str = "") -> str:
    if amount is None:
        return tr("unknown")
    places = 0 if currency in WHOLE_UNITS else 2
    return f"{amount:,.{places}f} {currency}".strip()


def month_of(first: date) -> tuple[date, date]:
    return first, first + relativedelta(day=31)


def shown_holdings(books: Books) -> list[Holding]:
    """Without the many accounts of a journal that are empty."""
    return [it for it in books.holdings if it.balance != 0 or it.name in books.plan.accounts]


def overview(books: Books) -> str:
    outlooks = [outlook(books, it) for it in books.currencies if len(it) <= 3]
    held = [
        (it.name, money(it.balance, it.currency), str(it.as_of), it.kind)
        for it in shown_holdings(books)
    ]
    unknown = any(it.balance is None for it in books.holdings)
    bills = [_bill(it, each) for each in outlooks for it in each.bills]
    return paragraphs(
        _part(tr("Balances"), (it[:3] for it in held if it[3] != "loan")),
        tr("Give a balance with `budget balance ACCOUNT AMOUNT`.") * unknown,
        _part(tr("Loans"), (it[:3] for it in held if it[3] == "loan")),
        spending(books, *month_of(books.latest_month)),
        _part(tr("Bills and regular income"), bills),
        *(runway(each) for each in outlooks[:1]),
    )


def spending(books: Books, first: date, last: date) -> str:
    found = books.spending(first, last)
    most = {
        it.currency: max(
            max(o.spent, o.allocated or Decimal()) for o in found if o.currency == it.currency
        )
        for it in found
    }
    rows = [
        (it.category, money(it.spent, it.currency), _bar(it, most[it.currency])) for it in found
    ]
    heading = tr("Spending, {first} to {last}", first=first, last=last)
    return _part(heading, rows or [(tr("none"), "", "")])


def _bar(spent: Spent, most: Decimal) -> str:
    def cells(amount: Decimal) -> int:
        return max(0, round(BAR * amount / most)) if most > 0 else 0

    bar = ("━" * cells(spent.spent)).ljust(cells(spent.allocated or Decimal()), "┈")
    if spent.allocated is None:
        return bar
    left = spent.allocated - spent.spent
    words = (
        tr("{amount} left", amount=money(left))
        if left >= 0
        else tr("{amount} over", amount=money(-left))
    )
    return f"{bar:{BAR}} {words}"


def _bill(flow: Flow, found: Outlook) -> tuple[str, str, str]:
    coming = next(flow.days(found.today - timedelta(1), found.today + timedelta(2 * HORIZON)), "")
    when = (
        tr("{often}, next {day}", often=tr(_OFTEN[flow.period]), day=coming)
        if coming
        else tr("stopped")
    )
    return flow.name, money(flow.amount, found.currency), when


def runway(found: Outlook) -> str:
    age = counted(max(0, (found.today - found.as_of).days), "day")
    dated = tr("The figures are from {day}, {age} ago.", day=found.as_of, age=age)
    if found.runway is None:
        return f"{tr('The runway needs a balance, and four weeks of spending.')} {dated}"
    words = tr(
        "Runway with no income: {n} months, at {amount} a month.",
        n=found.runway,
        amount=money(found.spending, found.currency),
    )
    return f"{words} {dated}"


def forecast(found: Outlook, assumed: Sequence[str] = ()) -> str:
    course, currency = found.course(), found.currency
    lines = [tr("What if: {changes}.", changes=series(assumed))] * bool(assumed)
    if course:
        day, lowest = min(course, key=lambda it: it[1])
        lines.append(tr("Lowest: {amount}, on {day}.", amount=money(lowest, currency), day=day))
        if empty := next((day for day, cash in course if cash < 0), None):
            lines.append(tr("The cash runs out on {day}.", day=empty))
    daily = [it.monthly for it in found.flows if it.period == 1]
    parts = {
        tr("other income"): [it for it in daily if it > 0],
        tr("everyday spending"): [it for it in daily if it < 0],
    }
    averages = [
        (name, money(sum(each, Decimal()), currency), tr("a month, on average"))
        for name, each in parts.items()
        if each
    ]
    return paragraphs(
        tr("Cash: {amount}", amount=money(found.cash, currency)),
        "\n".join(_chart(course)),
        "\n".join([*lines, runway(found)]),
        _part(tr("It assumes"), [*(_bill(it, found) for it in found.bills), *averages]),
    )


def _chart(course: Sequence[tuple[date, Decimal]]) -> Iterator[str]:
    """Each column is a week's lowest, so that no dip is smoothed away. Debt hangs from zero."""
    if not course:
        return
    weeks = [min(cash for _, cash in course[at : at + 7]) for at in range(0, len(course), 7)]
    top, bottom = max(*weeks, Decimal(1)), min(*weeks, Decimal())
    heights = [round(8 * TALL * (it - bottom) / (top - bottom)) for it in weeks]
    zero = int(TALL * -bottom / (top - bottom))

    def cell(row: int, height: int, cash: Decimal) -> str:
        filled = max(0, min(8, height - 8 * row))
        if cash >= 0:
            return _EIGHTHS[filled] if row >= zero else " "
        return "░" if filled < 8 and row <= zero else " "

    for row in reversed(range(TALL)):
        label = {zero: Decimal(), TALL - 1: top, 0: bottom}.get(row)
        columns = "".join(cell(row, *week) for week in zip(heights, weeks, strict=True))
        yield f"{'' if label is None else f'{label:,.0f}':>11} │{columns}"
    yield f"{'':13}{course[0][0]!s:{WIDE - 10}}{course[-1][0]}"


def of_preview(shown: Preview) -> str:
    told = tr(
        "Transactions stay private. Your model is given only totals, in chat and for the finance "
        "domain: never a payee or a row. `share_totals = false` in budget.toml stops that too."
    )
    return paragraphs(
        *map(_of_batch, shown.batches), "\n".join(shown.warnings), told * shown.is_first
    )


def _of_batch(batch: Batch) -> str:
    heading = tr(
        "{name}: {new} new, {known} known already.",
        name=batch.name,
        new=len(batch.new),
        known=batch.known,
    )
    reading = batch.statement.reading
    columns = (
        series(f"{role}={name}" for role, name in reading.columns.items() if name)
        if reading
        else ""
    )
    sums = (
        tr(
            "In {in_}, out {out}.",
            in_=money(
                sum(
                    (it.amount for it in batch.new if it.currency == code and it.amount > 0),
                    Decimal(),
                ),
                code,
            ),
            out=money(
                sum(
                    (-it.amount for it in batch.new if it.currency == code and it.amount < 0),
                    Decimal(),
                ),
                code,
            ),
        )
        for code in sorted({it.currency for it in batch.new})
    )
    rows = [(it.payee, money(it.amount, it.currency), str(it.day)) for it in batch.new[-SAMPLED:]]
    return "\n".join(filter(None, (" ".join([heading, *sums]), columns, *_aligned(rows))))


def of_transaction(row: Transaction) -> str:
    facts = series((str(row.day), money(row.amount, row.currency), row.account, row.category))
    return "\n".join(filter(None, (row.payee, row.memo, facts)))


def _part(heading: str, rows: Iterable[tuple[str, str, str]]) -> str:
    lines = _aligned(list(rows))
    return "\n".join([heading, *lines]) if lines else ""


def _aligned(rows: Sequence[tuple[str, str, str]]) -> list[str]:
    room = max(NAME, ROW - max((len(amount + rest) for _, amount, rest in rows), default=0))
    names = [one_line(it[0], room) for it in rows]
    left, right = max(map(cells_in, names), default=0), max((len(it[1]) for it in rows), default=0)
    return [
        f"  {name}{' ' * (left - cells_in(name))}  {amount:>{right}}  {rest}".rstrip()
        for name, (_, amount, rest) in zip(names, rows, strict=True)
    ]
