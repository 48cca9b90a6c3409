"""The real program, on a real terminal."""

import os
import re
import signal
import string
import sys

import pytest

from engine.workspace.folders import state_folder
from keybindings import ACTIONS
from keybindings.keymap import PRESETS
from keybindings.names import ARRIVING, PRINTABLE, key_written
from tests import ROOT
from tests.support.harness import KEY, command, configure
from tests.support.tmux import own_tmux

pytestmark = pytest.mark.slow

KEY_LOGGER = """
import sys
from textual import events
from textual.app import App
from textual.widgets import Label

class Logger(App):
    def compose(self):
        yield Label("listening")

    async def on_event(self, event):
        if isinstance(event, events.Key):
            with open(sys.argv[1], "a") as log:
                print(event.key, file=log)
        else:
            await super().on_event(event)

Logger().run()
"""
FAULTY = """
import os
from tui.features import general
from tui.cli import main

def fail(app):
    note, key = app.workspace.tree.locate("USER.md").read_text(), os.environ["OPENAI_API_KEY"]
    raise KeyError(note + key + app.view.composer.text)

general.help = fail
main()
"""


@pytest.fixture
def tmux(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("SSH_CONNECTION", "test")  # or a copy would go to the developer's desktop
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", "http://127.0.0.1:9/v1")
    with own_tmux() as tmux:
        yield tmux


def is_restored(tmux):
    tmux.sees("icanon")
    modes = tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{mouse_any_flag}").split()
    return modes == ["0", "1", "0"] and not re.search(r"-(icanon|echo)\s", tmux.text)


def test_every_key_that_is_advertised_or_may_be_chosen_arrives(tmux, tmp_path):
    advertised = {key for action in ACTIONS for key in action.keys}
    advertised |= {key for preset in PRESETS.values() for keys in preset.values() for key in keys}
    assert advertised <= ARRIVING

    log = tmp_path / "keys"
    log.touch()
    tmux.start([sys.executable, "-c", KEY_LOGGER, str(log)])
    tmux.sees("listening")
    typed = string.ascii_letters + string.digits + string.punctuation + " "
    pressed = [*sorted(ARRIVING - PRINTABLE - {"escape"}), "escape"]  # which would prefix the next
    tmux.type(typed)
    for key in pressed:
        tmux.press(key)
    tmux.until(lambda: "escape" in log.read_text())
    assert log.read_text().split() == [*map(key_written, typed), *pressed]
    assert set(log.read_text().split()) == ARRIVING


def test_the_demo_and_a_first_deliberation_run_as_a_user_launches_them(server, vault, monkeypatch):
    """`.ci/run` also points this at the wheel, as installed on the oldest and newest Python."""
    installed = os.environ.get("INSTALLED_PROGRAM")
    program = [installed] if installed else command()
    monkeypatch.setenv("PYTHONPATH", "" if installed else str(ROOT))
    with own_tmux() as tmux:
        tmux.start([*program, "demo"])
        tmux.sees("DEMO", "PLAN")
        tmux.press("ctrl+q")
        tmux.sees("exit 0")
        tmux("kill-session")

        tmux.start([*program, "--vault", str(vault), "--model", "openai:test-model"])
        tmux.sees("Overdue jobs 1")
        tmux.type("/decide Should I leave my job?\r")
        tmux.sees("Your answer")
        tmux.type("/go\r")
        tmux.sees("6.7 / 10", "Saved as")
        tmux.press("ctrl+o")
        tmux.sees("Go, with care.")
        tmux.press("ctrl+q")
        tmux.sees("exit 0")


def test_a_crash_restores_the_terminal_keeps_the_draft_and_tells_no_secret(tmux, vault):
    tmux.start([sys.executable, "-P", "-c", FAULTY, "--vault", str(vault)], size=(200, 60))
    tmux.sees("Overdue jobs 1")
    tmux.type("draft-canary 日本語を入力")
    tmux.press("backspace")
    tmux.type("れる")
    tmux.sees("日本語を入れる")
    tmux.press("f1")
    tmux.sees("An unexpected KeyError closed the console", "at the next launch", "exit 1")
    assert is_restored(tmux)
    log = (state_folder() / "crash.log").read_text()
    assert "in fail" in log
    for told in (log, tmux("capture-pane", "-pJS", "-")):
        assert "canary" not in told
        assert KEY not in told

    tmux("kill-session")
    tmux.start(command("--vault", vault))
    tmux.sees("draft-canary 日本語を入れる")


def test_a_plain_terminal_gets_no_colour_and_no_drawing_and_a_copy_reaches_tmux(tmux, vault):
    configure("[terminal]\nascii = true")
    pid = vault.parent / "pid"
    noting = ["sh", "-c", f'echo $$ > {pid}; NO_COLOR=1 exec "$@"', "sh"]
    tmux.start([*noting, *command("--vault", vault)], size=(60, 20))
    tmux.sees("1 overdue", "has the rest")
    assert tmux.text.isascii()
    styles = re.findall(r"\x1b\[([\d;]*)m", tmux("capture-pane", "-pe"))
    assert {code for style in styles for code in style.split(";")} <= {*"01247", "3", "39", "49"}

    tmux.press("ctrl+y")
    tmux.sees("Copied to tmux's buffer")
    assert "has the rest" in tmux("show-buffer")

    os.kill(int(pid.read_text()), signal.SIGTERM)
    assert is_restored(tmux)
