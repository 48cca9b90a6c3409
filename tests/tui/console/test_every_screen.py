"""A picture of each screen that no other test draws."""

import asyncio

import pytest
import time_machine

from engine.cabinet import sample
from engine.convoys.store import Convoys
from engine.memory.facts import cards
from engine.workspace.workspace import open_workspace
from screens.dialogs.anchors import Agree
from screens.dialogs.base import Confirm, ProgressDialog
from screens.dialogs.forms import NewThread, RemarkQuestion, Secret
from screens.dialogs.setup import OwnerQuestions, PrivateNotes
from screens.pages.convoy import NewTask
from tests.support.convoying import manual, started
from tests.support.exports import chatgpt, saved
from tests.support.harness import configure, today, until, write


def half_done():
    dialog = ProgressDialog("Local model")
    dialog.show("Downloading", 1, 2)
    return dialog


COMMANDS = (
    *("threads", "approvals", "cards", "beliefs", "amendments", "anchors", "violations"),
    *("skills", "personas", "room", "teams", "mailbox", "runs", "conversations", "knowledge"),
    *("lint", "today", "capture", "ingest", "import", "theme", "review"),
)
DIALOGS = {
    "confirm": lambda: Confirm("Install Ollama", "Run this?", yes="yes, install"),
    "progress": half_done,
    "thread": lambda: NewThread(str),
    "owner": OwnerQuestions,
    "private": lambda: PrivateNotes("No note is private yet.", ""),
    "secret": lambda: Secret("Key", "It is not shown.", "paste it here"),
    "remark": lambda: RemarkQuestion("The oven loan"),
    "agree": lambda: Agree("+Never suggest a loan"),
    "task": lambda: NewTask("3", "2"),
}


@pytest.fixture
def sample_vault(tmp_path):
    with time_machine.travel("2026-06-10 12:00"):
        write(root := tmp_path / "home/sample", sample.vault_notes(today()))
        cards.remember(open_workspace(root), "My accountant is Priya")
        yield root


async def settled(ui):
    await until(lambda: ui.app.screen is not ui.app.view)
    await until(lambda: "Reading…" not in ui.text and not busy(ui.app))
    return await ui.picture()


def busy(app):
    return [it for it in app.workers if it.group in ("rows", "sifting", "detail") and it.is_running]


@pytest.mark.parametrize("command", COMMANDS)
async def test_command(console, sample_vault, svg, command):
    async with console(sample_vault) as ui:
        await ui.send(f"/{command}")
        assert await settled(ui) == svg


@pytest.mark.parametrize("name", DIALOGS)
async def test_dialog(console, sample_vault, svg, name):
    async with console(sample_vault) as ui:
        await ui.app.push_screen(DIALOGS[name]())
        assert await settled(ui) == svg


async def test_agenda(console, sample_vault, svg):
    configure('[calendars.home]\nfile = "~/a.ics"\n')
    async with console(sample_vault) as ui:
        await ui.send("/agenda")
        assert await settled(ui) == svg


async def test_import_preview(console, sample_vault, svg):
    saved(sample_vault.parent / "chats.json", [chatgpt("a", "bread")])
    async with console(sample_vault) as ui:
        await ui.send("/import ~/chats.json")
        await ui.sees("1 conversation")
        assert await ui.picture() == svg


async def test_convoy(console, sample_vault, svg, monkeypatch):
    monkeypatch.setattr("engine.convoys.location.ConvoyLocation.summon", lambda _: None)
    store = Convoys(open_workspace(sample_vault))
    await asyncio.to_thread(started, store, ask=manual(), sign=manual("ask"))
    async with console(sample_vault) as ui:
        await ui.sees("Convoys 1")
        await ui.press("f2", "tab", "tab", "enter")
        await ui.sees("sign", "Space")
        assert await settled(ui) == svg
