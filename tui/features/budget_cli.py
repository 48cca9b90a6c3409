"""`budget` and `forecast`."""

import sys
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any, get_args

import click

from engine.cabinet.decisions import tripwires
from engine.memory.budget import importing, journal, plan, what_if
from engine.memory.budget.books import Books, has_books, read_books
from engine.memory.budget.forecast import Outlook, outlook
from engine.memory.budget.statements.columns import ROLES
from engine.memory.budget.statements.statement import AccountKind, Reading
from engine.status.views import budget as views
from engine.workspace.errors import UsageError, UserError
from engine.workspace.text import series, tr
from engine.workspace.workspace import Workspace
from tui import output
from tui.options import Options, json_option
from vault.dates import find_day

currency_option = click.option("--currency", default="", metavar="CODE", help="Such as EUR.")
kind_option = click.option(
    "--kind",
    type=click.Choice(get_args(AccountKind)),
    help="A loan is not counted against the cash.",
)


def books_of(workspace: Workspace) -> Books:
    if not has_books(workspace):
        raise UserError(
            tr("No statement has been imported."), hint=tr("Begin with `budget import FILE`.")
        )
    return read_books(workspace)


def main_currency(books: Books, typed: str = "") -> str:
    return plan.currency_code(typed) if typed or not books.currencies else books.currencies[0]


def forecast_of(workspace: Workspace, text: str, currency: str = "") -> tuple[Outlook, list[str]]:
    books = books_of(workspace)
    return what_if.changed(outlook(books, main_currency(books, currency)), text)


def _exact(amount: Decimal | None) -> str | None:
    return None if amount is None else f"{amount:f}"


def _cents(amount: Decimal) -> str:
    return f"{amount:.2f}"


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def budget(context: click.Context, json: bool) -> None:
    """The first step is `budget import`."""
    if context.invoked_subcommand:
        return
    if not json:
        output.data(views.overview(books_of(context.obj.workspace())))
        return
    books = read_books(context.obj.workspace())
    accounts = [it._asdict() | {"balance": _exact(it.balance)} for it in books.holdings]
    main = [outlook(books, it) for it in books.currencies[:1]]
    runway, currency = (main[0].runway, main[0].currency) if main else (None, None)
    output.as_json({"accounts": accounts, "currency": currency, "runway_months": runway})


@budget.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--account", default="", metavar="NAME", help="Its settings are remembered by this.")
@currency_option
@kind_option
@click.option("--day-first", "order", flag_value="day-first", help="01/02 is 1 February.")
@click.option("--month-first", "order", flag_value="month-first", help="01/02 is 2 January.")
@click.option(
    "--spending-negative", "spending", flag_value="negative", help="Money out has a minus."
)
@click.option("--spending-positive", "spending", flag_value="positive", help="As on many cards.")
@click.option("--decimal-point", "decimal", flag_value="point", help="As in 1,234.50.")
@click.option("--decimal-comma", "decimal", flag_value="comma", help="As in 1.234,50.")
@click.option(
    "--column", "columns", multiple=True, metavar="ROLE=NAME", help="Such as amount=Betrag."
)
@click.option("--encoding", default="", metavar="NAME", help="Such as cp1250.")
@click.option("--yes", is_flag=True, help="Import it without asking.")
@click.pass_obj
def import_statement(
    options: Options, /, file: Path, columns: tuple[str, ...], yes: bool, **told: Any
) -> None:
    """Preview and import a CSV, OFX, QFX or MT940 statement."""
    named = {role.strip().lower(): name for role, _, name in (it.partition("=") for it in columns)}
    for role in named.keys() - {*ROLES}:
        raise UsageError(
            tr("{text!r} is not one of the choices.", text=role),
            hint=tr("Choose from {known}.", known=series(ROLES)),
        )
    reading = Reading(named, *(told.pop(it) or "" for it in ("order", "spending", "decimal")))
    workspace = options.workspace()
    shown = importing.preview(workspace, file, importing.Choices(**told, reading=reading))
    output.aside(views.of_preview(shown))
    if not (yes or (sys.stdin.isatty() and click.confirm(tr("Import it?"), err=True))):
        raise UserError(tr("Nothing was imported."), hint=tr("Add --yes to import it."))
    output.data(" ".join([importing.write(workspace, shown), *tripwires.check_balances(workspace)]))


@budget.command()
@json_option
@click.pass_obj
def transactions(options: Options, json: bool) -> None:
    """List every transaction, the oldest first."""
    names = ("date", "amount", "currency", "payee", "account", "category")
    rows = (
        (it.day, _exact(it.amount), it.currency, it.payee, it.account, it.category)
        for it in read_books(options.workspace()).rows
    )
    if json:
        output.as_json([dict(zip(names, row, strict=True)) for row in rows])
    else:
        output.columns(rows)


@budget.command()
@click.argument("period", default="")
@json_option
@click.pass_obj
def spending(options: Options, period: str, json: bool) -> None:
    """Show spending by category, for a month such as 2026-03 or a year. By default, the latest."""
    books = books_of(options.workspace())
    if not (first := find_day(f"{period}-01-01") if period else books.latest_month):
        raise UsageError(
            tr("{text!r} is not a month or a year.", text=period), hint=tr("Write it like 2026-03.")
        )
    span = (first, date(first.year, 12, 31)) if len(period) == 4 else views.month_of(first)
    if json:
        rows = books.spending(*span)
        output.as_json(
            [
                it._asdict() | {"spent": _exact(it.spent), "allocated": _exact(it.allocated)}
                for it in rows
            ]
        )
    else:
        output.data(views.spending(books, *span))


@budget.command()
@click.argument("words")
@click.argument("category")
@click.pass_obj
def rule(options: Options, words: str, category: str) -> None:
    """Put all transactions with these words in a category, which may be `transfer` or `income`."""
    output.data(plan.make_rule(options.workspace(), words, category))


@budget.command()
@click.argument("category")
@click.argument("amount")
@currency_option
@click.pass_obj
def allocate(options: Options, category: str, amount: str, currency: str) -> None:
    """Set a category's monthly allocation. 0 takes it away."""
    workspace = options.workspace()
    output.data(
        plan.allocate(workspace, category, amount, main_currency(read_books(workspace), currency))
    )


@budget.command(context_settings={"ignore_unknown_options": True})  # an amount may have a minus
@click.argument("account")
@click.argument("amount")
@currency_option
@kind_option
@click.pass_obj
def balance(
    options: Options, account: str, amount: str, currency: str, kind: AccountKind | None
) -> None:
    """Say what an account holds today, or what is owed on a card or a loan."""
    output.data(plan.set_balance(options.workspace(), account, amount, currency, kind))


@budget.command("journal")
@click.argument("file")
@click.pass_obj
def use_journal(options: Options, file: str) -> None:
    """Read an hledger or beancount journal too, or with `none` stop."""
    path = None if file == "none" else Path(file).expanduser()
    output.data(journal.point_at(options.workspace(), path))


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", metavar="[WHAT-IF]…", nargs=-1)
@currency_option
@json_option
@click.pass_obj
def forecast(options: Options, words: tuple[str, ...], currency: str, json: bool) -> None:
    """A what-if is such as "no salary from March", "rent 1500 from June" or "-5000 on 1 May"."""
    found, assumed = forecast_of(options.workspace(), " ".join(words), currency)
    if not json:
        output.data(views.forecast(found, assumed))
        return
    course = [{"date": day, "cash": _cents(cash)} for day, cash in found.course()]
    recurring = [
        {"payee": it.name, "amount": _cents(it.amount), "days": it.period} for it in found.bills
    ]
    output.as_json(
        {"currency": found.currency, "as_of": found.as_of, "runway_months": found.runway}
        | {"lowest": min(course, key=lambda it: Decimal(str(it["cash"])), default=None)}
        | {"recurring": recurring, "cash": course}
    )
