"""The forecast, and the totals that are all a model is told."""

from datetime import UTC, date, datetime
from decimal import Decimal

import pytest
import time_machine

from engine.memory.budget import plan, what_if
from engine.memory.budget.books import read_books
from engine.memory.budget.forecast import outlook
from engine.status.views import budget as views
from engine.workspace.errors import UsageError
from tests.support.harness import InProcess, ago, configure, write
from tests.support.money import household, imported, table

TODAY = date(2026, 12, 20)


@pytest.fixture
def year(workspace):
    with time_machine.travel(datetime(2026, 12, 20, 12, tzinfo=UTC)):
        imported(workspace, table(household(end=date(2026, 12, 10)), 2000))
        yield outlook(read_books(workspace), "EUR")


def test_what_recurs_is_found_and_shopping_is_not(year):
    assert [(it.name[:8], it.amount, it.period) for it in year.bills] == [
        ("ZQ LETTI", -950, 30),
        ("ZQ GYM", Decimal("-29.90"), 30),
        ("ZQ WORKS", 2400, 30),
    ]
    assert 1500 < year.spending < 1850
    assert year.runway == round(float(year.cash / year.spending), 1)
    course = dict(year.course())
    assert min(course) == TODAY
    assert min(course, key=course.get) == date(2026, 12, 24)  # the eve of pay day
    assert (
        f"The figures are from {year.as_of}, {(TODAY - year.as_of).days} days ago"
        in views.forecast(year)
    )


@pytest.mark.parametrize(
    ("words", "change"),
    [
        ("no salary from March", -9 * 2400),
        ("lettings 1,000.00 from June", -7 * 50),
        ("-5000 on 1 May", -5000),
        ("no gym; +300 a month from 2027-07", 12 * Decimal("29.90") + 6 * 300),
    ],
)
def test_a_what_if_moves_the_years_end_by_just_that(year, words, change):
    changed, said = what_if.changed(year, words)
    assert round(changed.course()[-1][1] - year.course()[-1][1], 2) == change
    assert said


@pytest.mark.parametrize("words", ["win the lottery", "no yacht", "no salary from whenever"])
def test_a_what_if_that_is_not_understood_is_refused(year, words):
    with pytest.raises(UsageError):
        what_if.changed(year, words)


def test_a_payment_that_has_stopped_is_not_expected(workspace):
    entries = [it for it in household() if "PAYROLL" not in it[1] or it[0] < ago(70)]
    imported(workspace, table(entries, 9000))
    assert outlook(read_books(workspace), "EUR").income == 0


def sent(server):
    return {request.role: str(request.body) for request in server.requests}


@pytest.mark.parametrize(
    ("salary", "cash", "score"), [("", 3000, 4), ("2400", 3000, 7), ("", 30000, 7)]
)
async def test_code_caps_finance_by_the_runway(runner, server, salary, cash, score):
    entries = list(household(120, salary=salary))
    imported(
        runner.workspace,
        table(entries, cash - sum(Decimal(it[2]) for it in entries)),
        account="zq-bank",
    )
    quote = f"Cash, less what cards owe: {cash:,} EUR"
    found = {"note": "", "quote": quote, "text": "That is all.", "level": "should"}
    server.overrides["finance"] = {"score": 7, "cap_applies": False, "findings": [found]}
    run = await runner.decide()
    assert run.steps["finance"].score == score
    assert f"“{quote}” (your budget)" in runner.saved(run)
    assert quote in sent(server)["finance"]
    assert quote not in sent(server)["people"]
    assert "zq" not in "".join(sent(server).values()).lower()


@pytest.mark.parametrize("folder", ["lifeos", "Assistant"])
async def test_no_tool_or_attachment_reaches_a_row(workspace, server, folder):
    root = workspace.tree.root
    imported(workspace, table(household(60), 5000))
    plan.make_rule(workspace, "ZQ GYM", "sport")
    (root / workspace.tree.own_folder).rename(root / folder)
    paths = [str(it.relative_to(root)) for it in (root / folder / "budget").rglob("*.*")]
    write(root, {"Home.md": " ".join(f"![[{it}]]" for it in paths)})
    server.overrides["triage"] = {"route": "answer"}
    server.tool_calls = [[("read_note", {"path": it, "page": 1}) for it in paths]]
    runner = InProcess(root)
    await runner.say("What do I spend? [[Home]]")
    for path in paths:
        assert runner.workspace.privacy.hides_file(path)
        try:
            await runner.say(f"Read @{path}")
        except UsageError as refusal:
            assert "private" in str(refusal)  # noqa: PT017
    everything = "".join(str(it.body) for it in server.requests)
    assert "Runway with no income" in everything
    assert "zq" not in everything.lower()


@pytest.mark.parametrize("how", ["share_totals", "locality"])
async def test_totals_can_be_kept_back(workspace, server, how):
    imported(workspace, table(household(60), 5000))
    if how == "locality":
        configure('locality = "work"\n')
    else:
        plan.change_plan(
            workspace, workspace.writer(label="x"), lambda it: it.update(share_totals=False)
        )
    await InProcess(workspace.tree.root).decide()
    assert "Cash, less" not in "".join(sent(server).values())
