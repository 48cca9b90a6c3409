"""Memory in a run, checked on what really went over the wire."""

import pytest
from msgspec.structs import replace

from engine.agents.providers.context_fit import CUT_MARK
from engine.cabinet.deliberation.recollection import SUPPRESSED_FOR
from engine.cabinet.kinds import WhatIf
from engine.memory import context as envelope
from engine.memory.context import BUDGETS, CHARS_PER_TOKEN
from engine.memory.occasion import Occasion
from engine.runs.stages import DOMAINS
from engine.runs.transcript import transcript
from engine.runs.turns import as_turn
from engine.workspace.guards.prompt import Passage
from tests.support.harness import note, write

ASKED = "What does the oven take?"


@pytest.fixture(autouse=True)
def notes(vault, server):
    server.overrides["triage"] = {"route": "answer"}
    write(vault, {"oven.md": "The oven takes gas-fact."})


def told(runner, run, tone):
    return [each.text for each in transcript(run, runner.workspace.theme) if each.tone == tone]


def giving(monkeypatch, *passages):
    monkeypatch.setattr(envelope, "SOURCES", (lambda *_: passages,))


def broken(*_, **__):
    raise OSError(5, "Input/output error")


async def test_what_is_recalled_is_fenced_and_shown(runner, server):
    run = await runner.say(ASKED)
    fenced = "<recalled_from_their_notes>\noven.md (oven)\nThe oven takes gas-fact.\n</"
    assert fenced in server.requests[0].text
    assert "Recalled oven.md" in told(runner, run, "aside")
    (event,) = (each for each in runner.events(run, "tool_used") if each["tool"] == "recall")
    assert event["paths"] == ["oven.md"]


@pytest.mark.parametrize(("age", "again"), [(SUPPRESSED_FOR - 60, False), (SUPPRESSED_FOR, True)])
async def test_a_note_is_only_named_for_two_hours_after_it_was_used(runner, server, age, again):
    turn = as_turn(await runner.say(ASKED))
    await runner.say(ASKED, history=(replace(turn, at=turn.at - age),))
    await runner.say(ASKED)
    assert ["gas-fact" in each.text for each in server.requests] == [True, again, True]
    assert "oven.md" in server.requests[1].text


async def test_a_failure_is_shown_once_and_costs_only_its_own_part(runner, server, monkeypatch):
    monkeypatch.setattr("engine.memory.search.matches", broken)
    sources = (lambda *_: 1 / 0, lambda *_: (Passage("beliefs", "tea-fact"),))
    monkeypatch.setattr(envelope, "SOURCES", sources)
    run = await runner.say(ASKED)
    assert run.status == "completed"
    assert "tea-fact" in server.requests[0].text
    first, second = told(runner, run, "warning")
    assert "ZeroDivisionError" in first
    assert "Input/output error" in second


async def test_a_vault_that_is_still_being_indexed_is_said_to_be(runner, monkeypatch):
    monkeypatch.setattr("engine.workspace.searching.INDEX_PATIENCE", -1)
    (warning,) = told(runner, await runner.say(ASKED), "warning")
    assert "still being indexed" in warning


async def test_no_note_is_sent_twice(runner, server, monkeypatch):
    giving(
        monkeypatch,
        Passage("user_model", "owner-canary", "USER.md"),
        Passage("durable_memory", "The oven takes gas-fact.", "oven.md"),
        Passage("durable_memory", "Another part-fact.", "oven.md"),
    )
    assert "Recalled oven.md" in told(runner, await runner.say(ASKED), "aside")
    text = server.requests[0].text
    assert [text.count(it) for it in ("owner-canary", "gas-fact", "part-fact")] == [1, 1, 1]


@pytest.mark.parametrize("over", [0, 1])
def test_regions_are_ordered_and_cut_at_a_line_end(runner, vault, monkeypatch, over):
    write(vault, {"diary.md": note("x", private="true")})
    full = "first\n" + "x" * (BUDGETS["beliefs"] * CHARS_PER_TOKEN - len("first\n") + over)
    giving(
        monkeypatch,
        Passage("beliefs", full, "diary.md"),
        Passage("beliefs", full),
        Passage("identity", "me"),
        Passage("anchors", "y" * 99_999),
    )
    found = envelope.gather(runner.workspace, Occasion(ASKED, None, "c", "r"))
    assert [each.text for each in found] == [
        "y" * 99_999,
        "me",
        f"first{CUT_MARK}" if over else full,
    ]


async def test_the_router_is_not_given_a_superseded_note_that_it_asks_for(runner, server, vault):
    write(vault, {"old.md": note("The oven takes coal-fact.", superseded="true")})
    server.tool_calls = [[("read_note", {"path": "old"}), ("search_notes", {"query": "oven"})]]
    await runner.say(ASKED)
    assert "coal-fact" not in server.requests[1].text


async def test_a_deliberation_recalls_once_and_keeps_roles_apart(runner, server, vault):
    write(
        vault,
        {
            "_meta/decisions/oven.md": note("The oven was a verdict-fact."),
            "wiki/oven.md": "The oven, a wiki-fact.",
            "projects/farm/oven.md": "The oven, a farm-fact.",
        },
    )
    run = await runner.decide("Replace the oven?", project="shop")
    write(vault, {"oven.md": "The oven takes wood-fact."})
    await runner.settled(runner.resume(run.id, only=("finance",)))
    await runner.settled(runner.start(WhatIf(text="It is free", base=run.id)))

    def roles(word):
        return {each.role for each in server.requests if word in each.text}

    assert roles("gas-fact") == {"planner", *DOMAINS}
    assert ["gas-fact" in each.text for each in server.requests if each.role == "finance"] == (
        [True] * 3
    )
    assert roles("verdict-fact") == {"router", "advisor"}
    assert roles("farm-fact") == roles("gas-fact")
    assert roles("wood-fact") == roles("wiki-fact") == set()


async def test_an_express_opinion_gets_the_facts_and_not_the_verdicts(runner, server, vault):
    write(vault, {"_meta/decisions/oven.md": note("The oven takes verdict-fact.")})
    await runner.say(ASKED, quick=True)
    opinion = next(each for each in server.requests if each.role in DOMAINS)
    assert "verdict-fact" in server.requests[0].text
    assert ("gas-fact" in opinion.text, "verdict-fact" in opinion.text) == (True, False)
