import asyncio
import json
import signal
import subprocess

import pytest
from click.testing import CliRunner

from engine.workspace.errors import UserError
from engine.workspace.settings import keys_file, load_keys, load_settings
from tests.support.harness import command, configure, until
from tui.cli import lifeos


def invoke(vault, *words):
    arguments = ["--vault", str(vault), "channels", *words]
    return CliRunner().invoke(lifeos, arguments, catch_exceptions=False)


@pytest.mark.slow
async def test_a_killed_process_answers_once_when_it_is_started_again(door, phone, server):
    def started():
        words = command("--vault", door.root, "--model", "openai:test-model", "channels", "run")
        return subprocess.Popen(words, stderr=subprocess.PIPE, text=True)

    release = server.hold("triage")
    with started() as first:
        try:
            await phone.say("Well?")
            await until(lambda: server.requests)
        finally:
            first.kill()
    release.set()
    with started() as second:
        try:
            await phone.sees("router-work")
            await door.idle()
            standing = json.loads(invoke(door.root, "list", "--json").stdout)[0]
        finally:
            second.send_signal(signal.SIGTERM)
        log = (await asyncio.to_thread(second.communicate))[1]
    assert (standing["state"], standing["allow"]) == ("listening", [phone.owner])
    assert (second.returncode, log[20:]) == (0, "Telegram: listening\n")
    assert (len(phone.posts), len(server.asked("triage"))) == (1, 1)


def test_list_says_what_each_still_needs(vault, monkeypatch):
    monkeypatch.setattr("engine.workspace.installation.find_spec", lambda name: name != "discord")
    configure(
        "[channels.telegram]\nallow = ['@ann']\n[channels.discord]\n"
        "[channels.whatsapp]\nnumber_id = 7\nallow = ['+1 (555) 010-0001']\n"
    )
    for name in ("access", "secret"):
        CliRunner().invoke(lifeos, ["secret", f"whatsapp-{name}"], input=f" dummy-{name}\r\n")
    telegram, slack, discord, whatsapp = json.loads(invoke(vault, "list", "--json").stdout)
    assert "is not an id" in telegram["problem"]
    assert (slack["state"], discord["state"]) == ("off", "incomplete")
    assert "uv tool install" in discord["problem"]
    assert "secret whatsapp-verify" in whatsapp["problem"]
    CliRunner().invoke(lifeos, ["secret", "whatsapp-verify"], input="dummy-verify")
    assert "WhatsApp: stopped" in (listed := invoke(vault, "list").stdout)
    assert "Hears: 15550100001" in listed
    assert load_keys()["whatsapp-secret"] == "dummy-secret"
    assert keys_file().stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("names", "said"),
    [((), "No channel is set up"), (("irc",), "no channel 'irc'"), (("slack",), "not set up")],
)
def test_run_refuses_what_it_cannot_serve(vault, names, said):
    with pytest.raises(UserError, match=said):
        invoke(vault, "run", *names)


def test_a_token_is_never_sent_in_the_clear():
    configure("[channels.slack]\nbase_url = 'http://127.0.0.1.example.org'")
    with pytest.raises(UserError, match="base_url"):
        load_settings()
