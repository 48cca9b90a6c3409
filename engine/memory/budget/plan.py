"""`budget.toml`: the accounts, the allocations and the rules, for the user to read and edit."""

import re
import tomllib
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any, get_args

import msgspec
from msgspec import Struct

from engine.memory.budget.statements.statement import AccountKind, Reading
from engine.workspace.errors import UsageError, UserError, check_format
from engine.workspace.text import one_line, printable, series, tr
from engine.workspace.workspace import Workspace
from vault.history import digest
from vault.layouts.base import BUDGET
from vault.writer import Writer

PLAN = f"{BUDGET}/budget.toml"
FORMAT = 1


class Balance(Struct, frozen=True, forbid_unknown_fields=True):
    amount: Decimal
    as_of: date  # at the end of that day


class Account(Struct, frozen=True, forbid_unknown_fields=True):
    currency: str = ""
    kind: AccountKind = "cash"
    bank_id: str = ""  # a digest of the number that its statements give
    balances: dict[str, Balance] = {}  # by currency
    reading: Reading = Reading()


class Plan(Struct, frozen=True, forbid_unknown_fields=True):
    format: int = FORMAT
    share_totals: bool = True  # with the finance domain and the chat
    accounts: dict[str, Account] = {}
    allocations: dict[str, dict[str, Decimal]] = {}  # a month's, by currency and category
    rules: dict[str, str] = {}  # words of a payee or memo, and their category. The longest wins


def read_plan(workspace: Workspace) -> Plan:
    path = workspace.tree.own(PLAN)
    try:
        data = tomllib.loads(
            (workspace.tree.read(PLAN) or b"").decode("utf-8-sig"), parse_float=Decimal
        )
        if isinstance(found := data.get("format"), int):
            check_format(found, FORMAT, path)
        return msgspec.convert(data, Plan)
    except (ValueError, msgspec.ValidationError) as error:
        raise UserError(
            tr("{path} cannot be read: {reason}.", path=path, reason=one_line(str(error), 200)),
            hint=tr("Mend it in your editor, then try again."),
        ) from None


def change_plan(workspace: Workspace, writer: Writer, change: Callable[[Any], None]) -> None:
    """The user's comments and order stay."""
    import tomlkit

    read_plan(workspace)
    before = workspace.tree.read(PLAN)
    document = tomlkit.parse((before or f"format = {FORMAT}\n".encode()).decode("utf-8-sig"))
    change(document)
    writer.restore(
        PLAN, tomlkit.dumps(document).encode(), expected=None if before is None else digest(before)
    )


def put(document: Any, *route: str, value: object) -> None:
    """None takes it out."""
    for step in route[:-1]:
        document = document.setdefault(step, {})
    if value is None:
        document.pop(route[-1], None)
    else:
        document[route[-1]] = value


def make_rule(workspace: Workspace, words: str, category: str) -> str:
    words, category = _label(words), _label(category).casefold()
    said = tr("“{words}” is now {category}.", words=words, category=category)
    # The history's labels are listed in places that a payee must not reach.
    writer = workspace.writer(label=tr("Budget: a rule"))
    change_plan(workspace, writer, lambda it: put(it, "rules", words.casefold(), value=category))
    return said


def allocate(workspace: Workspace, category: str, amount: str, currency: str) -> str:
    category, figure = _label(category).casefold(), amount_typed(amount)
    writer = workspace.writer(label=tr("Budget: an allocation"))
    value = str(figure) if figure else None
    change_plan(
        workspace, writer, lambda it: put(it, "allocations", currency, category, value=value)
    )
    return tr("{category}: {amount} a month.", category=category, amount=f"{figure:,} {currency}")


def set_balance(
    workspace: Workspace, name: str, amount: str, currency: str, kind: str | None
) -> str:
    """For an account whose statements give none, or that has no statements, such as a loan."""
    name, figure = account_name(name), amount_typed(amount)
    known = read_plan(workspace).accounts.get(name, Account())
    currency, kind = currency_code(currency or known.currency), kind or known.kind
    if kind not in get_args(AccountKind):
        raise UsageError(
            tr("{text!r} is not one of the choices.", text=kind),
            hint=tr("Choose from {known}.", known=series(get_args(AccountKind))),
        )
    figure = figure if kind == "cash" else -abs(figure)  # people type what they owe with no minus

    def change(document: Any) -> None:
        put(document, "accounts", name, "currency", value=known.currency or currency)
        put(document, "accounts", name, "kind", value=kind)
        value = {"amount": str(figure), "as_of": workspace.today()}
        put(document, "accounts", name, "balances", currency, value=value)

    change_plan(workspace, workspace.writer(label=tr("Budget: a balance")), change)
    return tr("{label}: {value}", label=name, value=f"{figure:,} {currency}")


def amount_typed(text: str) -> Decimal:
    from engine.memory.budget.statements import cells

    try:
        amount = cells.amount_reader(cells.decimal_mark([cell := cells.plain(text)], ""))(cell)
    except UserError:
        amount = None
    if amount is None:
        raise UsageError(
            tr("{text!r} is not one amount.", text=one_line(text, 40)),
            hint=tr("Write it like 1234.50."),
        )
    return amount


def currency_code(text: str) -> str:
    if not re.fullmatch("[A-Za-z]{3}", text := text.strip()):
        raise UserError(
            tr("Its currency is not known."), hint=tr("Give its code, as in --currency EUR.")
        )
    return text.upper()


def account_name(text: str) -> str:
    """It names files too, on disks that ignore case."""
    if not re.fullmatch(r"\w[\w .-]{0,39}(?<![ .])", name := text.strip().casefold()):
        raise UsageError(
            tr("{name!r} cannot name an account.", name=one_line(text, 50)),
            hint=tr("Use up to 40 letters, figures, spaces and hyphens."),
        )
    return name


def _label(text: str) -> str:
    if not (text := one_line(printable(text), 80)):
        raise UsageError(tr("A rule needs words and a category."), hint=tr("Type a few words."))
    return text
