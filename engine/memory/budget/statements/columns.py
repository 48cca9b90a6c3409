"""Finding a table's header, under any title, and what each of its columns holds."""

import csv
import io
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from importlib.resources import files
from itertools import islice, pairwise, permutations
from typing import Any
from unicodedata import normalize

from engine.memory.budget.statements.cells import (
    amount_reader,
    decimal_mark,
    is_like_a_date,
    is_like_an_amount,
    plain,
)
from engine.workspace.errors import UserError
from engine.workspace.text import series, tr

ROLES = ("date", "amount", "debit", "credit", "balance", "payee", "memo", "currency")
SEARCHED = 60  # rows, for the header

_UNIT = re.compile(r"\(.*?\)|\[.*?\]|(?<=\w) +(?:in +)?(?:[A-Z]{3}|[€£$]|euros?)$")


@dataclass(frozen=True)
class Table:
    headers: list[str]
    rows: list[tuple[int, list[str]]]  # each with its line in the file
    has_header: bool


def key(text: str) -> str:
    return "".join(it for it in normalize("NFKD", text.casefold()) if it.isalnum())


def _skeleton(text: str) -> str:
    """Without its accented letters, which a wrong code page turns into others."""
    return re.sub("[^a-z0-9]", "", text.lower())


@cache
def _known() -> dict[str, dict[str, list[str]]]:
    data = tomllib.loads(files(__package__).joinpath("columns.toml").read_text(encoding="utf-8"))
    return {
        table: {name: [it.strip() for it in names.split(",")] for name, names in part.items()}
        for table, part in data.items()
    }


@cache
def words(kind: str) -> frozenset[str]:
    return frozenset(map(key, _known()["words"][kind]))


def accented_names_in(text: str) -> int:
    names = {it for each in _known()["roles"].values() for it in each if not it.isascii()}
    return sum(it in text.lower() for it in names)


def _place(names: Sequence[str], headers: Sequence[str], taken: Sequence[int]) -> int | None:
    bare = [(n, _UNIT.sub("", it).strip() or it) for n, it in enumerate(headers) if n not in taken]
    for name in names:
        for number, header in bare:
            is_garbled = len(_skeleton(name)) > 4 and _skeleton(name) == _skeleton(header)
            if key(name) in (key(header), key(headers[number])) or is_garbled:
                return number
    return None


def by_name(headers: Sequence[str], chosen: Mapping[str, int] = {}) -> dict[str, int]:
    found = dict(chosen)
    for role, names in _known()["roles"].items():
        if role not in found and (at := _place(names, headers, [*found.values()])) is not None:
            found[role] = at
    return found


def table_in(text: str) -> Table:
    def rows(delimiter: str) -> Any:
        return csv.reader(
            io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=delimiter != "\t"
        )

    try:
        starts = {it: _start([*islice(rows(it), SEARCHED)]) for it in ",;\t|"}
        delimiter = max(starts, key=lambda it: starts[it][0])
        (score, _), first, header = starts[delimiter]
        reader = rows(delimiter)
        found = [(reader.line_num, [*map(plain, row)]) for row in islice(reader, first, None)]
    except csv.Error as error:
        raise UserError(
            tr("It cannot be read as a table: {reason}.", reason=error),
            hint=tr("Download it again, or as CSV."),
        ) from None
    if not score:
        raise UserError(
            tr("No row of it has a date and an amount."),
            hint=tr("Download a statement as CSV, OFX or MT940."),
        )
    found = [(line, row) for line, row in found if any(row) and row != header]
    width = len(header) or max((len(row) for _, row in found), default=0)
    return Table(header or [str(n + 1) for n in range(width)], found, bool(header))


def _start(rows: Sequence[list[str]]) -> tuple[tuple[int, int], int, list[str]]:
    """How well this reading fits, the first row of data, and the header if there is one."""
    rows = [[*map(plain, row)] for row in rows]
    for number, row in enumerate(rows):
        roles = by_name(row) if len(row) < 100 else {}
        if "date" in roles and roles.keys() & {"amount", "debit", "credit"}:
            return (2, len(roles)), number + 1, row
    for number, row in enumerate(rows):
        if any(map(is_like_a_date, row)) and any(map(is_like_an_amount, row)) and row[2:]:
            above = next((it for it in reversed(rows[:number]) if any(it)), [])
            is_header = sum(map(bool, above)) > 2 and not any(map(is_like_an_amount, above))
            return (1, len(row)), number, above if is_header else []
    return (0, 0), 0, []


def roles_in(table: Table, told: Mapping[str, str]) -> dict[str, int]:
    """By the user's word, then by the headers, then by the cells where only one column could be."""
    chosen = {role: _named(table, name) for role, name in told.items() if name}
    roles = by_name(table.headers, chosen)
    for role in told.keys() - chosen.keys():
        roles.pop(role, None)
    if chosen.keys() & {"debit", "credit"} or (
        {"debit", "credit"} <= roles.keys() and "amount" not in chosen
    ):
        roles.pop("amount", None)
    elif "amount" in roles:
        roles = {role: at for role, at in roles.items() if role not in ("debit", "credit")}
    free = {
        at: [row[at] for _, row in table.rows[:500] if row[at:] and row[at]]
        for at in range(len(table.headers))
        if at not in roles.values()
    }

    def mostly(cells: list[str], test: Callable[[str], object]) -> bool:
        return sum(map(bool, map(test, cells))) > 0.8 * len(cells)

    days = [at for at, cells in free.items() if mostly(cells, is_like_a_date)]
    sums = [
        at
        for at, cells in free.items()
        if mostly(cells, is_like_an_amount) and any(re.search("[-.,]", it) for it in cells)
    ]
    texts = [
        at
        for at, cells in free.items()
        if mostly(cells, re.compile(r"[^\W\d]{2}").search) and at not in days
    ]
    if days:
        roles.setdefault("date", days[0])
    if not (found := roles.keys() & {"amount", "debit", "credit"}):
        roles |= (
            {"amount": sums[0]}
            if len(sums) == 1
            else _by_balance(table, sums, roles.get("balance"))
        )
    elif len(sums) == 1 and found in ({"debit"}, {"credit"}):
        (known,), rows = found, (row for _, row in table.rows if row[max(*sums, *roles.values()) :])
        if (other := "credit" if known == "debit" else "debit") not in told and not any(
            row[sums[0]] and row[roles[known]] for row in rows
        ):
            roles[other] = sums[0]
    if texts and "payee" not in told:
        roles.setdefault("payee", max(texts, key=lambda at: len("".join(set(free[at])))))
    if "date" not in roles or not roles.keys() & {"amount", "debit", "credit"}:
        raise UserError(
            tr(
                "It is not clear which column holds the {role}.",
                role=tr("amount") if "date" in roles else tr("date"),
            ),
            hint=tr(
                "Name it, as in --column amount=3. The columns: {columns}.", columns=_listed(table)
            ),
        )
    return roles


def _by_balance(table: Table, sums: list[int], balance: int | None) -> dict[str, int]:
    """Columns with no known name, if there is just one way for a balance to follow from them."""
    sums = sums[:6] if balance is None else [*sums[:6], balance]
    cells = [[row[at] if row[at:] else "" for at in sums] for _, row in table.rows[:50]]
    read = amount_reader(decimal_mark((it for row in cells for it in row), ""))
    rows = [{at: read(it) or Decimal() for at, it in zip(sums, row, strict=True)} for row in cells]

    def holds(roles: dict[str, int], rows: list[dict[int, Decimal]]) -> bool:
        def moved(row: dict[int, Decimal]) -> Decimal:
            return (
                row[roles["amount"]]
                if "amount" in roles
                else abs(row[roles["credit"]]) - abs(row[roles["debit"]])
            )

        return all(b[roles["balance"]] - a[roles["balance"]] == moved(b) for a, b in pairwise(rows))

    shapes = ("amount", "balance"), ("debit", "credit", "balance")
    ways = (dict(zip(it, at, strict=True)) for it in shapes for at in permutations(sums, len(it)))
    fitting = [it for it in ways if rows[2:] and (holds(it, rows) or holds(it, rows[::-1]))]
    return fitting[0] if len(fitting) == 1 else {}


def _named(table: Table, name: str) -> int:
    numbers = [str(n + 1) for n in range(len(table.headers))]
    for names in ([*map(key, table.headers)], numbers):
        if key(name) in names:
            return names.index(key(name))
    raise UserError(
        tr("It has no column {name!r}.", name=name),
        hint=tr("Choose from {known}.", known=_listed(table)),
    )


def _listed(table: Table) -> str:
    names = table.headers if table.has_header else table.rows[0][1]
    return series(f"{n} {name[:24]}" for n, name in enumerate(names, start=1))
