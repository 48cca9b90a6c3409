"""An hledger or beancount journal, read through the user's own program and never written to."""

import csv
import io
import json
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from decimal import Decimal
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from engine.memory.budget.files import Transaction
from engine.memory.budget.statements.cells import SYMBOLS
from engine.workspace.errors import UserError
from engine.workspace.folders import made_private
from engine.workspace.state_file import StateFile
from engine.workspace.text import counted, one_line, printable, tr
from engine.workspace.workspace import Workspace

TRANSFER, INCOME = "transfer", "income"
PATIENCE = 120  # seconds

_OWN = ("asset", "liabilit", "debt")
_EARNED = ("income", "revenue")
_QUERY = "SELECT id, date, payee, narration, account, number, currency"


class _Pointer(Struct, frozen=True):
    format: int = 1
    path: str = ""


# Outside the vault, since a beancount journal can name code to run.
_POINTER = StateFile("budget-journal.json", _Pointer)


class _Posting(NamedTuple):
    account: str
    amount: Decimal
    currency: str


_Entry = tuple[date, str, list[_Posting]]


def point_at(workspace: Workspace, file: Path | None) -> str:
    """It is kept only once it has been read."""
    rows = list(_transactions(file.resolve())) if file else []
    _POINTER.write(
        made_private(workspace.state), _Pointer(path=str(file.resolve()) if file else "")
    )
    if not file:
        return tr("No journal is read.")
    return tr(
        "{path} is read from now on: {rows}.", path=file, rows=counted(len(rows), "transaction")
    )


def is_pointed_at(workspace: Workspace) -> bool:
    return bool(_POINTER.read(workspace.state).path)


def journal_rows(workspace: Workspace) -> list[Transaction]:
    path = _POINTER.read(workspace.state).path
    return list(_transactions(Path(path))) if path else []


def _transactions(file: Path) -> Iterator[Transaction]:
    """A row for each expense and income, and one for what else moves in each of their accounts."""
    read = _beancount if file.suffix in (".beancount", ".bean") else _hledger
    for day, payee, postings in read(file):
        own = [it for it in postings if it.account.lower().startswith(_OWN)]
        moved: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
        for each in own:
            moved[each.account, each.currency] += each.amount
        # What is taken from pay goes with the pay, to the account that most of it reaches.
        choose = max if any(it.account.lower().startswith(_EARNED) for it in postings) else min
        for each in postings:
            kind, _, rest = each.account.lower().partition(":")
            if kind.startswith(("expense", *_EARNED)):
                name = INCOME if kind.startswith(_EARNED) else rest.partition(":")[0] or kind
                alike = [it for it in own if it.currency == each.currency] or own
                account = choose(alike, key=lambda it: it.amount).account if alike else ""
                moved[account, each.currency] += each.amount
                yield Transaction(
                    day, -each.amount, each.currency, payee, "", None, "journal", account, name
                )
        for (account, currency), amount in moved.items():
            if amount and account:
                yield Transaction(
                    day, amount, currency, payee, "", None, "journal", account, TRANSFER
                )


def _hledger(file: Path) -> Iterator[_Entry]:
    for entry in json.loads(_output("hledger", "-f", str(file), "print", "--real", "-O", "json")):
        postings = [
            _Posting(
                posting["paccount"],
                Decimal(it["aquantity"]["decimalMantissa"]).scaleb(
                    -it["aquantity"]["decimalPlaces"]
                ),
                SYMBOLS.get(it["acommodity"], it["acommodity"]),
            )
            for posting in entry["tpostings"]
            for it in posting["pamount"]
        ]
        yield date.fromisoformat(entry["tdate"]), entry["tdescription"], postings


def _beancount(file: Path) -> Iterator[_Entry]:
    rows = list(csv.reader(io.StringIO(_output("bean-query", "-f", "csv", str(file), _QUERY))))
    for _, group in groupby(([it.strip() for it in row] for row in rows[1:]), key=lambda it: it[0]):
        parts = list(group)
        postings = [_Posting(it[4], Decimal(it[5]), it[6]) for it in parts]
        yield date.fromisoformat(parts[0][1]), parts[0][2] or parts[0][3], postings


def _output(program: str, *arguments: str) -> str:
    if not shutil.which(program):
        raise UserError(
            tr("Reading the journal needs `{program}`.", program=program),
            hint=tr("Put it on your PATH."),
        )
    try:
        done = subprocess.run(
            [program, *arguments], stdin=subprocess.DEVNULL, capture_output=True, timeout=PATIENCE
        )
        fault = done.stderr.decode(errors="replace") or str(done.returncode or "")
    except subprocess.TimeoutExpired:
        fault = tr("timed out")
    if fault:  # bean-query goes on past errors, and exits 0
        raise UserError(
            tr(
                "`{program}` could not read the journal: {reason}",
                program=program,
                reason=one_line(printable(fault), 300),
            ),
            hint=tr("Mend it, or stop reading it with `lifeos-tui budget journal none`."),
        )
    return done.stdout.decode(errors="replace")
