"""From a statement to the vault: what is new in it, and writing that as one change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from engine.memory.budget import files, statements
from engine.memory.budget.books import IN_TRANSIT
from engine.memory.budget.files import Transaction
from engine.memory.budget.overlap import Overlap, overlap
from engine.memory.budget.plan import (
    Account,
    Plan,
    account_name,
    change_plan,
    currency_code,
    put,
    read_plan,
)
from engine.memory.budget.statements.cells import WHOLE_UNITS
from engine.memory.budget.statements.statement import AccountKind, Entry, Reading, Statement
from engine.workspace.errors import UserError
from engine.workspace.text import and_more, counted, one_line, printable, series, tr
from engine.workspace.workspace import Workspace
from vault.history import digest

USUAL_NAME = "bank"
TEXT_CHARS = 300


@dataclass(frozen=True)
class Choices:
    account: str = ""
    currency: str = ""
    kind: AccountKind | None = None
    encoding: str = ""
    reading: Reading = field(default_factory=Reading)


@dataclass
class Batch:
    """What one statement would add to one account."""

    name: str
    account: Account
    statement: Statement
    new: list[Transaction]
    known: int  # of its rows
    stored: int  # how many the account had


@dataclass(frozen=True)
class Preview:
    batches: list[Batch]
    warnings: list[str]
    is_first: bool

    @property
    def added(self) -> int:
        return sum(len(each.new) for each in self.batches)


def preview(workspace: Workspace, file: Path, choices: Choices) -> Preview:
    plan = read_plan(workspace)
    text, encoding = statements.text_of(file, choices.encoding)
    try:
        name = account_name(choices.account or _only_one(plan))
        how = _reading(choices.reading, plan.accounts.get(name))
        if choices.currency.upper() in WHOLE_UNITS:
            how = replace(how, decimal=how.decimal or "point")
        found = statements.read(text, how, partial(_came_from_elsewhere, workspace, name))
        batches = [_batch(workspace, plan, it, choices, len(found)) for it in found]
    except UserError as error:
        error.args = (tr("{label}: {value}", label=file.name, value=str(error)),)
        raise
    warnings = list(dict.fromkeys(it for each in found for it in each.warnings))
    if encoding and not choices.encoding:
        words = tr(
            "It is not UTF-8, and was read as {name}. If names look wrong, use --encoding.",
            name=encoding,
        )
        warnings.append(words)
    return Preview(batches, warnings, not plan.accounts)


def _came_from_elsewhere(workspace: Workspace, account: str, entries: list[Entry]) -> bool:
    left = {
        (it.day.toordinal(), -it.amount) for it in files.stored(workspace) if it.account != account
    }
    return all(
        any((it.day.toordinal() - n, it.amount) in left for n in range(IN_TRANSIT + 1))
        for it in entries
    )


def _only_one(plan: Plan) -> str:
    return next(iter(plan.accounts)) if len(plan.accounts) == 1 else USUAL_NAME


def _reading(told: Reading, account: Account | None) -> Reading:
    """What the user says now holds for this file, whatever it looks like."""
    known = account.reading if account else Reading()
    if told == Reading():
        return known
    return replace(
        told,
        spending=told.spending or known.spending,
        order=told.order or known.order,
        date_shape="" if told.order else known.date_shape,
        columns=told.columns or known.columns,
    )


def _batch(
    workspace: Workspace, plan: Plan, statement: Statement, choices: Choices, of: int
) -> Batch:
    bank_id = digest(statement.account.encode())[:12] if statement.account else ""
    name = _name(plan, statement, bank_id, choices.account, of)
    known = plan.accounts.get(name, Account())
    if bank_id and known.bank_id not in ("", bank_id):
        raise UserError(
            tr("It is not of the same account as the earlier statements of {name}.", name=name),
            hint=tr("Name another with --account."),
        )
    stated = {it.currency for it in statement.entries} | statement.balances.keys()
    usual = choices.currency or known.currency or next(iter(sorted(stated - {""})), "")
    usual = currency_code(usual)
    if stated - {""} and "" not in stated and usual not in stated:
        statement.warnings.append(
            tr("It is in {found}, not {usual}.", found=series(sorted(stated)), usual=usual)
        )
    codes = {it: currency_code(it or usual) for it in stated}
    statement.balances = {codes[code]: it for code, it in statement.balances.items()}

    def cleaned(text: str) -> str:
        return one_line(printable(text), TEXT_CHARS)

    rows = [
        Transaction(
            it.day,
            it.amount,
            codes[it.currency],
            cleaned(it.payee),
            cleaned(it.memo),
            it.balance,
            statement.form,
            name,
        )
        for it in statement.entries
    ]
    found = overlap(rows, stored := list(files.stored(workspace, name)))
    statement.warnings += _differences(found)
    kind = choices.kind or (known.kind if name in plan.accounts else statement.kind) or "cash"
    account = replace(
        known, currency=known.currency or usual, kind=kind, bank_id=bank_id or known.bank_id
    )
    return Batch(name, account, statement, found.new, len(rows) - len(found.new), len(stored))


def _name(plan: Plan, statement: Statement, bank_id: str, told: str, of: int) -> str:
    same = [name for name, it in plan.accounts.items() if bank_id and it.bank_id == bank_id]
    if told and of == 1:
        return account_name(told)
    if bank_id:
        ending = re.sub(r"\W", "", statement.account)[-4:]
        return same[0] if same else account_name(f"{told or USUAL_NAME}-{ending}")
    header = statement.reading.header if statement.reading else ""
    fitting = [name for name, it in plan.accounts.items() if it.reading.header == header]
    if not plan.accounts or len(fitting) == len(plan.accounts) == 1:
        return _only_one(plan)
    raise UserError(
        tr("It does not say which account it is of."),
        hint=tr("Name it with --account. So far there are: {names}.", names=series(plan.accounts)),
    )


def _differences(found: Overlap) -> Iterator[str]:
    if found.moved:
        rows = counted(found.moved, "row")
        yield tr("Known already under another day, which is kept: {rows}.", rows=rows)
    for each in found.missing[:1]:
        said = tr(
            "It lacks “{payee}”, {amount} on {day}, from an earlier import. If the bank has "
            "dropped or changed that, delete it from {path}.",
            payee=one_line(each.payee, 40),
            amount=each.amount,
            day=each.day,
            path=files.path_of(each.account, each.day.year),
        )
        yield said + and_more(len(found.missing) - 1)


def write(workspace: Workspace, shown: Preview) -> str:
    with workspace.all_or_nothing(tr("Budget: import a statement")) as writer:
        for batch in shown.batches:
            stored = list(files.stored(workspace, batch.name))
            if len(stored) != batch.stored:
                raise UserError(
                    tr("The account has changed since the preview."), hint=tr("Import it again.")
                )
            for year in {it.day.year for it in batch.new}:
                rows = sorted(
                    (it for it in (*stored, *batch.new) if it.day.year == year),
                    key=lambda it: it.day,
                )
                path = files.path_of(batch.name, year)
                writer.restore(path, files.encoded(rows), expected=workspace.tree.digest(path))
            change_plan(workspace, writer, partial(_remember, batch))
    return tr("Imported {rows}.", rows=counted(shown.added, "transaction"))


def _remember(batch: Batch, document: Any) -> None:
    account, statement, route = batch.account, batch.statement, ("accounts", batch.name)
    for name in ("currency", "kind", "bank_id"):
        put(document, *route, name, value=getattr(account, name) or None)
    for currency, (day, amount) in statement.balances.items():
        if currency not in account.balances or account.balances[currency].as_of <= day:
            put(document, *route, "balances", currency, value={"amount": str(amount), "as_of": day})
    if statement.reading and statement.entries:
        put(document, *route, "reading", value=msgspec.to_builtins(statement.reading))
