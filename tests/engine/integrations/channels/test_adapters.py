"""Each service's real client, against its stand-in."""

import json
import logging
import socket

import aiohttp
import pytest

from engine.workspace.settings import save_key
from tests.engine.integrations.channels.services import Discord, Slack, Telegram, WhatsApp
from tests.support.harness import until
from vault.cards import in_force


def on(*services):
    return pytest.mark.parametrize("phone", services, indirect=True, ids=lambda it: it.name)


everywhere = on(Telegram, Slack, Discord, WhatsApp)


@everywhere
async def test_only_the_owner_is_heard_and_only_in_private(door, phone):
    async with door.open():
        await phone.say("/capture stranger", sender=phone.stranger)
        await phone.say("/capture group", group=True)
        assert await phone.ask("!Capture R&D <b> https://example.org/a") == "Captured."
        await door.idle()
    [note] = door.captures
    assert note.endswith("\nR&D <b> https://example.org/a\n")
    assert (len(phone.posts), door.standing.stranger) == (1, phone.stranger)


@everywhere
async def test_a_repeated_delivery_is_answered_once_even_after_a_restart(door, phone):
    async with door.open():
        await phone.deliver(message := await phone.say("/capture milk"))
        await phone.sees("Captured.")
        await door.idle()
    async with door.open():
        await phone.deliver(message)
        assert "Open threads" in await phone.ask("/status")
        await door.idle()
    assert (len(door.captures), len(phone.posts)) == (1, 2)


@everywhere
async def test_what_was_said_while_it_was_stopped_is_heard_in_order(door, phone):
    async with door.open():
        pass
    for text in ("/capture one", "/status", "/help"):
        await phone.say(text)
    async with door.open():
        if isinstance(phone, WhatsApp):
            await phone.try_again()
        await phone.sees("Write to ask")
    assert [reply[:8] for reply in phone.replies] == ["Captured", "Overdue ", "Write to"]


@everywhere
async def test_a_rate_limit_and_a_dropped_connection_only_delay_a_reply(door, phone):
    phone.faults = ["limit", "drop"]
    async with door.open():
        assert await phone.ask("/capture one") == "Captured."
        await door.idle()
        await phone.drop()
        assert await phone.ask("/capture two") == "Captured."
        await until(lambda: door.standing.state == "listening" and not door.standing.pending)
    assert (len(phone.tries), len(phone.posts), len(door.captures)) == (4, 2, 2)


@everywhere
async def test_a_long_reply_arrives_whole_and_as_text(door, phone, server):
    line = "😀😀😀😀 <!channel> <@U1> @everyone @bob 2 * 3 * 4 & a_b_c ||x|| 漢字。"
    server.overrides["triage"]["report"] = "\n".join([line] * 70)
    phone.faults = [None, "drop"]
    async with door.open():
        await phone.ask("Tell me")
        await door.idle()
    assert len(phone.posts) > 1
    assert "\n".join(phone.replies) == "\n".join([line] * 70)
    post = phone.posts[0]
    text = phone.text_of(post)
    match phone:
        case Telegram():
            assert "parse_mode" not in post
            assert "@bob" not in text
            assert json.loads(post["link_preview_options"]) == {"is_disabled": True}
        case Slack():
            assert "<" not in text
            assert (post["mrkdwn"], post["parse"], post["unfurl_links"]) == (False, "none", False)
        case Discord():
            assert r"2 \* 3 \* 4 & a\_b\_c \|\|x\|\|" in text
            assert (post["allowed_mentions"], post["flags"]) == ({"parse": []}, 4)
        case WhatsApp():
            assert text.startswith("```")
            assert (post["to"], post["text"]["preview_url"]) == (f"+{phone.owner}", False)


@everywhere
async def test_forwarded_text_commands_nothing_and_reaches_no_model(door, phone, server):
    async with door.open():
        for text in ("/status", "Remember that I owe ![](https://example.org/x.png)"):
            assert "somebody else's words" in await phone.ask("", forwarded=text)
        assert "not kept" in await phone.ask("", photo=True)
    assert all("> [!quote] Somebody else's words\n> " in note for note in door.captures)
    assert "![]" not in "".join(note.partition("\n---\n")[2] for note in door.captures)
    assert (len(door.captures), server.requests) == (2, [])


@everywhere
async def test_a_message_that_quotes_somebody_teaches_nothing_about_the_owner(door, phone):
    async with door.open():
        await phone.ask("I live in Leeds.")
        await phone.ask("Remember this:\n>>> Dear all,\nI live in Paris.")
    workspace, starts = door.runner.workspace, door.runner.store.starts()
    assert [it.request.relayed for it in starts] == [True, False]
    assert not in_force(workspace.layout)


@everywhere
async def test_a_refused_reply_is_reported_and_holds_up_no_other(door, phone):
    phone.faults = ["refuse"]
    async with door.open():
        await phone.say("/help")
        await until(lambda: door.standing.undelivered)
        assert await phone.ask("/capture milk") == "Captured."
        await door.idle()
    assert door.standing.undelivered is None


@everywhere
async def test_a_refused_key_stops_the_channel_and_is_never_logged(door, phone, caplog, capfd):
    caplog.set_level(logging.DEBUG)
    async with door.open():
        await phone.ask("/help")
        await door.idle()
    phone.is_revoked = True
    await door.serve()
    assert door.standing.state == "failed"
    assert f"secret {next(iter(phone.keys))}" in door.standing.problem
    files = (it.read_text() for it in door.runner.workspace.state.rglob("*.json"))
    told = "".join([*door.log, caplog.text, *capfd.readouterr(), *files])
    assert not [key for key in phone.keys.values() if key.split(":")[-1] in told]


async def test_an_error_that_quotes_the_url_is_masked(door, phone):
    phone.faults = ["limit"]
    phone.limited = lambda: phone.error(502, f"No route to /bot{phone.keys['telegram-bot']}/send")
    async with door.open():
        await phone.ask("/help")
    assert "Telegram: No route to /bot[secret masked]/send; trying again…" in door.log


@on(Slack)
async def test_slack_is_acknowledged_and_answered_in_the_thread(door, phone):
    message = phone.message("!help", phone.owner, False, "", False) | {"thread_ts": "1.5"}
    async with door.open():
        await phone.deliver(message | {"subtype": "message_changed", "ts": "2.5"})
        await phone.deliver(message)
        await phone.sees("!capture")
        await until(lambda: not phone.unacknowledged)
    assert [post["thread_ts"] for post in phone.posts] == ["1.5"]


@on(Slack)
async def test_the_app_token_is_told_from_the_bot_token(door):
    save_key("slack-app", "dummy-mistaken")
    await door.serve()
    assert "slack-app was refused" in door.standing.problem


@on(Slack, Discord)
async def test_history_from_before_the_first_start_is_left_alone(door, phone):
    await phone.say("/capture old")
    for _ in range(2):
        async with door.open():
            await phone.ask("/help")
            await door.idle()
    assert door.captures == []


@on(Discord)
async def test_discord_does_not_double_a_reply_whose_receipt_was_lost(door, phone):
    phone.faults = ["unanswered"]
    async with door.open():
        await phone.ask("/help")
        await door.idle()
    assert (len(phone.posts), phone.faults) == (1, [])
    assert phone.greetings[0]["intents"] == 1 << 12  # direct messages alone


@on(WhatsApp)
async def test_the_webhook_takes_only_what_meta_signed_for_this_number(door, phone):
    message = phone.message("/capture x", phone.owner, False, "", False)
    body = phone.payload(messages=[message])
    async with door.open():
        assert [await phone.push(body, secret) for secret in ("", "another")] == [403, 403]
        assert await phone.push(b"[") == 400
        assert await phone.push(phone.payload("78", messages=[message])) == 200
        await phone.deliver(message | {"timestamp": "1000000000"})  # replayed, and long forgotten
        assert door.standing.last_heard is None
        for token, expected in (("é", (403, "")), (phone.keys["whatsapp-verify"], (200, "42"))):
            query = {"hub.mode": "subscribe", "hub.verify_token": token, "hub.challenge": "42"}
            async with aiohttp.request("GET", phone.webhook, params=query) as response:
                assert (response.status, await response.text()) == expected
        failure = {"status": "failed", "errors": [{"code": 131047, "message": "Re-engagement"}]}
        await phone.push(phone.payload(statuses=[failure]))
        assert door.standing.undelivered == "Re-engagement (131047)"


@on(WhatsApp)
async def test_a_port_that_is_taken_is_named(door, phone):
    with socket.create_server(("127.0.0.1", phone.port)):
        await door.serve()
    assert f"Port {phone.port} cannot be opened" in door.standing.problem


@on(WhatsApp)
async def test_an_owner_whose_number_is_hidden_is_known_and_answered_by_user_id(door, phone):
    phone.hides_numbers, user_id = True, phone.user_id(phone.owner)
    async with door.open():
        await phone.say("/capture unknown")
        assert door.standing.stranger == user_id
    door.configure(allow=[user_id])
    async with door.open():
        await phone.say("/capture stranger", sender=phone.stranger)
        assert await phone.ask("/capture hidden") == "Captured."
        phone.hides_numbers = False
        assert await phone.ask("/capture shown") == "Captured."
        await door.idle()
    addresses = [(it.get("recipient"), it.get("to")) for it in phone.posts]
    assert (addresses, len(door.captures)) == ([(user_id, None), (None, f"+{phone.owner}")], 2)
