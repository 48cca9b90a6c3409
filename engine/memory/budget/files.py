"""Transactions as they are kept: a CSV file for each account and year."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from datetime import date
from decimal import Decimal
from typing import NamedTuple

from engine.workspace.errors import UserError
from engine.workspace.text import tr
from engine.workspace.workspace import Workspace
from vault.conflicts import original_of
from vault.layouts.base import BUDGET

FOLDER = f"{BUDGET}/transactions"
COLUMNS = ["date", "amount", "currency", "payee", "memo", "balance", "source"]

_NAME = re.compile(r"(.+)-(\d{4})\.csv")
_FIGURE = re.compile(r"-?\d+(?:\.\d+)?")
_FORMULA = ("=", "+", "-", "@", "'", "＝", "＋", "－", "＠")


class Transaction(NamedTuple):
    day: date
    amount: Decimal  # negative for money out
    currency: str
    payee: str
    memo: str
    balance: Decimal | None
    source: str  # the format that it came in
    account: str
    category: str = ""


def path_of(account: str, year: int) -> str:
    return f"{FOLDER}/{account}-{year:04}.csv"


def stored(workspace: Workspace, account: str | None = None) -> Iterator[Transaction]:
    for path in workspace.tree.files(FOLDER):
        found = _NAME.fullmatch(path.rpartition("/")[2])
        if found and account in (None, found[1]) and not original_of(path):
            yield from _rows(path, workspace.tree.read(path) or b"", found[1])


def _rows(path: str, data: bytes, account: str) -> Iterator[Transaction]:
    """Strictly, so that what a spreadsheet has made of it is never taken for what it was."""
    line = 1
    try:
        rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
        if next(rows, COLUMNS) != COLUMNS:
            raise ValueError
        for row in filter(any, rows):
            line = rows.line_num
            day, amount, currency, payee, memo, balance, source = row
            if not (
                _FIGURE.fullmatch(amount) and _FIGURE.fullmatch(balance or "0") and day[4:5] == "-"
            ):
                raise ValueError
            texts = payee.removeprefix("'"), memo.removeprefix("'")
            after = Decimal(balance) if balance else None
            yield Transaction(
                date.fromisoformat(day), Decimal(amount), currency, *texts, after, source, account
            )
    except (ValueError, csv.Error):
        raise UserError(
            tr(
                "{path}, line {line}, is not as it was written. A spreadsheet may have saved it.",
                path=path,
                line=line,
            ),
            hint=tr("It needs UTF-8, commas, dates like 2026-03-31 and amounts like -1234.50."),
        ) from None


def encoded(transactions: Iterable[Transaction]) -> bytes:
    """With the mark by which Excel knows UTF-8, and no cell that it would run."""

    def inert(text: str) -> str:
        return f"'{text}" if text.startswith(_FORMULA) else text

    table = csv.writer(text := io.StringIO(), lineterminator="\n", quoting=csv.QUOTE_ALL)
    table.writerow(COLUMNS)
    for it in transactions:
        balance = "" if it.balance is None else f"{it.balance:f}"
        table.writerow(
            (
                it.day,
                f"{it.amount:f}",
                it.currency,
                inert(it.payee),
                inert(it.memo),
                balance,
                it.source,
            )
        )
    return text.getvalue().encode("utf-8-sig")
