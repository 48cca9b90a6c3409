"""Reminders that are set in a chat, and that come back to it."""

import asyncio
from datetime import timedelta

import pytest
from msgspec.structs import replace

from engine.integrations.channels.records import Records
from engine.integrations.channels.services import chosen
from engine.worker.reminding import send_due
from engine.workspace import threads
from engine.workspace.errors import UserError
from tests.engine.integrations.channels.services import Discord, Slack, Telegram, WhatsApp
from tests.support.harness import ago, write

DUE = {"Jobs.md": f"- [ ] Ring the bank ⏰ 09:00 📅 {ago(1)}\n"}


@pytest.fixture(autouse=True)
def at_any_hour(door, monkeypatch):
    monkeypatch.setattr("engine.integrations.channels.ingress.NOTICE_INTERVAL", 0.02)
    door.configure('[reminders]\nquiet = ""\n')


@pytest.mark.parametrize(
    "phone", [Telegram, Slack, Discord, WhatsApp], indirect=True, ids=lambda it: it.name
)
async def test_a_reminder_goes_to_the_chat_once(door, phone, server):
    workspace = door.runner.workspace
    write(door.root, DUE)
    with pytest.raises(UserError, match="no channel could take it"):
        await asyncio.to_thread(send_due, workspace)
    async with door.open():
        assert "09:00: water the fern" in await phone.ask(
            "remind me tomorrow at 9 to water the fern"
        )
        assert [await asyncio.to_thread(send_due, workspace) for _ in range(2)] == [1, 0]
        await door.idle()
    assert sum("Reminder: Ring the bank" in it for it in phone.replies) == 1
    assert "water the fern" in [it.title for it in threads.listed(workspace) if it.reminder]
    assert server.requests == []


@pytest.mark.parametrize("phone", [WhatsApp], indirect=True)
async def test_whatsapp_is_not_written_to_after_a_day_of_silence(door, phone):
    workspace = door.runner.workspace
    write(door.root, DUE)
    async with door.open():
        await phone.ask("/status")
        await door.idle()
        records = Records(workspace.state, chosen(workspace.settings)[0])
        standing = records.standing()
        standing.latest = replace(
            standing.latest, sent=standing.latest.sent - timedelta(hours=25).total_seconds()
        )
        records.keep_standing(standing)
        with pytest.raises(UserError, match="no channel could take it"):
            await asyncio.to_thread(send_due, workspace)


@pytest.mark.parametrize(
    "phone", [Telegram, Slack, Discord, WhatsApp], indirect=True, ids=lambda it: it.name
)
async def test_looking_for_notices_never_answers_a_message_twice(door, phone, monkeypatch):
    monkeypatch.setattr("engine.integrations.channels.ingress.NOTICE_INTERVAL", 0)
    async with door.open():
        await phone.ask("How are things?")
        await door.idle()
    assert len(phone.replies) == len(door.runner.store.ids()) == 1
