"""Invented statements, and importing them."""

import random
from datetime import timedelta
from decimal import Decimal

from engine.memory.budget import importing
from engine.memory.budget.books import read_books
from engine.memory.budget.statements.statement import Reading
from tests.support.harness import ago


def previewed(workspace, content, account="bank", currency="EUR", kind=None, **how):
    file = workspace.tree.root.parent / "statement.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    choices = importing.Choices(account, currency, kind, how.pop("encoding", ""), Reading(**how))
    return importing.preview(workspace, file, choices)


def imported(workspace, content, **how):
    importing.write(workspace, shown := previewed(workspace, content, **how))
    return shown


def rows(workspace):
    return [(str(it.day), f"{it.amount:.2f}", it.payee) for it in read_books(workspace).rows]


def table(entries, opening=None):
    """Of (day, payee, amount), with a running balance if there is an opening one."""
    lines, balance = ["Date,Payee,Amount" + ",Balance" * (opening is not None)], opening or 0
    for day, payee, amount in entries:
        balance += Decimal(amount)
        lines.append(
            f"{day},{payee},{Decimal(amount):.2f}" + f",{balance:.2f}" * (opening is not None)
        )
    return "\n".join(lines) + "\n"


def household(days=365, seed=1, salary="2400", end=None):
    """A salary, rent and a gym each month, and shopping on most days."""
    chance, first = random.Random(seed), (end or ago(0)) - timedelta(days)
    for day in (first + timedelta(n + 1) for n in range(days)):
        if day.day == 25 and salary:
            yield day, f"ZQ WORKS PAYROLL {day:%m%y}", salary
        if day.day == 1:
            yield day, "ZQ LETTINGS", "-950"
        if day.day == 5:
            yield day, "ZQ GYM", "-29.90"
        for _ in range(chance.choice((0, 1, 1, 2))):
            shop = chance.choice(("ZQ GROCER", "ZQ GROCER", "ZQ CAFE", "ZQ BOOKS"))
            yield day, shop, str(-Decimal(chance.randrange(150, 4500)) / 100)
