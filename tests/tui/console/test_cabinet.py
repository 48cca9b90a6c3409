"""Conversations, completion, triggers, models, the inspector and replay, by the keyboard."""

import pytest
from textual import events

from engine.workspace.settings import load_settings
from tests.support.harness import InProcess, configure, until

MODEL = "openai:test-model"


@pytest.fixture
def chatty(server):
    server.overrides["triage"] = {"route": "answer"}
    return server


async def test_a_command_completes_as_it_is_typed(console, vault):
    async with console(vault) as ui:
        await ui.press(*"/co")
        await ui.sees("/compare question? A | B", "List earlier conversations")
        await ui.press("ctrl+u", *"/the", "tab", *"ja-k")
        await ui.sees("霞が関")
        await ui.press("tab", "enter")
        await until(lambda: ui.app.look.id == "ja-kasumigaseki")
        assert ui.app.view.composer.has_focus


@pytest.mark.slow
async def test_conversations_are_kept_apart_and_resume(console, vault, chatty):
    async with console(vault, MODEL) as ui:
        await ui.send("First topic")
        await ui.sees("router-work")
        await ui.press("ctrl+n")
        await ui.send("Second topic")
        await ui.sees("router-work")
    assert "First topic" not in chatty.requests[1].text

    async with console(vault, MODEL) as ui:
        await ui.sees("Second topic")
        assert "First topic" not in ui.text
        await ui.send("/conversations")
        await ui.sees("First topic", "1 message")
        await ui.press("down", "enter")
        await ui.send("Go on")
        await until(lambda: len(chatty.requests) == 3)
        await until(lambda: ui.text.count("router-work") == 2)
        await ui.send("/file Kept")
        await ui.sees("Saved as _meta/notes/kept.md")
    assert "First topic" in chatty.requests[2].text
    assert "Second topic" not in chatty.requests[2].text


@pytest.mark.slow
async def test_a_proposal_is_counted_in_the_header_until_it_is_settled(console, vault, chatty):
    chatty.tool_calls = [[("propose_thread", {"text": "Chase [the] bank"})]]
    async with console(vault, MODEL) as ui:
        await ui.send("Remind me")
        await ui.sees("1 to approve", "^a accept")
        await ui.press("f6")
        await ui.sees("+Chase [the] bank")
        await ui.press("y")
        await ui.sees("Nothing is waiting")
        await ui.press("escape")
        await ui.sees("Open threads 2")
        assert "to approve" not in ui.text


@pytest.mark.slow
async def test_a_trigger_word_acts_unless_it_was_pasted(console, vault, chatty):
    async with console(vault, MODEL) as ui:
        ui.app.view.composer.post_message(events.Paste("switch theme"))
        await ui.sees("switch theme")
        await ui.press("enter")
        await ui.sees("router-work")
        await ui.press(*"Switch theme.", "enter")
        await ui.sees("zh-gov")
        await ui.press("home", "enter")
        await ui.sees("Roman Republic", "Consul")
    assert (len(chatty.requests), load_settings().theme) == (1, None)


@pytest.mark.slow
async def test_the_model_is_switched_live(console, vault, chatty):
    async with console(vault, MODEL) as ui:
        await ui.send("/model Chief of Staff anthropic:other")
        await ui.sees("anthropic:other", "mixed")
        await ui.send("/model nonsense:x")
        await ui.sees("does not name a model")
        await ui.send("Hello")
        await ui.sees("router-work")
    assert chatty.requests[0].body["model"] == "other"


@pytest.mark.slow
async def test_a_costly_what_if_asks_first_and_shows_both_scores(console, vault, server):
    configure('[prices."test-model"]\ninput = 0\noutput = 100')
    await InProcess(vault).decide()
    server.scores["finance"] = 9
    async with console(vault, MODEL) as ui:
        await ui.send("/what-if")
        await ui.press(*"No rent", "enter")
        await ui.sees("About 6 to 18 calls, for roughly $0.42 to $1.26.")
        assert not server.asked("rescore")
        await ui.press("enter")
        await ui.sees("Before: 6.7", "After: 7.2")
        await ui.press("tab")
        await ui.sees("9 (was 6) fin")


@pytest.mark.slow
async def test_options_are_compared_from_one_line(console, vault, server):
    mark = {"why": "A reason.", "cap_applies": False}
    server.overrides["weighing"] = {
        "option_a": mark | {"score": 7},
        "option_b": mark | {"score": 5},
    }
    async with console(vault, MODEL) as ui:
        await ui.send("/compare only one")
        await ui.sees("two or three")
        await ui.send("/compare Where to live？里斯本｜Porto")
        await ui.sees("Your answer")
        await ui.send("/go")
        await ui.sees("Highest at 7.0: 里斯本")
        await ui.press("tab")
        await ui.sees("A 7 · B 5")


async def test_an_agent_is_inspected_and_a_run_replayed(console, vault, server):
    await InProcess(vault).decide()
    asked = len(server.requests)
    async with console(vault, MODEL) as ui:
        await ui.press("tab", "down", "i")
        await ui.sees("CFO: 6 / 10 · openai:test-model", "1,000 in, 200 out", '"report": "finance-')
        await ui.press("escape", "escape")
        await ui.send("/runs")
        await ui.sees("completed")
        await ui.press("p", "enter")
        await ui.sees("Replay", "6.7 / 10", "finance-headline")
    assert len(server.requests) == asked
