import pytest
from textual.events import Paste

from engine.cabinet.chat import auto_summaries as steward
from engine.memory.continuity import watchdog
from tests.support.harness import InProcess, until
from tests.support.talking import HANDOFF
from vault.cards import in_force


@pytest.fixture
def chatty(server, monkeypatch):
    monkeypatch.setattr("tui.app.Runner", lambda workspace: InProcess(workspace.tree.root))
    monkeypatch.setattr(InProcess, "warm_up", lambda _: None)
    server.overrides["triage"] = {"route": "answer", "report": "Noted, captain."}
    server.overrides["prose"] = HANDOFF


async def test_a_card_is_made_corrected_and_retired_with_no_model(console, vault):
    async with console(vault) as ui:
        await ui.send("Remember that my berth is [/x] 41")
        await ui.sees("Remembered: my berth is [/x] 41")
        await ui.send("/cards")
        await ui.sees("Cards: 1")
        await ui.press("enter")
        await ui.sees("Correct this card")
        await ui.press("end", "backspace", "2", "enter")
        await ui.sees("Corrected:", "correction")
        await ui.press("R")
        await ui.sees("Retired: my berth is [/x] 42", "Cards: 0")


@pytest.mark.parametrize(
    ("text", "then"), [("Remember that I owe Eve", "Noted"), ("/remember I owe Eve", "was pasted")]
)
async def test_pasted_text_makes_no_card_by_itself(console, vault, chatty, text, then):
    async with console(vault) as ui:
        ui.app.post_message(Paste(text))
        await until(lambda: ui.app.view.composer.text)
        await ui.press("enter")
        await ui.sees(then)
        assert in_force(ui.app.workspace.layout) == []


async def test_the_console_hands_off_and_summarises_by_itself(console, vault, chatty, monkeypatch):
    monkeypatch.setattr(watchdog, "MAX_TURNS", 1)
    async with console(vault) as ui:
        await ui.send("Hello")
        await ui.sees("Going on in a fresh")
        assert not (vault / "_meta/daily").exists()
        monkeypatch.setattr(steward, "INTERVAL", 0)
        await ui.sees("Summarised in _meta/daily/")
        await ui.send("/handoff")
        await ui.sees("There is nothing to hand off.")
