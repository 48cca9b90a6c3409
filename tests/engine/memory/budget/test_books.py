"""Importing, categories, and totals that another program agrees with."""

import csv
import random
import shutil
import subprocess
from datetime import date
from decimal import Decimal

import pytest

from engine.memory.budget import journal, plan
from engine.memory.budget.books import read_books
from engine.memory.budget.files import Transaction
from engine.memory.budget.forecast import outlook
from engine.memory.budget.overlap import overlap
from engine.status import changes
from engine.workspace.errors import UserError
from engine.workspace.workspace import open_workspace
from tests import STORED_FORMATS
from tests.support.harness import ago, contents, write
from tests.support.money import household, imported, previewed, rows, table

COFFEE = ("2026-03-14", "Cafe", "-3.00")
needs_hledger = pytest.mark.skipif(not shutil.which("hledger"), reason="hledger is not installed")


def spent(workspace):
    found = read_books(workspace).spending(date.min, date.max)
    return {(it.category, it.currency): it.spent for it in found}


def test_two_coffees_stay_two_and_a_third_is_added(workspace):
    imported(workspace, table([COFFEE] * 2))
    assert imported(workspace, table([COFFEE] * 2)).added == 0
    assert imported(workspace, table([COFFEE] * 3 + [("2026-03-15", "Cafe", "-3.00")])).added == 2
    assert len(rows(workspace)) == 4


def test_any_overlapping_periods_give_each_row_once():
    chance = random.Random(1)
    for _ in range(300):
        made = [
            (chance.randint(1, 6), chance.choice("AB"), chance.randint(1, 2)) for _ in range(14)
        ]
        true = [
            Transaction(date(2026, 3, day), Decimal(-n), "EUR", who, "", None, "csv", "a")
            for day, who, n in sorted(made)
        ]
        stored = []
        for first, last in [*(sorted(chance.choices(range(1, 7), k=2)) for _ in range(3)), (1, 6)]:
            stored += overlap([it for it in true if first <= it.day.day <= last], stored).new
        assert sorted(stored) == sorted(true)


RENT, LATER = ("2026-03-01", "Rent", "-900.00"), ("2026-03-31", "Shop", "-9.00")


def test_a_row_that_the_bank_moves_to_another_day_counts_once(workspace):
    imported(workspace, table([RENT, COFFEE]))
    booked = table([RENT, ("2026-03-17", "CAFE 0042", "-3.00"), LATER])
    assert imported(workspace, booked).warnings == [
        "Known already under another day, which is kept: 1 row."
    ]
    assert imported(workspace, booked).added == 0
    assert spent(workspace) == {("other", "EUR"): 912}


def test_the_same_sum_on_the_next_day_is_another_row(workspace):
    imported(workspace, table([RENT, COFFEE]))
    again = ("2026-03-15", "Cafe", "-3.00")
    shown = previewed(workspace, table([RENT, COFFEE, again, LATER]))
    assert (shown.added, shown.warnings) == (2, [])
    assert previewed(workspace, table([again, LATER])).added == 2
    assert previewed(workspace, table([("2026-03-02", "Gas", "-5"), again, LATER])).added == 3


def test_a_placeholder_date_does_not_stop_the_search_for_moved_rows():
    def row(day):
        return Transaction(day, Decimal(-day.year), "EUR", "A", "", None, "csv", "a")

    ends, stored = [row(date.min), row(date.max)], [row(date(2026, 3, 1))]
    assert overlap(ends, stored) == (ends, 0, stored)


def test_a_row_that_a_later_statement_lacks_is_named(workspace):
    imported(workspace, table([RENT, COFFEE]))
    (said,) = previewed(workspace, table([RENT, ("2026-03-14", "Cafe", "-3.50"), LATER])).warnings
    assert "“Cafe”, -3.00 on 2026-03-14" in said
    assert "transactions/bank-2026.csv" in said


def test_transfers_are_not_spending_and_currencies_stay_apart(workspace):
    imported(workspace, table([COFFEE, ("2026-03-14", "To savings", "-500")], 1000))
    imported(workspace, table([("2026-03-16", "From bank", "500")], 0), account="savings")
    imported(workspace, table([COFFEE], 50), account="travel", currency="USD")
    assert spent(workspace) == {("other", "EUR"): 3, ("other", "USD"): 3}
    assert [read_books(workspace).cash(it) for it in ("EUR", "USD")] == [997, 47]


def test_what_a_card_owes_is_taken_from_the_cash(workspace):
    imported(workspace, table([COFFEE], 1003))
    imported(workspace, table([("2026-03-15", "Shop", "20")]), account="visa", spending="positive")
    assert read_books(workspace).cash("EUR") == 1000
    plan.set_balance(workspace, "visa", "200", "", None)
    assert read_books(workspace).cash("EUR") == 800


def test_an_import_is_one_change(workspace):
    before = contents(workspace.tree.root)
    imported(workspace, table([("2025-12-31", "Cafe", "-3"), COFFEE]))
    changes.undo(workspace, changes.find(workspace, None))
    assert {
        path: data
        for path, data in contents(workspace.tree.root).items()
        if "budget" in path.parts or path in before
    } == before


def test_a_spreadsheet_finds_no_formula_and_nothing_is_lost(workspace):
    payees = ["=HYPERLINK(1)", "+1", "-2+3", "@SUM(1)", "＝1", "'t Huis", "a; b"]
    imported(workspace, table([("2026-03-14", it, "-1") for it in payees]))
    (path,) = workspace.tree.root.rglob("bank-2026.csv")
    cells = [row[3] for row in csv.reader(path.read_text("utf-8-sig").splitlines()[1:])]
    assert not [it for it in cells if it.startswith(tuple("=+-@＝"))]
    assert [it[2] for it in rows(workspace)][:4] == payees[:4]
    path.write_text(path.read_text().replace("2026-03-14", "3/14/26"))
    with pytest.raises(UserError, match="line 2, is not as it was written"):
        read_books(workspace)


def test_a_rule_is_readable_and_keeps_the_users_comments(workspace):
    imported(workspace, table([COFFEE, ("2026-03-15", "Cafe Books 12", "-9")]))
    (path,) = workspace.tree.root.rglob("budget.toml")
    path.write_text(f"# mine\n{path.read_text()}")
    plan.make_rule(workspace, "CAFE", "Eating out")
    plan.make_rule(workspace, "cafe books", "books")
    plan.allocate(workspace, "books", "20", "EUR")
    assert spent(workspace) == {("eating out", "EUR"): 3, ("books", "EUR"): 9}
    assert path.read_text().startswith("# mine\n")
    assert 'cafe = "eating out"' in path.read_text()


def test_a_statement_that_names_no_account_is_not_put_in_any(workspace):
    imported(workspace, table([COFFEE]))
    imported(workspace, table([COFFEE]), account="card")
    with pytest.raises(UserError, match="which account"):
        previewed(workspace, table([COFFEE]), account="")


def hledger(*arguments):
    done = subprocess.run(
        ["hledger", *arguments, "-O", "csv"], capture_output=True, text=True, check=True
    )
    return {
        name: Decimal(amount.removeprefix("EUR"))
        for name, amount in csv.reader(done.stdout.splitlines()[1:-1])
    }


@needs_hledger
def test_a_years_totals_are_hledgers_to_the_cent(workspace, tmp_path):
    entries = list(household(end=date(2026, 12, 31)))
    rules = {"LETTINGS": "rent", "GROCER": "food", "CAFE": "food", "GYM": "sport"}
    for part in (entries[:200], entries[150:], entries[100:250]):
        days = {it[0] for it in part}
        imported(workspace, table(it for it in entries if it[0] in days))
    for words, category in rules.items():
        plan.make_rule(workspace, words, category)
    own = "skip 1\nfields date, description, amount\ncurrency EUR\n"
    own += "account1 assets:bank\naccount2 expenses:other\n"
    own += "".join(f"if {words}\n account2 expenses:{name}\n" for words, name in rules.items())
    write(
        tmp_path,
        {"year.csv": table(entries), "year.csv.rules": f"{own}if PAYROLL\n account2 income\n"},
    )
    theirs = hledger("-f", tmp_path / "year.csv", "balance")
    assert theirs.pop("assets:bank") == sum(it.amount for it in read_books(workspace).rows)
    assert theirs.pop("income") == -12 * 2400
    assert {f"expenses:{name}": amount for (name, _), amount in spent(workspace).items()} == theirs


@needs_hledger
def test_a_journal_is_read_through_its_own_program(workspace, tmp_path):
    text = (
        "2026-01-01 Opening\n assets:bank  €1000\n liabilities:mortgage  €-5000\n equity\n\n"
        "2026-01-02 Shop\n expenses:food:bread  €10.10\n expenses:home  €5\n liabilities:card\n\n"
        "2026-01-03 Pay\n assets:bank  €200\n income:salary\n\n"
        "2026-01-04 Card\n liabilities:card  €15.10\n assets:bank\n"
    )
    write(tmp_path, {"main.journal": text, "bad.journal": "2026-01-01 x\n a  1\n b  1\n"})
    journal.point_at(workspace, tmp_path / "main.journal")
    books = read_books(workspace)
    assert {it.name: (it.kind, it.balance) for it in books.holdings} == {
        "assets:bank": ("cash", Decimal("1184.90")),
        "liabilities:card": ("card", 0),
        "liabilities:mortgage": ("loan", -5000),
    }
    assert spent(workspace) == {("food", "EUR"): Decimal("10.10"), ("home", "EUR"): 5}
    with pytest.raises(UserError, match="could not read the journal"):
        journal.point_at(workspace, tmp_path / "bad.journal")
    assert read_books(workspace).holdings == books.holdings


@needs_hledger
def test_a_journals_taxes_stop_with_the_pay_and_its_card_is_no_loan(workspace, tmp_path):
    text = "".join(
        f"{ago(n)} Works\n income:pay  -3000 EUR\n expenses:tax  1000 EUR\n assets:bank\n\n"
        f"{ago(n)} Club\n expenses:sport  50 EUR\n liabilities:blue\n\n"
        for n in (91, 61, 31, 1)
    )
    write(tmp_path, {"main.journal": text})
    journal.point_at(workspace, tmp_path / "main.journal")
    found = outlook(read_books(workspace), "EUR")
    assert (found.cash, found.income, found.spending) == (7800, 2000, 50)


def test_a_stored_budget_opens(tmp_path):
    workspace = open_workspace(shutil.copytree(STORED_FORMATS / "budget-1", tmp_path / "v"))
    assert read_books(workspace).cash("EUR") == Decimal("987.50")
    assert spent(workspace) == {("food", "EUR"): Decimal("3.50"), ("other", "EUR"): 9}
    assert rows(workspace)[1][2] == "=Books"
