"""The budget, the forecast, tripwires and reminders, by their keys."""

from datetime import UTC, date, datetime

import pytest
import time_machine

from engine.memory.budget import plan
from engine.memory.budget.books import read_books
from engine.workspace.workspace import open_workspace
from tests.support.harness import ago, configure, note, write
from tests.support.money import household, imported, rows, table


@pytest.fixture
def vault(tmp_path):
    write(root := tmp_path / "home" / "notes", {"Home.md": "Hello."})
    return root


async def test_an_import_asks_what_is_unclear_and_takes_a_correction(console, vault):
    text = "Date,Who,Amount,Local\n01/02/2026,[b]Baker,-3.00,-2.50\n"
    write(vault.parent, {"my statement.csv": text})
    async with console(vault) as ui:
        await ui.send("/budget import ~/my statement.csv")
        await ui.sees("could have the day or the month first")
        await ui.press("enter")
        await ui.sees("currency is not known")
        await ui.press("tab", *"eur", "enter")
        await ui.sees("bank: 1 new", "[b]Baker", "never a payee or a row")
        await ui.press("down", "enter")
        await ui.sees("The columns: Date, Who")
        await ui.press("tab", "tab", "tab", "tab", "ctrl+u", *"Local", "enter")
        await ui.sees("-2.50 EUR")
        await ui.press("down", "down", "enter")
        await ui.sees("In 2.50 EUR")
        await ui.press("enter")
        await ui.sees("Imported 1 transaction.")
    assert rows(open_workspace(vault)) == [("2026-02-01", "2.50", "[b]Baker")]


async def test_a_correction_makes_a_rule(console, vault):
    imported(open_workspace(vault), table([(ago(1), "Baker 0042", "-3")], 10))
    async with console(vault) as ui:
        await ui.send("/budget")
        await ui.sees("Baker 0042")
        await ui.press("end", "e")
        await ui.sees("Every transaction with these words")
        await ui.press(*"food", "enter")
        await ui.sees("“Baker” is now food.", "food -3.00")
    assert read_books(open_workspace(vault)).plan.rules == {"baker": "food"}


async def test_a_loan_needs_no_statement(console, vault):
    async with console(vault) as ui:
        await ui.send("/budget balance car")
        await ui.sees("Today's balance")
        await ui.press(*"6400", "tab", *"eur", "tab", *"loan", "enter")
        await ui.sees("car: -6,400 EUR")
    assert read_books(open_workspace(vault)).holdings[0][:4] == ("car", "EUR", "loan", -6400)


async def test_the_budget_and_the_forecast(console, vault, svg):
    configure('timezone = "UTC"\n')
    with time_machine.travel(datetime(2026, 12, 20, 12, tzinfo=UTC)):
        workspace = open_workspace(vault)
        imported(workspace, table(household(end=date(2026, 12, 18)), 2000))
        for words, category in {"grocer": "food", "cafe": "food", "lettings": "rent"}.items():
            plan.make_rule(workspace, words, category)
        plan.allocate(workspace, "food", "400", "EUR")
        plan.set_balance(workspace, "car", "6400", "EUR", "loan")
        async with console(vault) as ui:
            await ui.send("/budget")
            await ui.sees("Balances")
            assert await ui.picture() == svg(name="budget")
            await ui.press("enter")
            await ui.sees("Bills and regular income")
            assert await ui.picture() == svg(name="overview")
            await ui.press("escape", "escape")
            await ui.send("/forecast no salary from March")
            await ui.sees("The cash runs out on")
            assert await ui.picture() == svg(name="forecast")


async def test_tripwires_are_kept_and_one_that_is_due_is_asked_about(console, vault):
    lines = f"- {ago(1)} · 30% · No lease [tripwire:: kept]\n- {ago(-40)} · 10% · No staff\n"
    write(
        vault,
        {
            "_meta/decisions/shop.md": note(
                lines, type="decision", title="Shop", date=ago(9), tripwires="kept"
            )
        },
    )
    async with console(vault) as ui:
        await ui.sees("A tripwire is due. Did it happen?")
        await ui.send("/tripwires")
        await ui.sees("30% · No lease")
        await ui.press("down", "enter")
        await ui.sees("“No lease”: happened.")
        await ui.send("/tripwires")
        await ui.sees("10% · No staff")
        await ui.press("enter")
        await ui.sees("“No staff”: kept.", "due in 40d")


async def test_a_reminder_needs_no_model_and_shows_when_its_time_comes(console, vault):
    write(vault, {"Home.md": f"- [ ] Feed the cat ⏰ 00:00 📅 {ago(0)}\n"})
    async with console(vault) as ui:
        await ui.sees("Reminder: Feed the cat", "at 00:00")
        await ui.send("remind me tomorrow at 9 to ring the bank")
        await ui.sees("Reminder for", "due in 1d")
        assert ui.text.count("Reminder: ") == 1
    assert f"ring the bank ⏰ 09:00 📅 {ago(-1)}" in next(vault.rglob("WORKING.md")).read_text()
