"""Quotations, amounts and dates, held against what was sent."""

from datetime import date

import pytest

from engine.cabinet.deliberation.calculator import calculate
from engine.cabinet.deliberation.checking import CALCULATED, Grounds, clipped
from engine.workspace.guards.prompt import Passage
from tests.support.harness import write

NOTE = """[[Money/Pot]] (2026-03-02)
I have **£19,500** put by, at 4.25%. The loan of 1.200,50 € ends on 14 March 2027.
I shall not join a rival, ever. 存款四十八万。手取りは28万5千円。"""
SENT = (
    Passage("from_their_notes", NOTE, "Money/Pot.md"),
    Passage("their_message", "The van costs $12k."),
    Passage("background", "They earn £180,000.", unchecked=True),
    Passage("finance", "They owe £7,777 [unverified]."),
    Passage(CALCULATED, "19500 / 12 = 1625"),
    Passage(CALCULATED, "180000 / 12 = 15000"),
)
GROUNDS = Grounds(SENT, date(2026, 12, 31))


@pytest.mark.parametrize(
    "claim",
    [
        "You have £19,500, or 19500 pounds, or £19.5k, or about £20,000.",
        "The van is $12,000, and the loan €1,200.50 at 4.25%.",
        "That is £1,625 a month for 12 months, and scores 7 of 10 in 2027.",
        "It ends on 2027-03-14, that is March 14th, in March 2027, or ２０２７年３月１４日.",
        "存款48万，即480,000元。手取りは285,000円。万一の備え。",
        "Today is 31 December. You may march on.",
        "You wrote “shall not join a rival” [[Pot]]. See `£999` and https://x.org/12345.",
        'Tell them "I would like more time to think".',
    ],
)
def test_what_the_evidence_bears_out_is_left_alone(claim):
    assert GROUNDS.marked(claim) == claim


@pytest.mark.parametrize(
    "claim",
    [
        "You earn £180,000^ a year.",
        "That is £15,000^ a month, and you owe £7,777^.",
        "You have 20,000^ saved, 12%^ of it in shares.",
        "It ends on 15 March 2027^, or in April 2027^, or on 2028-03-14^.",
        "存款五十八万^，月薪8000元^。",
        "You wrote “I can join any rival”^ [[Money/Pot]].",
        "See [[Money/Pension]]^.",
    ],
)
def test_what_it_does_not_is_marked_where_it_stands(claim):
    marked = GROUNDS.marked(claim.replace("^", ""))
    assert marked == claim.replace("^", " [unverified]") == GROUNDS.marked(marked)


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("i have £19,500 PUT by", ("Money/Pot.md", "I have **£19,500** put by")),
        ("I shall … join a rival", ("Money/Pot.md", "I shall not join a rival")),
        ("存款四十八万", ("Money/Pot.md", "存款四十八万")),
        ("van costs $12k", (None, "van costs $12k")),
        ("I shall join a rival", None),
        ("I have £1,950.0 put by", None),
        ("They earn £180,000", None),
        ("Money/Pot", None),
        ("rival", None),
        ("…", None),
    ],
)
def test_a_quotation_is_given_as_it_really_stands(quote, found):
    assert GROUNDS.quotation(quote, "Another note") == found


def test_a_cut_does_not_part_a_figure_from_its_mark():
    assert clipped("You earn £180,000 [unverified] a year", 22) == "You earn £180,000 [unverified]…"


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("(£19,500 - 4,200) / 1,700 =", "9"),
        ("10 ÷ 3", "3.333333 (rounded)"),
        ("-1000 * 1.05^2 * 10%", "-110.25"),
        ("2027-03-01 - 2026-12-31", "60"),
        ("2027-01-31 + 7 * 4", "2027-02-28"),
    ],
)
def test_the_calculator_is_exact(expression, result):
    assert calculate(expression) == result


@pytest.mark.parametrize(
    "expression",
    ["", "1 / 0", "9^9^9", "(9^999)^999", "open('x')", "'a' * 9", "2027-02-30 + 1", "1+" * 999],
)
def test_the_calculator_refuses_anything_else(expression):
    with pytest.raises(ValueError, match=r"\.$"):
        calculate(expression)


async def test_a_chat_answer_is_marked_too_unless_it_is_general_knowledge(runner, server, vault):
    write(vault, {"pot.md": "My savings are £4,200."})
    server.overrides["triage"] = {
        "route": "answer",
        "report": "You have £4,200, and earn £180,000.",
    }
    run = await runner.say("What are my savings?")
    assert run.steps["triage"].text == "You have £4,200, and earn £180,000 [unverified]."

    server.overrides["triage"]["report"] = "Everest is 8,849 metres high."
    assert "unverified" not in (await runner.say("How high is Everest?")).steps["triage"].text
