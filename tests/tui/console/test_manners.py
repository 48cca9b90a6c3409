"""What people expect of a chat in a terminal."""

import json

import pytest
from textual import events

from engine.memory.facts import cards
from engine.workspace.text import later
from screens.dialogs.base import Confirm
from tests.support.harness import cli, contents, until, write
from tui.draft import ChatDraft
from tui.flows import flow

MODEL = "openai:test-model"
LINES = "\n".join(f"line {n}" for n in range(40))


@pytest.fixture(autouse=True)
def answering(server):
    server.overrides["triage"] = {
        "route": "answer",
        "report": "One two three. " * 8 + "See [[winter]].",
    }


def place_of(ui, words):
    y, line = next(it for it in enumerate(ui.text.splitlines()) if words in it[1])
    return line.index(words), y


async def test_proposals_are_diffs_in_the_chat_and_take_one_key(console, vault, server, svg):
    write(vault, {"List.md": "- Eggs\n- Mlik\n"})
    server.overrides["triage"]["report"] = "I have proposed three changes."
    lines = [("propose_append", {"path": "List", "text": it}) for it in ("- Tea", "- Jam")]
    server.tool_calls = [[("propose_edit", {"path": "List", "old": "Mlik", "new": "Milk"}), *lines]]
    async with console(vault, MODEL, size=(100, 36)) as ui:
        await ui.send("Fix my list")
        await ui.idle()
        await ui.sees("+- Milk", "+- Jam", "3 changes wait", "^e accept all")
        assert await ui.picture() == svg
        await ui.press("x", "ctrl+a", "ctrl+e", "backspace")  # with text, they are the box's own
        await ui.press("ctrl+d")
        await ui.sees("Declined: Edit List.md", "2 changes wait")
        await ui.press("ctrl+e")
        await until(lambda: (vault / "List.md").read_text() == "- Eggs\n- Mlik\n- Tea\n- Jam\n")


async def test_typing_reaches_the_input_wherever_the_mouse_or_tab_has_been(console, vault):
    async with console(vault) as ui:
        before = contents(vault)
        for words in ("Ask anything", "Open threads", "Violations"):
            await ui.pilot.click(offset=place_of(ui, words))
            await ui.press("x")
        await ui.press("tab", "w", "x")
        assert (ui.app.view.composer.text, contents(vault)) == ("xxxwx", before)
        await ui.pilot.click(offset=place_of(ui, "Sign [/x] …"))
        await ui.sees("clause 14")
        await ui.press("escape")
        assert ui.app.focused is ui.app.view.composer


async def test_a_message_waits_its_turn_and_can_be_taken_back(console, vault, server):
    release = server.hold("triage")
    async with console(vault, MODEL) as ui:
        for text in ("First", "Second", "Thrid"):
            await ui.send(text)
        await ui.sees("waiting  Second", "waiting  Thrid")
        await ui.press("up")
        assert ui.app.view.composer.text == "Thrid"
        release.set()
        await until(lambda: len(server.asked("triage")) == 2)
        assert "They: First\nCabinet: One two" in server.asked("triage")[1].text
        await ui.idle()


async def test_escape_stops_a_reply_which_keeps_its_text(console, vault, server):
    server.hold("triage")
    async with console(vault, MODEL) as ui:
        await ui.send("First")
        await ui.send("Second")
        await ui.sees("One two")
        await ui.press("escape")
        await ui.sees("cut off here", "Cancelled", "One two", ">  Second")
        assert len(server.requests) == 1


async def test_a_message_is_edited_or_retried_without_its_first_answer(console, vault, server):
    async with console(vault, MODEL) as ui:
        await ui.send("Tell me of rey")
        for command, keys, asked in (("/edit", ("backspace", "s", "enter"), 2), ("/retry", (), 3)):
            await ui.idle()
            await ui.send(command)
            await ui.press(*keys)
            await until(lambda: len(server.asked("triage")) == asked)  # noqa: B023
            sent = server.asked("triage")[-1].text
            assert ("of res" in sent, "of rey" in sent, "One two" in sent) == (True, False, False)
        await ui.idle()
        assert ui.text.count("you  Tell me") == 1


async def test_a_large_paste_and_thinking_are_folded(console, vault, server):
    server.faults["triage"] = "fenced"
    async with console(vault, MODEL, size=(80, 60)) as ui:
        ui.app.post_message(events.Paste(LINES))
        await ui.sees("[paste 1: 40 lines]")
        await ui.press("enter")
        await ui.sees("▸ thinking", "[40 lines]")
        assert (LINES in server.requests[0].text, "Maybe" in ui.text) == (True, False)
        await ui.idle()
        await ui.pilot.click(offset=place_of(ui, "thinking"))
        await ui.sees("Maybe")
        await ui.press("ctrl+l")
        await ui.sees("line 39")


async def test_ctrl_c_clears_and_twice_quits(console, vault):
    async with console(vault) as ui:
        await ui.press("h", "i", "ctrl+c")
        assert ui.app.view.composer.text == ""
        await ui.press("up", "ctrl+c")
        assert ui.app.return_code is None
        await ui.press("ctrl+c")
        assert ui.app.return_code == 0


async def test_a_key_for_one_dialog_never_lands_in_the_next(console, vault):
    answers = []

    @flow
    async def twice(app):
        for question in ("First?", "Second?"):
            answers.append(await app.answer_to(Confirm(later("Ask"), question, yes="yes")))

    async with console(vault) as ui:
        twice(ui.app)
        await ui.sees("First?")
        late = events.Key("enter", "\r")
        await ui.press("enter")
        await ui.sees("Second?")
        ui.app.post_message(late)
        await ui.pilot.pause()
        await ui.press("escape")
        await until(lambda: answers == [True, None])


async def test_links_hints_and_selections_take_the_mouse(console, vault):
    async with console(vault, MODEL) as ui:
        await ui.send("Hello")
        await ui.sees("‹winter›")
        await ui.idle()
        x, y = place_of(ui, "One two")
        await ui.pilot.mouse_down(offset=(x, y))
        await ui.pilot.hover(offset=(x + 6, y))
        await ui.pilot.mouse_up(offset=(x + 6, y))
        await ui.press("ctrl+c")
        assert ui.app.clipboard == "One two"
        await ui.pilot.click(offset=place_of(ui, "‹winter›"))
        await ui.sees("wiki/winter.md")
        await ui.pilot.click(offset=place_of(ui, "Esc close"))
        await ui.sees("Open threads")


async def test_lists_filter_undo_and_say_their_keys(console, vault, svg):
    async with console(vault) as ui:
        await ui.press("f2", "slash", *"decay")
        await ui.sees("1 of 2")
        await ui.press("escape", "tab", "x")
        await ui.sees("Resolved")
        await ui.press("u")
        await ui.sees("Open threads 1")
        await ui.press("question_mark")
        await ui.sees("Keys here", "Move it to another day")
        assert await ui.picture() == svg


async def test_the_front_door_is_small(console, vault, svg):
    async with console(vault) as ui:
        await ui.press("slash")
        await ui.sees("/decide", "/search", "/today")
        await ui.send("/exot")
        await ui.sees("Did you mean", "/exit?")
        await ui.send("/cost")
        await ui.sees("$0.00 of $20.00")
        await ui.press("f1")
        await ui.sees("Deliberate in full", "/quit")
        assert await ui.picture() == svg
        await ui.press(*"clear")
        await ui.sees("Begin a new conversation")
    assert len(cli("--help").stdout.splitlines()) <= 45
    assert "strategist" in cli("commands").stdout


async def test_a_note_completes_and_a_model_is_picked(console, vault, server):
    server.pages["/v1/models"] = {"data": [{"id": "small"}, {"id": "large"}]}
    async with console(vault, MODEL) as ui:
        await until(lambda: ui.app.workspace.index.named("winter"))
        await ui.press(*"a [[win", "tab")
        assert ui.app.view.composer.text == "a [[winter]] "
        await ui.send("/model")
        await ui.sees("openai:large")
        await ui.press(*"sma", "enter")
        await until(lambda: ui.app.workspace.model == "openai:small")


async def test_the_bell_rings_only_for_a_user_who_is_elsewhere(console, vault, server, monkeypatch):
    async with console(vault, MODEL) as ui:
        rung = []
        monkeypatch.setattr(ui.app, "bell", lambda: rung.append(1))
        await ui.send("Hello")
        await ui.idle()
        ui.app.sync()
        assert rung == []
        release = server.hold("triage")
        await ui.send("Again")
        await ui.press("f6")
        release.set()
        await until(lambda: rung == [1])


async def test_all_that_is_known_is_in_one_list_and_can_be_forgotten(console, vault, runner, svg):
    cards.remember(runner.workspace, "My accountant is Priya")
    before = (vault / "SOUL.md").read_text()
    async with console(vault) as ui:
        await ui.send("/memory")
        await ui.sees("owner-canary", "My accountant is Priya", "core-canary", "wiki-canary")
        await ui.press("j")
        await ui.sees("you said it")
        assert await ui.picture() == svg
        await ui.press("j", "j", "F")
        await ui.sees("Forgotten: secondary-canary")
        known = json.loads(cli("--vault", vault, "memory", "--json").stdout)
        assert [it["text"] for it in known if it["kind"] == "value"] == [
            "core-canary",
            "dormant-canary",
        ]
        await ui.press("u")
        await until(lambda: (vault / "SOUL.md").read_text() == before)
    card = next(it["id"] for it in known if it["kind"] == "card")
    assert (
        "Corrected" in cli("--vault", vault, "memory", "edit", card, "My accountant is Raj").stdout
    )


def test_open_consoles_keep_their_own_drafts_and_none_is_lost(tmp_path):
    (tmp_path / "chat-draft.md").write_text("old")
    first, second = ChatDraft(tmp_path), ChatDraft(tmp_path)
    assert (first.text, second.text) == ("old", "")
    second.text = "two"
    second.keep()
    first.release()
    second.release()
    later_ones = ChatDraft(tmp_path), ChatDraft(tmp_path)
    assert {it.text for it in later_ones} == {"old", "two"}
