import pytest

from engine.convoys.location import ConvoyLocation
from engine.convoys.mail import Mail
from engine.convoys.store import Convoys
from engine.convoys.teams import Teams
from engine.workspace.workspace import open_workspace
from tests.support.harness import write


@pytest.fixture(autouse=True)
def unattended(monkeypatch):
    monkeypatch.setattr(ConvoyLocation, "summon", lambda _: None)


@pytest.mark.slow
async def test_a_persona_is_made_spoken_to_and_sent_to_debate(console, vault, server):
    write(vault, {"_meta/agents/cfo/SOUL.md": "Counts.\n"})
    async with console(vault, "openai:test-model") as ui:
        await ui.send("/personas")
        await ui.sees("@cfo · Counts.")
        await ui.press("a", *"Al", "enter")
        await ui.sees("A persona needs an identity.")
        await ui.press("tab", *"[b]", "enter")
        await ui.sees("@al · [b]")
        await ui.press("enter")
        await ui.sees("In the room: @al, @cfo.")
        await ui.press(*"@al hi", "enter")
        await ui.sees("persona:al-work")
        await ui.press(*"/debate Go?", "enter")
        await ui.sees("agenda · Frame the motion", "0/11 · active")


@pytest.mark.slow
async def test_a_team_is_given_work_and_its_mail_is_dealt_with(console, vault):
    async with console(vault) as ui:
        await ui.send("/teams")
        await ui.sees("No teams yet")
        await ui.press("a", *"Go", "tab", "tab", *"bot", "enter")
        await ui.sees("@bot · worker · idle")
        await ui.press("t")
        await ui.sees("Give a task")
        await ui.press(*"Post", "enter")
        await ui.sees("Waiting for bot.", "@bot · worker · on task-1")
        await ui.press("escape")

        with Convoys(open_workspace(vault)) as store:
            mailbox = Teams(store).mailbox
            mailbox.send(Mail(sender="bot", body="Which [box]?"), ["user"])
            mailbox.bury(1, "No stamp")
            await ui.send("/mailbox")
            await ui.sees("bot > user · Which [box]?", "dead lettered")
            await ui.press("a", *"Red", "enter")
            await ui.sees("user > bot · Red")
            await ui.press("x")
            await ui.sees("Delivery 2 is acked.")
            await ui.press("down", "down")
            await ui.sees("No stamp")
            await ui.press("r")
            await ui.sees("Delivery 1 is pending.")
