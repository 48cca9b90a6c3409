import asyncio
import json
import os
import signal
import subprocess

import pytest

from tests.support.harness import cli, command, json_lines, write

pytestmark = pytest.mark.slow


def test_a_start_binds_and_says_which_outbox_it_left(vault):
    write(vault, {"_meta/outbox/claude-1/decisions/a.md": "No manifest"})
    done = cli("--vault", vault, "session", "start", "--project", "Shop", "--json")
    told = json.loads(done.stdout)
    assert (done.returncode, told["project"]) == (1, "shop")
    assert told["outboxes"] == [{"name": "claude-1", "merged": False}]
    assert "Today's focus" in [part["heading"] for part in told["briefing"]]


async def test_a_killed_close_is_no_success_and_the_next_finishes_it(runner, server, vault):
    await runner.decide()
    release = server.hold("practice")
    closing = ("--vault", vault, "--model", "openai:test-model", "session", "close", "--json")
    with subprocess.Popen(command(*closing), stdout=subprocess.PIPE) as process:
        await asyncio.to_thread(server.wait_for, "practice")
        os.kill(int(subprocess.check_output(["pgrep", "-P", str(process.pid)])), signal.SIGKILL)
        process.communicate()
    assert process.returncode == 1

    release.set()
    done = cli(*closing)
    assert (done.returncode, json_lines(done)[-1]["status"]) == (0, "completed")
    assert len(list(vault.glob("_meta/sessions/lifeos-tui-*.md"))) == 1
    assert len(list(vault.glob("_meta/journal/*-dream.md"))) == 1
