"""What a statement says, whatever its format."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Literal, NamedTuple

from msgspec import Struct

from engine.workspace.errors import UserError

AccountKind = Literal["cash", "card", "loan"]


class Entry(NamedTuple):
    day: date
    amount: Decimal  # negative for money out
    currency: str
    payee: str
    memo: str = ""
    balance: Decimal | None = None  # after it


# Whether all of these sums have just left another of the user's accounts.
OwnMoney = Callable[[list[Entry]], bool]


class Reading(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a table is to be read. What is empty is worked out, if it can be."""

    columns: dict[str, str] = {}  # by role: a header, or a number from 1
    order: Literal["", "day-first", "month-first"] = ""
    spending: Literal["", "negative", "positive"] = ""
    decimal: Literal["", "point", "comma"] = ""
    # Of the file that these were remembered from. One that looks otherwise is asked about again.
    date_shape: str = ""
    header: str = ""


@dataclass
class Statement:
    form: str  # csv, ofx or mt940
    entries: list[Entry]  # oldest first
    account: str = ""  # as the bank names it
    kind: AccountKind | None = None
    balances: dict[str, tuple[date, Decimal]] = field(default_factory=dict)  # by currency
    warnings: list[str] = field(default_factory=list)
    reading: Reading | None = None
    headers: list[str] = field(default_factory=list)


class DoubtError(UserError):
    """The file can be read in several ways. `answers` are the values that `about` may take."""

    def __init__(self, message: str, about: str, answers: dict[str, str], *, hint: str) -> None:
        super().__init__(message, hint=hint)
        self.about, self.answers = about, answers
