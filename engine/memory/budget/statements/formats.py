"""OFX, QFX and MT940, which say for themselves what each figure means."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from decimal import Decimal
from html import escape
from typing import Any

from engine.memory.budget.statements.statement import AccountKind, Entry, Statement
from engine.workspace.errors import UserError
from engine.workspace.text import one_line, tr

_OFX = re.compile(r"(?i)<OFX[\s>]")
# The library stops at an element that says nothing, and does not read CDATA.
_EMPTY = re.compile(
    r"(?is)<(\w+BAL)>\s*<BALAMT>\s*<.*?</\1>|<(\w+)>\s*</\2>|<(?:NAME|MEMO|CHECKNUM|SIC)>\s*(?=<)"
)
_NO_ID = re.compile(r"(?i)<FITID>\s*(?=<)")
_CDATA = re.compile(r"(?s)<!\[CDATA\[(.*?)\]\]>")


def is_ofx(text: str) -> bool:
    return bool(_OFX.search(text, 0, 5000))


def is_mt940(text: str) -> bool:
    return all(re.search(rf"(?m)^\s*:{tag}:", text[:20_000]) for tag in ("25", "60[FM]"))


@contextmanager
def _refused(form: str) -> Iterator[None]:
    """The libraries raise whatever a damaged file happens to cause."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise UserError(
            tr("It is damaged as {form}: {reason}.", form=form, reason=one_line(str(error), 120)),
            hint=tr("Download it again, or as CSV."),
        ) from None


def read_ofx(text: str) -> list[Statement]:
    from ofxparse import OfxParser

    class AsWritten(OfxParser):  # type: ignore[misc]
        @classmethod
        def parseOfxDateTime(cls, written: str) -> datetime:
            """The library would move it to UTC, and so perhaps to another day."""
            return datetime.fromisoformat(written[:8])

    start = _OFX.search(text)
    body = _CDATA.sub(lambda it: escape(it[1]), text[start.start() if start else 0 :])
    body = _EMPTY.sub("", _NO_ID.sub("<FITID>0", body))
    if "<INVTRAN>" in body.upper():
        raise UserError(
            tr("It holds trades in securities, which are not read."),
            hint=tr("Give the account's cash with `budget balance`."),
        )
    with _refused("OFX"):
        if "</OFX>" not in text.upper():
            raise ValueError(tr("it ends halfway"))
        accounts = AsWritten.parse(io.BytesIO(f"ENCODING:UTF-8\n\n{body}".encode())).accounts
        found = [_of_account(each) for each in accounts]
        if sum(len(it.entries) for it in found) != body.upper().count("<STMTTRN>") or not found:
            raise ValueError(tr("not all of it is a bank's or a card's statement"))
    return found


def _of_account(account: Any) -> Statement:
    statement, currency = account.statement, (account.statement.currency or "").upper()
    entries = [
        Entry(
            it.date.date(),
            Decimal(it.amount),
            currency,
            it.payee or it.memo,
            it.memo * bool(it.payee),
        )
        for it in statement.transactions
    ]
    entries.sort(key=lambda it: it.day)
    kind: AccountKind | None = "card" if account.type == 2 else None  # its AccountType.CreditCard
    found = Statement("ofx", entries, account.account_id, kind)
    if (balance := getattr(statement, "balance", None)) is not None:
        days = [it.day for it in entries[-1:]]
        day = statement.balance_date.date() if hasattr(statement, "balance_date") else days[0]
        found.balances[currency] = day, Decimal(balance)
    return found


def read_mt940(text: str) -> list[Statement]:
    """A file often holds a statement for each day, and may hold several accounts."""
    import mt940

    accounts: dict[str, Statement] = {}
    with _refused("MT940"):
        for part in re.split(r"(?m)^(?=:20:)", text):
            if not re.search(r"(?m)^:6[01]", part):
                continue
            parsed = mt940.parse(io.StringIO(part))
            name = parsed.data["account_identification"]
            if len(parsed) != len(re.findall(r"(?m)^:61:", part)):
                raise ValueError(tr("a row cannot be read"))
            _add_part(accounts.setdefault(name, Statement("mt940", [], name)), parsed)
    return list(accounts.values())


def _add_part(statement: Statement, parsed: Any) -> None:
    opening, closing = (
        parsed.data.get(f"final_{it}_balance") or parsed.data.get(f"intermediate_{it}_balance")
        for it in ("opening", "closing")
    )
    if not (opening and closing):
        raise ValueError(tr("it ends halfway"))
    currency = opening.amount.currency
    entries = [_entry(each.data, currency) for each in parsed]
    statement.entries += entries
    day = date(*closing.date.timetuple()[:3])
    statement.balances[currency] = day, closing.amount.amount
    if gap := closing.amount.amount - opening.amount.amount - sum(it.amount for it in entries):
        statement.warnings.append(
            tr("On {day}, its own balance disagrees with its rows by {gap}.", day=day, gap=gap)
        )


def _entry(row: dict[str, Any], currency: str) -> Entry:
    # A reversed credit is money out, which the library reads as money in.
    amount = abs(row["amount"].amount) * (-1 if row["status"] in ("D", "RC") else 1)
    details = re.sub(r"\n?[>?]\d\d", " ", row.get("transaction_details") or "")
    payee, memo = (
        row.get("applicant_name"),
        row.get("purpose") or details or row.get("extra_details") or "",
    )
    day = date(*(row.get("guessed_entry_date") or row["date"]).timetuple()[:3])
    return Entry(day, amount, currency, one_line(payee or memo), one_line(memo) if payee else "")
